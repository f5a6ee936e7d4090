"""A cellar of 10,000 wines over stdio, beside the SDK's echo and the reference memory server."""

from itertools import cycle, islice

from mcp import StdioServerParameters

from benchmarks import made_up
from benchmarks.servers import calling, echo_server, installation
from tests.support import needs
from tests.support.assistant import connected

FILTERS = {"region": "Bordeaux", "max_price": 200, "wine_type": "red", "ready": "ready"}


async def beside_the_echo(bench, cellar, wine_id):
    found = await cellar.call("list_wines", search="resreve", **FILTERS)
    assert bench.quick or len(found["wines"]) == 25
    sides = {
        "`get_wine`": calling(cellar, "get_wine", id=wine_id),
        "`list_wines`, 25 rows": calling(cellar, "list_wines"),
        "The same with four filters and a search": calling(cellar, "list_wines", search="reserve", **FILTERS),
        "The same with a typo": calling(cellar, "list_wines", search="resreve", **FILTERS),
    }
    async with echo_server() as echo:
        seconds = await bench.medians(sides | {"echo": calling(echo, "echo", text="hello")})
    for name in sides:
        bench.ratio(f"{name} / echo", seconds[name], seconds["echo"], at_most=3 if "get_wine" in name else 8)


async def advice(bench, cellar, ids):
    for wine_id, rating in zip(ids[1::50], cycle([5, 3.5, 4, 4.5, 2])):
        await cellar.call("add_stock_movement", id=wine_id, movement_type="out")
        await cellar.call("add_tasting_note", id=wine_id, rating=rating)
    sides = {
        "`find_food_pairing`": calling(cellar, "find_food_pairing", dish=cycle(["grilled lamb", "perch"])),
        "`cellar_stats`": calling(cellar, "cellar_stats"),
        "`recommend_wines`": calling(cellar, "recommend_wines"),
        "`drink_plan`": calling(cellar, "drink_plan", bottles_per_year=300),
    }
    async with echo_server() as echo:
        seconds = await bench.medians(sides | {"echo": calling(echo, "echo", text="hello")}, rounds=5)
    for name in sides:
        bench.ratio(f"{name} / echo", seconds[name], seconds["echo"], at_most=60)


def memory_server(folder):
    script = needs.TOOLS / "memory/node_modules/@modelcontextprotocol/server-memory/dist/index.js"
    if not script.exists():
        needs.missing("server-memory", "scripts/install-tools memory")
    environment = {"MEMORY_FILE_PATH": str(folder / "memory.jsonl")}
    return StdioServerParameters(command=needs.program("node", "node"), args=[str(script)], env=environment)


def entity(wine):
    facts = [f"{field}: {value}" for field, value in wine.items() if field not in ("name", "winery")]
    return {"name": made_up.full_name(wine), "entityType": "wine", "observations": facts}


async def beside_the_memory_server(bench, cellar, launch, held, more):
    names = [made_up.full_name(wine) for wine in held[len(held) // 2 :: 23]]
    ours, theirs = iter(more), ([entity(wine)] for wine in more)
    async with connected(launch, "legacy") as memory:
        await calling(memory, "create_entities", entities=list(map(entity, held)))()
        found = await memory.client.call_tool("search_nodes", {"query": names[0]})
        assert found.structured_content["entities"][0]["name"] == names[0]
        assert (await cellar.call("list_wines", search=names[0]))["wines"][0]["name"] in names[0]
        seconds = await bench.medians(
            {
                "add_wine": lambda: calling(cellar, "add_wine", **next(ours))(),
                "create_entities": calling(memory, "create_entities", entities=theirs),
                "list_wines": calling(cellar, "list_wines", search=cycle(names)),
                "search_nodes": calling(memory, "search_nodes", query=cycle(names)),
            }
        )
    bench.ratio(
        "A write: server-memory / `add_wine`", seconds["create_entities"], seconds["add_wine"], at_least=10
    )
    bench.ratio(
        "A search by full name: server-memory / `list_wines`",
        seconds["search_nodes"],
        seconds["list_wines"],
        at_least=4,
    )


async def measure(bench):
    wines = made_up.wines()
    held, more = list(islice(wines, bench.size(10_000, 100))), list(islice(wines, 1_000))
    with installation() as steward:
        async with steward.mcp("cellar") as cellar:
            ids = await made_up.fill_cellar(cellar, held)
            await beside_the_echo(bench, cellar, ids[0])
            await advice(bench, cellar, ids)
            with bench.unless_absent("Beside server-memory"):
                await beside_the_memory_server(bench, cellar, memory_server(steward.cwd), held, more)
