"""A launch after the first is answered by the front, which must say just what the real server would."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import anyio
import pytest

import steward as package
from steward.core.manifest import app_names
from tests.support.assistant import ERAS, in_process
from tests.support.web import web_server

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "Tester", "version": "1"},
}
GREETING = [
    {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO},
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
    {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
]


def has_loaded(pid):
    return "pydantic_core" in Path(f"/proc/{pid}/maps").read_text()


def server_of_this_test():
    threads = Path("/proc/self/task").glob("*/children")
    children = [int(pid) for each in threads for pid in each.read_text().split()]
    (pid,) = (each for each in children if b"\0mcp\0" in Path(f"/proc/{each}/cmdline").read_bytes())
    return pid


async def listings(steward, app, *flags, **client):
    """All that a client asks for at its start, and whether the real server was loaded for it."""
    async with steward.mcp(app, *flags, **client) as assistant:
        client = assistant.client
        asked = (
            client.list_tools,
            client.list_prompts,
            client.list_resources,
            client.list_resource_templates,
        )
        said = [client.instructions, client.server_info, client.server_capabilities, client.protocol_version]
        return [*said, *[await each() for each in asked]], has_loaded(server_of_this_test())


def send(process, *messages):
    """Returns the replies to those that have an id."""
    process.stdin.write("".join(f"{json.dumps(each)}\n" for each in messages))
    process.stdin.flush()
    replies = [json.loads(process.stdout.readline()) for each in messages if "id" in each]
    return sorted(replies, key=lambda reply: str(reply["id"]))


def greeted(steward, app="cellar"):
    with steward.start("mcp", app) as process:
        return send(process, *GREETING), has_loaded(process.pid)


def database_of(steward):
    return closing(sqlite3.connect(steward.settings.home / "steward.db", isolation_level=None))


def leave_a_job(database):
    """As a killed process does, with its lease still running."""
    database.execute(
        "INSERT INTO jobs (owner_id, id, kind, payload, state, done, attempts, rerun, lease, due_at, "
        "created_at) VALUES ('owner', 'left', 'study.reread', '{}', 'open', 0, 1, 0, 'dead', "
        "datetime('now', '+2 seconds'), datetime('now'))"
    )


def is_done(database):
    return database.execute("SELECT state FROM jobs WHERE id = 'left'").fetchone() == ("done",)


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It looks in /proc.")


@pytest.mark.parametrize(("app", "era"), list(zip(app_names(), ERAS * 2, strict=True)))
async def test_a_second_launch_says_the_same_without_loading_and_then_takes_a_call(app, era, steward):
    real, was_loaded = await listings(steward, app, era=era)
    assert was_loaded
    assert await listings(steward, app, era=era) == (real, False)
    async with steward.mcp(app, era=era) as assistant:
        tool = (await assistant.client.list_tools()).tools[0].name
        assert "no_such_thing" in await assistant.refused(tool, no_such_thing=1)


@pytest.mark.slow
async def test_another_kind_of_launch_is_never_given_those_replies(steward, tmp_path):
    with web_server(None, steward.settings) as server:
        remote = steward.but(url=server.url, token=server.token)
        kinds = [
            lambda: listings(steward, "cellar"),
            lambda: listings(steward, "cellar", "--read-only"),
            lambda: listings(steward, "cellar", views=True),
            lambda: listings(steward, "cellar", era="legacy"),
            lambda: listings(remote, "cellar"),
        ]
        first = [await each() for each in kinds]
        assert all(was_loaded for _, was_loaded in first)
        assert [await each() for each in kinds] == [(said, False) for said, _ in first]
    assert server.token not in "".join(each.read_text() for each in steward.settings.home.rglob("replies/*"))


@pytest.mark.slow
def test_changed_code_or_config_is_loaded_afresh(steward, tmp_path, monkeypatch):
    copy = shutil.copytree(Path(package.__file__).parent, tmp_path / "code" / "steward")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    (hello, _), _ = greeted(steward)
    assert not greeted(steward)[1]

    (copy / "__init__.py").write_text(
        (copy / "__init__.py").read_text().replace(package.__version__, "9.9.99")
    )
    assert greeted(steward)[0][0]["result"]["serverInfo"] == hello["result"]["serverInfo"] | {
        "version": "9.9.99"
    }

    (steward.settings.home / "config.toml").write_text("curency = 'EUR'")
    assert "unknown setting" in steward.run("mcp", "cellar", input="").stderr


def test_a_config_that_changes_while_a_server_idles_is_followed_and_spoils_no_later_launch(steward):
    greeted(steward, "study")
    (kept,) = steward.settings.home.rglob("replies/*")
    with steward.start("mcp", "study") as process:
        send(process, *GREETING[:2])
        (config := steward.settings.home / "config.toml").write_text("url = 'http://127.0.0.1:9'")
        send(process, GREETING[2], {"jsonrpc": "2.0", "id": 3, "method": "prompts/list"})
        assert has_loaded(process.pid)
    config.unlink()
    assert greeted(steward, "study")[1]
    assert "FROM jobs" in kept.read_text()


def test_two_clients_that_start_together_both_leave_their_replies(steward):
    other = [
        GREETING[0] | {"params": HELLO | {"clientInfo": {"name": "Other", "version": "1"}}},
        *GREETING[1:],
    ]
    with steward.start("mcp", "cellar") as process:
        send(process, *other[:2])
        greeted(steward)
        send(process, other[2])
    assert not greeted(steward)[1]


async def test_a_listing_of_stored_things_follows_them(steward):
    await listings(steward, "study")
    async with in_process("study", steward.settings) as student:
        await student.call("add_material", title="liver", text="The liver makes bile.")
    said, _ = await listings(steward, "study")
    assert "liver.md" in str(said)


def test_what_is_unfamiliar_goes_to_the_real_server_with_the_greeting(steward):
    replies, _ = greeted(steward, "ping")
    call = {"name": "ping", "arguments": {"message": "Deploy?", "wait": False}}
    with steward.start("mcp", "ping") as process:
        assert send(process, *GREETING) == replies
        process.stdin.write('{"jsonrpc": "2.0", "id": 3, "met')
        process.stdin.flush()
        process.stdin.write('hod": 5}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["error"]
        (asked,) = send(process, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        assert asked["result"]["structuredContent"]["status"] == "pending"
        assert process.communicate("")[0] == ""
    assert "Tester" in str(steward.json("ping", "inbox"))


@pytest.mark.slow
def test_a_file_as_input_and_broken_replies_do_no_harm(steward, tmp_path):
    replies, _ = greeted(steward)
    (kept,) = steward.settings.home.rglob("replies/*")
    assert kept.parent.stat().st_mode & 0o077 == 0
    (script := tmp_path / "script").write_text(json.dumps(GREETING[0]) + "\n")
    whole = kept.read_bytes()
    for content in (whole, whole[:-9], b"[]", whole.replace(b"steward-cellar", b"steward-collar")):
        kept.write_bytes(content)
        with script.open() as given:
            said = subprocess.check_output(
                [steward.command, "mcp", "cellar"], stdin=given, env=steward.environment
            )
        assert json.loads(said) == replies[0]


@pytest.mark.slow
async def test_work_that_a_killed_process_left_is_taken_up_with_no_call(steward):
    await listings(steward, "study")
    async with in_process("study", steward.settings) as student:
        await student.call("add_material", title="liver", text="The liver makes bile.")
    with database_of(steward) as database:
        leave_a_job(database)
        async with steward.mcp("study") as assistant:
            await assistant.client.list_tools()
            assert not has_loaded(server_of_this_test())
            while not is_done(database):
                await anyio.sleep(0.2)
            assert (await assistant.call("list_materials"))["total"] == 1


@pytest.mark.slow
def test_idle_servers_do_not_all_load_for_one_job(steward):
    greeted(steward, "study")
    steward.json("study", "list")
    with ExitStack() as stack:
        servers = [stack.enter_context(steward.start("mcp", "study")) for _ in range(3)]
        for each in servers:
            send(each, *GREETING)
        database = stack.enter_context(database_of(steward))
        leave_a_job(database)
        while not is_done(database):
            time.sleep(0.2)
        # On a slow machine, a second may step in.
        assert not all(has_loaded(each.pid) for each in servers)


def test_the_front_imports_only_the_standard_library():
    code = (
        "import sys; had = set(sys.modules); import steward.serving.mcp.front; print(*set(sys.modules) - had)"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"steward"}
