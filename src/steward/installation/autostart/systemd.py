"""Linux: a unit of the user's own systemd."""

import os

from steward.core import launching
from steward.core.disk import folder_in
from steward.installation.autostart.plan import Launch, Manager

UNIT = "steward.service"


def manager() -> Manager:
    folder = folder_in("XDG_CONFIG_HOME", ".config") / "systemd" / "user"
    systemctl = ("systemctl", "--user")
    return Manager(
        "systemd",
        {folder / UNIT: _unit},
        start=[(*systemctl, "daemon-reload"), (*systemctl, "enable", "--now", UNIT)],
        stop=[(*systemctl, "disable", "--now", UNIT)],
        log="journalctl --user --unit steward",
    )


def _unit(launch: Launch) -> bytes:
    program, *start = launching.command()
    # In arguments, but not in the program's own path, `$` would start a variable.
    words = [program, *(word.replace("$", "$$") for word in (*start, *launch.arguments))]
    lines = [
        "[Unit]",
        "Description=Steward's web pages and HTTP servers",
        "",
        "[Service]",
        f"ExecStart={' '.join(map(_quoted, words))}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in launch.variables.items()),
        "Restart=always",
        "RestartSec=10",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return os.fsencode("\n".join(lines) + "\n")


def _quoted(word: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"})
    return f'"{word.translate(escapes)}"'
