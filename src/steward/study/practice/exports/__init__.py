"""Tests and cards as files for other programs."""

import json
import re
from typing import Literal

from steward.core.calls.files import Download
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.i18n.translation import Reader
from steward.core.text import fold, printable_json
from steward.study.documents.language import detect
from steward.study.practice.exports.entries import Pictures, entries_of
from steward.study.results import Generated

Format = Literal["wolfmed", "anki", "gift", "moodle-xml", "quizlet", "html"]
FOR_CARDS: tuple[Format, ...] = ("anki", "quizlet")


def export(generated: Generated, kind: Format, reader: Reader, pictures: Pictures) -> Download:
    """The file's own words are in the reader's language. With an English one, the items' language decides."""
    from steward.study.practice.exports import anki, moodle, page

    if not generated.items:
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(
                f"{generated.id} has no questions or cards.", page=_("That result has no questions or cards.")
            ),
            _("Export a test or a card set."),
            field="id",
        )
    if generated.flashcards and kind not in (*FOR_CARDS, "wolfmed"):
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(f"{kind} is for tests.", page=_("That format is for tests.")),
            "Export cards as anki, quizlet or wolfmed.",
            page=_("Export cards for Anki, Quizlet or Wolfmed."),
            field="format",
        )
    write, ending, media_type = {
        "wolfmed": (_wolfmed, "json", "application/json"),
        "anki": (anki.package, "apkg", "application/octet-stream"),
        "gift": (moodle.gift, "gift.txt", "text/plain"),
        "moodle-xml": (moodle.xml, "xml", "application/xml"),
        "quizlet": (_quizlet, "txt", "text/plain"),
        "html": (page.html, "html", "text/html"),
    }[kind]
    name = re.sub(r"[^a-z0-9]+", "-", fold(generated.title))[:50].strip("-") or "study"
    if reader.language == "en":
        questions = " ".join(entry.question for entry in entries_of(generated, reader))
        reader = Reader(reader.audience, detect(questions) or "en")
    content = write(generated, reader, pictures)
    return Download.export(name=f"{name}.{ending}", media_type=media_type, content=content)


def _wolfmed(generated: Generated, reader: Reader, pictures: Pictures) -> bytes:
    """Its importer takes questions as a bare array."""
    cards = {
        "topic": generated.title,
        "flashcards": [each.model_dump(exclude={"id"}) for each in generated.flashcards or []],
    }
    content = [each.model_dump() for each in generated.questions] if generated.questions else cards
    return printable_json(json.dumps(content, ensure_ascii=False, indent=2)).encode()


def _quizlet(generated: Generated, reader: Reader, pictures: Pictures) -> bytes:
    """Text to paste into its importer, which knows no quoting."""
    rows = (
        (" ".join(side.split()) for side in (entry.front, entry.answer))
        for entry in entries_of(generated, reader)
    )
    return "".join("\t".join(row) + "\n" for row in rows).encode()
