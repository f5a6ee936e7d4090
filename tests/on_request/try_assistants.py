"""The real Claude Code, Gemini CLI and Codex read what `steward install` wrote. `scripts/try-real` runs this.

Each runs with an empty home folder and no login, in a network namespace that has only loopback.
"""

import json
import subprocess
import sys
from functools import partial

import pytest

from steward.core.manifest import app_names
from tests.support.installation import COMMAND
from tests.support.needs import TOOLS

PACKAGES = TOOLS / "assistants" / "node_modules"
OFFLINE = ["unshare", "--map-root-user", "--net"]


@pytest.fixture
def launch(home):
    variables = {
        "HOME": str(home),
        "PATH": f"{TOOLS / 'node' / 'bin'}:/usr/bin:/bin",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    (project := home / "project").mkdir()
    return {"env": variables, "cwd": project, "text": True}


def connect(client, config, text, launch):
    config.parent.mkdir(exist_ok=True)
    config.write_text(text)
    subprocess.run([COMMAND, "install", client], check=True, **launch)


def check_list(program, launch):
    command = [*OFFLINE, program, "mcp", "list"]
    said = subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, **launch)
    assert said.count(" Connected") == len(app_names()), said


def through_the_front(home, ask):
    """The last time, the front answers. A real server would have added to its replies."""

    def kept():
        return {path: path.stat().st_mtime_ns for path in home.rglob("replies/*")}

    # A client may leave a slow first launch before it has asked everything.
    ask()
    ask()
    first = kept()
    ask()
    assert len(first) == len(app_names())
    assert kept() == first


def test_claude_code(home, launch):
    trusted = {"projects": {str(launch["cwd"]): {"hasTrustDialogAccepted": True}}}
    connect("claude-code", home / ".claude.json", json.dumps(trusted), launch)
    through_the_front(
        home,
        partial(
            check_list, next(PACKAGES.glob(f"@anthropic-ai/claude-code-{sys.platform}-*/claude")), launch
        ),
    )


def test_gemini(home, launch):
    quiet = """{
      // Nothing leaves this test.
      "privacy": {"usageStatisticsEnabled": false},
      "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
    }"""
    connect("gemini", home / ".gemini" / "settings.json", quiet, launch)
    through_the_front(home, partial(check_list, PACKAGES / ".bin" / "gemini", launch))


def test_codex(home, launch):
    """`codex mcp list` launches nothing, so its app server is asked, as its own `/mcp` does."""
    quiet = "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n"
    connect("codex", home / ".codex" / "config.toml", quiet, launch)
    through_the_front(home, partial(check_status_in_codex, launch))


def check_status_in_codex(launch):
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "mcpServerStatus/list", "params": {}},
    ]
    command = [*OFFLINE, PACKAGES / ".bin" / "codex", "app-server"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **launch) as codex:
        print(*map(json.dumps, requests), sep="\n", file=codex.stdin, flush=True)
        reply = next(message for message in map(json.loads, codex.stdout) if message.get("id") == 2)
    with_tools = {server["name"] for server in reply["result"]["data"] if server["tools"]}
    assert with_tools == {f"steward-{app}" for app in app_names()}, json.dumps(reply)
