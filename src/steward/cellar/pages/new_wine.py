"""Adding a wine: from a sentence, a label or nothing, always through a form to check."""

import base64
import json

from anyio import to_thread
from starlette.responses import Response

from steward.cellar.collection import photos
from steward.cellar.pages import wine_form
from steward.cellar.pages.history import done
from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.core.text import counted
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def start(page: Page) -> Response:
    return page.render("cellar/add.html")


async def read_sentence(page: Page) -> Response:
    found = await page.call("identify_wine_from_description", description=page.text("description") or "")
    if not found["name"]:
        raise StewardError(
            "VALIDATION_ERROR",
            "No wine was recognised in that.",
            "Name one, or type it in.",
            field="description",
        )
    return await details(page, found)


async def read_label(page: Page) -> Response:
    file = await chosen_photo(page)
    # The next form carries the photo, so it is scaled down first.
    photo = base64.b64encode(await to_thread.run_sync(photos.prepared, file["content"])).decode()
    try:
        found = await page.call("identify_wine_from_label", file=file | {"content": photo})
    except StewardError as error:
        unread = (
            f"The label could not be read, so type it in. The photo is kept. {page.reader.say(error.cause)}"
        )
        return await details(page, photo=photo, unread=unread)
    return await details(page, found, photo)


async def details(
    page: Page, found: Json | None = None, photo: str | None = None, unread: str | None = None
) -> Response:
    values = wine_form.values_of(found or {})
    return page.render("cellar/details.html", found=found, values=values, photo=photo, unread=unread)


async def add(page: Page) -> Response:
    changed = wine_form.changed(page)
    added = await page.call(
        "add_checked_wine",
        **page.fields(*wine_form.FIELDS, *wine_form.PURCHASE, "restock"),
        sources={field: source for field, source in _sources(page).items() if field not in changed},
        photo=page.text("photo"),
    )
    verb = "Restocked" if added["restocked"] else "Added"
    ordered = f", {added['on_order']} on order" if added["on_order"] else ""
    said = f"{verb} {added['label']}: {counted(added['quantity'], 'bottle')} in stock{ordered}."
    caveats = [
        f"You also have {each['label']}; if it is the same, merge them under Edit."
        for each in added["similar"][:1]
    ]
    return done(page, added, said, f"/cellar/wines/{added['id']}", after_undo="/cellar", caveats=caveats)


async def chosen_photo(page: Page) -> Json:
    if not (files := await page.files("photo")):
        raise StewardError(
            "VALIDATION_ERROR", "No photo was chosen.", "Choose one of the label.", field="photo"
        )
    return files[0]


def _sources(page: Page) -> Json:
    try:
        sources = dict(json.loads(page.text("sources") or "{}"))
    except (ValueError, TypeError, RecursionError):
        raise StewardError("VALIDATION_ERROR", "The form arrived broken.", "Start again.") from None
    return {"bottle_size" if field == "bottle_size_ml" else field: each for field, each in sources.items()}


ROUTES: list[View | Form] = [
    View("/cellar/add", start),
    Form("/cellar/add/sentence", read_sentence, start),
    Form("/cellar/add/label", read_label, start),
    View("/cellar/add/details", details),
    Form("/cellar/add/details", add, details),
]
