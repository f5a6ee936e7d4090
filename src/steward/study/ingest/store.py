"""Storing a material with its index, replacing it, and removing it."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from sqlalchemy import ColumnElement, Table, select

from steward.core import clock
from steward.core.decoding import Decoded
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.storage import preferences
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.study import tables
from steward.study.documents.document import Chunk, Page, split_into_chunks
from steward.study.documents.formats import Format, stem_of
from steward.study.documents.language import Language, detect
from steward.study.library import catalogue
from steward.study.practice import linking
from steward.study.tables import materials, unread

if TYPE_CHECKING:
    from steward.study.search.segment import Segment

READERS = 3
"""Raise it when files would be read better, and stored materials are read again."""


@dataclass(frozen=True)
class Incoming:
    name: str
    category: str
    type: Format
    content: bytes
    digest: str
    decoded: Decoded | None
    """Of a Markdown or text file."""
    encoding: str | None
    """As the user named it."""
    is_pasted: bool = False
    may_replace: bool = True


@dataclass(frozen=True)
class Indexed:
    pages: list[Page]
    chunks: list[Chunk]
    language: Language
    segment: "Segment"


def index(name: str, pages: list[Page]) -> Indexed:
    from steward.study.search.segment import build_segment

    chunks = split_into_chunks(name, pages)
    if not chunks:
        raise StewardError(
            "VALIDATION_ERROR", _("{name} holds no text.", name=name), _("Check that it is the right file.")
        )
    votes = Counter(detect(chunk.text) for chunk in chunks[:: 1 + len(chunks) // 20])
    language: Language = "pl" if votes["pl"] > votes["en"] else "en"
    return Indexed(pages, chunks, language, build_segment(stem_of(name), chunks, language))


def named(table: Table, name: str, category: str) -> ColumnElement[bool]:
    return (table.c.name == name) & (table.c.category == category)


def current_version(tx: Transaction, file: Incoming) -> Row | None:
    return tx.first(select(materials).where(named(materials, file.name, file.category)))


def check_name_is_free(file: Incoming, old: Row | None) -> None:
    if old and old.digest != file.digest and not file.may_replace:
        raise StewardError(
            "CONFLICT",
            _("You already have {name}, with other content.", name=file.name),
            "Give another name, or replace it.",
            page=_("Choose another title, or tick the box to replace it."),
            field="title" if file.is_pasted else "files",
        )


def save(
    tx: Transaction, file: Incoming, indexed: Indexed, ocr_pages: int
) -> Literal["added", "replaced", "unchanged"]:
    forget_unread(tx, file)
    old = current_version(tx, file)
    check_name_is_free(file, old)
    if old and (old.digest, old.ocr_pages) == (file.digest, ocr_pages):
        return "unchanged"
    put(tx, file, indexed, ocr_pages, old)
    return "replaced" if old else "added"


def put(tx: Transaction, file: Incoming, indexed: Indexed, ocr_pages: int, old: Row | None) -> None:
    if old:
        remove(tx, old.id)
    material_id = new_id()
    tx.execute(
        materials.insert().values(
            id=material_id,
            name=file.name,
            category=file.category,
            type=file.type,
            size=len(file.content),
            digest=file.digest,
            pages=len(indexed.pages),
            passages=len(indexed.chunks),
            language=indexed.language,
            ocr_pages=ocr_pages,
            created_at=old.created_at if old else clock.now(),
            updated_at=clock.now(),
        )
    )
    _store_contents(tx, material_id, file.content, indexed)
    if file.encoding:
        preferences.put(tx, _encoding_key(material_id), file.encoding)
    preferences.put(tx, catalogue.VERSION, new_id())
    preferences.put(tx, _readers_key(material_id), READERS)
    linking.start(tx)


def mark_as_read(tx: Transaction, material_id: str) -> None:
    if tx.first(select(materials.c.id).where(materials.c.id == material_id)):
        preferences.put(tx, _readers_key(material_id), READERS)


def read_by_older_readers(tx: Transaction) -> list[str]:
    """Scans are left out, since OCR would read them the same."""
    ids = tx.scalars(select(materials.c.id).where(materials.c.ocr_pages == 0))
    return [each for each in ids if (preferences.get(tx, _readers_key(each)) or 1) < READERS]


def named_encoding(tx: Transaction, material_id: str) -> str | None:
    encoding: str | None = preferences.get(tx, _encoding_key(material_id))
    return encoding


def forget_unread(tx: Transaction, file: Incoming) -> None:
    tx.execute(unread.delete().where(named(unread, file.name, file.category)))


def remove(tx: Transaction, material_id: str) -> None:
    tx.execute(materials.delete().where(materials.c.id == material_id))
    preferences.put(tx, _encoding_key(material_id), None)
    preferences.put(tx, _readers_key(material_id), None)
    preferences.put(tx, catalogue.VERSION, new_id())
    linking.start(tx)


def _readers_key(material_id: str) -> str:
    return f"study.readers.{material_id}"


def _encoding_key(material_id: str) -> str:
    return f"study.encoding.{material_id}"


def _store_contents(tx: Transaction, material_id: str, content: bytes, indexed: Indexed) -> None:
    parent = {"material_id": material_id}
    tx.insert(tables.originals, [parent | {"content": content}])
    tx.insert(tables.segments, [parent | indexed.segment._asdict()])
    tx.insert(
        tables.pages,
        [
            parent | {"number": number, "label": page.label, "text": page.text}
            for number, page in enumerate(indexed.pages, 1)
        ],
    )
    tx.insert(
        tables.passages,
        [
            parent
            | {"number": number, "page": chunk.page, "page_label": chunk.page_label, "text": chunk.text}
            | {"heading": chunk.headings[-1] if chunk.headings else None}
            | {"bold": indexed.pages[chunk.page - 1].bold_in(chunk.text)}
            | indexed.pages[chunk.page - 1].features
            for number, chunk in enumerate(indexed.chunks)
        ],
    )
