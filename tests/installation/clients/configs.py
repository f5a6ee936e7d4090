"""Config files as their owners have them: the place below a Linux home folder, and the text."""

CONFIGS = {
    "claude-desktop": (
        ".config/Claude/claude_desktop_config.json",
        """{
  "mcpServers": {
    "files": {
      "command": "npx",
      "args": ["-y", "server-files", "/Users/zoë/Desktop"]
    }
  },
  "preferences": {"quickEntryShortcut": "off"}
}
""",
    ),
    "claude-code": (
        ".claude.json",
        """{
  "numStartups": 212,
  "projects": {
    "/work/shop": {
      "mcpServers": {"steward-cellar": {"command": "mine"}},
      "lastCost": 0.10,
      "history": [{"display": "fix // this, } and \\"that\\" \\u00e9"}]
    }
  },
  "mcpServers": {}
}""",
    ),
    "cursor": (
        ".cursor/mcp.json",
        '{"mcpServers":{"docs":{"url":"https://docs.example/mcp","headers":{"Authorization":"Bearer x"}}}}',
    ),
    "vscode": (
        ".config/Code/User/mcp.json",
        """// Synced from my laptop
{
\t"servers": {
\t\t/* work only */
\t\t"tickets": {"type": "http", "url": "https://tickets.example/mcp"}, // needs the VPN
\t\t// "old": {"command": "old"},
\t},
\t"inputs": [{"id": "key", "type": "promptString", "password": true},],
}
""",
    ),
    "codex": (
        ".codex/config.toml",
        """# My Codex
model = "mine"   # the cheap one

[mcp_servers.docs]
command = 'C:\\Tools\\docs.exe'
args = [
  "--fast",  # for now
]

# Trusted since May
[projects."/work/shop"]
trust_level = "trusted"
""",
    ),
    "gemini": (
        ".gemini/settings.json",
        """{
    "ui": {"theme": "Dracula"},
    "mcpServers": {
        "git": {"command": "uvx", "args": ["mcp-server-git"]} // from the tutorial
    }
}
""",
    ),
}
