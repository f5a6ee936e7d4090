"""Choosing a store, and waiting for its catalogue."""

from collections.abc import Awaitable, Callable

from babel.numbers import format_decimal
from starlette.responses import Response

from steward.core.calls.paging import slice_of
from steward.core.calls.service import Json
from steward.grocery import samples
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, Handler, View

STORES_ON_A_PAGE = 25


async def card(page: Page) -> Json:
    store = (await page.call("current_store"))["store"]
    return {
        "store": store,
        "product_count": store and format_decimal(store["productCount"], locale=page.language),
    }


def needing_a_store(handler: Callable[[Page, Json], Awaitable[Response]]) -> Handler:
    """Until a catalogue is on disk, the page says to choose a store, or shows it arriving."""

    async def view(page: Page) -> Response:
        store = (await page.call("current_store", **page.fields("storeNumber")))["store"]
        if store and store["status"] == "ready":
            return await handler(page, store)
        return page.render("grocery/waiting.html", store=store)

    return view


async def stores(page: Page) -> Response:
    # Only a search needs Wegmans' list, so the page opens at once without a network.
    searched = "place" in page.query
    listing = await page.try_call("list_stores", on_disk=not searched, **page.fields("place"))
    found = listing["stores"] if listing else []
    shown, next_cursor = slice_of(found, page.query.get("cursor"), STORES_ON_A_PAGE)
    store = (await page.call("current_store"))["store"]
    return page.render(
        "grocery/stores.html",
        store=store,
        is_demo=store and (store["storeNumber"], store["source"]) == (samples.STORE, "file"),
        searched=searched,
        stores=shown,
        warning=listing and listing["warning"],
        next_cursor=next_cursor,
    )


async def choose(page: Page) -> Response:
    """With scripts on, the page makes this call itself, to show its progress."""
    await page.call("setStore", **page.fields("storeNumber", "forceRefresh"))
    return page.redirect("/grocery")


ROUTES: list[View | Form] = [View("/grocery/stores", stores), Form("/grocery/stores", choose, stores)]
