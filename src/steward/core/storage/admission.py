"""Waiting for a turn on the event loop, where it takes neither a thread nor a connection."""

from asyncio import Semaphore
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Literal
from weakref import WeakValueDictionary

Work = Literal["read", "write", "parse"]

SHARE_OF_ONE_USER: dict[Work, int] = {"read": 3, "write": 1, "parse": 2}
_NO_WAIT = nullcontext()


class Admission:
    def __init__(self, has_one_writer: bool) -> None:
        self._shares: WeakValueDictionary[tuple[str, Work], Semaphore] = WeakValueDictionary()
        self._the_writer = Semaphore(1) if has_one_writer else None

    @property
    def is_the_writer_busy(self) -> bool:
        """Whether a write would now wait for somebody else's, which may be a long one."""
        return bool(self._the_writer and self._the_writer.locked())

    @asynccontextmanager
    async def turn(self, owner: str, work: Work) -> AsyncIterator[None]:
        """A user's own queue comes first, so their backlog puts one write at most before anyone else's."""
        share = self._shares.setdefault((owner, work), Semaphore(SHARE_OF_ONE_USER[work]))
        async with (
            # Reading as the system is how every request learns its user, so that has no share.
            share if owner or work != "read" else _NO_WAIT,
            self._the_writer if self._the_writer and work == "write" else _NO_WAIT,
        ):
            yield
