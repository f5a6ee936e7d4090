import json
import os
import sys
import tomllib
from pathlib import Path

import anyio
import pytest
from mcp import StdioServerParameters

from steward.core.manifest import app_names
from steward.installation.clients import jsonc
from steward.installation.clients.known import CLIENTS
from tests.installation.clients.configs import CONFIGS
from tests.support.assistant import connected

KEYS = {"vscode": "servers", "codex": "mcp_servers"}


def existing(client, text=None):
    path = CLIENTS[client].file()
    path.parent.mkdir(parents=True, exist_ok=True)
    text = CONFIGS[client][1] if text is None else text
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def servers(client):
    text = CLIENTS[client].file().read_text("utf-8")
    return (tomllib.loads if client == "codex" else jsonc.parse)(text).get(KEYS.get(client, "mcpServers"), {})


def is_kept_in(whole, part):
    characters = iter(whole)
    return all(character in characters for character in part)


@pytest.mark.parametrize("client", CONFIGS)
async def test_what_is_written_launches_a_server_with_the_same_data(steward, home, client):
    existing(client)
    await anyio.to_thread.run_sync(steward.quickly, "cellar", "add", "Barolo")
    steward.quickly("install", client)
    assert servers(client).keys() >= {f"steward-{app}" for app in app_names()}
    entry = servers(client)["steward-cellar"]
    assert Path(entry["command"]).is_absolute()
    launch = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry["env"], cwd=home)
    async with connected(launch, "legacy") as cellar:
        assert (await cellar.call("list_wines"))["wines"][0]["name"] == "Barolo"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("client", CONFIGS)
def test_everything_else_stays_and_uninstall_gives_the_same_bytes(steward, home, client, line_end):
    before = CONFIGS[client][1].replace("\n", line_end).encode()
    path = existing(client, before)
    (outcome,) = json.loads(steward.quickly("install", client, "--json").stdout)["clients"]
    installed = path.read_bytes()
    assert is_kept_in(installed, before)
    assert installed.count(b"\r") == (installed.count(b"\n") if b"\r" in before else 0)
    assert Path(outcome["backup"]).read_bytes() == before

    assert "needs no change" in steward.quickly("install", client).stdout
    assert (path.read_bytes(), Path(outcome["backup"]).read_bytes()) == (installed, before)
    steward.quickly("uninstall", client, "grocery")
    assert [name for name in servers(client) if name.startswith("steward")] == [
        "steward-cellar",
        "steward-study",
        "steward-ping",
    ]
    steward.quickly("uninstall", client)
    assert path.read_bytes() == before


