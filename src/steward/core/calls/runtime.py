"""What the calls of one process share."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from typing import Any, Final, TypeVar

from anyio import from_thread, to_thread
from anyio.abc import TaskGroup
from anyio.lowlevel import checkpoint

from steward.core.calls import users
from steward.core.calls.caller import Caller
from steward.core.errors import StewardError
from steward.core.settings import Settings, config
from steward.core.storage.admission import Admission
from steward.core.storage.database import Database, Transaction
from steward.core.storage.quota import Quotas
from steward.core.storage.wakeups import Wakeups
from steward.core.tasks import background_tasks

T = TypeVar("T")

READING_THREADS = 32
SECONDS_STANDING_ASIDE = 0.003


class Runtime:
    def __init__(self, settings: Settings, database: Database, tasks: TaskGroup, cleanup: ExitStack) -> None:
        self.settings: Final = settings
        """As at the start. The model and the currency can change since: read those from `settings_of`."""
        self._saved: Mapping[str, Any] = {}
        self.database = database
        self.tasks = tasks
        self.wakeups = Wakeups(database, tasks, settings.poll_seconds)
        self.admission = Admission(database.backend.IS_A_FILE)
        self.quotas = Quotas()
        self._cleanup = cleanup
        self._readers = cleanup.enter_context(ThreadPoolExecutor(READING_THREADS))
        self._singletons: dict[object, Any] = {}
        self._making = threading.RLock()
        self._started: set[str] = set()

    def settings_of(self, caller: Caller | None) -> Settings:
        """What applies to a caller now. With None, to the server itself."""
        server = self.settings.model_copy(update=self._saved) if self._saved else self.settings
        return users.settings_of(caller, server) if caller else server

    def save_settings(self, changes: Mapping[str, Any]) -> None:
        with self._making:
            self._saved = {**self._saved, **config.save(self.settings, changes)}

    def singleton(self, make: Callable[[Settings], T]) -> T:
        """This process's one `make(settings)`, such as a cache. Its `close`, if any, is called at the end."""
        with self._making:
            if make not in self._singletons:
                self._singletons[make] = make(self.settings)
                if close := getattr(self._singletons[make], "close", None):
                    self._cleanup.callback(close)
            made: T = self._singletons[make]
            return made

    def start_once(self, name: str, task: Callable[..., Any], *arguments: object) -> None:
        """Run a task until the process ends, unless one of that name was started."""
        if name not in self._started:
            self._started.add(name)
            self.tasks.start_soon(task, *arguments, name=name)

    async def as_user(
        self,
        owner: str,
        work: Callable[[Transaction], T],
        *,
        write: bool = False,
        on_commit: Callable[[], object] = lambda: None,
    ) -> T:
        """Run `work` in a thread, inside one transaction. If the caller is cancelled, that rolls back."""
        is_awaited = True

        def stop_if_abandoned() -> None:
            # A cancel scope waits for a write. Ctrl-C and uvicorn cancel the task itself, which does not.
            if write:
                from_thread.check_cancelled()
            if not is_awaited:
                raise asyncio.CancelledError

        def in_transaction() -> T:
            with self.database.as_user(owner, write=write) as tx:
                tx.stop_if_abandoned = stop_if_abandoned
                result = work(tx)
                stop_if_abandoned()
                on_commit()
                return result

        await checkpoint()
        async with self.admission.turn(owner, "write" if write else "read"):
            try:
                return await (to_thread.run_sync if write else self._read_in_thread)(in_transaction)
            finally:
                is_awaited = False

    async def _read_in_thread(self, read: Callable[[], T]) -> T:
        reading = self._readers.submit(read)
        if self.database.backend.IS_A_FILE:
            # The event loop waits out a short read. SQLite lets go of the GIL for each value that it gives,
            # and winning that back from a busy loop would cost more than the read itself.
            with suppress(TimeoutError):
                return reading.result(SECONDS_STANDING_ASIDE)
        return await asyncio.wrap_future(reading)

    async def catch_up_everyone(
        self, is_due: Callable[[Transaction], object], work: Callable[[Transaction], object]
    ) -> None:
        """At a start, do for each user what an upgrade has left to do. If that fails, the next start does."""
        with suppress(StewardError):
            for user_id in await self.read_as_system(users.ids):
                if await self.as_user(user_id, is_due):
                    await self.as_user(user_id, work, write=True)

    async def read_as_system(self, work: Callable[[Transaction], T]) -> T:
        return await self.as_user("", work)

    async def write_as_system(self, work: Callable[[Transaction], T]) -> T:
        return await self.as_user("", work, write=True)


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Runtime]:
    with closing(Database(settings)) as database, ExitStack() as cleanup:
        async with background_tasks() as tasks:
            yield Runtime(settings, database, tasks, cleanup)
