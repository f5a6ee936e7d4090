"""Background work: a row that any running process of its app may claim. Every step must be safe to repeat."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import bindparam, select

from steward.core import clock
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.core.storage.tables import jobs

NEW_WORK = "jobs"
KEPT_FOR = timedelta(days=7)

_IS_OPEN = jobs.c.kind == bindparam("of_kind"), jobs.c.key == bindparam("of_key"), jobs.c.state == "open"
_OPEN = select(jobs).where(*_IS_OPEN)


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    payload: dict[str, Any]
    state: Literal["open", "done", "failed"]
    done: float
    total: float | None
    message: str | None
    result: dict[str, Any] | None
    error: StewardError | None

    @classmethod
    def of(cls, row: Row) -> "Job":
        result, error = (None, _error_in(row)) if row.state == "failed" else (row.result, None)
        return cls(row.id, row.kind, row.payload, row.state, row.done, row.total, row.message, result, error)


@dataclass(frozen=True)
class Again:
    """What a handler returns to be run again later."""

    seconds: float


JobHandler = Callable[[Call, Job], Awaitable[Mapping[str, Any] | Again | None]]
"""Runs as the job's owner. Its `call.progress` reaches whoever follows the job; a StewardError fails it."""


def start(
    tx: Transaction, kind: str, payload: Mapping[str, Any], *, key: str | None = None, delay: float = 0
) -> str:
    """Add a job and return its id.

    An open job of the same kind and key is used instead: it runs no later than this one would have, and once
    more if it is running now, since it may have looked before this transaction's changes.
    """
    tx.signal(NEW_WORK, everyone=True)
    due_at = clock.after(delay)
    if key is not None and (same := _open(tx, kind, key)):
        changes = {"rerun": True} if same.lease else {"due_at": min(due_at, same.due_at)}
        tx.execute(jobs.update().where(jobs.c.id == same.id).values(changes))
        return str(same.id)
    tx.execute(jobs.delete().where(jobs.c.state != "open", jobs.c.due_at < clock.now() - KEPT_FOR))
    job_id = new_id()
    what = {"id": job_id, "kind": kind, "key": key, "payload": payload}
    tx.insert(jobs, [what | {"state": "open", "due_at": due_at, "created_at": clock.now()}])
    return job_id


def get(tx: Transaction, job_id: str) -> Job:
    row = tx.first(select(jobs).where(jobs.c.id == job_id))
    if row is None:
        raise StewardError(
            "NOT_FOUND",
            by_audience(f"There is no job {job_id!r}.", page=_("That work is no longer on record.")),
            _("Start the work again."),
        )
    return Job.of(row)


def find_open(tx: Transaction, kind: str, key: str) -> Job | None:
    row = _open(tx, kind, key)
    return Job.of(row) if row else None


def is_running(tx: Transaction, kind: str, key: str) -> bool:
    row = _open(tx, kind, key)
    return bool(row and row.lease and row.due_at > clock.now())


def cancel(tx: Transaction, kind: str, key: str) -> None:
    tx.execute(jobs.delete().where(*_IS_OPEN), {"of_kind": kind, "of_key": key})


async def follow(call: Call, job_id: str, seconds: float | None = None) -> Job:
    """Pass on a job's progress until it ends or the caller's time is up, and return it as it then is."""

    def look(tx: Transaction) -> Job:
        job = get(tx, job_id)
        if job.total or job.message:
            call.progress(job.done, job.total, job.message)
        return job

    call.start_worker()
    limit = call.origin.seconds if seconds is None else seconds
    return await call.until(topic_of(job_id), look, lambda job: job.state != "open", limit)


def topic_of(job_id: str) -> str:
    return f"job/{job_id}"


def failed_with(error: StewardError) -> dict[str, Any]:
    """The changes to a job's row. `error` keeps the shape that servers of earlier releases read."""
    return {"state": "failed", "error": [error.code, error.message], "result": error.as_data()}


def _error_in(row: Row) -> StewardError:
    return StewardError.from_data(row.result) if row.result else StewardError(*row.error)


def _open(tx: Transaction, kind: str, key: str) -> Row | None:
    return tx.first(_OPEN, {"of_kind": kind, "of_key": key})
