"""stdin and stdout, on the event loop where that is possible. The SDK's own take three trips to a thread."""

import os
import stat
import sys
from collections.abc import AsyncIterator

import anyio
from anyio import to_thread

from steward.serving.mcp.front import Front

CHUNK_BYTES = 1 << 16


class Pipes:
    """Both streams for `stdio_server`. They go on where the front stopped."""

    def __init__(self, front: Front) -> None:
        self._front = front
        self.are_awaitable = (
            sys.platform != "win32" and _is_pipe(0) and _is_pipe(1) and not os.path.sameopenfile(1, 2)
        )
        self._incoming, self._outgoing = os.dup(0), os.dup(1)
        # From here on, a child process cannot read the protocol, and a stray print cannot break it.
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        if self.are_awaitable:
            os.set_blocking(self._outgoing, False)

    async def __aiter__(self) -> AsyncIterator[str]:
        for greeting in self._front.greeting():
            yield greeting
        line, chunk = bytearray(), self._front.unanswered or await self._read()
        while chunk:
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                line += end
                self._front.overhear(line)
                yield line.decode(errors="replace")
                line.clear()
            line += rest
            chunk = await self._read()
        if line:
            yield line.decode(errors="replace")

    async def _read(self) -> bytes:
        if not self.are_awaitable:
            return await to_thread.run_sync(os.read, self._incoming, CHUNK_BYTES)
        await anyio.wait_readable(self._incoming)
        return os.read(self._incoming, CHUNK_BYTES)

    async def write(self, text: str) -> None:
        rest = memoryview(text.encode() if self._front.passes_on(text) else b"")
        while rest:
            try:
                if self.are_awaitable:
                    rest = rest[os.write(self._outgoing, rest) :]
                else:
                    rest = rest[await to_thread.run_sync(os.write, self._outgoing, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(self._outgoing)
            except BrokenPipeError:
                return

    async def flush(self) -> None:
        """Nothing is held back."""


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
