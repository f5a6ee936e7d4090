"""Tests and cards as files for other programs."""

import json
import re
from typing import Literal

from steward.core.calls.files import Download
from steward.core.errors import StewardError
from steward.core.text import fold
from steward.study.items.shapes import Made

Format = Literal["wolfmed", "anki", "gift", "moodle-xml", "quizlet", "html"]
FOR_CARDS: tuple[Format, ...] = ("anki", "quizlet")


def export(made: Made, kind: Format) -> Download:
    from steward.study.exports import anki, moodle, page, quizlet

    if not made.items:
        raise StewardError(
            "VALIDATION_ERROR", f"{made.id} has no questions or cards. Export a test or a card set."
        )
    if made.flashcards and kind not in (*FOR_CARDS, "wolfmed"):
        raise StewardError(
            "VALIDATION_ERROR", f"{kind} is for tests. Export cards as anki, quizlet or wolfmed."
        )
    write, ending, media_type = {
        "wolfmed": (_wolfmed, "json", "application/json"),
        "anki": (anki.package, "apkg", "application/octet-stream"),
        "gift": (moodle.gift, "gift.txt", "text/plain"),
        "moodle-xml": (moodle.xml, "xml", "application/xml"),
        "quizlet": (quizlet.text, "txt", "text/plain"),
        "html": (page.html, "html", "text/html"),
    }[kind]
    name = re.sub(r"[^a-z0-9]+", "-", fold(made.title))[:50].strip("-") or "study"
    return Download(name=f"{name}.{ending}", media_type=media_type, content=write(made))


def _wolfmed(made: Made) -> bytes:
    """Its importer takes questions as a bare array."""
    cards = {
        "topic": made.title,
        "flashcards": [each.model_dump(exclude={"id"}) for each in made.flashcards or []],
    }
    content = [each.model_dump() for each in made.questions] if made.questions else cards
    return json.dumps(content, ensure_ascii=False, indent=2).encode()
