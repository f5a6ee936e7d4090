"""The assistants that Steward can connect: where each keeps its servers, and how long it lets a call take."""

import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from steward.core.disk import folder_in


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    file: Callable[[], Path]
    wait_seconds: int
    """The longest ping wait, a little under the client's limit on one call."""
    reload: str
    program: str | None = None
    syntax: Literal["json", "jsonc", "toml"] = "jsonc"
    key: str = "mcpServers"
    fields: Mapping[str, Any] = field(default_factory=dict)
    """What the client wants in each entry."""
    patience: Mapping[str, Any] = field(default_factory=dict)
    """What raises its limit on a call to ping's server."""

    def is_here(self) -> bool:
        file = self.file()
        has_folder = file.parent != Path.home() and file.parent.is_dir()
        return file.exists() or has_folder or bool(self.program and shutil.which(self.program))


def _applications() -> Path:
    """Where desktop programs keep their settings."""
    system = str(sys.platform)
    if system == "darwin":
        return Path.home() / "Library" / "Application Support"
    if system == "win32":
        return folder_in("APPDATA", "AppData", "Roaming")
    return folder_in("XDG_CONFIG_HOME", ".config")


def _claude_desktop() -> Path:
    packages = folder_in("LOCALAPPDATA", "AppData", "Local") / "Packages"
    # Windows gives the packaged app a private copy of AppData, and then that is the one it reads.
    private = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude"))
    return (private[0] if private else _applications() / "Claude") / "claude_desktop_config.json"


CLIENTS = {
    client.name: client
    for client in (
        Client(
            "claude-desktop",
            "Claude Desktop",
            _claude_desktop,
            wait_seconds=50,
            reload="Quit Claude Desktop fully, and open it again.",
            syntax="json",
        ),
        Client(
            "claude-code",
            "Claude Code",
            lambda: folder_in("CLAUDE_CONFIG_DIR") / ".claude.json",
            # At two minutes it moves a call to the background, and the agent goes on without the answer.
            wait_seconds=110,
            reload="Start a new Claude Code session; /mcp lists the servers.",
            program="claude",
            syntax="json",
            fields={"type": "stdio"},
        ),
        Client(
            "cursor",
            "Cursor",
            lambda: Path.home() / ".cursor" / "mcp.json",
            wait_seconds=50,
            reload="Restart Cursor.",
            program="cursor",
        ),
        Client(
            "vscode",
            "VS Code",
            lambda: _applications() / "Code" / "User" / "mcp.json",
            wait_seconds=280,
            reload='In VS Code, run "MCP: List Servers" and start them.',
            program="code",
            key="servers",
            fields={"type": "stdio"},
        ),
        Client(
            "codex",
            "Codex",
            lambda: folder_in("CODEX_HOME", ".codex") / "config.toml",
            wait_seconds=3600,
            reload="Start a new Codex session; /mcp lists the servers.",
            program="codex",
            syntax="toml",
            key="mcp_servers",
            # Four servers that start together on a busy computer miss its own deadline.
            fields={"startup_timeout_sec": 60},
            patience={"tool_timeout_sec": 3660},
        ),
        Client(
            "gemini",
            "Gemini CLI",
            lambda: folder_in("GEMINI_CLI_HOME") / ".gemini" / "settings.json",
            wait_seconds=3600,
            reload="Start Gemini CLI in a folder that it trusts; /mcp lists the servers.",
            program="gemini",
            # This is its default for a call. Unless it is written, `gemini mcp list` gives a start only 5 s.
            fields={"timeout": 600_000},
            patience={"timeout": 3_660_000},
        ),
    )
}
