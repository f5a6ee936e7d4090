"""An Anki package, old or new. Each card is drawn from its note as its template says."""

import io
import json
import re
import sqlite3
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import zstandard

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.banks.entries import MOST_ENTRIES, OWN_NOTE_TYPE, Bank, Entry, category_of_deck, unreadable
from steward.study.banks.html import shown
from steward.study.documents.document import tidy
from steward.study.documents.language import GAP

LARGEST_MEMBER = 200_000_000

# A new package also holds an old collection, whose one card asks the user to upgrade.
_COLLECTIONS = ("collection.anki21b", "collection.anki21", "collection.anki2")
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_CARDS = """
    SELECT notes.mid, notes.flds, cards.ord, CASE WHEN cards.odid THEN cards.odid ELSE cards.did END
    FROM cards JOIN notes ON notes.id = cards.nid ORDER BY notes.id, cards.ord
"""
# An export keeps the fields and templates of note types that it left out.
_OF_NOTE_TYPES = "WHERE ntid IN (SELECT id FROM notetypes) ORDER BY ntid, ord"
_SECTION = re.compile(r"\{\{([#^])\s*([^{}]+?)\s*\}\}(.*?)\{\{/\s*\2\s*\}\}", re.DOTALL)
_FIELD = re.compile(r"\{\{([^{}]+)\}\}")
_INNERMOST_CLOZE = re.compile(r"\{\{c([\d,]+)::((?:(?!\{\{c\d).)*?)\}\}", re.DOTALL)
_ANSWER_LINE = re.compile(r"<hr id=[\"']?answer[\"']?\s*/?>")
_SOUND = re.compile(r"\[sound:[^][]*\]")


@dataclass
class _NoteType:
    is_cloze: bool
    fields: list[str] = field(default_factory=list)
    templates: list[tuple[str, str]] = field(default_factory=list)


def read(content: bytes) -> Bank:
    try:
        package = zipfile.ZipFile(io.BytesIO(content))
        name = next(each for each in _COLLECTIONS if each in package.namelist())
        entries, media = list(islice(_entries(_member(package, name)), MOST_ENTRIES + 1)), _media(package)
    except (MemoryError, StewardError):
        raise
    except Exception:  # Damage surfaces as any error of zipfile, zlib, zstandard, sqlite3 or json.
        raise unreadable(_("It is no Anki package, or a damaged one.")) from None

    def picture(name: str) -> bytes | None:
        return _member(package, member) if (member := media.get(tidy(name))) else None

    return Bank(iter(entries), picture)


