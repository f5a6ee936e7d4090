"""macOS: a launch agent."""

import plistlib
from pathlib import Path

from steward.core import launching
from steward.installation.autostart.plan import Launch, Manager

LABEL = "steward.serve"


def manager() -> Manager:
    file = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
    # `unload` returns once the agent has ended. After `bootout`, starting it again can fail for a while.
    return Manager(
        "launchd",
        {file: _agent},
        start=[("launchctl", "load", "-w", str(file)), ("launchctl", "list", LABEL)],
        stop=[("launchctl", "unload", str(file))],
        log=str(_log()),
    )


def _log() -> Path:
    return Path.home() / "Library" / "Logs" / "steward.log"


def _agent(launch: Launch) -> bytes:
    return plistlib.dumps(
        {
            "Label": LABEL,
            "ProgramArguments": [*launching.command(), *launch.arguments],
            "EnvironmentVariables": dict(launch.variables),
            "RunAtLoad": True,
            "KeepAlive": True,
            "StandardErrorPath": str(_log()),
            # The log holds a sign-in link.
            "Umask": 0o077,
        }
    )
