"""Waiting for a turn at the database on the event loop, where it takes neither a thread nor a connection."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

import anyio

READS_OF_ONE_USER = 3


class Admission:
    def __init__(self, has_one_writer: bool) -> None:
        self._queues: WeakValueDictionary[tuple[str, bool], anyio.Semaphore] = WeakValueDictionary()
        self._the_writer = anyio.Semaphore(1, fast_acquire=True) if has_one_writer else None

    @asynccontextmanager
    async def turn(self, owner: str, *, write: bool) -> AsyncIterator[None]:
        """A user's own queue comes first, so their backlog puts one write at most before anyone else's."""
        async with AsyncExitStack() as held:
            # Reading as the system is how every request learns its user, so that has no share.
            if owner or write:
                share = anyio.Semaphore(1 if write else READS_OF_ONE_USER, fast_acquire=True)
                await held.enter_async_context(self._queues.setdefault((owner, write), share))
            if write and self._the_writer:
                await held.enter_async_context(self._the_writer)
            yield
