"""Keeping a household, and applying it to a call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from anyio import to_thread
from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.text import clip
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.lists.wishes import read_wish
from steward.grocery.operations.arguments import Word, Words
from steward.grocery.products.allergen_words import ALLERGENS, resolve_allergens
from steward.grocery.results import Filtered, Household, Provenance, Usual
from steward.grocery.settings import GrocerySettings
from steward.grocery.shopping import household
from steward.grocery.shopping.ranking import Shelves
from steward.grocery.shopping.restrictions import COMMON_DIETS, Restrictions, resolve_diets, tags_in
from steward.grocery.store.access import StoreAccess
from steward.grocery.store.chosen import chosen_store

ALLERGY_NOTICE = (
    "Products whose label data names something avoided are left out. Label data can be missing or wrong, "
    "so this is no guarantee: check each package, above all those marked unknown."
)


@dataclass(frozen=True)
class Rules:
    """The household, less what one call lifts, and with what it and the settings add."""

    restrictions: Restrictions
    usual: dict[str, Usual]
    lifted: list[str]

    @classmethod
    async def of(
        cls,
        call: Call,
        catalogue: Catalogue,
        allergens: Sequence[str] = (),
        diet: Sequence[str] = (),
        lift: Sequence[str] = (),
    ) -> "Rules":
        home, lifted = household.without(await call.read(household.stored), list(lift), "lift")
        avoided = {*home.avoid, *allergens, *always_avoided(call)}
        diets = resolve_diets(await to_thread.run_sync(_tags, catalogue), list(diet)) if diet else []
        restrictions = Restrictions(
            [allergen for allergen in ALLERGENS if allergen in avoided],
            home.ingredients,
            list(dict.fromkeys(home.diet + diets)),
        )
        return cls(restrictions, home.usual, [each for each in lifted if each not in {*avoided, *diets}])

    def stated(self, provenance: Provenance) -> Filtered:
        held = self.restrictions
        return Filtered(
            **vars(provenance),
            avoid=held.allergens,
            avoid_ingredients=held.ingredients or None,
            diet=held.diets,
            lifted=self.lifted or None,
            allergy_notice=ALLERGY_NOTICE if held.allergens or held.ingredients else None,
        )


def always_avoided(call: Call) -> list[str]:
    return resolve_allergens(list(call.settings.of(GrocerySettings).grocery_avoid))


def get_household(call: Call) -> Household:
    """What the user's household avoids, its diet and its usual products."""
    return household.stored(call.tx)


async def set_household(
    call: Call,
    avoid: Annotated[Words, Field(max_length=20, description="Allergens, as for find_products.")] = [],  # noqa: B006
    ingredients: Annotated[
        Words, Field(max_length=50, description="Others to avoid: mustard, coconut, red 40.")
    ] = [],  # noqa: B006
    diet: Annotated[Words, Field(max_length=10, description="Tags, as for find_products.")] = [],  # noqa: B006
    usual: Annotated[
        dict[Word, Word], Field(max_length=50, description='Usual products: {"milk": product_id}.')
    ] = {},  # noqa: B006
    remove: Annotated[
        Words, Field(max_length=50, description='Entries to drop: "peanut", "vegan", "my milk".')
    ] = [],  # noqa: B006
) -> Household:
    """Remember the household's allergies, diet and usual products, for every later list. It adds to what is
    kept, and returns all of it."""
    access = StoreAccess(call)
    allergens, others = household.sort_out(ingredients)
    added = Household(avoid=[*resolve_allergens(avoid), *allergens], ingredients=others)
    if diet:
        catalogue = access.cache.catalogue(store) if (store := await chosen_store(call)) else None
        tags = await to_thread.run_sync(_tags, catalogue) if catalogue else []
        added.diet = resolve_diets([*COMMON_DIETS, *tags], diet)
    if usual:
        added.usual = await to_thread.run_sync(
            _products, await access.catalogue(await access.store(None)), usual
        )
    return await call.write(household.change, added, remove)


def _tags(catalogue: Catalogue) -> list[str]:
    with catalogue.open() as database:
        return tags_in(database)


def _products(catalogue: Catalogue, usual: dict[str, str]) -> dict[str, Usual]:
    """Each is given by its id, its barcode or its name."""
    products = {}
    with catalogue.open() as database:
        shelves = Shelves(database)
        for name, given in usual.items():
            if not (names := read_wish(name).names):
                raise StewardError(
                    "VALIDATION_ERROR",
                    "A usual product needs a name.",
                    'Give one, such as "milk".',
                    field="usual",
                )
            found = shelves.by_id(given)
            if not found and (ranking := shelves.look_for(read_wish(given))) and not ranking.search.dropped:
                found = ranking.best
            if not found:
                raise StewardError(
                    "NOT_FOUND",
                    f"This store has no product {clip(given, 40)!r}.",
                    "Search for it by name first.",
                    field="usual",
                )
            products[" ".join(names[0])] = Usual(**{each: found.product[each] for each in Usual.model_fields})
    return products


OPERATIONS = [
    Operation(set_household, "changes", "Keep the household's needs", idempotent=True),
    Operation(get_household, "reads"),
]
