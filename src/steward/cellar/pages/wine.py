"""One wine's page, and all that can be done to a wine."""

from starlette.responses import Response

from steward.cellar.pages import charts, wine_form
from steward.cellar.pages.history import done
from steward.cellar.pages.new_wine import chosen_photo
from steward.core.calls.service import Json
from steward.core.text import counted
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def show(page: Page) -> Response:
    wine = await _call(page, "get_wine", **page.fields("cursor"))
    return page.render("cellar/wine.html", wine=wine, axis=charts.axis())


async def photo(page: Page) -> Response:
    return page.picture(await _call(page, "get_wine_photo"))


async def book_out(page: Page) -> Response:
    fields = page.fields(
        "quantity", "reason", "movement_date", "notes", "location_id", "company", "price", "currency"
    )
    moved = await _call(page, "add_stock_movement", movement_type="out", **fields)
    return _back(page, moved, moved["message"])


async def book_in(page: Page) -> Response:
    fields = page.fields("quantity", "price", "currency", "movement_date", "notes", "merchant")
    moved = await _call(page, "add_stock_movement", movement_type="in", **fields)
    return _back(page, moved, moved["message"])


async def note(page: Page) -> Response:
    noted = await _call(page, "add_tasting_note", **page.fields("rating", "notes", "tasted_at", "company"))
    return _back(page, noted, "Noted.")


async def edit_note(page: Page) -> Response:
    texts = {name: page.text(name) or "" for name in ("notes", "company")}
    edited = await page.call(
        "update_note", note_id=page.path["note"], **texts, **page.fields("rating", "tasted_at", "delete")
    )
    return _back(page, edited, "Deleted." if page.text("delete") else "Saved.")


async def change_order(page: Page) -> Response:
    moved = await _call(
        page, "update_order", order_id=page.path["order"], **page.fields("action", "quantity", "day")
    )
    return _back(page, moved, moved["message"])


async def set_standing(page: Page) -> Response:
    fields = page.fields("estimated_value", "estimated_value_currency", "valued_on", "wished")
    is_emptied = not fields.keys() & {"estimated_value", "wished"}
    return _back(
        page,
        await _call(page, "update_wine", **{"clear": ["estimated_value"]} if is_emptied else fields),
        "Saved.",
    )


async def place(page: Page) -> Response:
    if rack := page.text("cellar"):
        # Placing would create a mistyped rack, and this filter refuses one.
        await page.call("list_wines", cellar=rack, limit=1)
    fields = page.fields(
        "cellar", "shelf", "row", "column", "bin", "quantity", "from_location_id", "next_free"
    )
    placed = await _call(page, "update_wine_location", **fields)
    return _back(page, placed, f"Moved {counted(placed['bottles'], 'bottle')}.")


async def enrich(page: Page) -> Response:
    result = await _call(page, "enrich_wine")
    if result["state"] == "running":
        return _back(page, result, "The model is still at work. Reload this page in a moment.")
    return _back(
        page, result, "Filled in, as guesses." if result["enriched"] else "Nothing more is known of it."
    )


async def editor(page: Page) -> Response:
    wine = await _call(page, "get_wine")
    return page.render("cellar/edit.html", wine=wine, values=wine_form.values_of(wine))


async def edit(page: Page) -> Response:
    changed = wine_form.changed(page)
    if "name" in changed:
        changed["name"] = changed["name"] or ""
    if "non_vintage" in changed:
        changed["non_vintage"] = changed["non_vintage"] or "false"
    if not changed.get("currency"):
        changed.pop("currency", None)
    if not changed:
        return page.redirect(_address(page), "Nothing was changed.", tone="warn")
    # A field that is sent as null is cleared.
    return _back(page, await _call(page, "update_wine", **changed), "Saved.")


async def keep_photo(page: Page) -> Response:
    kept = await _call(page, "keep_wine_photo", photo=(await chosen_photo(page))["content"])
    return _back(page, kept, "The photo is kept.")


async def merge(page: Page) -> Response:
    kept = await _call(page, "merge_wines", into=page.text("into") or "")
    return done(page, kept, f"Merged into {kept['label']}.", f"/cellar/wines/{kept['id']}")


async def delete(page: Page) -> Response:
    removed = await _call(page, "delete_wine")
    return done(
        page, removed, f"Deleted {removed['deleted']['label']}.", "/cellar", after_undo=_address(page)
    )


async def _call(page: Page, operation: str, /, **arguments: object) -> Json:
    return await page.call(operation, id=page.path["id"], **arguments)


def _address(page: Page) -> str:
    return f"/cellar/wines/{page.path['id']}"


def _back(page: Page, result: Json, message: str) -> Response:
    return done(page, result, message, _address(page))


ROUTES: list[View | Form] = [
    View("/cellar/wines/{id}", show),
    View("/cellar/wines/{id}/photo", photo),
    Form("/cellar/wines/{id}/drink", book_out, show),
    Form("/cellar/wines/{id}/out", book_out, show),
    Form("/cellar/wines/{id}/in", book_in, show),
    Form("/cellar/wines/{id}/notes", note, show),
    Form("/cellar/wines/{id}/notes/{note}", edit_note, show),
    Form("/cellar/wines/{id}/orders/{order}", change_order, show),
    Form("/cellar/wines/{id}/value", set_standing, show),
    Form("/cellar/wines/{id}/wish", set_standing, show),
    Form("/cellar/wines/{id}/places", place, show),
    Form("/cellar/wines/{id}/enrich", enrich, show),
    View("/cellar/wines/{id}/edit", editor),
    Form("/cellar/wines/{id}/edit", edit, editor),
    Form("/cellar/wines/{id}/photo", keep_photo, editor),
    Form("/cellar/wines/{id}/merge", merge, editor),
    Form("/cellar/wines/{id}/delete", delete, editor),
]
