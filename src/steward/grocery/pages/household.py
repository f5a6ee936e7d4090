"""What the household avoids, its diet and its usual products."""

from starlette.responses import Response

from steward.grocery.products.allergen_words import ALLERGENS
from steward.grocery.shopping.restrictions import COMMON_DIETS
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View

_ADDRESS = "/grocery/household"


def ticked_allergens(page: Page) -> list[str]:
    """Each box has a name of its own, since an address that survives a sign-in keeps one value for a name."""
    return [allergen for allergen in ALLERGENS if page.fields(f"avoid {allergen}")]


async def show(page: Page) -> Response:
    store = (await page.call("current_store"))["store"]
    filters = await page.call("list_filters") if store and store["status"] == "ready" else {}
    return page.render(
        "grocery/household.html",
        store=store,
        household=await page.call("get_household"),
        allergens=ALLERGENS,
        always_avoided=filters.get("always_avoided", []),
        diets=sorted({*COMMON_DIETS, *filters.get("diets", [])}),
    )


async def change(page: Page) -> Response:
    """Each form adds or removes, so a tab that was left open cannot undo what another did."""
    product = page.text("product_id")
    usual = {page.text("usual") or "": product} if product else {}
    fields = page.fields("ingredients", "diet", "remove")
    if not (usual or fields or ticked_allergens(page)):
        return page.redirect(_ADDRESS, "Nothing was ticked or typed, so nothing is added.", tone="warn")
    await page.call("set_household", avoid=ticked_allergens(page), usual=usual, **fields)
    return page.redirect(_ADDRESS, f"Removed {fields['remove']}." if "remove" in fields else "Saved.")


ROUTES: list[View | Form] = [View(_ADDRESS, show), Form(_ADDRESS, change, show)]
