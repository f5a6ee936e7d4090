"""Notes, and the diary of what was bought, drunk, given and tasted."""

from datetime import date
from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Float, Integer, Text, case, cast, literal, null, select, union_all

from steward.cellar.collection import lookup, stock
from steward.cellar.collection.journal import Change
from steward.cellar.fields import Day, Name, Prose, Score, WineId, rated, today
from steward.cellar.names import loose
from steward.cellar.results import Changed, Money, Tasting, WineSummary, wine_fields
from steward.cellar.tables import movements, orders, tastings, wines
from steward.core import clock
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Input, Result
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience

PAGE = 30

Kind = Literal["ordered", "bought", "received", "drunk", "given", "sold", "broken", "tasted"]

_KIND = case(
    (movements.c.reason.in_(["purchase", stock.HISTORY]), "bought"),
    (movements.c.reason != "gift", movements.c.reason),
    (movements.c.movement_type == "in", "received"),
    else_="given",
)
_ENTRIES = union_all(
    select(
        *movements.c["id", "wine_id", "created_at", "notes", "company"],
        movements.c.movement_date.label("day"),
        _KIND.label("kind"),
        *movements.c["quantity", "price", "currency", "merchant"],
        cast(null(), Float).label("rating"),
        cast(null(), Float).label("score"),
    ).where(movements.c.reason != "correction"),
    select(
        *tastings.c["id", "wine_id", "created_at", "notes", "company", "tasted_at"],
        literal("tasted"),
        *(cast(null(), kind) for kind in (Integer, Integer, Text, Text)),
        *tastings.c["rating", "score"],
    ),
    select(
        *orders.c["id", "wine_id", "created_at"],
        *(cast(null(), Text) for _ in ("notes", "company")),
        orders.c.ordered_on,
        literal("ordered"),
        *orders.c["quantity", "price", "currency", "merchant"],
        *(cast(null(), Float) for _ in ("rating", "score")),
    ),
).subquery()
_NEWEST_FIRST = (
    select(_ENTRIES, wines.c.search_words)
    .join(wines, wines.c.id == _ENTRIES.c.wine_id)
    .order_by(_ENTRIES.c.day.desc(), _ENTRIES.c.created_at.desc())
)


class Note(Input):
    rating: Score | None = Field(None, description="1-5 stars, or out of 20 or 100.")
    notes: Prose | None = Field(None, description="The user's words.")
    tasted_at: Day | None = Field(None, description="The day.")
    company: Annotated[str, Field(max_length=200)] | None = Field(None, description="With whom.")


class Noted(Changed, Tasting):
    wine: WineSummary


class Entry(Result):
    id: str
    day: date
    kind: str
    wine_id: str
    wine: str
    quantity: int | None
    price: Money | None
    currency: str | None
    merchant: str | None
    company: str | None
    rating: float | None
    score: float | None
    notes: str | None


class Diary(Result):
    entries: list[Entry]
    next_cursor: str | None


def add_tasting_note(call: Call, id: WineId, note: Annotated[Note, SPREAD]) -> Noted:
    """Record a rating, notes or both. It takes no bottle out of stock."""
    if note.rating is None and not note.notes:
        raise StewardError(
            "VALIDATION_ERROR", "The note is empty.", "Give a rating from 1 to 5, notes, or both."
        )
    wine, change = lookup.wine(call.tx, id), Change(call.tx)
    day = note.tasted_at
    for earlier in change.rows(tastings, wine_id=wine.id):
        # Adding a wine as tasted leaves an empty note, which one of the same day completes.
        is_empty = not any(earlier[part] for part in ("rating", "notes", "company"))
        if is_empty and earlier["created_at"].date() == clock.now().date():
            change.delete(tastings, earlier["id"])
            day = day or earlier["tasted_at"]
    tasting: dict[str, Any] = rated(note.rating) | {
        "notes": note.notes or None,
        "tasted_at": day or today(),
        "company": note.company or None,
    }
    note_id = change.insert(tastings, wine_id=wine.id, **tasting)
    change_id = change.finish(f"Noted a tasting of {wine.label}.")
    return Noted(
        id=note_id,
        **tasting,
        change_id=change_id,
        wine=WineSummary(**wine_fields(lookup.wine(call.tx, wine.id))),
    )


def update_note(
    call: Call,
    note_id: Annotated[Name, Field(description="A tasting's or a movement's id.")],
    note: Annotated[Note, SPREAD],
    delete: Annotated[bool, Field(description="Remove the note.")] = False,
) -> Changed:
    """Edit or delete a note. An empty text clears its field. A movement keeps its bottles."""
    change = Change(call.tx)
    table = tastings if change.rows(tastings, id=note_id) else movements
    if (row := next(iter(change.rows(table, id=note_id)), None)) is None:
        raise StewardError(
            "NOT_FOUND",
            "There is no such note.",
            "get_diary and get_wine give their ids.",
            page="It may have been deleted.",
            field="note_id",
        )
    values = {
        field: text.strip() or None
        for field, text in note.model_dump(include={"notes", "company"}, exclude_none=True).items()
    }
    if table is movements:
        if note.rating:
            cause = by_audience("A movement has no rating.", page="Only a tasting has a rating.")
            raise StewardError("VALIDATION_ERROR", cause, "Add a tasting note.", field="rating")
        values |= {"movement_date": note.tasted_at or row["movement_date"]}
        change.update(movements, note_id, **({"notes": None} if delete else values))
    elif delete:
        change.delete(tastings, note_id)
    else:
        values |= rated(note.rating) if note.rating else {}
        change.update(tastings, note_id, **values, tasted_at=note.tasted_at or row["tasted_at"])
    label = change.wine(row["wine_id"]).label
    return Changed(change_id=change.finish(f"{'Deleted' if delete else 'Edited'} a note on {label}."))


def get_diary(
    call: Call,
    search: Annotated[Name | None, Field(description="In notes, wines, people, merchants.")] = None,
    kind: Annotated[Kind | None, Field(description="Only these.")] = None,
    since: Annotated[date | None, Field(description="First day.")] = None,
    until: Annotated[date | None, Field(description="Last day.")] = None,
    cursor: paging.Cursor = None,
) -> Diary:
    """What was bought, drunk, given and tasted, newest first."""
    query = _NEWEST_FIRST.where(_ENTRIES.c.day.between(since or date.min, until or date.max))
    query = query.where(_ENTRIES.c.kind == kind) if kind else query
    words, offset = loose(search or "").split(), paging.offset_of(cursor)

    def has_words(row: Any) -> bool:
        text = f" {loose(' '.join(filter(None, (row.notes, row.company, row.merchant))))} {row.search_words}"
        return all(f" {word}" in text for word in words)

    # Accents are folded here, as neither database can.
    found = filter(has_words, call.tx.all(query if words else query.limit(offset + PAGE + 1)))
    rows = list(islice(found, offset, offset + PAGE + 1))
    entries = [
        Entry(**row._mapping, wine=wine.label)
        for row, wine in zip(rows, lookup.several(call.tx, [row.wine_id for row in rows]), strict=True)
    ]
    page, next_cursor = paging.page_of(entries, offset, PAGE)
    return Diary(entries=page, next_cursor=next_cursor)


OPERATIONS = [
    Operation(add_tasting_note, "adds", "Note a tasting", replayable=True),
    Operation(update_note, "changes", "Edit or delete a note", idempotent=True),
    Operation(get_diary, "reads", "Read the diary"),
]
