"""What was changed, and taking it back."""

from datetime import datetime
from functools import partial
from typing import Annotated

from pydantic import Field

from steward.cellar.collection import draft, undo
from steward.cellar.collection.journal import NEWEST_FIRST, PHOTO_DELETIONS_KEPT
from steward.cellar.fields import Name
from steward.cellar.results import Changed
from steward.cellar.tables import changes
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Remark, Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction

PAGE = 25

_PHOTO_IS_GONE = f"The photo did not come back: only the last {PHOTO_DELETIONS_KEPT} deletions keep theirs."

_SUMMARIES = NEWEST_FIRST.with_only_columns(
    changes.c.id.label("change_id"), changes.c.summary, changes.c.undone, changes.c.created_at
)


class PastChange(Result):
    change_id: str
    summary: str
    undone: bool
    created_at: datetime


class ChangeList(Result):
    changes: list[PastChange]
    next_cursor: str | None


class Undone(Changed):
    undone: str
    summary: str
    warnings: list[Remark]


async def undo_change(
    call: Call, change_id: Annotated[Name | None, Field(description="Default: the last change.")] = None
) -> Undone:
    """Take back all that a write did. Refused if a later change depends on it."""
    if large := await call.read(undo.large_target, change_id):
        return await draft.commit(call, partial(undo.plan, past=large), partial(_save_undoing, past=large))
    return await call.commit(_undo_at_once, change_id)


def _undo_at_once(tx: Transaction, change_id: str | None) -> Undone:
    past = undo.target(tx, change_id)
    warnings = [_PHOTO_IS_GONE] if undo.loses_photos(past) else []
    return Undone(change_id=undo.undo(tx, past), undone=past.id, summary=past.summary, warnings=warnings)


def _save_undoing(tx: Transaction, planned: draft.Bulk | StewardError, past: Row) -> Undone:
    if not undo.still_stands(tx, past):
        raise StewardError(
            "CONFLICT", f"That change was undone meanwhile: {past.summary}", "Nothing more is needed."
        )
    return Undone(change_id=undo.save(tx, past, planned), undone=past.id, summary=past.summary, warnings=[])


def list_changes(call: Call, cursor: paging.Cursor = None) -> ChangeList:
    """Changes, newest first."""
    page, next_cursor = paging.page_of_rows(call.tx, _SUMMARIES, PastChange, cursor, PAGE)
    return ChangeList(changes=page, next_cursor=next_cursor)


OPERATIONS = [
    Operation(undo_change, "changes", "Undo a change", replayable=True),
    Operation(list_changes, "reads", "List changes"),
]
