"""A pasted list, in walking order."""

from starlette.responses import Response

from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.grocery.pages.stores import needing_a_store
from steward.grocery.products.allergen_words import ALLERGENS
from steward.serving.pages.page import Page
from steward.serving.pages.section import View


async def plan(page: Page, store: Json) -> Response:
    filters = await page.call("list_filters")
    # Each box has a name of its own, since an address that survives a sign-in keeps one value for a name.
    avoid = [allergen for allergen in ALLERGENS if page.query.get(f"avoid {allergen}")]
    asked = page.fields("items", "diet", "cheapest")
    shop = await page.try_call("find_products", avoid=avoid, **asked) if "items" in asked else None
    if page.error and (page.error.field or "").startswith("items."):
        page.error = StewardError(
            "VALIDATION_ERROR", "A line is too long.", "Put one item on each line.", field="items"
        )
    firsts = [item["matches"][0] for item in shop["items"] if item["matches"]] if shop else []
    prices = [match["price"] for match in firsts if match["price"]]
    return page.render(
        "grocery/list.html",
        store=store,
        shop=shop,
        prices=prices,
        allergens=ALLERGENS,
        avoid=avoid,
        **filters,
    )


ROUTES = [View("/grocery/list", needing_a_store(plan))]
