"""A whole list: its matches, its basket, and what it costs elsewhere."""

from dataclasses import dataclass, field
from typing import NamedTuple

from steward.core.calls.paging import PAGE_CHARACTERS
from steward.core.errors import StewardError
from steward.core.text import clip
from steward.grocery.catalogue.reader import Catalogue
from steward.grocery.lists.lines import read_lines
from steward.grocery.lists.wishes import Rank
from steward.grocery.results import Basket, Item, Match, Need, Offer, StoreTotal, Usual, stamp
from steward.grocery.shopping.basket import Till
from steward.grocery.shopping.choosing import Choice, Chooser, Option
from steward.grocery.shopping.ranking import UNIT_PRICE, Shelves
from steward.grocery.shopping.restrictions import Restrictions

MAX_ITEMS = 50

_SIZES_COMPARED = 4
_OFFER = f"SELECT price_in_store AS price, {UNIT_PRICE}, aisle FROM products WHERE product_id = ?"
_RANKED = {
    "unit_price": "cheapest first",
    "protein_per_dollar": "most protein per dollar first",
    "protein_per_calorie": "most protein per calorie first",
}


@dataclass(frozen=True)
class Terms:
    """How a list is to be shopped."""

    restrictions: Restrictions = field(default_factory=Restrictions)
    limit: int = 3
    rank: Rank | None = None
    budget: float | None = None
    usual: dict[str, Usual] = field(default_factory=dict)
    picks: dict[str, str] = field(default_factory=dict)


class Plan(NamedTuple):
    items: list[Item]
    basket: Basket
    skipped: list[str]


def look_up(catalogue: Catalogue, lines: list[str], terms: Terms) -> Plan:
    with catalogue.open() as database:
        shelves, till = Shelves(database), Till(database)
        wishes, skipped = read_lines(lines, shelves, MAX_ITEMS + 1)
        if len(wishes) > MAX_ITEMS:
            raise StewardError(
                "VALIDATION_ERROR",
                f"These lines hold more than {MAX_ITEMS} items.",
                "Make two lists of them.",
                field="items",
            )
        most = max(terms.limit, _SIZES_COMPARED)
        chooser = Chooser(shelves, terms.restrictions, most, terms.rank, terms.usual, terms.picks)
        choices = [chooser.choose(wish) for wish in wishes]
        # A line's own "no nuts" was held against its own products only.
        till.take_best_sizes(
            [each for each in choices if each.options and not (each.is_settled or each.wish.without)]
        )
        basket, bought = till.ring_up(choices, terms.budget)
    items = {id(choice): _item(choice, terms) for choice in choices}
    for (first, *others), buy in bought:
        items[id(first)].buy = buy
        for other in others:
            items[id(other)].counted_with = first.wish.text
    return Plan(list(items.values()), basket, [clip(line, 60) for line in skipped])


def compare(items: list[Item], home: Catalogue, others: list[Catalogue]) -> list[StoreTotal]:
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
        StoreTotal(
            storeNumber=catalogue.store,
            fetchedAt=stamp(catalogue.fetched_at),
            total=round(sum(row[column] or 0 for row in everywhere), 2),
            items_compared=len(everywhere),
        )
        for column, catalogue in enumerate([home, *others])
    ]


def shorten_to_fit(items: list[Item], limit: int, taken: int) -> int:
    """Drops the last match of every item, never an item, until all fit beside `taken`. Returns the limit."""
    while limit > 1 and sum(len(item.model_dump_json()) for item in items) > PAGE_CHARACTERS - taken:
        limit -= 1
        for item in items:
            item.matches = item.matches[:limit]
            item.unknown = item.unknown and item.unknown[:limit]
            item.substitutes = item.substitutes and item.substitutes[:limit]
    return limit


def _item(choice: Choice, terms: Terms) -> Item:
    def shown(options: list[Option]) -> list[Match]:
        by_protein = choice.rank not in (None, "unit_price")
        return [Match.of(candidate.product, verdict, by_protein) for candidate, verdict in options]

    wish, offered = choice.wish, shown(choice.options)
    unknown = [match for match in offered if match.why_unknown]
    # The product that was asked for leads even if its label cannot say. Other such products stay apart.
    matches = offered[:1] + [match for match in offered[1:] if not match.why_unknown]
    thing = wish.amount.of(choice.name) if wish.amount else choice.name
    remarks = [*(f"not {words}" for words in wish.without), *([_RANKED[choice.rank]] if choice.rank else [])]
    return Item(
        item=wish.text,
        line=wish.line and clip(wish.line, 100),
        name=choice.name,
        understood=", ".join([thing, *remarks]),
        need=wish.amount and Need(quantity=round(wish.amount.quantity, 2), unit=wish.amount.unit),
        aisle=matches[0].aisle if matches else None,
        matches=matches[: terms.limit],
        unknown=unknown[: terms.limit] if terms.restrictions.allergens or unknown else None,
        substitutes=shown(choice.substitutes[: terms.limit]) or None,
        ruled_out=choice.ruled_out,
        usual=choice.is_usual or None,
        note=" ".join(choice.notes) or None,
    )