@pytest.mark.parametrize("client", ["claude-desktop", "codex"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_from_notepad_becomes_utf8(steward, home, client, encoding):
    path = existing(client, CONFIGS[client][1].encode(encoding))
    steward.quickly("install", client)
    steward.quickly("uninstall", client)
    assert path.read_bytes() == CONFIGS[client][1].encode()


@pytest.mark.parametrize(
    ("client", "text"),
    [
        *(("cursor", text) for text in ("", " \n", "{}", "// later", '{"mcpServers": null}', '{"a": NaN}')),
        *(("codex", text) for text in ("", "a = 1", "mcp_servers = {}", "[mcp_servers]\n", "# later")),
        ("codex", 'mcp_servers = { docs = { command = "x" } }\n'),
        ("codex", 'mcp_servers.docs.command = "x"\n'),
        ("codex", '[mcp_servers.a]\ncommand = "x"\n[other]\n[mcp_servers.b]\ncommand = "y"\n'),
    ],
)
def test_an_empty_or_unusual_file_takes_the_entries(steward, home, client, text):
    existing(client, text)
    assert steward.quickly("install", client, "ping", "study").exit_code == 0
    assert servers(client)["steward-ping"]["args"][-2:] == ["mcp", "ping"]
    assert steward.quickly("uninstall", client).exit_code == 0
    assert not any(name.startswith("steward") for name in servers(client))


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("client", "text", "cause"),
    [
        ("cursor", '{\n"mcpServers": {"a": 1 "b": 2}}', "line 2"),
        ("cursor", '{"mcpServers": {,}}', "line 1"),
        ("cursor", '{"a": 1} /* open', "line 1"),
        ("cursor", "[]", "no settings"),
        ("cursor", "[" * 100_000, "cannot be parsed"),
        ("cursor", '{"mcpServers": ["a"]}', "no table of servers"),
        ("cursor", b'{"a": "Zo\xeb"}', "not UTF-8"),
        ("codex", "[mcp_servers.a\n", "line 1"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_parsed_is_left_alone(steward, home, command, client, text, cause):
    before = (path := existing(client, text)).read_bytes()
    refused = steward.quickly(command, client)
    assert (refused.exit_code, list(path.parent.iterdir()), path.read_bytes()) == (1, [path], before)
    assert cause in refused.stderr


@pytest.mark.parametrize(
    ("client", "text"),
    [
        (
            "gemini",
            """{"mcpServers": {"steward-ping": {"command": "/old/steward", // moved?
            "args": ["mcp", "ping", "--read-only"], "timeout": 99000,
            "env": {"STEWARD_MAX_WAIT_SECONDS": "90"}}}}""",
        ),
        (
            "codex",
            """[mcp_servers."steward-ping"]\ncommand = "/old/steward" # moved?\ntool_timeout_sec = 99000
            args = ["mcp", "ping", "--read-only"]\n\n[mcp_servers."steward-ping".env]
            STEWARD_MAX_WAIT_SECONDS = "90"\n\n# About the next\n[next]\n""",
        ),
    ],
    ids=["json", "toml"],
)
def test_installing_again_mends_the_command_and_keeps_the_users_choices(steward, home, client, text):
    path = existing(client, text)
    steward.quickly("install", client, "ping")
    entry = servers(client)["steward-ping"]
    assert Path(entry["command"]).exists()
    assert entry["env"] == {"STEWARD_MAX_WAIT_SECONDS": "90", "STEWARD_HOME": str(steward.settings.home)}
    assert (entry["args"][-1], 99000 in entry.values()) == ("--read-only", True)
    assert "moved?" in path.read_text("utf-8")
    steward.quickly("install", client, "ping", "--read-write")
    assert servers(client)["steward-ping"]["args"][-1] == "ping"
    steward.quickly("uninstall", client)
    assert path.read_text("utf-8").strip() in ('{"mcpServers": {}}', "# About the next\n[next]")


def test_a_hosted_entry_is_not_replaced(steward, home):
    existing("cursor", '{"mcpServers": {"steward-ping": {"url": "https://steward.example/mcp/ping"}}}')
    assert "steward uninstall cursor ping" in steward.quickly("install", "cursor").stderr
    assert list(servers("cursor")) == ["steward-ping"]


def test_it_says_when_an_entry_stays_on_other_data_or_switched_off(steward, home):
    steward.but(url="https://steward.example").quickly("install", "cursor", "cellar")
    assert "uninstall cursor cellar, then " in steward.quickly("install", "cursor", "cellar").stderr
    (steward.settings.home / "config.toml").write_text('url = "https://steward.example"')
    told = steward.quickly("install", "cursor", "cellar", "cellar")
    assert ("STEWARD_URL is" in told.stderr, "connected to cellar;" in told.stdout) == (False, True)
    existing("codex", '[mcp_servers.steward-ping]\ncommand = "steward"\nenabled = false\n')
    assert "switched off" in steward.quickly("install", "codex").stderr


def test_signing_in_to_a_server_changes_no_entry(steward, home, monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/run/user/1000/bus")
    steward.quickly("install", "cursor")
    (steward.settings.home / "config.toml").write_text('url = "https://steward.example"')
    assert "needs no change" in steward.quickly("install", "cursor").stdout


def test_ping_waits_as_long_as_each_client_lets_it(steward, home):
    for client in CLIENTS:
        steward.quickly("install", client, "ping")
    entries = {client: servers(client)["steward-ping"] for client in CLIENTS}
    waits = {client: int(entry["env"]["STEWARD_MAX_WAIT_SECONDS"]) for client, entry in entries.items()}
    assert waits["claude-desktop"] < 60 < waits["vscode"] < 300
    assert waits["codex"] < entries["codex"]["tool_timeout_sec"]
    assert waits["gemini"] < entries["gemini"]["timeout"] / 1000


def test_secrets_stay_out_and_the_default_folder_needs_no_setting(steward, home):
    told = steward.but(home=None, model_api_key="sesame").quickly("install", "cursor", "cellar")
    assert "env" not in servers("cursor")["steward-cellar"]
    assert "STEWARD_MODEL_API_KEY" in told.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX links and modes")
def test_a_link_and_the_permissions_stay(steward, home, monkeypatch):
    real = home / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)
    steward.quickly("install", "claude-code")
    assert (home / ".claude.json").is_symlink()
    assert (real.stat().st_mode & 0o777, "steward-ping" in real.read_text()) == (0o640, True)
    # Root may write to anything, so the system's answer is played.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    assert "read-only" in steward.quickly("uninstall", "claude-code").stderr
    assert "steward-ping" in real.read_text()


def test_with_no_client_it_offers_those_that_it_finds(steward, home):
    assert "No assistant was found" in steward.quickly("install").stderr
    existing("cursor"), existing("codex")
    assert "--yes" in steward.quickly("install", input="").stderr
    steward.quickly("install", input="n\ny\n")
    assert ("steward-ping" in servers("cursor"), "steward-ping" in servers("codex")) == (False, True)
    existing("cursor", "{"), existing("gemini")
    assert steward.quickly("install", "--yes").exit_code == 1
    assert "steward-ping" in servers("gemini")
    steward.quickly("uninstall", "--yes")
    assert (list(servers("gemini")), list(servers("codex"))) == (["git"], ["docs"])


def test_print_only_shows(steward, home):
    assert len(json.loads(steward.quickly("install", "vscode", "--print").stdout)["servers"]) == 4
    assert len(tomllib.loads(steward.quickly("install", "codex", "--print").stdout)["mcp_servers"]) == 4
    assert list(home.iterdir()) == [home / "bin"]


@pytest.mark.parametrize(
    ("system", "client", "place"),
    [
        *(("linux", client, place) for client, (place, _) in CONFIGS.items()),
        ("darwin", "claude-desktop", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("darwin", "vscode", "Library/Application Support/Code/User/mcp.json"),
        ("win32", "claude-desktop", "AppData/Roaming/Claude/claude_desktop_config.json"),
        ("win32", "vscode", "AppData/Roaming/Code/User/mcp.json"),
        (
            "win32",
            "claude-desktop",
            "AppData/Local/Packages/Claude_pzs8/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
    ],
)
def test_each_system_has_its_place(home, monkeypatch, system, client, place):
    (home / place).parent.mkdir(parents=True, exist_ok=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert CLIENTS[client].file() == home / place
