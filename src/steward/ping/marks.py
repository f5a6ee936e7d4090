"""Small files about a coding agent's session. By them, most hook events end without opening the database."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from steward.core.folders import cache_folder

SECONDS_BETWEEN_CHECK_INS = 60
SECONDS_BETWEEN_HEARTBEATS = 30


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class Marks:
    def __init__(self, agent_id: str) -> None:
        self._folder = cache_folder(os.environ.get("STEWARD_HOME")) / "hooks" / digest(agent_id)
        self._seen = self._folder / "seen"
        self._stops = self._folder / "stops"

    def is_check_in_due(self) -> bool:
        with suppress(FileNotFoundError):
            return time.time() - self._seen.stat().st_mtime > SECONDS_BETWEEN_CHECK_INS
        return False

    def note_check_in(self) -> None:
        self._write(self._seen, "")

    def ask_for_check_in(self) -> None:
        """On any computer but the agent's own, this does nothing."""
        with suppress(OSError):
            os.utime(self._seen, (0, 0))

    @contextmanager
    def prompt(self, subject: str, turn: str) -> Iterator[Path]:
        """The file exists until the prompt is settled at the keyboard, or its hook ends."""
        mark = self._folder / f"prompt-{subject}-{os.getpid()}"
        self._write(mark, turn)
        try:
            yield mark
        finally:
            mark.unlink(missing_ok=True)

    def has_prompts(self) -> bool:
        return any(self._folder.glob("prompt-*"))

    def settle(self, subject: str = "*", *, sparing_turn: str | None = None) -> list[str]:
        """Remove the marks of prompts, and return their subjects."""
        settled = []
        for mark in self._folder.glob(f"prompt-{subject}-*"):
            with suppress(FileNotFoundError):
                if mark.read_text(encoding="utf-8") != sparing_turn:
                    settled.append(mark.name.split("-")[1])
                    mark.unlink()
        return settled

    def stops_in_a_row(self) -> int:
        with suppress(FileNotFoundError, ValueError):
            return int(self._stops.read_bytes())
        return 0

    def count_stops(self, count: int) -> None:
        if count:
            self._write(self._stops, str(count))
        else:
            self._stops.unlink(missing_ok=True)

    def forget(self) -> None:
        import shutil

        shutil.rmtree(self._folder, ignore_errors=True)

    def _write(self, mark: Path, text: str) -> None:
        from steward.core.disk import private_folder

        private_folder(self._folder)
        mark.write_text(text, encoding="utf-8")
