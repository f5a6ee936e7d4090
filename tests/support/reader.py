"""Reads back all that a user has stored, through operations."""

from functools import partial

from steward.core.calls.caller import OWNER
from tests.support.filler import operations


async def read_everything(settings, caller=OWNER):
    """A list of `app`, `operation`, `arguments` and `result`. Stop the clock to compare two of them."""
    readings = []
    async with operations(settings, caller) as call:

        async def read(app, operation, /, **arguments):
            result = await call(app, operation, **arguments)
            readings.append({"app": app, "operation": operation, "arguments": arguments, "result": result})
            return result

        for app, reader in _READERS.items():
            await reader(partial(read, app))
    return readings


async def _cellar(read):
    for wine in (await read("list_wines", include_finished=True))["wines"]:
        if (await read("get_wine", id=wine["id"]))["has_photo"]:
            await read("get_wine_photo", id=wine["id"])
    for winery in (await read("list_wineries"))["wineries"]:
        await read("get_winery", id=winery["id"])
    for cellar in (await read("list_cellars"))["cellars"]:
        await read("get_cellar", id=cellar["id"])
    await read("list_wines", search="rotie")
    for operation in ("list_changes", "cellar_stats", "preview_alerts", "get_diary"):
        await read(operation)


async def _grocery(read):
    await read("current_store")
    await read("query", sql="SELECT name, price_in_store, aisle FROM products ORDER BY name")
    await read("get_product", product_id="1")


async def _study(read):
    for material in (await read("list_materials"))["materials"]:
        await read("get_user_material", filename=material["file"])
        await read("download_material", filename=material["file"])
    for result in (await read("list_history"))["results"]:
        await read("get_result", id=result["id"])
    await read("search_materials", query="spleen", limit=1)
    for operation in ("due_cards", "weak_topics", "get_notebook", "list_executions", "list_banks"):
        await read(operation)
    for exam in (await read("list_exams"))["exams"]:
        await read("get_coverage", plan=exam["id"])


async def _ping(read):
    for ping in (await read("history"))["pings"]:
        await read("get_ping", notification_id=ping["notification_id"])
    await read("queue_list")
    await read("status")


async def _account(read):
    await read("list_tokens")


_READERS = {"cellar": _cellar, "grocery": _grocery, "study": _study, "ping": _ping, "account": _account}
