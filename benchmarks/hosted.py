"""One node on PostgreSQL: what 1,000 waiting pings cost it, and its other callers.

A second node, which holds none, is called in turn with it, which shows what is due to the machine.
"""

import random
import statistics
import time
from functools import partial

import anyio
import httpx2
from anyio import to_process
from pydantic import SecretStr

from benchmarks import machine
from benchmarks.servers import installation
from steward.accounts import people
from steward.core.calls import users
from steward.core.http import http_client
from steward.core.storage.database import Database
from steward.core.tasks import background_tasks, task_group
from steward.serving.server import allow_many_connections
from tests.support.postgres import running_postgres
from tests.support.web import token_for

WAITING, USERS = 1_000, 50
WAIT_SECONDS = 50
QUIET_SECONDS = 20
CALLS = ("list_wines", "add_wine")
CALLS_IN_A_BLOCK = 10


def tokens_of_new_users(settings):
    database = Database(settings)
    with database.as_system(write=True) as tx:
        for number in range(USERS):
            people.add(tx, f"user{number}", admin=False, tier="free")
        ids = [users.by_name(tx, f"user{number}").id for number in range(USERS)]
    database.close()
    return [token_for(settings, user_id) for user_id in ids]


async def call(http, node, token, app, tool, /, **arguments):
    headers = {"Authorization": f"Bearer {token}"}
    answer = await http.post(f"{node.url}/api/{app}", json={"tool": tool, "args": arguments}, headers=headers)
    return answer.raise_for_status().json()["data"]


class Agents:
    """Each asks, and then waits as an assistant does: 50 s at a time, on a stream."""

    def __init__(self, node, tokens):
        self.asked, self.answered = [], {}
        self._node, self._tokens = node, tokens

    async def start(self, http, tasks, count):
        for number in range(count):
            token = self._tokens[number % USERS]
            state = await call(http, self._node, token, "ping", "ping", message="Deploy?", wait=False)
            self.asked.append((token, state["notification_id"]))
        for token, ping_id in self.asked:
            self.answered[ping_id] = anyio.Event()
            await tasks.start(self._wait, token, ping_id)

    async def _wait(self, token, ping_id, task_status):
        headers = {"Authorization": f"Bearer {token}", "Accept": "text/event-stream"}
        # The first waits differ in length, so that they are not all renewed together.
        seconds, is_new = random.uniform(0, WAIT_SECONDS), True
        async with http_client(timeout=None) as http:
            while not self.answered[ping_id].is_set():
                arguments = {"notification_id": ping_id, "timeout_seconds": seconds}
                body = {"tool": "wait_for_response", "args": arguments}
                async with http.stream(
                    "POST", f"{self._node.url}/api/ping", json=body, headers=headers
                ) as stream:
                    stream.raise_for_status()
                    async for line in stream.aiter_lines():
                        if is_new:
                            task_status.started()
                        is_new, seconds = False, WAIT_SECONDS
                        assert '"success":false' not in line, line
                        if '"status":"answered"' in line:
                            self.answered[ping_id].set()


def latencies(nodes, tokens, seconds):
    """It runs in a process of its own: a thread would also time the 1,000 clients' hold on the GIL."""
    times = {(tool, side): [] for tool in CALLS for side in nodes}
    end = time.monotonic() + seconds
    with httpx2.Client(timeout=None) as http:
        while time.monotonic() < end or not all(times.values()):
            for (tool, side), samples in times.items():
                headers = {"Authorization": f"Bearer {tokens[CALLS.index(tool)]}"}
                for _ in range(CALLS_IN_A_BLOCK):
                    arguments = (
                        {"name": f"{random.getrandbits(40):x}", "vintage": random.randint(1950, 2020)}
                        if tool == "add_wine"
                        else {}
                    )
                    started = time.perf_counter()
                    body = {"tool": tool, "args": arguments}
                    http.post(f"{nodes[side]}/api/cellar", json=body, headers=headers).raise_for_status()
                    samples.append(time.perf_counter() - started)
    return times


async def measure_holding(bench, http, busy, agents, tasks):
    pid, quiet = busy.process.pid, bench.size(QUIET_SECONDS, 0.1)
    empty = machine.resident_bytes(pid)
    await agents.start(http, tasks, bench.size(WAITING, 4))
    before = machine.cpu_seconds(pid)
    await anyio.sleep(quiet)
    share = (machine.cpu_seconds(pid) - before) / quiet
    metrics = (await http.get(f"{busy.url}/metrics", headers=busy.headers)).text
    held = metrics.partition('steward_calls_running{app="ping",tool="wait_for_response"} ')[2].split()[0]
    bench.amount(f"A core's share, for a node that holds {float(held):,.0f} waits", 100 * share, "%")
    bench.ratio("Its memory / the same before them", machine.resident_bytes(pid), empty, "MB")


def report_other_calls(bench, before, during):
    for tool in CALLS:
        busy, at_first = during[tool, "busy"], before[tool, "busy"]
        median = statistics.median(busy)
        bench.ratio(
            f"`{tool}` on that node / before the waits", median, statistics.median(at_first), at_most=2
        )
        tails = [statistics.quantiles(side, n=20)[-1] for side in (busy, at_first)]
        bench.ratio("The same, at the 95th percentile", *tails, at_most=2)
        beside = statistics.median(during[tool, "idle"])
        bench.ratio(f"`{tool}` on that node / on the other, meanwhile", median, beside, at_most=2)


async def measure_answering(bench, http, idle, agents):
    async def answer(some):
        for token, ping_id in some:
            await call(http, idle, token, "ping", "answer", notification_id=ping_id, response="Yes")
            with anyio.move_on_after(WAIT_SECONDS):
                await agents.answered[ping_id].wait()

    async with task_group() as tasks:
        for start in range(4):
            tasks.start_soon(answer, agents.asked[start::4])
    heard = sum(event.is_set() for event in agents.answered.values())
    bench.share("Waits that ended when answered through the other node", heard, len(agents.asked), 1)


async def measure_nodes(bench, busy, idle, tokens):
    async with http_client(timeout=None) as http, background_tasks() as tasks:
        for number in range(25):
            await call(http, busy, tokens[0], "cellar", "add_wine", name=f"Chablis {number}x", vintage=2020)
        await call(http, idle, tokens[0], "cellar", "list_wines")
        before, reads = machine.cpu_seconds(idle.process.pid), bench.size(300, 1)
        for _ in range(reads):
            await call(http, idle, tokens[0], "cellar", "list_wines")
        spent = machine.cpu_seconds(idle.process.pid) - before
        bench.amount("A node's processor time for a read of 25 wines", spent / reads * 1e3, " ms")
        agents = Agents(busy, tokens)
        time_calls = partial(to_process.run_sync, latencies, {"busy": busy.url, "idle": idle.url}, tokens)
        at_first = await time_calls(bench.size(QUIET_SECONDS, 0.1))
        await measure_holding(bench, http, busy, agents, tasks)
        report_other_calls(bench, at_first, await time_calls(bench.size(WAIT_SECONDS, 0.1)))
        await measure_answering(bench, http, idle, agents)


async def measure(bench):
    allow_many_connections()
    with (
        running_postgres() as postgres,
        # The two users who measure call without a pause. They are still counted.
        installation(
            database_url=SecretStr(postgres.url("migrated")), requests_per_minute=100_000
        ) as steward,
        steward.serve() as busy,
        steward.serve() as idle,
    ):
        await measure_nodes(bench, busy, idle, tokens_of_new_users(steward.settings))
