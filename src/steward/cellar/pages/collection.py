"""The collection, and its part of the home page."""

from starlette.responses import Response

from steward.cellar.collection.search import Filters
from steward.cellar.pages.wording import timing
from steward.core.calls.service import Json
from steward.serving.pages.page import Page
from steward.serving.pages.section import View

NOTHING: Json = {"wines": [], "total": 0, "next_cursor": None, "note": None}


async def card(page: Page) -> Json:
    """Made of searches, since the drinking plan reads every wine."""
    ready = await page.call("list_wines", ready="ready", sort="drink_by", limit=3)
    past = await page.call("list_wines", ready="past", limit=1)
    has_wines = ready["total"] or (await page.call("list_wines", limit=1))["total"]
    return {"ready": ready, "past": past["total"], "has_wines": has_wines, "timing": timing}


async def collection(page: Page) -> Response:
    filters = page.fields(*Filters.model_fields)
    found = await page.try_call("list_wines", **filters, **page.fields("cursor")) or NOTHING
    return page.render("cellar/collection.html", **found, filters=filters)


ROUTES = [View("/cellar", collection)]
