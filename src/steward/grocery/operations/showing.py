"""What the pages show. None of this is a tool."""

from typing import Annotated

from anyio import to_thread
from pydantic import Field, StringConstraints

from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.calls.paging import Cursor, offset_of, page_of
from steward.core.errors import StewardError
from steward.core.text import clip
from steward.grocery.choices import chosen_store
from steward.grocery.operations.arguments import AnotherStore
from steward.grocery.operations.choosing import StoreState, state_of
from steward.grocery.products.allergen_words import allergens_meant
from steward.grocery.settings import GrocerySettings
from steward.grocery.shopping.details import Details, details_of
from steward.grocery.shopping.needs import tags_by_diet
from steward.grocery.shopping.searching import Found, Order, search
from steward.grocery.visit import Provenance, Visit


class CurrentStore(Result):
    store: StoreState | None


class Products(Provenance):
    products: list[Found]
    note: str | None
    next_cursor: str | None


class Product(Provenance):
    product: Details


class Filters(Result):
    diets: list[str]
    always_avoided: list[str]


async def current_store(call: Call) -> CurrentStore:
    """The chosen store as it is on disk. It never waits, and fetches nothing."""
    if (store := await chosen_store(call)) is None:
        return CurrentStore(store=None)
    visit = Visit(call)
    download = None if visit.cache.catalogue(store) else visit.download_of(store)
    return CurrentStore(store=state_of(visit, store, download, refreshed=False))


async def search_products(
    call: Call,
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)] = "",
    department: Annotated[str | None, Field(max_length=300)] = None,
    order: Order = "match",
    limit: Annotated[int, Field(ge=1, le=100)] = 25,
    cursor: Cursor = None,
    storeNumber: AnotherStore = None,
) -> Products:
    """Every product that the words find, or without words every product. Allergens are not filtered."""
    visit = Visit(call)
    catalogue, offset = await visit.catalogue(await visit.store(storeNumber)), offset_of(cursor)

    def look() -> tuple[list[Found], str | None]:
        with catalogue.open() as database:
            return search(database, text, department, order, offset, limit + 1)

    found, note = await to_thread.run_sync(look)
    products, next_cursor = page_of(found, offset, limit)
    return Products(
        **vars(visit.provenance(catalogue)), products=products, note=note, next_cursor=next_cursor
    )


async def get_product(
    call: Call, product_id: Annotated[str, Field(max_length=100)], storeNumber: AnotherStore = None
) -> Product:
    """One product's prices, nutrition and allergens."""
    visit = Visit(call)
    catalogue = await visit.catalogue(await visit.store(storeNumber))

    def look() -> Details | None:
        with catalogue.open() as database:
            return details_of(database, product_id)

    if (product := await to_thread.run_sync(look)) is None:
        raise StewardError(
            "NOT_FOUND",
            f"Store {catalogue.store} has no product {clip(product_id, 40)!r}. Search for it by name.",
        )
    return Product(**vars(visit.provenance(catalogue)), product=product)


async def list_filters(call: Call, storeNumber: AnotherStore = None) -> Filters:
    """The diets that `find_products` takes in this store, and the allergens that it avoids unasked."""
    visit = Visit(call)
    catalogue = await visit.catalogue(await visit.store(storeNumber))

    def look() -> Filters:
        always_avoided = allergens_meant(list(call.settings.of(GrocerySettings).grocery_avoid))
        with catalogue.open() as database:
            return Filters(diets=sorted(tags_by_diet(database)), always_avoided=always_avoided)

    return await to_thread.run_sync(look)


OPERATIONS = [
    Operation(function, "reads") for function in (current_store, search_products, get_product, list_filters)
]
