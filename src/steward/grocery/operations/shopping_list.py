"""A shopping list in one call."""

from typing import Annotated, Any

from anyio import to_thread
from pydantic import BeforeValidator, Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.settings import Settings
from steward.grocery.operations.arguments import AnotherStore, StoreName
from steward.grocery.products.allergen_words import ALLERGENS, resolve_allergens
from steward.grocery.results import ShoppingList
from steward.grocery.settings import GrocerySettings
from steward.grocery.shopping import planner
from steward.grocery.shopping.walk import Walk
from steward.grocery.store.access import StoreAccess

ALLERGY_NOTICE = (
    "Products whose label data names an avoided allergen are left out. Label data can be missing or wrong, "
    "so this is no guarantee: check each package, above all those under unknown."
)


def _one_a_line(value: object) -> object:
    lines = str(value).splitlines() if isinstance(value, str | int) else value
    return [line for line in lines if str(line).strip()] if isinstance(lines, list | tuple) else lines


Words = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]],
    BeforeValidator(_one_a_line),
]


async def find_products(
    call: Call,
    items: Annotated[
        Words, Field(min_length=1, max_length=50, description="What to buy: words, or a barcode.")
    ],
    avoid: Annotated[
        Words, Field(max_length=20, description=f"Allergens: {', '.join(ALLERGENS)}, or nuts for both kinds.")
    ] = [],  # noqa: B006
    diet: Annotated[
        Words,
        Field(max_length=10, description="Tags that all must have: gluten free, vegan, organic, kosher…"),
    ] = [],  # noqa: B006
    cheapest: Annotated[bool, Field(description="Order each item's good matches by unit price.")] = False,
    compareWith: Annotated[
        list[StoreName],
        BeforeValidator(_one_a_line),
        Field(max_length=3, description="Other stores to price."),
    ] = [],  # noqa: B006
    limit: Annotated[int, Field(ge=1, le=20, description="Matches for each item.")] = 3,
    storeNumber: AnotherStore = None,
    alwaysAvoid: SkipJsonSchema[Annotated[Words, Field(max_length=20)]] = [],  # noqa: B006
) -> ShoppingList:
    """Find a whole shopping list at once: the best matches for each item, with price, unit price and aisle,
    in the store's walking order. Nothing is stored. avoid leaves out products that declare an allergen, may
    contain it or list it as an ingredient; those whose label cannot say are listed apart as unknown. Never
    call a product safe."""
    allergens = resolve_allergens([*avoid, *alwaysAvoid, *call.settings.of(GrocerySettings).grocery_avoid])
    access = StoreAccess(call)
    home = await access.catalogue(await access.store(storeNumber))
    other_stores = dict.fromkeys([await access.store(place, "compareWith") for place in compareWith])
    others = [await access.catalogue(store) for store in other_stores if store != home.store]
    provenance = access.provenance(home)

    def plan() -> ShoppingList:
        found, restrictions = planner.look_up(home, items, allergens, diet, limit, cheapest)
        comparison = planner.compare(found, home, others) if others else None
        if (shown := planner.shorten_to_fit(found, limit)) < limit:
            provenance.warn(f"To fit, each item shows only its best {shown}. Send fewer items to see more.")
        directory = access.cache.directory()
        positions = directory.aisle_positions(home.store) if directory else {}
        walk = Walk(positions)
        return ShoppingList(
            **vars(provenance),
            avoid=allergens,
            diet=list(restrictions.diets),
            allergy_notice=ALLERGY_NOTICE if allergens else None,
            walking_order="store" if positions else "typical",
            items=sorted(found, key=lambda item: walk.place_of(item.aisle)),
            comparison=comparison,
        )

    return await to_thread.run_sync(plan)


def standing_allergens(client: str | None, settings: Settings) -> dict[str, Any]:
    """The caller's own setting must also hold when a server does the work."""
    return {"alwaysAvoid": list(settings.of(GrocerySettings).grocery_avoid)}


OPERATIONS = [
    Operation(
        find_products, "reads", "Find a shopping list", open_world=True, local_defaults=standing_allergens
    )
]
