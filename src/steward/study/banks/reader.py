"""Telling a bank's format, and reading all of it."""

import base64
import re
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.banks import moodle, page, sheets, wolfmed
from steward.study.banks.entries import MOST_ENTRIES, Bank, Entry, problem_of
from steward.study.documents import formats
from steward.study.documents.document import picture_id_of, tidy

LONGEST_CATEGORY = 200

_ENDINGS = ("", ".apkg", ".colpkg", ".csv", ".gift", ".htm", ".html", ".json", ".tsv", ".txt", ".xml")
_GIFT = re.compile(r"^\$CATEGORY:|^::.*::|(?<![\\{])\{\s*(?:[=~#]|(?:T|F|TRUE|FALSE)\s*[}#])", re.MULTILINE)


class Contents(NamedTuple):
    entries: list[Entry]
    pictures: dict[str, bytes]
    remark: str | None


def is_an_archive(name: str, content: bytes) -> bool:
    return name.lower().endswith((".apkg", ".colpkg")) or content.startswith(b"PK\3\4")


def read(name: str, content: bytes, encoding: str | None) -> Contents:
    bank, remark = _opened(content, name, encoding)
    entries = list(islice(bank.entries, MOST_ENTRIES + 1))
    if len(entries) > MOST_ENTRIES:
        cause = _("It holds over {most:,} questions and cards.", most=MOST_ENTRIES)
        raise StewardError("TOO_LARGE", cause, _("Split it."))
    pictures: dict[str, bytes] = {}

    @cache
    def picture_id(source: str) -> str | None:
        from steward.study.documents.pictures import fitted

        try:
            is_inline = source.startswith("data:")
            original = base64.b64decode(source.partition(",")[2]) if is_inline else bank.picture(source)
        except Exception:  # One damaged member of an archive costs only its own cards.
            return None
        if not (picture := original and fitted(original)):
            return None
        pictures[picture_id_of(picture)] = picture
        return picture_id_of(picture)

    for entry in entries:
        _clean(entry)
        asked = list(map(picture_id, entry.pictures))
        entry.pictures = list(filter(None, asked))
        entry.answer_pictures = list(filter(None, map(picture_id, entry.answer_pictures)))
        if None in asked:
            entry.problem = entry.problem or _("Its picture is not in the file, or cannot be read.")
        entry.problem = entry.problem or problem_of(entry)
    return Contents(entries, pictures, remark)


def _opened(content: bytes, name: str, encoding: str | None) -> tuple[Bank, str | None]:
    ending = PurePosixPath(name).suffix.lower()
    if ending not in _ENDINGS:
        raise StewardError(
            "VALIDATION_ERROR",
            _("It is not a Wolfmed, Anki, GIFT, Moodle XML, Quizlet or CSV file."),
            _("Export it as one. Notes and slides go among the materials."),
        )
    if is_an_archive(name, content):
        from steward.study.banks import anki

        return anki.read(content), None
    decoded = formats.decode(name, content, encoding)
    text, start = decoded.text, decoded.text.lstrip()[:100]
    if ending == ".json" or re.match(r'(\[\s*)?\{\s*"', start):
        bank = wolfmed.read(text)
    elif ending == ".xml" or start.startswith(("<?xml", "<quiz")):
        bank = moodle.xml(text)
    elif ending in (".htm", ".html"):
        bank = page.read(text)
    elif ending == ".gift" or (ending not in (".csv", ".tsv") and _GIFT.search(text)):
        bank = moodle.gift(text)
    else:
        bank = sheets.read(text, is_csv=ending in (".csv", ".tsv"))
    return bank, decoded.remark


def _clean(entry: Entry) -> None:
    entry.question, entry.answer, entry.explanation, entry.category = (
        tidy(text).strip()
        for text in (entry.question, entry.answer, entry.explanation, entry.category[:LONGEST_CATEGORY])
    )
    entry.options = list(dict.fromkeys((tidy(text).strip(), is_key) for text, is_key in entry.options))
