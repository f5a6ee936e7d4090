"""A whole list: its matches, in walking order, and what they cost elsewhere."""

import sqlite3

from steward.core.calls.paging import PAGE_CHARACTERS
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.products.allergens import hinted_by
from steward.grocery.results import Basket, Item, Match, Offer, stamp
from steward.grocery.shopping.ranking import UNIT_PRICE, Ranked, Ranker
from steward.grocery.shopping.restrictions import Restrictions, resolve_diets

_OFFER = f"SELECT price_in_store AS price, {UNIT_PRICE}, aisle FROM products WHERE product_id = ?"


def look_up(
    catalogue: Catalogue, wishes: list[str], avoid: list[str], diet: list[str], limit: int, cheapest: bool
) -> tuple[list[Item], Restrictions]:
    if avoid and not catalogue.has_allergen_data:
        lack = f"has no allergen data, so it cannot be filtered for {', '.join(avoid)}."
        raise StewardError(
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
    with catalogue.open() as database:
        restrictions = Restrictions(avoid, resolve_diets(database, diet) if diet else {})
        ranker = Ranker(database, restrictions, limit, cheapest)
        return [_item(wish, ranker.best(wish), bool(avoid)) for wish in wishes], restrictions


def compare(items: list[Item], home: Catalogue, others: list[Catalogue]) -> list[Basket]:
    """Gives each match its `elsewhere`."""
    matches = [match for item in items for match in item.matches]
    for other in others:
        with other.open() as database:
            for match in matches:
                row = database.execute(_OFFER, [match.product_id]).fetchone()
                match.elsewhere = {**(match.elsewhere or {}), other.store: Offer(**row) if row else None}
    prices = [
        [first.price, *(offer.price if offer else None for offer in (first.elsewhere or {}).values())]
        for item in items
        for first in item.matches[:1]
    ]
    everywhere = [row for row in prices if all(row)]
    return [
        Basket(
            storeNumber=catalogue.store,
            fetchedAt=stamp(catalogue.fetched_at),
            total=round(sum(row[column] or 0 for row in everywhere), 2),
            items_compared=len(everywhere),
        )
        for column, catalogue in enumerate([home, *others])
    ]


def shorten_to_fit(items: list[Item], limit: int) -> int:
    """Drops the last match of every item, never an item, until all fit in a result. Returns the new limit."""
    while limit > 1 and sum(len(item.model_dump_json()) for item in items) > PAGE_CHARACTERS:
        limit -= 1
        for item in items:
            item.matches = item.matches[:limit]
            item.unknown = item.unknown and item.unknown[:limit]
    return limit


def _item(wish: str, ranked: Ranked, avoiding: bool) -> Item:
    matches, unknown = [Match.of(row) for row in ranked.matches], [_unknown(row) for row in ranked.unknown]
    aisle = next((match.aisle for match in matches + unknown), None)
    return Item(
        item=wish, aisle=aisle, matches=matches, unknown=unknown if avoiding else None, note=ranked.note
    )


def _unknown(product: sqlite3.Row) -> Match:
    match = Match.of(product)
    vague = product["allergen_caution"]
    match.why_unknown = (
        "Warns of allergens that it does not name" if vague else "No ingredients or contains statement"
    )
    if hinted := hinted_by(product["name"]):
        match.why_unknown += f". Its name suggests {', '.join(hinted)}"
    return match
