"""Cellars as racks: a grid of slots, and filling an empty one."""

from urllib.parse import urlencode

from starlette.responses import Response

from steward.cellar.pages.history import done
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View

LAYOUT = ("shelves", "rows", "columns", "capacity", "slot_capacity")
SLOT = ("shelf", "row", "column")
# A page must stay small enough to be shown in a chat.
SLOTS_SHOWN = 170


async def racks(page: Page) -> Response:
    return page.render("cellar/racks.html", **await page.call("list_cellars", **page.fields("cursor")))


async def add(page: Page) -> Response:
    added = await page.call("add_cellar", **page.fields("name", *LAYOUT))
    return done(page, added, "Created.", f"/cellar/racks/{added['id']}", after_undo="/cellar/racks")


async def rack(page: Page) -> Response:
    found = await page.call("get_rack", id=page.path["id"], max_slots=SLOTS_SHOWN, **page.fields("cursor"))
    return page.render("cellar/rack.html", rack=found)


async def edit(page: Page) -> Response:
    fields = {name: page.text(name) for name in ("name", *LAYOUT)}
    edited = await page.call("update_cellar", id=page.path["id"], **fields)
    return done(page, edited, "Saved.", f"/cellar/racks/{edited['id']}")


async def delete(page: Page) -> Response:
    deleted = await page.call("delete_cellar", id=page.path["id"])
    return done(page, deleted, "Deleted. Its bottles are still in stock.", "/cellar/racks")


async def slot(page: Page) -> Response:
    cellar = await page.call("get_cellar", id=page.path["id"])
    found = await page.call("list_unplaced_wines", **page.fields("search", "cursor"))
    spot = {axis: page.path[axis] for axis in SLOT}
    return page.render("cellar/slot.html", **found, rack=cellar, slot=spot)


async def fill_slot(page: Page) -> Response:
    # Placing would create a cellar that is no longer there, and name it after the id.
    cellar = await page.call("get_cellar", id=page.path["id"])
    spot = {axis: page.path[axis] for axis in SLOT}
    placed = await page.call("update_wine_location", id=page.text("wine") or "", cellar=cellar["id"], **spot)
    same_page = f"?{urlencode({'cursor': back})}" if (back := page.text("back")) else ""
    return done(page, placed, "Placed.", f"/cellar/racks/{cellar['id']}{same_page}")


ROUTES: list[View | Form] = [
    View("/cellar/racks", racks),
    Form("/cellar/racks", add, racks),
    View("/cellar/racks/{id}", rack),
    Form("/cellar/racks/{id}", edit, rack),
    Form("/cellar/racks/{id}/delete", delete, rack),
    View("/cellar/racks/{id}/{shelf}/{row}/{column}", slot),
    Form("/cellar/racks/{id}/{shelf}/{row}/{column}", fill_slot, slot),
]
