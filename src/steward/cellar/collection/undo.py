"""Taking a change back, unless a later one builds on it."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

import sqlalchemy as sa

from steward.cellar.collection import places
from steward.cellar.collection.draft import Bulk, Draft
from steward.cellar.collection.editor import Editor, Record
from steward.cellar.collection.journal import KEPT_FOR, NEWEST_FIRST, Change, Step, compared, find, steps_of
from steward.cellar.tables import WINE_PARTS, Amount, cellars, changes, locations, photos, wineries, wines
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import Moment, metadata

MAX_LATER_NAMED = 3
MAX_STEPS_UNDER_LOCK = 500

_REFERENCES = {
    wines: [(part, "wine_id") for part in WINE_PARTS],
    wineries: [(wines, "winery_id")],
    cellars: [(locations, "cellar_id")],
}
_DECODERS: dict[type, Any] = {
    Amount: Decimal,
    Moment: datetime.fromisoformat,
    sa.Date: date.fromisoformat,
    sa.LargeBinary: base64.urlsafe_b64decode,
}


def target(tx: Transaction, change_id: str | None) -> Row:
    """That change, or else the last one that still stands."""
    standing = NEWEST_FIRST.where(~changes.c.undone, changes.c.undoes.is_(None)).limit(1)
    found = find(tx, change_id) if change_id else tx.first(standing)
    if found is None:
        kept = f"those of the last {KEPT_FOR.days} days"
        raise StewardError(
            "NOT_FOUND",
            "There is no such change to undo.",
            f"list_changes shows {kept}.",
            terminal=f"steward cellar history shows {kept}.",
            page=f"History shows {kept}.",
            field="change_id",
        )
    if found.undone:
        raise StewardError(
            "CONFLICT",
            f"That change was undone already: {found.summary}",
            "To redo it, undo its undoing.",
            field="change_id",
        )
    return found


def undo(tx: Transaction, past: Row) -> str | None:
    """Returns the id of the undoing, which is a change too."""
    with _explained(tx, past):
        _reverse_all(change := Change(tx), past)
        places.check_all(tx)
        change_id = change.finish(_summary(past), undoes=past.id)
    _toggle(tx, past)
    return change_id


def large_target(tx: Transaction, change_id: str | None) -> Row | None:
    """The `target`, if it is better undone on a draft, so that the lock is held only for the writing."""
    with suppress(StewardError):
        steps = steps_of(past := target(tx, change_id))
        if len(steps) > MAX_STEPS_UNDER_LOCK and all(step.table != photos.name for step in steps):
            return past
    return None


def still_stands(tx: Transaction, past: Row) -> bool:
    return tx.first(sa.select(changes.c.id).where(changes.c.id == past.id, ~changes.c.undone)) is not None


def plan(draft: Draft, past: Row) -> Bulk | StewardError:
    try:
        _reverse_all(draft, past)
        draft.check()
        return draft.in_bulk()
    except StewardError as error:
        return error


def save(tx: Transaction, past: Row, planned: Bulk | StewardError) -> str:
    with _explained(tx, past):
        if isinstance(planned, StewardError):
            raise planned
        change_id = planned.save(tx, _summary(past), undoes=past.id)
        places.check_all(tx)
    _toggle(tx, past)
    return change_id


def _summary(past: Row) -> str:
    return f"Undid: {past.summary}"


@contextmanager
def _explained(tx: Transaction, past: Row) -> Iterator[None]:
    try:
        with tx.savepoint():
            yield
    except (StewardError, sa.exc.IntegrityError) as error:
        cause = (
            error.cause
            if isinstance(error, StewardError)
            else "It needs a name or a record that has changed."
        )
        raise StewardError(
            "CONFLICT", joined("That cannot be undone.", cause), _later_changes(tx, past)
        ) from None


def _reverse_all(change: Editor, past: Row) -> None:
    steps = steps_of(past)
    concerns_wines = any(step.wine_id for step in steps)
    for step in reversed(steps):
        _reverse(change, step, concerns_wines)


def loses_photos(past: Row) -> bool:
    return any(map(_is_a_lost_photo, steps_of(past)))


def _is_a_lost_photo(step: Step) -> bool:
    return step.table == photos.name and step.after is None and "content" not in (step.before or {})


def _reverse(change: Editor, step: Step, concerns_wines: bool) -> None:
    table = metadata.tables[step.table]
    before = _decoded(table, step.before or {})
    if step.after is None:
        if not _is_a_lost_photo(step):
            change.insert(table, **before)
        return
    # A winery or a cellar that was made along with a wine stays for the others that have come to use it.
    in_use = step.before is None and _is_referred_to(change, table, step.id)
    if in_use and concerns_wines and table is not wines:
        return
    row = next(iter(change.rows(table, id=step.id)), None)
    if row is None and table is photos and not change.rows(photos, wine_id=step.wine_id):
        return
    after = _decoded(table, step.after)
    if step.before is None:
        after = dict.fromkeys(compared(table)) | after
    if in_use or row is None or _was_altered(table, row, after):
        raise StewardError("CONFLICT", "A later change builds on it.")
    if step.before is None:
        change.delete(table, step.id)
        return
    if "sources" in before:
        before["sources"] = _restored_sources(row["sources"], before["sources"], after["sources"])
    change.update(table, step.id, **before)


def _was_altered(table: sa.Table, row: Record, left_as: Mapping[str, Any]) -> bool:
    return any(row[name] != left_as[name] for name in compared(table) if name in left_as)


def _restored_sources(
    now: Mapping[str, Any], before: Mapping[str, Any], after: Mapping[str, Any]
) -> dict[str, Any]:
    """Field by field, so that later edits of other fields keep theirs."""
    altered = {field for field in {*before, *after} if before.get(field) != after.get(field)}
    if any(now.get(field) != after.get(field) for field in altered):
        raise StewardError("CONFLICT", "A later change builds on it.")
    restored = {**now, **{field: before.get(field) for field in altered}}
    return {field: origin for field, origin in restored.items() if origin}


def _is_referred_to(change: Editor, table: sa.Table, row_id: str) -> bool:
    return any(change.rows(other, **{column: row_id}) for other, column in _REFERENCES.get(table, []))


def _decoded(table: sa.Table, values: Mapping[str, Any]) -> dict[str, Any]:
    decoders = _decoders(table)
    return {
        name: decoders[name](value) if value is not None and name in decoders else value
        for name, value in values.items()
    }


@cache
def _decoders(table: sa.Table) -> dict[str, Any]:
    return {column.name: _DECODERS[type(column.type)] for column in table.c if type(column.type) in _DECODERS}


def _toggle(tx: Transaction, past: Row | None) -> None:
    """Undoing an undo puts the first change back in force."""
    while past:
        tx.execute(changes.update().where(changes.c.id == past.id).values(undone=not past.undone))
        past = past.undoes and find(tx, past.undoes)


def _later_changes(tx: Transaction, past: Row) -> str:
    mine = _subjects(past)
    is_later = changes.c.sequence.is_(None) & (changes.c.created_at > past.created_at)
    if past.sequence:
        is_later = changes.c.sequence.is_(None) | (changes.c.sequence > past.sequence)
    later = tx.all(NEWEST_FIRST.where(is_later, ~changes.c.undone))
    related = [each for each in later if not each.undoes and mine & _subjects(each)][:MAX_LATER_NAMED]
    if not related:
        return "Correct it with a new change instead."
    listed = (
        by_audience(
            f"{each.summary} (change_id {each.id})",
            terminal=f"{each.summary} (steward cellar undo {each.id})",
            page=f"“{each.summary}”",
        )
        for each in related
    )
    return joined("Undo these first, in this order:", joined(*listed, separator="; "))


def _subjects(past: Row) -> set[str]:
    subjects = set()
    for step in steps_of(past):
        values = step.after or step.before or {}
        subjects |= {step.id, step.wine_id, *(values.get(name) for name in ("cellar_id", "identity", "key"))}
        if step.table == wines.name and step.before is None:
            subjects.add(values.get("winery_id"))
    return {subject for subject in subjects if subject}
