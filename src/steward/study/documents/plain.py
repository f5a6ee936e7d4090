"""Markdown and text. They have no pages of their own, so they get pages of about a printed one's length."""

import re
import textwrap
from collections.abc import Iterator

from steward.study.documents.document import Heading, Page

PAGE_CHARACTERS = 3_000
LONGEST_LINE = 10_000

_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_FENCE = ("```", "~~~")


def read_pages(text: str) -> list[Page]:
    """A form feed starts a page too."""
    return [page for sheet in text.strip().split("\f") for page in _paginated(list(_lines(sheet)))]


def _lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        yield from textwrap.wrap(line, PAGE_CHARACTERS) if len(line) > LONGEST_LINE else [line.rstrip()]


def _paginated(lines: list[str]) -> Iterator[Page]:
    headings = dict(_headings(lines))
    page, size, has_body = Page([]), 0, False
    for number, line in enumerate(lines):
        # A page ends soonest before a heading, later before a paragraph, and last before any line.
        share = 0.6 if number in headings else 1 if line and not lines[number - 1] else 2
        if has_body and size > share * PAGE_CHARACTERS:
            yield page
            page, size, has_body = Page([]), 0, False
        if number in headings:
            page.headings[len(page.lines)] = headings[number]
            has_body = False
        elif number - 1 in headings and _UNDERLINE.fullmatch(line):
            page.margins.add(len(page.lines))
        elif line:
            has_body = True
        page.lines.append(line)
        size += len(line) + 1
    yield page


def _headings(lines: list[str]) -> Iterator[tuple[int, Heading]]:
    in_code = False
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if line.lstrip().startswith(_FENCE):
            in_code = not in_code
        elif in_code:
            continue
        elif hashes := _HASHES.fullmatch(line):
            yield number, Heading(len(hashes[1]), hashes[2].rstrip("# ").strip("*_") or hashes[2])
        elif line[:1].isalnum() and _UNDERLINE.fullmatch(below) and not (number and lines[number - 1]):
            yield number, Heading(1 if below.startswith("=") else 2, line)
