"""Whatever an operation is sent, it answers or refuses. It never crashes."""

import json
import math
from collections import Counter

import httpx2
import pytest

from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.serving.results import within_limit
from tests.faults.calling import HELLO, call_request, in_order
from tests.faults.scale import amount
from tests.faults.values import at_the_bounds, sound_arguments, variations
from tests.support.filler import fill, operations
from tests.support.installation import Installation
from tests.support.web import web_server

# Pairs find what only two odd values together break.
SINGLES, PAIRS = amount(5, math.inf), amount(1, 40)


def drawn(app, operation, ids, random, singles, pairs=0):
    sound, *odd = variations(app, operation, ids)
    chosen = random.sample(odd, min(singles, len(odd)))
    for _ in range(pairs):
        first, second = random.choices(odd, k=2)
        chosen.append(first | {name: value for name, value in second.items() if value is not sound.get(name)})
    return [*chosen, sound]


async def new_subject(call, operation, arguments, ids):
    """These use up what they work on, so all but one of their calls would find nothing."""
    if operation.name == "merge_wines" and arguments.get("id") == ids["wine"]:
        return {"id": (await call("cellar", "add_wine", name="A duplicate"))["id"]}
    if operation.name == "update_order" and arguments.get("id") == ids["wine"]:
        wine = (await call("cellar", "add_wine", name="To come", status="on_order"))["id"]
        return {"id": wine, "order_id": (await call("cellar", "get_wine", id=wine))["orders"][-1]["id"]}
    if operation.name == "update_note" and arguments.get("note_id") == ids["wine"]:
        return {"note_id": (await call("cellar", "add_tasting_note", id="Barolo", notes="Tar"))["id"]}
    if operation.name in ("answer", "dismiss") and arguments.get("notification_id") == ids["ping"]:
        asked = await call("ping", "ping", message="Deploy?", options=["Yes"], wait=False, use_queue=False)
        return {"notification_id": asked["notification_id"]}
    return {}


@pytest.mark.slow
@pytest.mark.both_databases
@pytest.mark.parametrize("among", amount([app_names()], [[app] for app in app_names()]), ids="-".join)
async def test_every_operation(among, online, random, report, caplog):
    ids, outcomes, crashes, reached = await fill(online), Counter(), {}, set()
    async with operations(online) as call:
        for app, operation in [(name, each) for name in among for each in in_order(name)]:
            # The full form draws every value, and so the bounds too.
            bounds = amount(at_the_bounds(app, operation, ids), [])
            for arguments in [*bounds, *drawn(app, operation, ids, random, SINGLES, PAIRS)]:
                subject = await new_subject(call, operation, arguments, ids)
                try:
                    result = await call(app, operation.name, seconds=0.01, **arguments | subject)
                    json.dumps(within_limit(result)[0], ensure_ascii=False, allow_nan=False).encode()
                    outcomes["answered"] += 1
                    reached.add((app, operation.name))
                except StewardError as error:
                    outcomes[error.code] += 1
                    error.message.encode()
                    if error.code in ("TIMEOUT", "MODEL_REQUIRED"):
                        reached.add((app, operation.name))
                    if error.code == "SERVER_ERROR":
                        cause = next(each for each in caplog.records[::-1] if each.exc_info).exc_info[1]
                        crashes[operation.name, type(cause)] = f"{cause!a:.200} {arguments!a:.300}"
    report(f"{outcomes.total():,} calls: {dict(outcomes)}")
    for place, crash in crashes.items():
        report(f"{place} crashed: {crash}")
    assert not crashes
    assert outcomes["answered"] > outcomes.total() / 10
    tools = {(app, each.name) for app in among for each in in_order(app) if each.title}
    assert not tools - reached, "These were only ever refused, so their work was not tried."


MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
# What a Python client cannot even write.
RAW = [
    '"\\ud800"',
    "NaN",
    "-Infinity",
    "1e999",
    "9" * 5000,
    "[" * 300 + "]" * 300,
    "[" * 50_000 + "]" * 50_000,
]


def on_the_wire(app, ids, random):
    """Yields each tool's name, and its arguments as JSON."""
    tools = [operation for operation in in_order(app) if operation.title]
    for tool in tools:
        yield from ((tool.name, json.dumps(each)) for each in drawn(app, tool, ids, random, amount(1, 40)))
    for tool in amount(tools[:1], tools):
        name = next(iter(tool.arguments.model_fields), "none")
        template = json.dumps(sound_arguments(app, tool, ids) | {name: "RAW"})
        yield from ((tool.name, template.replace('"RAW"', raw)) for raw in RAW)


def _is_unreadable(text):
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return True
    return False


def assert_no_crash(reply, sent):
    assert "SERVER_ERROR" not in json.dumps(reply), sent[:300]
    assert reply.get("error", {}).get("code") != -32603, sent[:300]


@pytest.mark.slow
@pytest.mark.parametrize("app", amount(["cellar"], app_names()))
async def test_every_tool_on_stdio(app, online, random, report):
    ids = await fill(online)
    with Installation(online).but(max_wait_seconds=0.05, log_level="ERROR").start("mcp", app) as server:

        def exchange(line):
            print(line, file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        exchange(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}))
        for number, (tool, arguments) in enumerate(on_the_wire(app, ids, random), 1):
            reply = exchange(call_request(number, tool, arguments))
            # Without its id the client waits for ever. But where Python cannot read the line, no id is known.
            assert reply["id"] == (None if _is_unreadable(arguments) else number), (reply, arguments[:100])
            assert_no_crash(reply, arguments)
    report(f"{number:,} calls")


@pytest.mark.slow
@pytest.mark.parametrize("backend", amount(["sqlite"], ["sqlite", "postgresql"]))
async def test_every_tool_over_http(online, random, report):
    ids, calls = await fill(online), 0
    with (
        web_server(None, online.model_copy(update={"max_wait_seconds": 0.05})) as site,
        httpx2.Client(base_url=site.url, headers=site.headers, timeout=120) as http,
    ):
        for app in app_names():
            for tool, arguments in on_the_wire(app, ids, random):
                headers = {
                    "Content-Type": "application/json",
                    "Accept": "application/json, text/event-stream",
                    "MCP-Protocol-Version": "2026-07-28",
                    "Mcp-Method": "tools/call",
                    "Mcp-Name": tool,
                }
                replies = [
                    http.post(f"/api/{app}", content=f'{{"tool": "{tool}", "args": {arguments}}}'),
                    http.post(
                        f"/mcp/{app}", content=call_request(1, tool, arguments, _meta=MODERN), headers=headers
                    ),
                ]
                calls += 2
                for reply in replies:
                    assert reply.status_code != 500, (reply.url, arguments[:100])
                    assert_no_crash(json.loads(reply.text.rpartition("\ndata: ")[2]), arguments)
            assert (
                "result"
                in http.post(
                    f"/mcp/{app}", content=call_request(1, tool, "{}", _meta=MODERN), headers=headers
                ).text
            )
    report(f"{calls:,} calls")
