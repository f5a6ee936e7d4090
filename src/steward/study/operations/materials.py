"""Listing, reading, searching and deleting materials."""

import json
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import select

from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.files import Download
from steward.core.calls.models import Remark, Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError, did_you_mean
from steward.core.i18n.messages import _
from steward.study.ingest import store
from steward.study.library import catalogue, contents
from steward.study.library.catalogue import DEFAULT_CATEGORY, Material, Selection, key_of
from steward.study.operations.arguments import Category
from steward.study.results import Excerpt
from steward.study.tables import materials, unread

READ_BYTES = 50_000
_MEDIA_TYPES = {
    "pdf": "application/pdf",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "md": "text/markdown",
    "txt": "text/plain",
    "photo": "application/octet-stream",
}

Filename = Annotated[str, Field(min_length=1, max_length=1500, description="Its name.")]


class Listed(Result):
    file: str
    category: str
    type: str
    size: int
    pages: int
    language: str
    ocr_pages: int
    updated_at: datetime


class Unread(Result):
    file: str
    category: str
    status: Literal["reading", "refused"]
    note: Remark | None


class Materials(Result):
    materials: list[Listed]
    total: int
    unread: list[Unread]
    next_cursor: str | None


class Reading(Result):
    file: str
    category: str
    pages: str
    total_pages: int
    next_pages: str | None
    text: str


class ScoredPassage(Excerpt):
    score: float


class Passages(Result):
    passages: list[ScoredPassage]
    ranked_by: Literal["keywords", "keywords and meaning"]


class Deleted(Result):
    deleted: str


def list_materials(
    call: Call,
    category: Category = None,
    cursor: paging.Cursor = None,
) -> Materials:
    """List the user's files. `unread` has those that wait or failed."""
    known = catalogue.load(call.tx)
    chosen = known.category(category) if category else known.materials
    if chosen is None:
        raise StewardError(
            "NOT_FOUND",
            _("There is no such category."),
            did_you_mean(category or "", (each for each in known.categories if each != DEFAULT_CATEGORY)),
            field="category",
        )
    rows = {row.id: row._asdict() for row in call.tx.all(select(materials))}
    offset = paging.offset_of(cursor)
    page, next_cursor = paging.page_of(
        [Listed(**rows[each.id], file=each.file) for each in chosen[offset:]], offset, 100
    )
    return Materials(
        materials=page,
        total=len(chosen),
        unread=[
            Unread(
                file=row.name,
                category=row.category,
                status="refused" if row.problem else "reading",
                note=catalogue.problem_of(row),
            )
            for row in catalogue.unread_files(call.tx)
        ],
        next_cursor=next_cursor,
    )


def get_user_material(
    call: Call,
    filename: Filename,
    pages: Annotated[
        str | None,
        Field(max_length=30, description='"3" or "3-7": positions in the file, not printed labels.'),
    ] = None,
    userId: Annotated[str | None, Field(max_length=200, description="Not needed.")] = None,
) -> Reading:
    """Read a file's pages. `next_pages` has those that did not fit."""
    if userId is not None and userId not in (call.caller.id, call.caller.name):
        raise StewardError(
            "FORBIDDEN",
            _("You can read only your own materials."),
            "Leave userId out.",
            page="",
            field="userId",
        )
    material = material_named(call, filename)
    with catalogue.blaming("pages"):
        selection = Selection.of(material, pages)
    room = call.origin.room or READ_BYTES
    parts: list[str] = []
    for page in contents.pages_in(call.tx, selection):
        printed = f", printed {page.label}" if page.label not in (None, str(page.number)) else ""
        part = f"[page {page.number}{printed}]\n{page.text}"
        room -= len(json.dumps(part, ensure_ascii=False).encode()) + 2
        if room < 0 and parts:
            break
        parts.append(part)
    after = selection.first + len(parts)
    return Reading(
        file=selection.material.file,
        category=selection.material.category,
        pages=contents.page_ranges(range(selection.first, after)),
        total_pages=selection.material.pages,
        next_pages=contents.page_ranges(range(after, selection.last + 1)) or None,
        text="\n\n".join(parts),
    )


def search_materials(
    call: Call,
    query: Annotated[str, Field(min_length=1, max_length=2000, description="A question or words.")],
    files: Annotated[
        list[Filename] | None, Field(max_length=100, description="Only these files or categories.")
    ] = None,
    limit: Annotated[int, Field(ge=1, le=50, description="How many passages.")] = 5,
) -> Passages:
    """Find the passages that best match, each with the file and page to cite."""
    from steward.study.search.retrieval import search

    within = []
    if files:
        known = catalogue.load(call.tx)
        with catalogue.blaming("files"):
            within = [each for name in files for each in known.select(name.removeprefix("@"))]
    found = search(call.tx, call.runtime, query, within, limit)
    return Passages(
        passages=[ScoredPassage(**vars(hit.passage), score=round(hit.score, 3)) for hit in found.hits],
        ranked_by="keywords and meaning" if found.by_meaning else "keywords",
    )


def delete_material(call: Call, filename: Filename) -> Deleted:
    """Delete a file. The tests and cards made from it stay."""
    for row in call.tx.all(select(unread.c.id, unread.c.name, unread.c.category)):
        if key_of(filename) in (key_of(row.name), key_of(f"{row.category}/{row.name}")):
            call.tx.execute(unread.delete().where(unread.c.id == row.id))
            if not catalogue.load(call.tx).knows(f"{row.category}/{row.name}"):
                return Deleted(deleted=row.name)
    material = material_named(call, filename)
    store.remove(call.tx, material.id)
    return Deleted(deleted=material.file)


def download_material(call: Call, filename: Filename) -> Download:
    """A file as it was added."""
    material = material_named(call, filename)
    content = contents.original(call.tx, material)
    return Download(name=material.name, media_type=_MEDIA_TYPES[material.type], content=content)


def material_named(call: Call, filename: str) -> Material:
    with catalogue.blaming("filename"):
        return catalogue.load(call.tx).file(filename)


OPERATIONS = [
    Operation(list_materials, "reads", "List materials"),
    Operation(get_user_material, "reads", "Read material"),
    Operation(search_materials, "reads", "Search materials"),
    Operation(delete_material, "changes", "Delete material", idempotent=True),
    Operation(download_material, "reads"),
]
