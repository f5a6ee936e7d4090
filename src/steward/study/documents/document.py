"""A file once it is read, and how it is cut into passages."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeVar

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.text import clip
from steward.study.documents.credits import is_a_credit, opens_a_bibliography
from steward.study.documents.language import WORD, sentences

T = TypeVar("T")

MOST_PAGES = 10_000
MOST_PASSAGES = 50_000
PASSAGE_CHARACTERS = 1_200
LONGEST_PASSAGE = 2_000
LONGEST_HEADING = 200

_LISTINGS = ("contents", "index", "indeks", "skorowidz", "spis treści", "table of contents")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")


class Heading(NamedTuple):
    level: int
    title: str


@dataclass
class Page:
    lines: list[str]
    label: str | None = None
    headings: dict[int, Heading] = field(default_factory=dict)
    """By the number of the line that each stands on."""
    margins: set[int] = field(default_factory=set)
    """The lines that are no part of the text, such as a running head."""
    rows: set[int] = field(default_factory=set)
    """The lines that are rows of a table. Each is a passage of its own."""
    bold: dict[int, list[str]] = field(default_factory=dict)
    """The phrases of a line that a slide or a Word file has in bold."""
    has_figure: bool = False

    @property
    def features(self) -> dict[str, bool | None]:
        """What its text does not show well."""
        return {"has_figure": self.has_figure or None, "has_table": bool(self.rows) or None}

    def bold_in(self, text: str) -> list[str] | None:
        return [phrase for phrases in self.bold.values() for phrase in phrases if phrase in text] or None

    def add_heading(self, heading: Heading) -> None:
        self.headings[len(self.lines)] = heading
        self.lines.append(heading.title)

    def add_rows(self, rows: Iterable[str]) -> None:
        for row in rows:
            self.rows.add(len(self.lines))
            self.lines.append(row)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")


class Chunk(NamedTuple):
    """A passage: a piece of one page, under one heading."""

    page: int
    page_label: str | None
    headings: tuple[str, ...]
    text: str

    @property
    def is_a_listing(self) -> bool:
        """Part of an index or a table of contents, which has all the words and none of the answers."""
        return (bool(self.headings) and self.headings[-1].lower() in _LISTINGS) or self.text.count(
            ". . . ."
        ) > 5


def broken(name: str) -> StewardError:
    cause = _("{name} is broken: it is damaged or cut short.", name=name)
    return StewardError("VALIDATION_ERROR", cause, _("Download or export it again."))


def within_page_limit(name: str, pages: Iterable[T]) -> list[T]:
    if len(taken := list(islice(pages, MOST_PAGES + 1))) > MOST_PAGES:
        cause = _("{name} has over {most:,} pages.", name=name, most=MOST_PAGES)
        raise StewardError("TOO_LARGE", cause, _("Split it."))
    return taken


def picture_id_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def tidy(text: str) -> str:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def split_into_chunks(name: str, pages: list[Page]) -> list[Chunk]:
    if len(chunks := list(islice(_chunks(pages), MOST_PASSAGES + 1))) > MOST_PASSAGES:
        cause = _("{name} has over {most:,} passages or rows of tables.", name=name, most=MOST_PASSAGES)
        raise StewardError("TOO_LARGE", cause, _("Split it."))
    return chunks


def _chunks(pages: list[Page]) -> Iterator[Chunk]:
    above: list[Heading] = []
    for number, (page, left_out) in enumerate(zip(pages, _credits(pages), strict=True), 1):
        sections = list(_sections(page, page.margins | left_out))
        has_body = any(WORD.search(body) for _, body in sections)
        for heading, body in sections:
            if heading:
                above = [*(each for each in above if each.level < heading.level), heading]
            titles = tuple(clip(each.title, LONGEST_HEADING) for each in above)
            # A slide may hold nothing but its title.
            text = (
                heading.title if heading and not (has_body or opens_a_bibliography(heading.title)) else body
            )
            yield from (
                Chunk(number, page.label, titles, piece) for piece in _pieces(text) if WORD.search(piece)
            )


def _credits(pages: list[Page]) -> Iterator[set[int]]:
    """Their lines, page by page. A bibliography goes on to the next heading."""
    in_a_bibliography = False
    for page in pages:
        found = set()
        for number, line in enumerate(page.lines):
            opens = opens_a_bibliography(line)
            in_a_bibliography = opens or (in_a_bibliography and number not in page.headings)
            if opens or is_a_credit(line, in_a_bibliography):
                found.add(number)
        yield found


def _sections(page: Page, left_out: set[int]) -> Iterator[tuple[Heading | None, str]]:
    heading, body = None, list[str]()
    for number, line in enumerate(page.lines):
        if number in page.headings:
            yield heading, "\n".join(body)
            heading, body = page.headings[number], []
        elif number in left_out:
            continue
        elif number in page.rows:
            yield from ((heading, "\n".join(body)), (None, line))
            heading, body = None, []
        else:
            body.append(line)
    yield heading, "\n".join(body)


def _pieces(text: str) -> Iterator[str]:
    """Pieces of about equal size that end with a paragraph or, failing that, with a sentence."""
    start = 0
    while (left := len(text) - start) > LONGEST_PASSAGE:
        window = text[start : start + min(PASSAGE_CHARACTERS, left // 2) + 300]
        end = _last_break(window)
        yield window[:end].strip()
        start += end
    yield text[start:].strip()


def _last_break(window: str) -> int:
    last_sentence = window.rfind(found[-1]) if (found := sentences(window)) else 0
    breaks = (window.rfind("\n\n"), window.rfind(".\n") + 1, last_sentence, window.rfind(" "))
    return next((place for place in breaks if place > len(window) // 3), len(window))
