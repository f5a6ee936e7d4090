"""Installing an extra into whatever environment this Steward runs from.

Only the extra's libraries are asked for. Steward itself is on no registry, and its wheel may be long gone.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from steward.core import launching
from steward.core.errors import StewardError

_OF_AN_EXTRA = re.compile(r"""(?P<requirement>[^;]+); *extra == ['"](?P<extra>\w+)['"]""")


def add(extras: Collection[str]) -> None:
    requirements = metadata.requires("steward-mcp") or []
    of_extras = filter(None, map(_OF_AN_EXTRA.fullmatch, requirements))
    wanted = [each["requirement"] for each in of_extras if each["extra"] in extras]
    # Steward's own are named too, so that none moves to a version that it cannot use.
    own = [requirement for requirement in requirements if "extra ==" not in requirement]
    if subprocess.run([*_installer(), *wanted, *own], stdout=sys.__stderr__).returncode:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            "The installer failed, for the reason above.",
            f"Check the network and that you may write to {sys.prefix}, then try again.",
        )


def _installer() -> list[str]:
    if uv := _uv():
        return [uv, "pip", "install", "--python", sys.executable, "--compile-bytecode"]
    ensure_pip = [sys.executable, "-P", "-m", "ensurepip"]
    if find_spec("pip") or not subprocess.run(ensure_pip, capture_output=True).returncode:
        return [sys.executable, "-P", "-m", "pip", "install", "--disable-pip-version-check"]
    raise StewardError(
        "SERVICE_UNAVAILABLE",
        "This Python has neither uv nor pip.",
        f"Put uv on the PATH, then: {launching.as_typed(*sys.argv[1:])}",
    )


def _uv() -> str | None:
    """An environment with pip is pip's: its owner may have told only pip about their mirror."""
    if find_spec("pip"):
        return None
    places = [Path(sys.executable).parent, *os.get_exec_path(), Path.home() / ".local" / "bin"]
    return shutil.which("uv", path=os.pathsep.join(map(str, places)))
