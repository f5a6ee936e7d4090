"""Waiting for a turn on the event loop, where it takes neither a thread nor a connection."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Literal
from weakref import WeakValueDictionary

import anyio

Work = Literal["read", "write", "parse"]

SHARE_OF_ONE_USER: dict[Work, int] = {"read": 3, "write": 1, "parse": 2}


class Admission:
    def __init__(self, has_one_writer: bool) -> None:
        self._queues: WeakValueDictionary[tuple[str, Work], anyio.Semaphore] = WeakValueDictionary()
        self._the_writer = anyio.Semaphore(1, fast_acquire=True) if has_one_writer else None

    @asynccontextmanager
    async def turn(self, owner: str, work: Work) -> AsyncIterator[None]:
        """A user's own queue comes first, so their backlog puts one write at most before anyone else's."""
        async with AsyncExitStack() as held:
            # Reading as the system is how every request learns its user, so that has no share.
            if owner or work != "read":
                share = anyio.Semaphore(SHARE_OF_ONE_USER[work], fast_acquire=True)
                await held.enter_async_context(self._queues.setdefault((owner, work), share))
            if work == "write" and self._the_writer:
                await held.enter_async_context(self._the_writer)
            yield
