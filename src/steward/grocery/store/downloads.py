"""Downloads that go on after the call that started them, one for each thing in a process."""

import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

import anyio

from steward.core import clock
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.logs import report_crash
from steward.core.settings import Settings

log = logging.getLogger(__name__)

REST_AFTER_FAILURE = timedelta(minutes=15)


class Download:
    def __init__(self) -> None:
        self.count = 0
        self.expected: int | None = None
        self.ended_at: datetime | None = None
        self.error: StewardError | None = None
        self.error_was_told = False
        self._changed = anyio.Event()

    @property
    def is_running(self) -> bool:
        return self.ended_at is None

    @property
    def failed_lately(self) -> bool:
        return bool(self.error and self.ended_at and clock.now() - self.ended_at < REST_AFTER_FAILURE)

    def report(self, count: int, expected: int) -> None:
        self.count, self.expected = count, expected
        self._wake()

    async def run(self, work: Callable[["Download"], Awaitable[object]]) -> None:
        try:
            await work(self)
        except StewardError as error:
            log.warning("A download from Wegmans failed: %s", error.code)
            self.error = error
        except Exception as error:
            self.error = report_crash(error, "grocery download")
        finally:
            self.ended_at = clock.now()
            self._wake()

    async def follow(self, call: Call, deadline: float, message: str) -> None:
        """Pass on its progress until it ends or the deadline comes. Raises its error."""
        with anyio.CancelScope(deadline=deadline):
            while self.is_running:
                if self.expected:
                    call.progress(self.count, self.expected, message)
                await self._changed.wait()
        if self.error:
            self.error_was_told = True
            raise StewardError.from_data(self.error.as_data())

    def _wake(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()


class Downloads:
    def __init__(self, settings: Settings) -> None:
        self.latest: dict[str, Download] = {}

    def start(self, call: Call, name: str, work: Callable[[Download], Awaitable[object]]) -> Download:
        """Or join the one that runs."""
        last = self.latest.get(name)
        if last and last.is_running:
            return last
        self.latest[name] = download = Download()
        call.runtime.tasks.start_soon(download.run, work, name=f"grocery {name}")
        return download