def _member(package: zipfile.ZipFile, name: str) -> bytes:
    with package.open(name) as member:
        content = member.read(LARGEST_MEMBER + 1)
    if content[:4] == _ZSTANDARD:
        content = zstandard.ZstdDecompressor().stream_reader(content).read(LARGEST_MEMBER + 1)
    if len(content) > LARGEST_MEMBER:
        cause = _("Unpacked, a part of it has over {most} MB.", most=LARGEST_MEMBER // 10**6)
        raise StewardError("TOO_LARGE", cause, _("Export one deck at a time."))
    return content


def _media(package: zipfile.ZipFile) -> dict[str, str]:
    """By a file's name, the numbered member that holds it. macOS takes a name's accents apart."""
    members = set(package.namelist())
    listing = _member(package, "media") if "media" in members else b""
    if listing.startswith(b"{"):
        names = json.loads(listing)
    else:
        names = {str(place): _message(each)[1][0].decode() for place, each in enumerate(_message(listing)[1])}
    return {tidy(name): member for member, name in names.items() if member in members}


def _entries(collection: bytes) -> Iterator[Entry]:
    with closing(sqlite3.connect(":memory:")) as database:
        # These two bytes ask for a write-ahead log, which a database in memory cannot have.
        database.deserialize(collection[:18] + b"\1\1" + collection[20:])
        database.create_collation("unicase", lambda one, other: (one > other) - (one < other))
        is_new = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'notetypes'").fetchone()
        note_types, decks = _from_tables(database) if is_new else _from_json(database)
        for type_id, values, number, deck_id in database.execute(_CARDS):
            note_type = note_types[type_id]
            fields = dict(zip(note_type.fields, values.split("\x1f"), strict=False))
            if type_id == OWN_NOTE_TYPE:
                fields["Source"] = ""
            entry = _card(note_type, fields, number)
            entry.category = category_of_deck(decks.get(deck_id, ""))
            yield entry


def _from_json(database: sqlite3.Connection) -> tuple[dict[int, _NoteType], dict[int, str]]:
    models, decks = map(json.loads, database.execute("SELECT models, decks FROM col").fetchone())
    note_types = {
        int(key): _NoteType(
            model.get("type") == 1,
            [each["name"] for each in model["flds"]],
            [(each["qfmt"], each["afmt"]) for each in model["tmpls"]],
        )
        for key, model in models.items()
    }
    return note_types, {int(key): deck["name"] for key, deck in decks.items()}


def _from_tables(database: sqlite3.Connection) -> tuple[dict[int, _NoteType], dict[int, str]]:
    note_types = {
        key: _NoteType(_message(config)[1] == [1])
        for key, config in database.execute("SELECT id, config FROM notetypes")
    }
    for key, name in database.execute(f"SELECT ntid, name FROM fields {_OF_NOTE_TYPES}"):
        note_types[key].fields.append(name)
    for key, config in database.execute(f"SELECT ntid, config FROM templates {_OF_NOTE_TYPES}"):
        front, back = (b"".join(_message(config)[side]).decode() for side in (1, 2))
        note_types[key].templates.append((front, back))
    return note_types, dict(database.execute("SELECT id, name FROM decks"))


def _card(note_type: _NoteType, fields: dict[str, str], number: int) -> Entry:
    if any("image-occlusion:" in value or "-Q.svg" in value for value in fields.values()):
        return Entry("", problem=_("It hides parts of a picture, which Study cannot do."))
    front, back = note_type.templates[0 if note_type.is_cloze else min(number, len(note_type.templates) - 1)]
    question = shown(_filled(front, fields, number + 1, is_front=True))
    # What a template repeats above its line is the question.
    below = _ANSWER_LINE.split(back)[-1] if not note_type.is_cloze else back
    typed = "".join(re.findall(r"\{\{type:[^{}]+\}\}", front)) if "{{FrontSide}}" in back else ""
    answer = shown(_filled(below if typed in below else typed + below, fields, number + 1, is_front=False))
    entry = Entry(question.text, answer.text, pictures=question.pictures)
    entry.answer_pictures = [each for each in answer.pictures if each not in question.pictures]
    if note_type.is_cloze and GAP not in question.text:
        entry.problem = _("Its gap is no longer in the note.")
    return entry


def _filled(template: str, fields: dict[str, str], cloze: int, is_front: bool) -> str:
    def section(found: re.Match[str]) -> str:
        is_set = bool(fields.get(found[2], "").strip()) or found[2] == f"c{cloze}"
        return _SECTION.sub(section, found[3]) if is_set == (found[1] == "#") else ""

    def gap(found: re.Match[str]) -> str:
        text, _mark, hint = found[2].partition("::")
        if str(cloze) not in found[1].split(","):
            return text
        return (f"{GAP} ({hint})" if hint else GAP) if is_front else f"[{text}]"

    def value(found: re.Match[str]) -> str:
        *filters, name = (part.strip() for part in found[1].split(":"))
        text = fields.get(name, "")
        is_hidden = {"type", "hint"} & set(filters) if is_front else {"type", "cloze"} <= set(filters)
        if is_hidden or any(each.startswith("tts") for each in filters):
            return ""
        while (bare := _INNERMOST_CLOZE.sub(gap, text)) != text:
            text = bare
        return _SOUND.sub("", text)

    return _FIELD.sub(value, _SECTION.sub(section, template))


def _message(content: bytes) -> dict[int, list[Any]]:
    """A protocol buffer's values, by field number."""
    values, stream = defaultdict(list), io.BytesIO(content)

    def varint() -> int:
        (byte,) = stream.read(1)
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    while stream.tell() < len(content):
        number, kind = divmod(varint(), 8)
        values[number].append(stream.read({1: 8, 5: 4}.get(kind) or varint()) if kind else varint())
    return values
