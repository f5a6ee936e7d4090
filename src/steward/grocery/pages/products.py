"""Searching the store, and one product's label."""

from starlette.responses import Response

from steward.core.calls.service import Json
from steward.grocery.pages.stores import needing_a_store
from steward.serving.pages.page import Page
from steward.serving.pages.section import View


async def search(page: Page, store: Json) -> Response:
    found = await page.try_call(
        "search_products", **page.fields("text", "department", "order", "cursor", "lift", "storeNumber")
    )
    listed = await page.call("list_categories", **page.fields("storeNumber"))
    departments = [category["path"] for category in listed["categories"]]
    home = await page.call("get_household")
    kept = [*home["avoid"], *home["ingredients"], *home["diet"]]
    return page.render("grocery/search.html", store=store, found=found, departments=departments, kept=kept)


async def product(page: Page, store: Json) -> Response:
    found = await page.try_call("get_product", product_id=page.path["id"], **page.fields("storeNumber"))
    if found is None:
        return page.render("grocery/missing.html", store=store)
    return page.render("grocery/product.html", store=store, product=found["product"])


ROUTES = [View("/grocery", needing_a_store(search)), View("/grocery/products/{id}", needing_a_store(product))]
