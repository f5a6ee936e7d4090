"""A server that has taken many calls holds what it held at the start."""

import re
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import pytest

from steward.core.http import http_client
from steward.core.manifest import app_names
from steward.core.tasks import task_group
from tests.faults.scale import amount
from tests.support.filler import fill

CALLS = amount(300, 100_000)
CLIENTS = 4
# The pools of threads and connections grow to what the busiest moment needed.
SLACK = {"megabytes": 25, "threads": 12, "files": 24}


async def keep_wine(call, word):
    wine = (await call("cellar", "add_wine", name=f"Barolo {word}", vintage=2019, quantity=2))["id"]
    await call("cellar", "add_stock_movement", id=wine, movement_type="out", request_id=word)
    await call("cellar", "get_wine", id=wine)
    await call("cellar", "delete_wine", id=wine)


async def browse_wine(call, word):
    await call("cellar", "list_wines", search=word)
    await call("cellar", "identify_wine_from_description", description=f"six 2019 {word} Margaux at CHF 45")
    await call("cellar", "find_food_pairing", dish=f"lamb with {word}")
    await call("cellar", "get_wine", id=word, refused=True)


async def shop(call, word):
    await call("grocery", "find_products", items=["milk", word])
    await call("grocery", "query", sql=f"SELECT count(*) AS {word} FROM products")
    await call("grocery", "query", sql=f"SELECT {word} FROM products", refused=True)


async def learn(call, word):
    await call("study", "search_materials", query=f"mitral {word}")
    await call("study", "ask", input=f"@heart where does the mitral valve lie, {word}?")
    await call("study", "due_cards")


async def revise(call, word):
    await call("study", "add_material", title=word, text=f"The {word} filters blood.")
    await call("study", "search_materials", query=word)
    await call("study", "delete_material", filename=word)


async def ask(call, word):
    ping = (await call("ping", "ping", message=f"{word}?", timeout_seconds=0.01))["notification_id"]
    await call("ping", "wait_for_response", notification_id=ping, timeout_seconds=0)
    await call("ping", "cancel_ping", notification_id=ping)


ERRANDS = [keep_wine, browse_wine, browse_wine, shop, shop, learn, revise, ask]


def held_by(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    kilobytes, threads = (int(re.search(rf"{name}:\s*(\d+)", status)[1]) for name in ("VmRSS", "Threads"))
    files = len(list(Path(f"/proc/{process.pid}/fd").iterdir()))
    return {"megabytes": kilobytes // 1000, "threads": threads, "files": files}


class Crowd:
    """Runs errands through the gateway and, one time in four, over MCP."""

    def __init__(self, http, assistants, random):
        self.calls = 0
        self._http, self._assistants, self._random = http, assistants, random

    async def warm_up(self):
        for errand in ERRANDS:
            for over_mcp in (True, False):
                await self._run(errand, over_mcp)

    async def go_on(self, until):
        async def client():
            while self.calls < until:
                await self._run(self._random.choice(ERRANDS), self._random.random() < 0.25)

        async with task_group() as tasks:
            for _ in range(CLIENTS):
                tasks.start_soon(client)

    async def _run(self, errand, over_mcp):
        # No word comes twice, so that a cache without a bound shows.
        await errand(partial(self._call, over_mcp), "".join(self._random.choices("bcdfghklmnprstvz", k=12)))

    async def _call(self, over_mcp, app, tool, refused=False, **arguments):
        self.calls += 1
        if over_mcp:
            assistant = self._assistants[app]
            return await (assistant.refused if refused else assistant.call)(tool, **arguments)
        reply = await self._http.post(f"/api/{app}", json={"tool": tool, "args": arguments})
        assert reply.status_code in ((400, 404) if refused else (200,)), reply.text
        return reply.json().get("data")


@pytest.mark.slow
async def test_memory_threads_and_open_files_stay_flat(steward, random, report):
    await fill(steward.settings)
    async with AsyncExitStack() as stack:
        server = stack.enter_context(steward.but(grocery_query_seconds=40, log_level="WARNING").serve())
        client = http_client(base_url=server.url, headers=server.headers, timeout=120)
        http = await stack.enter_async_context(client)
        device = (await http.post("/api/ping", json={"tool": "status"})).json()["data"]["devices"][0]
        await http.post("/api/ping", json={"tool": "remove_device", "args": {"id": device["id"]}})
        assistants = {app: await stack.enter_async_context(server.mcp(app)) for app in app_names()}
        crowd, samples = Crowd(http, assistants, random), []
        await crowd.warm_up()
        for tenth in range(1, 11):
            await crowd.go_on(until=CALLS * tenth // 10)
            samples.append(held_by(server.process))
            report(f"after {crowd.calls:,} calls: {samples[-1]}")
    for name, slack in SLACK.items():
        assert samples[-1][name] <= max(sample[name] for sample in samples[:5]) + slack, name
