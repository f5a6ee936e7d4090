"""One watcher per process, which wakes every waiter in it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress

import anyio
from anyio import to_thread
from anyio.abc import TaskGroup

from steward.core.errors import StewardError
from steward.core.storage.database import Database, Transaction

Sweep = Callable[[Transaction, Collection[str]], Iterable[str]]
"""Given the signals that are watched, finds with one query those that may have been missed."""


class Watch:
    """Start one before looking at the database, and a change made after the look cannot be missed."""

    def __init__(self, poll_seconds: float, sweep: Sweep | None) -> None:
        self.sweep = sweep
        self._poll_seconds = float("inf") if sweep else poll_seconds
        self._changed = anyio.Event()

    def wake(self) -> None:
        self._changed.set()

    async def changed(self, seconds: float = float("inf")) -> bool:
        """Return on a signal, at the slow poll, or after `seconds`. True if it was a signal."""
        with anyio.move_on_after(min(seconds, self._poll_seconds)):
            await self._changed.wait()
        was_woken, self._changed = self._changed.is_set(), anyio.Event()
        return was_woken


class Wakeups:
    def __init__(self, database: Database, tasks: TaskGroup, poll_seconds: float) -> None:
        self.closing = False
        self._database = database
        self._tasks = tasks
        self._poll_seconds = poll_seconds
        self._watches: defaultdict[str, set[Watch]] = defaultdict(set)
        self._sweeps: set[Sweep] = set()
        self._listening = False

    @contextmanager
    def watch(self, signal: str, sweep: Sweep | None = None) -> Iterator[Watch]:
        """Watches that share a `sweep` share one poll, so that a thousand of them cost no more than one."""
        if not self._listening:
            self._listening = True
            self._tasks.start_soon(self._database.backend.listen, self._wake)
        if sweep and sweep not in self._sweeps:
            self._sweeps.add(sweep)
            self._tasks.start_soon(self._keep_sweeping, sweep)
        watch = Watch(self._poll_seconds, sweep)
        self._watches[signal].add(watch)
        try:
            yield watch
        finally:
            self._watches[signal].discard(watch)
            if not self._watches[signal]:
                del self._watches[signal]

    def close(self) -> None:
        """The process is about to stop: callers that wait get their answer as it stands."""
        self.closing = True
        self._wake(None)

    async def _keep_sweeping(self, sweep: Sweep) -> None:
        def missed(signals: list[str]) -> list[str]:
            with self._database.as_system() as tx:
                return list(sweep(tx, signals))

        while True:
            await anyio.sleep(self._poll_seconds)
            signals = [
                signal
                for signal, watches in self._watches.items()
                if any(watch.sweep is sweep for watch in watches)
            ]
            with suppress(StewardError):
                for signal in await to_thread.run_sync(missed, signals) if signals else ():
                    self._wake(signal)

    def _wake(self, signal: str | None) -> None:
        for watches in self._watches.values() if signal is None else [self._watches.get(signal, set())]:
            for watch in watches:
                watch.wake()
