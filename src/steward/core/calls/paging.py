"""Cursors, and pages that fit in a tool's result."""

import base64
import json
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy import Select

from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Transaction

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

MAX_RESULT_CHARACTERS = 30_000
PAGE_CHARACTERS = MAX_RESULT_CHARACTERS - 2_000

Cursor = Annotated[str | None, Field(max_length=2000, description="The last next_cursor.")]

_OFFSET: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, le=2**31)], config={"defer_build": True})


def encode_cursor(position: Any) -> str:
    return base64.urlsafe_b64encode(json.dumps(position, separators=(",", ":")).encode()).decode().rstrip("=")


def decode_cursor(cursor: str, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_json(base64.urlsafe_b64decode(cursor + "=="))
    except ValueError:
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience("That cursor is not from this list.", page=_("This list has no such page.")),
            "Send next_cursor unchanged, or leave it out.",
            page=_("Open it again from its start."),
            field="cursor",
        ) from None


def offset_of(cursor: str | None) -> int:
    return decode_cursor(cursor, _OFFSET) if cursor else 0


def fitting(items: Sequence[M], characters: int = PAGE_CHARACTERS) -> list[M]:
    """The leading items that fit in one result, and always the first."""
    for count, item in enumerate(items):
        characters -= len(item.model_dump_json()) + 1
        if characters < 0:
            return list(items[: max(count, 1)])
    return list(items)


def page_of(items: Sequence[M], offset: int, limit: int) -> tuple[list[M], str | None]:
    """A page and its `next_cursor`, from up to `limit + 1` items fetched at `offset`."""
    page = fitting(items[:limit])
    return page, encode_cursor(offset + len(page)) if len(page) < len(items) else None


def page_of_rows(
    tx: Transaction, query: Select[*tuple[Any, ...]], item: type[M], cursor: str | None, limit: int
) -> tuple[list[M], str | None]:
    """A page of an ordered query whose columns are the item's fields."""
    offset = offset_of(cursor)
    rows = tx.all(query.offset(offset).limit(limit + 1))
    return page_of([item(**row._mapping) for row in rows], offset, limit)


def slice_of(items: Sequence[T], cursor: str | None, limit: int) -> tuple[Sequence[T], str | None]:
    """A page of a list that is at hand whole."""
    start = offset_of(cursor)
    end = start + limit
    return items[start:end], encode_cursor(end) if end < len(items) else None
