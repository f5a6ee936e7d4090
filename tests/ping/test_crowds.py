"""Many agents, and killed ones. What is asserted holds however far a process got."""

import json
import random
import subprocess
import sys
import time
from contextlib import AsyncExitStack

import anyio
import pytest

from steward.core.calls import jobs
from steward.core.tasks import task_group
from steward.ping.storage import outbox
from tests.ping.people import asked, once, open_questions, outcome
from tests.support.assistant import in_process
from tests.support.needs import ROOT

pytestmark = [pytest.mark.both_databases, pytest.mark.slow]


async def test_twenty_processes_use_five_queued_answers_once_each(settings, steward):
    answers = [f"answer {number}" for number in range(5)]
    for text in answers:
        await once(settings, "queue_add", text=text)
    command = [sys.executable, "-m", "tests.ping.racers", "20"]
    printed = subprocess.check_output(command, env=steward.environment, cwd=ROOT, text=True)
    assert sorted(printed.splitlines()) == ["None"] * 15 + answers


async def test_fifty_waiting_agents_each_get_their_own_answer(settings, phone):
    responses = {}

    async def ask(agent, number):
        state = await agent.call("ping", message=f"Q{number}", options=[f"Yes Q{number}", "No"])
        responses[f"Q{number}"] = (await outcome(agent, state["notification_id"]))["response"]

    async with AsyncExitStack() as stack:
        servers = [await stack.enter_async_context(in_process("ping", settings)) for _ in range(5)]
        async with task_group() as tasks:
            for number in range(50):
                tasks.start_soon(ask, servers[number % 5], number)
            for question in reversed(await open_questions(servers[0], 50)):
                await phone.tap(await phone.sees(ping=question["notification_id"]), question["options"][0])
    assert responses == {f"Q{number}": f"Yes Q{number}" for number in range(50)}


def send(server, calls):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    server.stdin.write(
        json.dumps({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": hello}) + "\n"
    )
    server.stdin.flush()
    server.stdout.readline()
    messages = [{"method": "notifications/initialized"}] + [
        {"id": number, "method": "tools/call", "params": {"name": "ping", "arguments": arguments}}
        for number, arguments in enumerate(calls)
    ]
    server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    server.stdin.flush()


def killed_midway(steward, calls, chance):
    """The results that a server gave, by request id, before `kill -9` came at a random point."""
    with steward.start("mcp", "ping") as server:
        send(server, calls)
        lines = [server.stdout.readline() for _ in range(chance.randrange(3))]
        time.sleep(chance.uniform(0, 0.15))
        server.kill()
        lines += [line for line in server.stdout if line.endswith("\n")]
    return {
        calls[reply["id"]]["request_id"]: reply["result"]["structuredContent"]
        for reply in map(json.loads, lines)
    }


async def test_killing_at_random_points_loses_and_doubles_nothing(settings, steward, phone, later):
    chance, names = random.Random(9), [f"Q{number:02}" for number in range(24)]
    requests = {
        name: {
            "message": name,
            "options": [f"Yes {name}", "No"],
            "project": "shop",
            "branch": "main",
            "request_id": name,
            "wait": False,
        }
        for name in names
    }
    queued, tapped, acknowledged = names[::4], set(), []
    for name in queued:
        await once(settings, "queue_add", text=f"Yes {name}", match=name)
    for round_number in range(1, 5):
        calls = [requests[name] for name in names[: 6 * round_number]]
        acknowledged += killed_midway(steward, chance.sample(calls, len(calls)), chance).items()
        for seen in await phone.events():
            if "actions" in seen and (name := seen["message"][:3]) not in tapped:
                await phone.tap(seen, f"Yes {name}")
                tapped.add(name)
    # One more victim, which also gives ntfy time to finish with what the last one sent.
    killed_midway(steward, [requests[name] for name in sorted(tapped)] * 3 or [requests["Q00"]] * 3, chance)

    later(minutes=5)
    states = {}
    async with in_process("ping", settings) as agent:
        for name in names:
            ping_id = (await agent.call("ping", **requests[name]))["notification_id"]
            if name not in queued and name not in tapped:
                await phone.tap(await phone.sees(ping=ping_id), f"Yes {name}")
            states[name] = await outcome(agent, ping_id)
        assert len((await agent.invoke("history", limit=100))["pings"]) == len(names)
        assert len((await agent.invoke("queue_list"))["used"]) == len(queued)
    for name, state in states.items():
        assert (state["response"], state["answered_via"]) == (
            f"Yes {name}",
            "queue" if name in queued else "ntfy",
        )
        assert len(await phone.notifications(state["notification_id"])) <= 1
    for name, early in acknowledged:
        assert early["notification_id"] == states[name]["notification_id"]


async def test_taps_reach_their_askers_after_the_listener_is_killed(settings, steward, phone, database):
    def someone_listens():
        with database.as_user("owner") as tx:
            return jobs.is_running(tx, outbox.LISTEN, phone.setup["id"])

    async with AsyncExitStack() as stack:
        with steward.but(lease_seconds=2).start("mcp", "ping") as listener:
            send(listener, [{"message": "First?", "wait": False}])
            listener.stdout.readline()
            while not someone_listens():
                await anyio.sleep(0.02)
            agents = [await stack.enter_async_context(in_process("ping", settings)) for _ in range(2)]
            ids = [await asked(agent, options=["A", "B"]) for agent in agents]
        for ping_id, label in zip(ids, "AB", strict=True):
            await phone.tap(await phone.sees(ping=ping_id), label)
        assert [(await outcome(*each))["response"] for each in zip(agents, ids, strict=True)] == ["A", "B"]
