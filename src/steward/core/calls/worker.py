"""Claiming due jobs and running them under a lease."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import anyio
from sqlalchemy import select

from steward.core import clock
from steward.core.calls import users
from steward.core.calls.call import Call
from steward.core.calls.caller import Caller, Origin
from steward.core.calls.events import Event, Progress, relayed
from steward.core.calls.jobs import NEW_WORK, Again, Job, JobHandler, failed_with, topic_of
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.logs import report_crash
from steward.core.storage import tables
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import across_owners, new_id
from steward.core.storage.tables import jobs
from steward.core.tasks import background_tasks, task_group

log = logging.getLogger(__name__)

JOBS_AT_ONCE = 8
MAX_ABANDONED_RUNS = 10
SECONDS_BETWEEN_PROGRESS_WRITES = 0.2

_all_jobs = across_owners(jobs)
_OF_A_DISABLED_USER = select(tables.users.c.disabled).where(tables.users.c.id == _all_jobs.c.owner_id)


class Worker:
    def __init__(
        self, runtime: Runtime, handlers: Mapping[str, JobHandler], at_once: int = JOBS_AT_ONCE
    ) -> None:
        self._at_once = at_once
        self._runtime = runtime
        self._handlers = handlers
        self._longest_rest = min(runtime.settings.poll_seconds, 3600)
        self._running: set[tuple[str, str]] = set()

    async def run(self) -> None:
        with self._runtime.wakeups.watch(NEW_WORK) as watch:

            async def run_one(owner: str, job_id: str) -> None:
                try:
                    await self._run_job(owner, job_id)
                except StewardError as error:
                    log.warning("A job was interrupted: %s", error.code)
                    await anyio.sleep(self._runtime.settings.poll_seconds)
                finally:
                    self._running.discard((owner, job_id))
                    watch.wake()

            async with task_group() as tasks:
                while True:
                    rest = self._longest_rest
                    for row in await self._next_jobs():
                        if (row.owner_id, row.id) in self._running:
                            continue
                        if (seconds := (row.due_at - clock.now()).total_seconds()) > 0:
                            rest = min(rest, seconds)
                        elif len(self._running) < self._at_once:
                            self._running.add((row.owner_id, row.id))
                            tasks.start_soon(run_one, row.owner_id, row.id)
                    await watch.changed(rest)

    async def _next_jobs(self) -> Sequence[Row]:
        # Every user has a job for tomorrow, which a later look will find.
        horizon = clock.after(2 * self._longest_rest)
        soonest = (
            select(_all_jobs.c.owner_id, _all_jobs.c.id, _all_jobs.c.due_at)
            .where(_all_jobs.c.state == "open", _all_jobs.c.kind.in_(list(self._handlers)))
            .where(_all_jobs.c.due_at <= horizon, ~_OF_A_DISABLED_USER.scalar_subquery())
            .order_by(_all_jobs.c.due_at)
            .limit(2 * self._at_once)
        )
        try:
            return await self._runtime.read_as_system(lambda tx: tx.all(soonest))
        except StewardError:
            return []

    async def _run_job(self, owner: str, job_id: str) -> None:
        caller: Caller = await self._runtime.read_as_system(lambda tx: users.by_id(tx, owner))
        call = Call(self._runtime, Origin(caller, "job", float("inf")), start_worker=lambda: None)
        lease = Lease(call, job_id)
        try:
            if job := await call.write(lease.claim):
                await lease.hold(self._handlers[job.kind], job)
        finally:
            # A process that is told to stop hands its work back at once, not when the lease runs out.
            with anyio.CancelScope(shield=True):
                if lease.held:
                    await call.write(lease.release, {"due_at": clock.now()})


class Lease:
    """One process's hold on one job."""

    def __init__(self, call: Call, job_id: str) -> None:
        self.held = False
        self._call = call
        self._job_id = job_id
        self._token = new_id()
        self._seconds = call.settings.lease_seconds
        self._progress: dict[str, Any] = {}
        self._progressed = anyio.Event()

    def claim(self, tx: Transaction) -> Job | None:
        row = tx.first(
            jobs.update()
            .where(jobs.c.id == self._job_id, jobs.c.state == "open", jobs.c.due_at <= clock.now())
            .values(
                lease=self._token,
                due_at=clock.after(self._seconds),
                attempts=jobs.c.attempts + 1,
                rerun=False,
            )
            .returning(jobs)
        )
        if row is None:
            return None
        if row.attempts > MAX_ABANDONED_RUNS:
            cause = _("Every process that took this work on was killed.")
            self.release(tx, failed_with(StewardError("SERVICE_UNAVAILABLE", cause, _("Start it again."))))
            return None
        self.held = True
        return Job.of(row)

    async def hold(self, handler: JobHandler, job: Job) -> None:
        ending = None
        async with background_tasks() as tasks, relayed(self._note) as listener:
            tasks.start_soon(self._keep_renewing, tasks.cancel_scope)
            ending = await _outcome(
                handler, replace(self._call, origin=replace(self._call.origin, listener=listener)), job
            )
        if ending:
            await self._call.write(self.release, ending)

    def release(self, tx: Transaction, changes: Mapping[str, Any]) -> None:
        if tx.scalar(select(jobs.c.rerun).where(jobs.c.id == self._job_id)):
            changes = {"due_at": clock.now()}
        self._update(tx, {**self._progress, **changes, "lease": None, "attempts": 0})
        if "state" not in changes:
            tx.signal(NEW_WORK, everyone=True)
        self.held = False

    async def _note(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._progress = asdict(event)
            self._progressed.set()

    async def _keep_renewing(self, work: anyio.CancelScope) -> None:
        while True:
            await anyio.sleep(SECONDS_BETWEEN_PROGRESS_WRITES)
            with anyio.move_on_after(self._seconds / 3):
                await self._progressed.wait()
            self._progressed = anyio.Event()
            with suppress(StewardError):
                if not await self._call.write(
                    self._update, self._progress | {"due_at": clock.after(self._seconds)}
                ):
                    work.cancel()

    def _update(self, tx: Transaction, changes: Mapping[str, Any]) -> bool:
        tx.signal(topic_of(self._job_id))
        mine = jobs.update().where(jobs.c.id == self._job_id, jobs.c.lease == self._token)
        return bool(tx.execute(mine.values(dict(changes))).rowcount)


async def _outcome(handler: JobHandler, call: Call, job: Job) -> dict[str, Any]:
    """Run the handler, and return the changes that its ending makes to the job's row."""
    try:
        result = await handler(call, job)
    except Exception as error:
        return failed_with(error if isinstance(error, StewardError) else report_crash(error, job.kind))
    if isinstance(result, Again):
        return {"due_at": clock.after(result.seconds)}
    return {"state": "done", "result": result}
