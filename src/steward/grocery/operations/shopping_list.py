"""A shopping list in one call."""

from typing import Annotated, Any, Literal

from anyio import to_thread
from pydantic import BeforeValidator, Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.settings import Settings
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.operations.arguments import AnotherStore, Lift, StoreName, Word, Words, one_a_line
from steward.grocery.operations.household import Rules
from steward.grocery.products.allergen_words import ALLERGENS, resolve_allergens
from steward.grocery.results import ShoppingList
from steward.grocery.settings import GrocerySettings
from steward.grocery.shopping import planner
from steward.grocery.shopping.walk import Walk
from steward.grocery.store.access import StoreAccess

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]


async def find_products(
    call: Call,
    items: Annotated[
        list[Line],
        BeforeValidator(one_a_line),
        Field(
            min_length=1,
            max_length=planner.MAX_ITEMS,
            description='Lines of a list or recipe, as written ("2 cups flour, sifted"), or barcodes.',
        ),
    ],
    avoid: Annotated[
        Words, Field(max_length=20, description=f"Allergens: {', '.join(ALLERGENS)}, or nuts for both kinds.")
    ] = [],  # noqa: B006
    diet: Annotated[
        Words,
        Field(max_length=10, description="Tags that all must have: gluten free, vegan, organic, kosher…"),
    ] = [],  # noqa: B006
    lift: Lift = [],  # noqa: B006
    cheapest: Annotated[bool, Field(description="Order each item's good matches by unit price.")] = False,
    rank: Annotated[
        Literal["protein_per_dollar", "protein_per_calorie"] | None,
        Field(description="Order each item's matches by this instead."),
    ] = None,
    budget: Annotated[
        float | None, Field(ge=0, le=100_000, description="Dollars. Also gives cheaper choices.")
    ] = None,
    compareWith: Annotated[
        list[StoreName],
        BeforeValidator(one_a_line),
        Field(max_length=3, description="Other stores to price."),
    ] = [],  # noqa: B006
    limit: Annotated[int, Field(ge=1, le=20, description="Matches for each item.")] = 3,
    storeNumber: AnotherStore = None,
    picks: SkipJsonSchema[Annotated[dict[Line, Word], Field(max_length=100)]] = {},  # noqa: B006
    alwaysAvoid: SkipJsonSchema[Annotated[Words, Field(max_length=20)]] = [],  # noqa: B006
) -> ShoppingList:
    """Price a whole list or recipe: each item's matches and aisle, how much to buy, and a total, in walking
    order. Check understood and note, and ask again in other words where they are off. The household always
    applies; avoid and diet add to it. Products that contain or may contain an allergen are left out; a match
    with why_unknown could not be checked. Never call a product safe."""
    asked = resolve_allergens([*avoid, *alwaysAvoid, *call.settings.of(GrocerySettings).grocery_avoid])
    access = StoreAccess(call)
    home = await access.catalogue(await access.store(storeNumber))
    if asked and not home.has_allergen_data:
        raise _no_allergen_data(home, asked)
    rules = await Rules.of(call, home, asked, diet, lift)
    other_stores = dict.fromkeys([await access.store(place, "compareWith") for place in compareWith])
    others = [await access.catalogue(store) for store in other_stores if store != home.store]
    filtered = rules.stated(access.provenance(home))
    order = rank or ("unit_price" if cheapest else None)

    def plan() -> ShoppingList:
        terms = planner.Terms(rules.restrictions, limit, order, budget, rules.usual, picks)
        found, basket, skipped = planner.look_up(home, items, terms)
        comparison = planner.compare(found, home, others) if others else None
        taken = len(basket.model_dump_json()) + len(str(skipped))
        if (shown := planner.shorten_to_fit(found, limit, taken)) < limit:
            filtered.warn(f"To fit, each item shows only its best {shown}. Send fewer items to see more.")
        directory = access.cache.directory()
        positions = directory.aisle_positions(home.store) if directory else {}
        walk = Walk(positions)
        return ShoppingList(
            **vars(filtered),
            walking_order="store" if positions else "typical",
            basket=basket,
            skipped=skipped or None,
            items=sorted(
                found, key=lambda item: (walk.place_of(item.aisle), not item.matches, not item.ruled_out)
            ),
            comparison=comparison,
        )

    return await to_thread.run_sync(plan)


def _no_allergen_data(catalogue: Catalogue, avoid: list[str]) -> StewardError:
    lack = f"has no allergen data, so it cannot be filtered for {', '.join(avoid)}."
    return StewardError(
        "CONFLICT",
        by_audience(
            f"Store {catalogue.store}'s catalogue (from {catalogue.source}) {lack}",
            page=f"This store's catalogue {lack}",
        ),
        "Search without avoid and the setting grocery_avoid, and read each package.",
        terminal="Search without --avoid and STEWARD_GROCERY_AVOID, and read each package.",
        page="Make the list with no allergen ticked, and read each package.",
        field="avoid",
    )


def standing_allergens(client: str | None, settings: Settings) -> dict[str, Any]:
    """The caller's own setting must also hold when a server does the work."""
    return {"alwaysAvoid": list(settings.of(GrocerySettings).grocery_avoid)}


OPERATIONS = [
    Operation(
        find_products, "reads", "Find a shopping list", open_world=True, local_defaults=standing_allergens
    )
]
