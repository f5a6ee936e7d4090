"""Taking turns with the other processes of this machine, and trying again after a failure."""

import random
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from steward.core.disk import private_folder
from steward.core.errors import StewardError
from steward.core.i18n.messages import _

SECONDS_BETWEEN_TRIES = 0.03


@asynccontextmanager
async def folder_lock(folder: Path) -> AsyncIterator[None]:
    """One task of one process at a time. A process that is killed loses its turn."""
    from filelock import FileLock, Timeout

    private_folder(folder.parent)
    lock = FileLock(private_folder(folder) / "lock", thread_local=False)
    try:
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                await anyio.sleep(SECONDS_BETWEEN_TRIES)
        yield
    except OSError as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            _("Cannot write in {folder}: {reason}.", folder=folder, reason=error.strerror),
            _("Allow it, or free some space."),
        ) from error
    finally:
        lock.release()


def backoff(first: float, longest: float) -> Iterator[float]:
    """Each about twice the last. They vary, so that clients who failed together do not return together."""
    while True:
        yield first * random.uniform(0.5, 1)
        first = min(2 * first, longest)
