"""Wake-ups between processes that share a data folder: each listener keeps a named pipe there."""

import errno
import os
import secrets
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import anyio

from steward.core.disk import private_folder

SECONDS_BETWEEN_LOOKS_WITHOUT_PIPES = 0.25


class FifoSignals:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def send(self, signals: Collection[str]) -> None:
        """Tell every listener. A lost signal only delays a waiter until its next poll."""
        with suppress(OSError):
            for name in os.listdir(self._folder):  # noqa: PTH208 - this is on every answer's path
                if name.endswith(".pipe"):
                    self._send_to(self._folder / name, signals)

    async def listen(self, on_signal: Callable[[str | None], None]) -> None:
        """Pass on each signal. None means that any signal may have been missed."""
        try:
            path, pipe = self._open_pipe()
        except OSError:
            while True:
                on_signal(None)
                await anyio.sleep(SECONDS_BETWEEN_LOOKS_WITHOUT_PIPES)
        try:
            on_signal(None)
            while True:
                await anyio.wait_readable(pipe)
                with suppress(BlockingIOError):
                    for signal in os.read(pipe, 1 << 20).decode().splitlines():
                        on_signal(signal)
        finally:
            path.unlink(missing_ok=True)
            os.close(pipe)

    def _open_pipe(self) -> tuple[Path, int]:
        if sys.platform == "win32":
            raise OSError("Windows has no named pipes in folders.")
        private_folder(self._folder.parent)
        draft = private_folder(self._folder) / secrets.token_hex(8)
        os.mkfifo(draft, 0o600)
        pipe = os.open(draft, os.O_RDWR | os.O_NONBLOCK)
        # It takes its name only once it has a reader, or a sender would remove it as abandoned.
        return draft.rename(draft.with_suffix(".pipe")), pipe

    @staticmethod
    def _send_to(path: Path, signals: Collection[str]) -> None:
        try:
            pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
            try:
                for signal in signals:
                    os.write(pipe, f"{signal}\n".encode())
            finally:
                os.close(pipe)
        except OSError as error:
            if error.errno == errno.ENXIO:
                path.unlink(missing_ok=True)
