"""One user imports 20,000 wines and queues 100 writes. What does that cost another?"""

import itertools
import statistics
import time
from collections import defaultdict
from functools import partial

import anyio
from pydantic import SecretStr

from benchmarks.cellar_import import sheet
from benchmarks.hosted import call, tokens_of_new_users
from benchmarks.servers import installation
from steward.core.http import http_client
from steward.core.tasks import background_tasks, task_group
from tests.support.postgres import running_postgres

SECONDS_BETWEEN_CALLS = 0.02
QUIET_SECONDS = 8


async def keep_calling(sides, times):
    for name, side in itertools.cycle(sides.items()):
        await anyio.sleep(SECONDS_BETWEEN_CALLS)
        started = time.perf_counter()
        await side()
        times[name].append(time.perf_counter() - started)


async def times_beside(work, sides):
    times = defaultdict(list)
    async with background_tasks() as tasks:
        tasks.start_soon(keep_calling, sides, times)
        await work()
        while len(times[list(sides)[-1]]) < 2:
            await anyio.sleep(SECONDS_BETWEEN_CALLS)
    return times


async def compare(bench, database, **settings):
    with installation(requests_per_minute=100_000, **settings) as steward, steward.serve() as node:
        heavy, light, *_ = tokens_of_new_users(steward.settings)
        content = sheet(steward.cwd, bench.size(20_000, 100)).read_bytes()
        async with http_client(timeout=None) as http, http_client(timeout=None) as heavys:

            async def health():
                (await http.get(f"{node.url}/healthz")).raise_for_status()

            async def ask_and_withdraw():
                asked = await call(http, node, light, "ping", "ping", message="Deploy?", wait=False)
                await call(http, node, light, "ping", "cancel_ping", notification_id=asked["notification_id"])

            async def import_wines():
                address, headers = (
                    f"{node.url}/api/cellar/import_wines?name=wines.csv",
                    {"Authorization": f"Bearer {heavy}"},
                )
                (await heavys.put(address, content=content, headers=headers)).raise_for_status()

            async def heavy_work():
                async with task_group() as tasks:
                    tasks.start_soon(import_wines)
                    for number in range(bench.size(100, 2)):
                        tasks.start_soon(
                            partial(call, heavys, node, heavy, "cellar", "add_cellar", name=f"Rack {number}")
                        )

            for number in range(25):
                await call(http, node, light, "cellar", "add_wine", name=f"Chablis {number}x", vintage=2020)
            sides = {
                "`list_wines`": partial(call, http, node, light, "cellar", "list_wines"),
                "`/healthz`": health,
                "a ping and its withdrawal": ask_and_withdraw,
            }
            if database == "SQLite":
                # It has one writer, so a ping waits for the import's write.
                sides.popitem()
            idle = await times_beside(partial(anyio.sleep, bench.size(QUIET_SECONDS, 0)), sides)
            busy = await times_beside(heavy_work, sides)
    for name in sides:
        tail = statistics.quantiles(busy[name], n=20, method="inclusive")[-1]
        what = f"On {database}, {name}: the 95th percentile meanwhile / the idle median"
        bench.ratio(what, tail, statistics.median(idle[name]), at_most=5)


async def measure(bench):
    await compare(bench, "SQLite")
    with bench.unless_absent("On PostgreSQL"), running_postgres() as postgres:
        await compare(bench, "PostgreSQL", database_url=SecretStr(postgres.url("migrated")))
