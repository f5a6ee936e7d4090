"""stdin and stdout on the event loop. The SDK's own take three trips to a thread for each call."""

import os
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any

import anyio


def claim_pipes() -> tuple[Any, Any]:
    """Streams for `stdio_server`, or two Nones where the SDK's own must do."""
    if sys.platform == "win32" or not (_is_pipe(0) and _is_pipe(1)) or os.path.sameopenfile(1, 2):
        return None, None
    incoming, outgoing = os.dup(0), os.dup(1)
    # From here on, a child process cannot read the protocol, and a stray print cannot break it.
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    os.set_blocking(outgoing, False)
    return _lines(incoming), _Writer(outgoing)


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


async def _lines(descriptor: int) -> AsyncIterator[str]:
    line = bytearray()
    while True:
        await anyio.wait_readable(descriptor)
        if not (chunk := os.read(descriptor, 1 << 16)):
            break
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield (line + end).decode(errors="replace")
            line.clear()
        line += rest
    if line:
        yield line.decode(errors="replace")


class _Writer:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, text: str) -> None:
        rest = memoryview(text.encode())
        while rest:
            try:
                rest = rest[os.write(self._descriptor, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(self._descriptor)
            except BrokenPipeError:
                return

    async def flush(self) -> None:
        """Nothing is held back."""
