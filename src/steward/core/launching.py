"""How another program starts this Steward: from any folder, and with none of the shell's variables."""

import filecmp
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from steward.core.errors import StewardError

if TYPE_CHECKING:
    from steward.core.settings import Settings

_FOLDER_VARIABLES = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")


def command() -> list[str]:
    script = Path(sys.executable).with_name("steward.exe" if sys.platform == "win32" else "steward")
    # -P keeps a folder named `steward` in the working folder from being run in our place.
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "steward"]


def variables(settings: "Settings") -> dict[str, str]:
    """What it takes to find the same data and the same `config.toml`. No secret is among them."""
    # A `home` that `config.toml` names is found there again. As a variable, it would hide that file.
    has_the_config = settings.home and settings.config_file.parent == settings.data_folder
    needed = {"STEWARD_HOME": str(settings.data_folder.absolute())} if has_the_config else {}
    if not os.environ.get("STEWARD_HOME"):
        needed |= {name: os.environ[name] for name in _FOLDER_VARIABLES if os.environ.get(name)}
    if settings.url and os.environ.get("STEWARD_URL"):
        needed["STEWARD_URL"] = settings.url
    return needed


def left_behind(settings: "Settings") -> tuple[str, str] | None:
    """The settings that only this shell has, and what to do about them."""
    known = {f"STEWARD_{name.upper()}" for name in type(settings).model_fields}
    names = sorted(name for name in known - variables(settings).keys() if os.environ.get(name))
    if not names:
        return None
    return (
        f"Only this shell has {', '.join(names)}.",
        "For assistants and the service, put each in "
        f"{settings.config_file}, as in: "
        f'{names[0].removeprefix("STEWARD_").lower()} = "..."',
    )


def refuse_throwaway() -> None:
    """Under `uvx`, `command` is good for now but not for later."""
    if Path(sys.prefix).parent.name.startswith("archive-v"):
        raise StewardError(
            "CONFLICT",
            "This Steward is in uv's cache, which gets cleared.",
            "Install it with install.sh first.",
        )


def as_typed(*arguments: str) -> str:
    """A command of this very Steward, as its user would type it."""
    own = command()
    # `uvx` and `uv run` put this environment on the PATH, but only for this process.
    lasting = [folder for folder in os.get_exec_path() if Path(folder) != Path(sys.executable).parent]
    on_path = shutil.which("steward", path=os.pathsep.join(lasting))
    # An installer leaves a link there or, on Windows, a copy.
    is_on_path = on_path is not None and filecmp.cmp(on_path, own[0], shallow=False)
    return shell_line([*(["steward"] if is_on_path else own), *arguments])


def shell_line(words: Sequence[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    line = subprocess.list2cmdline(words)
    # PowerShell takes a quoted first word for a string.
    return f"& {line}" if line.startswith('"') else line
