"""How long each server and the two most frequent commands take to start, and a server's memory."""

import itertools
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial

from benchmarks import machine, made_up
from benchmarks.servers import calling, echo_server, installation, typescript_echo
from tests.grocery.records import as_lines, small_store
from tests.support.assistant import connected

ROUNDS = 15
IGNORED_EVENT = {"hook_event_name": "PostToolUse", "session_id": "a", "tool_name": "Bash", "tool_input": {}}


def first_calls():
    """Each is a write, so it opens the database and waits for the disk."""
    numbers = map(str, itertools.count())
    return {
        "cellar": ("add_wine", {"name": (f"Barolo {each}" for each in numbers), "vintage": 2016}),
        "grocery": ("setStore", {"storeNumber": made_up.STORE}),
        "study": ("add_material", {"title": numbers, "text": "The heart has four chambers."}),
        "ping": ("ping", {"message": (f"Deploy {each}?" for each in numbers), "wait": False}),
    }


async def launched(server, tool, arguments):
    others, started = machine.children(), time.perf_counter()
    async with server() as assistant:
        await assistant.client.list_tools()
        listed = time.perf_counter()
        (pid,) = set(machine.children()) - set(others)
        idle, resumed = machine.resident_bytes(pid), time.perf_counter()
        await calling(assistant, tool, **arguments)()
        answered = listed - started + time.perf_counter() - resumed
        return listed - started, answered, idle, machine.resident_bytes(pid)


async def launched_on_an_empty_folder(tool, arguments):
    with installation() as steward:
        return await launched(partial(steward.mcp, "cellar"), tool, arguments)


async def measure_servers(bench, steward):
    calls = first_calls()
    sides = {
        "echo": partial(launched, echo_server, "echo", {"text": "hello"}),
        **{app: partial(launched, partial(steward.mcp, app), *call) for app, call in calls.items()},
        "empty": partial(launched_on_an_empty_folder, *calls["cellar"]),
    }
    with bench.unless_absent("Beside the TypeScript SDK"):
        sides["node"] = partial(
            launched, partial(connected, typescript_echo(), "legacy"), "echo", {"text": "hello"}
        )
    samples = defaultdict(list)
    for _ in range(bench.size(1 + ROUNDS, 1)):
        for name, side in sides.items():
            samples[name].append(await side())
    listed, answered, idle, memory = (
        {name: statistics.median(each[part] for each in samples[name][-ROUNDS:]) for name in sides}
        for part in range(4)
    )
    for app in calls:
        bench.ratio(f"Launch to `tools/list`, {app} / echo", listed[app], listed["echo"], at_most=0.15)
    if "node" in sides:
        slowest = max(listed[app] for app in calls)
        bench.ratio("The slowest of them / the TypeScript SDK's echo", slowest, listed["node"], at_most=1)
    bench.ratio("The same with no replies kept, cellar / echo", listed["empty"], listed["echo"])
    largest = max(idle[app] for app in calls)
    bench.ratio("Memory of an idle server, the largest / echo", largest, idle["echo"], "MB", at_most=0.3)
    for app, (tool, _) in calls.items():
        bench.ratio(f"Launch to a first `{tool}` / echo", answered[app], answered["echo"], at_most=1.45)
    bench.ratio("Launch to `add_wine` on an empty folder / echo", answered["empty"], answered["echo"])
    for app in calls:
        at_most = 1.7 if app == "study" else 1.4
        bench.ratio(
            f"Memory after that call, {app} / echo", memory[app], memory["echo"], "MB", at_most=at_most
        )


async def measure_commands(bench, steward):
    def command(*words, given=""):
        run = partial(subprocess.run, check=True, capture_output=True, text=True, env=steward.environment)
        return partial(run, words, input=given)

    sides = {
        "`steward --help`": command(steward.command, "--help"),
        "`steward ping hook`, ignored": command(
            steward.command, "ping", "hook", given=json.dumps(IGNORED_EVENT)
        ),
    }
    seconds = await bench.medians(
        sides | {"click": command(sys.executable, "-c", "import click")}, rounds=4, block=10
    )
    for name, at_most in zip(sides, (3, 2), strict=True):
        bench.ratio(f"{name} / `import click`", seconds[name], seconds["click"], at_most=at_most)


async def measure(bench):
    with installation() as steward:
        hits = steward.cwd / "hits.jsonl"
        hits.write_bytes(as_lines(small_store(made_up.STORE)))
        made_up.load_store(steward.settings, hits)
        await measure_commands(bench, steward)
        await measure_servers(bench, steward)
