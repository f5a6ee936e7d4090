"""Each app's main calls over stdio at ten times their usual data, beside the same calls at the usual size."""

from contextlib import AsyncExitStack
from functools import partial
from itertools import count, cycle, islice

from benchmarks import made_up
from benchmarks.servers import calling, installation
from steward.study.documents.language import sentences
from tests.ping.people import asked
from tests.support.assistant import in_process

# What the job needs: a few rows by an index, or a look at everything that may match.
FEW_ROWS, EVERY_MATCH = 1.5, 12
PASSAGES_FOR_A_CARD = 25


async def cellar_calls(cellar, steward, size):
    wines = made_up.wines()
    held = list(islice(wines, size))
    ids = await made_up.fill_cellar(cellar, held)
    for number, wine_id in enumerate(ids[::20]):
        await cellar.call("add_tasting_note", id=wine_id, rating=3 + number % 5 / 2)
    call, names = partial(calling, cellar), cycle(map(made_up.full_name, held[-50:]))
    return {
        "`get_wine`": (FEW_ROWS, call("get_wine", id=ids[0])),
        "`list_wines`, which counts all": (EVERY_MATCH, call("list_wines")),
        "`list_wines` by full name": (EVERY_MATCH, call("list_wines", search=names)),
        "`cellar_stats`": (EVERY_MATCH, call("cellar_stats")),
        "`find_food_pairing`": (EVERY_MATCH, call("find_food_pairing", dish="grilled lamb")),
        "`recommend_wines`": (EVERY_MATCH, call("recommend_wines")),
        "`drink_plan`": (EVERY_MATCH, call("drink_plan", bottles_per_year=200)),
        "`add_stock_movement`": (FEW_ROWS, call("add_stock_movement", id=cycle(ids), movement_type="out")),
        "`add_wine`": (FEW_ROWS, lambda: call("add_wine", **next(wines))()),
    }


async def grocery_calls(grocery, steward, size):
    hits = made_up.write_hits(steward.cwd / "hits.jsonl", size)
    made_up.load_store(steward.settings, hits)
    hits.unlink()
    await grocery.call("setStore", storeNumber=made_up.STORE)
    call, by_id = partial(calling, grocery), "SELECT * FROM products WHERE product_id = '7919'"
    by_aisle = "SELECT aisle, count(*), avg(price_in_store) FROM products GROUP BY aisle"
    return {
        "`setStore`": (FEW_ROWS, call("setStore", storeNumber=made_up.STORE)),
        "`query` of one product": (FEW_ROWS, call("query", sql=by_id)),
        "`query` over all products": (EVERY_MATCH, call("query", sql=by_aisle)),
        "`find_products`, 20 items": (EVERY_MATCH, call("find_products", items=made_up.SHOPPING_LIST)),
    }


def flashcard(name, passage):
    sentence = max(sentences(passage), key=len)
    return {"questionText": f"What does passage {name} say?", "answerText": sentence, "quote": sentence}


async def study_calls(study, steward, size):
    passages = made_up.passages(size)
    await made_up.fill_library(study, passages)
    for number, start in enumerate(range(0, size, made_up.PASSAGES_IN_A_FILE)):
        quoted = passages[start : start + made_up.PASSAGES_IN_A_FILE : PASSAGES_FOR_A_CARD]
        made = [flashcard(f"{number}.{place}", passage) for place, passage in enumerate(quoted)]
        await study.call("save_flashcards", flashcards=made, context=f"@file{number}.md")
    cards = [card["id"] for card in (await study.call("due_cards"))["cards"]]
    call, questions = partial(calling, study), [each.replace("/", " ") for each in made_up.questions()[:10]]
    return {
        "`get_user_material`": (FEW_ROWS, call("get_user_material", filename="file0.md")),
        "`search_materials`": (EVERY_MATCH, call("search_materials", query=cycle(questions))),
        "`ask`": (EVERY_MATCH, call("ask", input=cycle(questions))),
        "`due_cards`, which counts all": (EVERY_MATCH, call("due_cards")),
        "`review_card`": (FEW_ROWS, call("review_card", id=cycle(cards), rating="again")),
        "`add_material`, a note": (FEW_ROWS, call("add_material", title=map(str, count()), text=passages[0])),
    }


async def ping_calls(agent, steward, size):
    async with in_process("ping", steward.settings) as person:
        for number in range(size):
            ping_id = (await person.invoke("ping", message=f"Deploy {number}?", wait=False))[
                "notification_id"
            ]
            await person.invoke("answer", notification_id=ping_id, response="Yes")

    async def ask_and_cancel():
        await agent.call("cancel_ping", notification_id=await asked(agent))

    return {
        "`ping` and `cancel_ping`": (FEW_ROWS, ask_and_cancel),
        "`wait_for_response`": (FEW_ROWS, calling(agent, "wait_for_response", notification_id=ping_id)),
    }


APPS = {
    "cellar": (cellar_calls, 1_000, "wines"),
    "grocery": (grocery_calls, made_up.PRODUCTS, "products"),
    "study": (study_calls, 5_000, "passages"),
    "ping": (ping_calls, 500, "past questions"),
}


async def compare(bench, app):
    calls_of, usual, things = APPS[app]
    async with AsyncExitStack() as stack:
        sides = []
        for size in bench.size((usual, 10 * usual), (30, 60)):
            steward = stack.enter_context(installation())
            sides.append(await calls_of(await stack.enter_async_context(steward.mcp(app)), steward, size))
        small, large = sides
        for name, (at_most, call) in small.items():
            seconds = await bench.medians({1: call, 10: large[name][1]}, rounds=3, block=10)
            bench.ratio(
                f"{name}, {10 * usual:,} {things} / {usual:,}", seconds[10], seconds[1], at_most=at_most
            )


async def measure(bench):
    for app in APPS:
        with bench.unless_absent(app):
            await compare(bench, app)
