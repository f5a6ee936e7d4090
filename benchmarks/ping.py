"""From an answer to the agent's result, beside ntfy's own round trip; and what waiting costs."""

import statistics
import time

import anyio

from benchmarks import machine
from benchmarks.servers import installation
from steward.core.http import http_client
from steward.core.tasks import task_group
from tests.ping.ntfy import running_ntfy
from tests.ping.people import asked
from tests.support.assistant import in_process

ROUNDS, BLOCK = 8, 15
SECONDS_BETWEEN_SAMPLES = 0.05
IDLE_SECONDS = 45


async def answer_to_result(agent, person):
    ping_id, waiting = await asked(agent), anyio.Event()

    async def heard(*_):
        waiting.set()

    async def answer():
        nonlocal started
        await waiting.wait()
        await anyio.sleep(SECONDS_BETWEEN_SAMPLES)
        started = time.perf_counter()
        await person.invoke("answer", notification_id=ping_id, response="Yes")

    started = None
    async with task_group() as tasks:
        tasks.start_soon(answer)
        state = await agent.call("wait_for_response", notification_id=ping_id, on_progress=heard)
        assert state["response"] == "Yes"
        return time.perf_counter() - started


async def ask_tap_answer(http, questions, replies):
    async def next_message(lines):
        while '"event":"message"' not in await anext(lines):
            pass

    await anyio.sleep(SECONDS_BETWEEN_SAMPLES)
    started = time.perf_counter()
    button = {"action": "http", "label": "Yes", "url": f"{http.base_url}/reply", "body": "Yes"}
    await http.post("/", json={"topic": "ask", "message": "Deploy?", "actions": [button, button]})
    await next_message(questions)
    await http.post("/reply", content="Yes")
    await next_message(replies)
    return time.perf_counter() - started


async def measure_answers(bench, agent, person, ntfy):
    async with (
        http_client(base_url=ntfy.url, timeout=None) as http,
        http.stream("GET", "/ask/json") as ask,
        http.stream("GET", "/reply/json") as reply,
    ):
        questions, replies = ask.aiter_lines(), reply.aiter_lines()
        ours, theirs, block = [], [], range(bench.size(BLOCK, 1))
        for _ in range(bench.size(ROUNDS, 1)):
            ours += [await answer_to_result(agent, person) for _ in block]
            theirs += [await ask_tap_answer(http, questions, replies) for _ in block]
    what = "Handing an answer to the waiting agent / sending a question and its tap through ntfy alone"
    bench.ratio(what, statistics.median(ours), statistics.median(theirs), at_most=1)


async def measure_waiting(bench, agent, pid):
    ping_id, seconds = await asked(agent), bench.size(IDLE_SECONDS, 0.1)
    await agent.call("wait_for_response", notification_id=ping_id, timeout_seconds=bench.size(3, 0))
    before = machine.cpu_seconds(pid)
    await agent.call("wait_for_response", notification_id=ping_id, timeout_seconds=seconds)
    share = (machine.cpu_seconds(pid) - before) / seconds
    bench.amount("A core's share, for a server that waits and listens to ntfy", 100 * share, "%", at_most=1)


async def measure(bench):
    with installation() as steward, running_ntfy(steward.cwd) as ntfy:
        others = machine.children()
        async with steward.mcp("ping") as agent, in_process("ping", steward.settings) as person:
            (pid,) = set(machine.children()) - set(others)
            await measure_answers(bench, agent, person, ntfy)
            await person.invoke("set_up_phone", server=ntfy.url)
            await measure_waiting(bench, agent, pid)
