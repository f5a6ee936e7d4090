"""An operation's first argument: the caller, the caller's data, and a way to report progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Concatenate, ParamSpec, TypeVar

import anyio
from pydantic import BaseModel

from steward.core.calls import users
from steward.core.calls.caller import Caller, Origin
from steward.core.calls.events import Progress, Text
from steward.core.calls.runtime import Runtime
from steward.core.capped import Caps, run_capped
from steward.core.heavy import giving_way
from steward.core.settings import Settings
from steward.core.storage.database import Transaction
from steward.core.storage.replay import Request
from steward.core.storage.wakeups import Sweep, Watch
from steward.core.tasks import in_abandonable_thread

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True)
class Call:
    runtime: Runtime
    origin: Origin
    start_worker: Callable[[], None]
    request: Request | None = None
    _transaction: Transaction | None = None

    @property
    def caller(self) -> Caller:
        return self.origin.caller

    @cached_property
    def settings(self) -> Settings:
        return self.runtime.settings_of(self.caller)

    @property
    def tx(self) -> Transaction:
        """The transaction that a synchronous operation runs in."""
        assert self._transaction is not None, "An async operation uses call.read and call.write."
        return self._transaction

    def within(self, tx: Transaction) -> "Call":
        return replace(self, _transaction=tx)

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        self.origin.listener(Progress(done, total, message and self.origin.reader.say(message)))

    def stream(self, text: str) -> None:
        self.origin.listener(Text(text))

    async def read(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(tx, ...)` in a thread, on one snapshot of the caller's data."""
        return await self.runtime.as_user(self.caller.id, lambda tx: work(tx, *args, **kwargs))

    async def write(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(tx, ...)` in a thread. All of it is on disk when this returns, or none of it."""

        def bound(tx: Transaction) -> T:
            return work(tx, *args, **kwargs)

        quota_mb = users.quota_mb(self.caller, self.runtime.settings)
        checked = partial(self.runtime.quotas.within, quota_mb, bound) if quota_mb else bound
        return await self.runtime.as_user(
            self.caller.id, checked, write=True, on_commit=self.origin.on_commit
        )

    async def commit(
        self, work: Callable[Concatenate[Transaction, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """The `write` that makes a replayable operation's result: once per `request_id`."""
        if (request := self.request) is None:
            return await self.write(work, *args, **kwargs)
        return await self.write(
            lambda tx: request.once(tx, lambda: work(tx, *args, **kwargs), self.origin.reader)
        )

    async def parse(self, read: Callable[[], T], name: str, caps: Caps | None) -> T:
        """Read the file of that name: the one way for all formats. See `run_capped` for `read`.

        Without `caps` it runs in a thread, for a text that is too short to be worth a process.
        """
        if caps is None:
            return await self.compute(read)
        async with self.runtime.admission.turn(self.caller.id, "parse"):
            return await run_capped(read, name, caps)

    async def compute(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Long work that touches no data, within the user's share and without slowing others."""
        async with self.runtime.admission.turn(self.caller.id, "parse"):
            return await in_abandonable_thread(partial(giving_way()(work), *args, **kwargs))

    def watch(self, topic: str, sweep: Sweep | None = None) -> AbstractContextManager[Watch]:
        """Hear of the caller's `tx.signal(topic)`."""
        return self.runtime.wakeups.watch(f"{self.caller.id}/{topic}", sweep)

    def seconds_until(self, deadline: float) -> float:
        """What is left of a wait: nothing, once the server is stopping. A job is handed on instead."""
        if self.runtime.wakeups.closing and self.origin.via != "job":
            return 0
        return max(0, deadline - anyio.current_time())

    async def until(
        self, topic: str, look: Callable[[Transaction], T], finished: Callable[[T], bool], seconds: float
    ) -> T:
        """Look at each signal, until what is seen is finished or time is up. Returns the last look."""
        deadline = anyio.current_time() + seconds
        with self.watch(topic) as watch:
            while not finished(seen := await self.read(look)) and (rest := self.seconds_until(deadline)):
                await watch.changed(rest)
        return seen
