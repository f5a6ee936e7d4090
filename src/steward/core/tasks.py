"""Running things side by side."""

import asyncio
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup

T = TypeVar("T")


@asynccontextmanager
async def task_group() -> AsyncIterator[TaskGroup]:
    """anyio's task group, but the first failure comes out as itself, so that `except` can name it."""
    failure: BaseException | None = None
    try:
        async with anyio.create_task_group() as tasks:
            yield tasks
    except BaseExceptionGroup as group:
        failure = group
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
    if failure is not None:
        raise failure


@asynccontextmanager
async def background_tasks() -> AsyncIterator[TaskGroup]:
    """Tasks that are cancelled when the block ends."""
    async with task_group() as tasks:
        yield tasks
        tasks.cancel_scope.cancel()


async def in_abandonable_thread(work: Callable[[], T]) -> T:
    """Cancelling leaves the thread behind. Unlike one of anyio's, it then does not keep the process alive."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


@asynccontextmanager
async def until_terminated() -> AsyncIterator[None]:
    """SIGTERM cancels the block, so that what follows it can tidy up."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    with anyio.open_signal_receiver(signal.SIGTERM) as signals:
        async with background_tasks() as tasks:

            async def cancel_at_the_signal() -> None:
                await anext(signals)
                tasks.cancel_scope.cancel()

            tasks.start_soon(cancel_at_the_signal)
            yield
