"""Running a caller's SQL in a kept child process."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import TaskGroup, TaskStatus

from steward.core.calls.paging import PAGE_CHARACTERS
from steward.core.settings import Settings
from steward.grocery.catalogue.snapshots import address_of

MAX_ROWS = 1000
QUERIES_AT_ONCE = 4

_COMMAND = (sys.executable, "-I", "-S", str(Path(__file__).with_name("child.py")))
_BYTES_PER_CHARACTER = 4

Answer = dict[str, Any]
"""`columns`, `rows` and `truncated`, or else `error` and `message`."""


class Sandbox:
    def __init__(self, settings: Settings) -> None:
        self._idle: list[Process] = []
        self._slots = asyncio.Semaphore(QUERIES_AT_ONCE)

    async def run(self, tasks: TaskGroup, snapshot: Path, sql: str, seconds: float) -> Answer:
        """A child that this starts lives as long as `tasks`."""
        request = json.dumps([address_of(snapshot), sql, seconds, MAX_ROWS, PAGE_CHARACTERS])
        async with self._slots:
            self._idle = [child for child in self._idle if child.returncode is None]
            child = self._idle.pop() if self._idle else await tasks.start(_keep_child)
            line = b""
            try:
                line = await _ask(child, request)
            finally:
                # A caller who gives up leaves the child at work on an answer that nobody will read.
                if line.endswith(b"\n"):
                    self._idle.append(child)
                else:
                    _kill(child)
        answer: Answer = (
            json.loads(line) if line.endswith(b"\n") else {"error": "SQLITE_INTERRUPT", "message": ""}
        )
        return answer

    async def release_files(self) -> None:
        """End the idle children. The next query starts another."""
        while self._idle:
            _kill(child := self._idle.pop())
            await child.wait()


async def _keep_child(*, task_status: TaskStatus[Process]) -> None:
    with anyio.CancelScope(shield=True):
        child = await asyncio.create_subprocess_exec(
            *_COMMAND,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            limit=2 * _BYTES_PER_CHARACTER * PAGE_CHARACTERS,
        )
    try:
        task_status.started(child)
        await child.wait()
    finally:
        _kill(child)
        with anyio.CancelScope(shield=True):
            await child.wait()


async def _ask(child: Process, request: str) -> bytes:
    assert child.stdin is not None
    assert child.stdout is not None
    child.stdin.write(request.encode() + b"\n")
    return await child.stdout.readline()


def _kill(child: Process) -> None:
    with suppress(ProcessLookupError):
        child.kill()
