"""Every product that some words find, a page at a time."""

import sqlite3
from collections.abc import Iterator
from typing import Literal, NamedTuple

from steward.grocery.lists.wishes import Rank, read_wish
from steward.grocery.results import Found, Match
from steward.grocery.shopping.choosing import by_taste
from steward.grocery.shopping.doubts import caveat_of
from steward.grocery.shopping.ranking import MATCH_COLUMNS, Shelves, Source, has_unwanted
from steward.grocery.shopping.restrictions import Restrictions

Order = Literal["match", "price", "unit_price", "protein", "protein_per_calorie"]

_ORDERS: dict[Order, str] = {
    "match": "name",
    "price": "price_in_store NULLS LAST",
    # Prices in different units cannot be compared, so each unit keeps together, the commonest first.
    "unit_price": "per IS NULL, count(*) OVER (PARTITION BY per) DESC, per, unit_price",
    "protein": "protein_g_per_dollar DESC NULLS LAST",
    "protein_per_calorie": "protein_g_per_100_kcal DESC NULLS LAST",
}
_ASKED_IN_WORDS: dict[Rank | None, Order] = {
    None: "match",
    "unit_price": "unit_price",
    "protein_per_dollar": "protein",
    "protein_per_calorie": "protein_per_calorie",
}
_EVERYTHING = Source("_ranking r WHERE 1", {})


class Results(NamedTuple):
    products: list[Found]
    order: Order
    ruled_out: int = 0
    caveat: str | None = None


def search(
    database: sqlite3.Connection,
    text: str,
    department: str | None,
    order: Order,
    restrictions: Restrictions,
    page: range,
) -> Results:
    shelves, wish = Shelves(database), read_wish(text)
    order = _ASKED_IN_WORDS[wish.rank] if order == "match" else order
    restrictions, wish = restrictions.and_without(wish.without), by_taste(wish)
    ranking = shelves.look_for(wish) if text else None
    if text and not ranking:
        return Results([], order)
    if ranking and order == "match":
        products: Iterator[sqlite3.Row] = (candidate.product for candidate in ranking.candidates)
    else:
        products = _sorted(shelves, ranking.source if ranking else _EVERYTHING, department, order)
    allowed, ruled_out = [], 0
    for product in products:
        is_elsewhere = department and not f"{product['category_path']} > ".startswith(f"{department} > ")
        if is_elsewhere or any(has_unwanted(product, words) for words in wish.without):
            continue
        if (verdict := restrictions.judge(product)).ruled_out:
            ruled_out += 1
            continue
        allowed.append((product, verdict))
        if len(allowed) == page.stop:
            break
    ratios = ("protein_g_per_dollar", "protein_g_per_100_kcal")
    found = [
        Found(**vars(Match.of(product, verdict)), **{name: product[name] for name in ratios})
        for product, verdict in allowed[page.start :]
    ]
    # Whoever searches expects names that merely have the words.
    is_near_miss = ranking and (ranking.search.is_respelled or ranking.search.dropped)
    return Results(found, order, ruled_out, caveat_of(ranking) if ranking and is_near_miss else None)


def _sorted(shelves: Shelves, source: Source, department: str | None, order: Order) -> Iterator[sqlite3.Row]:
    ids = shelves.database.execute(
        f"""SELECT id FROM (
            SELECT found.id, {MATCH_COLUMNS} FROM (SELECT DISTINCT r.id FROM {source.sql}) found
            CROSS JOIN products p ON p.rowid = found.id
            WHERE :department IS NULL OR instr(category_path || ' > ', :department || ' > ') = 1)
        ORDER BY {_ORDERS[order]}, product_id""",
        {**source.parameters, "department": department},
    )
    while batch := ids.fetchmany(50):
        yield from shelves.products([row["id"] for row in batch])
