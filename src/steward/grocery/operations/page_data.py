"""What the pages show. None of this is a tool."""

from typing import Annotated

from anyio import to_thread
from pydantic import Field, StringConstraints

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.calls.paging import Cursor, offset_of, page_of
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.text import clip
from steward.grocery.operations.arguments import AnotherStore, Lift
from steward.grocery.operations.household import Rules, always_avoided
from steward.grocery.operations.stores import state_of
from steward.grocery.results import (
    CurrentStore,
    Details,
    Filters,
    Product,
    Products,
)
from steward.grocery.shopping import household
from steward.grocery.shopping.details import details_of
from steward.grocery.shopping.restrictions import diet_of, tags_in
from steward.grocery.shopping.search import Order, Results, search
from steward.grocery.store.access import StoreAccess
from steward.grocery.store.chosen import chosen_store


async def current_store(call: Call, storeNumber: AnotherStore = None) -> CurrentStore:
    """The chosen store as it is on disk. It fetches no catalogue, and waits for none."""
    access = StoreAccess(call)
    if (store := await access.store(storeNumber) if storeNumber else await chosen_store(call)) is None:
        return CurrentStore(store=None)
    download = None if access.cache.catalogue(store) else access.download_of(store)
    return CurrentStore(store=state_of(access, store, download, refreshed=False))


async def search_products(
    call: Call,
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)] = "",
    department: Annotated[str | None, Field(max_length=300)] = None,
    order: Order = "match",
    limit: Annotated[int, Field(ge=1, le=100)] = 25,
    cursor: Cursor = None,
    storeNumber: AnotherStore = None,
    lift: Lift = [],  # noqa: B006
) -> Products:
    """Every product that the words find, or without words every product, but for those that the household
    rules out."""
    access = StoreAccess(call)
    catalogue, offset = await access.catalogue(await access.store(storeNumber)), offset_of(cursor)
    rules = await Rules.of(call, catalogue, lift=lift)

    def look() -> Results:
        with catalogue.open() as database:
            return search(
                database, text, department, order, rules.restrictions, range(offset, offset + limit + 1)
            )

    found = await to_thread.run_sync(look)
    products, next_cursor = page_of(found.products, offset, limit)
    return Products(
        **vars(rules.stated(access.provenance(catalogue))),
        order=found.order,
        ruled_out=found.ruled_out,
        products=products,
        note=found.caveat,
        next_cursor=next_cursor,
    )


async def get_product(
    call: Call, product_id: Annotated[str, Field(max_length=100)], storeNumber: AnotherStore = None
) -> Product:
    """One product's prices, nutrition and allergens."""
    access = StoreAccess(call)
    catalogue = await access.catalogue(await access.store(storeNumber))
    rules = await Rules.of(call, catalogue)

    def look() -> Details | None:
        with catalogue.open() as database:
            return details_of(database, product_id, rules.restrictions)

    if (product := await to_thread.run_sync(look)) is None:
        raise StewardError(
            "NOT_FOUND",
            by_audience(
                f"Store {catalogue.store} has no product {clip(product_id, 40)!r}.",
                page="This store has no such product.",
            ),
            "Search for it by name.",
            field="product_id",
        )
    return Product(**vars(access.provenance(catalogue)), product=product)


async def list_filters(call: Call, storeNumber: AnotherStore = None) -> Filters:
    """The diets that `find_products` takes in this store, and what it avoids unasked."""
    access = StoreAccess(call)
    catalogue = await access.catalogue(await access.store(storeNumber))
    home = await call.read(household.stored)

    def look() -> Filters:
        with catalogue.open() as database:
            return Filters(
                diets=sorted(set(map(diet_of, tags_in(database)))),
                always_avoided=always_avoided(call),
                household=home,
            )

    return await to_thread.run_sync(look)


OPERATIONS = [
    Operation(function, "reads") for function in (current_store, search_products, get_product, list_filters)
]
