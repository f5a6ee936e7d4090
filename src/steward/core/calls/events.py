"""What an operation tells its caller while it runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from steward.core.tasks import task_group


@dataclass(frozen=True)
class Progress:
    done: float
    total: float | None = None
    message: str | None = None


@dataclass(frozen=True)
class Text:
    """The next piece of an answer that is still being written."""

    text: str


Event = Progress | Text
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a caller who wants only the result."""


@asynccontextmanager
async def relayed(send: Callable[[Event], Awaitable[None]]) -> AsyncIterator[Listener]:
    """A listener for any thread. `send` gets the events in order, all of them before the block ends."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[Event | None] = asyncio.Queue()

    def listener(event: Event | None) -> None:
        loop.call_soon_threadsafe(queue.put_nowait, event)

    async def forward() -> None:
        while event := await queue.get():
            await send(event)

    async with task_group() as tasks:
        tasks.start_soon(forward)
        yield listener
        listener(None)
