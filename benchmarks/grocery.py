"""Grocery on a whole store: building it, asking it beside Datasette, and fetching it from the stand-in."""

import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import cycle

import httpx2

from benchmarks import made_up
from benchmarks.made_up import SHOPPING_LIST, STORE
from benchmarks.servers import calling, echo_server, installation
from steward.grocery.sql.guide import EXAMPLES
from steward.grocery.store.cache import Cache
from tests.grocery.stand_in import standing_in
from tests.grocery.whole_store import slim_store
from tests.support import needs

QUERIES = [example.sql for example in EXAMPLES if example.database == "products"]
# A child's peak includes its parent's size at the fork, so a small process in between does the measuring.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""


async def measure_build(bench, steward, hits):
    def parse():
        with hits.open("rb") as lines:
            for line in lines:
                json.loads(line)

    def build():
        # A real build starts with nothing remembered.
        for name, module in list(sys.modules.items()):
            for member in vars(module).values() if name.startswith("steward.grocery") else ():
                getattr(member, "cache_clear", lambda: None)()
        made_up.load_store(steward.settings, hits)

    seconds = await bench.medians({"build": build, "parse": parse}, rounds=3, block=1)
    bench.ratio(
        "Building a catalogue / `json.loads` of each line", seconds["build"], seconds["parse"], at_most=7
    )
    command = [sys.executable, "-c", PEAK, steward.command, "grocery", "load", STORE, hits]
    peak = int(subprocess.check_output(command, env=steward.environment))
    what = f"Peak memory of `steward grocery load` on {hits.stat().st_size / 1e6:.0f} MB"
    bench.amount(what, peak / 1e6, " MB", at_most=200)


@contextmanager
def datasette(program, catalogue):
    command = [program, "--immutable", catalogue, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield f"{address}/{catalogue.stem}.json"
        finally:
            process.terminate()


async def measure_queries(bench, grocery, url):
    async with httpx2.AsyncClient() as http:

        async def ask_datasette(sql):
            return (await http.get(url, params={"sql": sql, "_shape": "arrays"})).json()["rows"]

        for sql in QUERIES:
            assert (await grocery.call("query", sql=sql))["rows"] == await ask_datasette(sql)
        theirs = cycle(QUERIES)
        seconds = await bench.medians(
            {
                "ours": calling(grocery, "query", sql=cycle(QUERIES)),
                "theirs": lambda: ask_datasette(next(theirs)),
            }
        )
    what = f"The {len(QUERIES)} worked queries / Datasette's JSON API"
    bench.ratio(what, seconds["ours"], seconds["theirs"], at_most=0.75)


async def measure_list(bench, grocery):
    found = await grocery.call("find_products", items=SHOPPING_LIST)
    assert bench.quick or all(item["matches"] for item in found["items"])
    sides = {
        "`find_products`, 20 items": calling(grocery, "find_products", items=SHOPPING_LIST),
        "The same, cheapest first and without nuts": calling(
            grocery, "find_products", items=SHOPPING_LIST, avoid=["nuts"], cheapest=True
        ),
    }
    async with echo_server() as echo:
        seconds = await bench.medians(sides | {"echo": calling(echo, "echo", text="milk")}, rounds=5)
    for name in sides:
        bench.ratio(f"{name} / echo", seconds[name], seconds["echo"], at_most=30)


def measure_fetch(bench, steward, wegmans):
    for childless, what in bench.size(
        [(0, "Products fetched"), (2500, "The same, with 2,500 in a category that has no children")],
        [(0, "Products fetched")],
    ):
        records = slim_store(childless)[: bench.size(None, 200)]
        wegmans.stock(records)
        wegmans.queries.clear()
        bench.share(what, steward.json("grocery", "refresh", STORE)["productCount"], len(records), 1)
        hit_queries = len(wegmans.hit_queries)
        bench.amount(
            f"Its queries for hits, beside {len(wegmans.queries) - hit_queries} for counts",
            hit_queries,
            at_most=60,
        )


async def measure(bench):
    with standing_in() as wegmans, installation(wegmans_url=wegmans.url, algolia_url=wegmans.url) as steward:
        hits = made_up.write_hits(steward.cwd / "hits.jsonl", bench.size(made_up.PRODUCTS, 200))
        await measure_build(bench, steward, hits)
        async with steward.mcp("grocery") as grocery:
            await grocery.call("setStore", storeNumber=STORE)
            catalogue = Cache(steward.settings).catalogue(STORE).path
            with (
                bench.unless_absent("Beside Datasette"),
                datasette(needs.program("datasette", "datasette"), catalogue) as url,
            ):
                await measure_queries(bench, grocery, url)
            await measure_list(bench, grocery)
        measure_fetch(bench, steward, wegmans)
