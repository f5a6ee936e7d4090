"""A service manager, as the files that it reads and the commands that it takes."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from steward.core import launching
from steward.core.disk import replacing
from steward.core.errors import StewardError

Command = Sequence[str]


@dataclass(frozen=True)
class Launch:
    arguments: Sequence[str]
    variables: Mapping[str, str]


@dataclass(frozen=True)
class Manager:
    name: str
    files: Mapping[Path, Callable[[Launch], bytes]]
    start: Sequence[Command]
    stop: Sequence[Command]
    """These may fail, as they do when nothing runs."""
    log: str
    """Where to find what `serve` says."""

    @property
    def is_installed(self) -> bool:
        return any(path.exists() for path in self.files)

    def install(self, launch: Launch) -> None:
        """A service that is there already starts anew, so this also picks up an upgrade."""
        contents = {path: content(launch) for path, content in self.files.items()}
        self.uninstall()
        try:
            for path, content in contents.items():
                with replacing(path) as file:
                    file.write(content)
        except OSError as error:
            raise StewardError(
                "SERVICE_UNAVAILABLE", f"Cannot write {path}: {error.strerror}.", "Make it writable."
            ) from None
        for command in self.start:
            if failure := _failure_of(command):
                self.uninstall()
                raise StewardError(
                    "SERVICE_UNAVAILABLE",
                    f"`{launching.shell_line(command)}` failed: {failure} No service is installed.",
                    f"Try again from your own login session, or run `steward serve` without {self.name}.",
                )

    def uninstall(self) -> bool:
        if not self.is_installed:
            return False
        for command in self.stop:
            _failure_of(command)
        for path in self.files:
            path.unlink(missing_ok=True)
        return True


def _failure_of(command: Command) -> str | None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{getattr(error, 'strerror', 'It did not finish')}."
    said = (done.stderr or done.stdout).strip().rstrip(".")
    return f"{said or f'Exit code {done.returncode}'}." if done.returncode else None
