"""The best products for one line of a list."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from steward.grocery.products.names import singular
from steward.grocery.shopping.restrictions import Restrictions
from steward.grocery.shopping.terms import Search, barcodes_in, is_restricted, searches_for

AS_GOOD_WITHIN = 1.1
"""Matches that score this close to the best are the same kind of thing, so their prices may decide."""
MAX_COMPARED = 200
UNIT_PRICE = "coalesce(price_per_lb, price_per_fl_oz, price_each) AS unit_price"
MATCH_COLUMNS = f"""
    p.product_id, p.name, pack_size, aisle, price_in_store, price_in_store_loyalty, deal, deal_ends,
    is_available, is_sold_by_weight, weight_lb, allergen_caution, {UNIT_PRICE},
    CASE WHEN price_per_lb THEN 'lb' WHEN price_per_fl_oz THEN 'fl oz' WHEN price_each THEN 'each' END AS per
"""

# Text relevance alone puts "Milk Chocolate" first for milk. These ask whether the product *is* the thing.
SCORE = """
    CASE WHEN r.noun IN (:noun, :joined) THEN 2 WHEN instr(:spaced, ' ' || r.noun || ' ') THEN 1 ELSE 0 END
    + 2 * (instr(r.keywords, :keyword) > 0)
    + 2 * (r.section IN (:noun, :phrase))
    + 1.5 * (instr(r.categories, :spaced_noun) > 0)
    - r.penalty"""
_BY_WORDS = "products_fts JOIN _ranking r ON r.id = products_fts.rowid WHERE products_fts MATCH :match"
# Only a whole level counts, or "Onions and Garlic" would offer onions for garlic.
_BY_CATEGORY = f"{_BY_WORDS} AND instr(r.categories, '| ' || :phrase || ' |')"
_BY_BARCODE = """product_upcs JOIN products p USING (product_id) JOIN _ranking r ON r.id = p.rowid
    WHERE product_upcs.upc IN (:code, :code_with_check)"""
_PRODUCTS = f"SELECT {MATCH_COLUMNS} FROM json_each(?) chosen CROSS JOIN products p ON p.rowid = chosen.value"


class Source(NamedTuple):
    """Rows of `_ranking r` that may be what a line means."""

    sql: str
    """To follow FROM. It ends in a condition."""
    parameters: dict[str, str]
    caveat: str | None


def sources_for(database: sqlite3.Connection, item: str) -> Iterator[Source]:
    """From the strictest to the loosest."""
    if codes := barcodes_in(item):
        yield Source(
            _BY_BARCODE, _terms(Search([item])) | {"code": codes[0], "code_with_check": codes[1]}, None
        )
    for search in searches_for(database, item):
        yield Source(_BY_CATEGORY if search.by_category else _BY_WORDS, _terms(search), search.caveat)


class Ranked(NamedTuple):
    matches: list[sqlite3.Row]
    unknown: list[sqlite3.Row]
    """When allergens are avoided, the products whose labels cannot say."""
    note: str | None


class Ranker:
    def __init__(
        self, database: sqlite3.Connection, restrictions: Restrictions, limit: int, cheapest: bool
    ) -> None:
        self._database = database
        self._avoiding = bool(restrictions.avoid)
        self._conditions, self._parameters = restrictions.conditions()
        self._limit = limit
        self._cheapest = cheapest

    def best(self, item: str) -> Ranked:
        for source in sources_for(self._database, item):
            if ranked := self._among(*source):
                return ranked
        if is_restricted(item):
            return Ranked(
                [], [], "No product's name says that. Ask for the plain item, with a diet or an allergen."
            )
        return Ranked([], [], "Nothing matches. Try another word for it.")

    def _among(self, source: str, parameters: dict[str, str], caveat: str | None) -> Ranked | None:
        """None if the source is empty, whatever the shopper's restrictions."""
        if self._avoiding:
            matches = self._top(f"{source} AND NOT r.allergens_unknown", parameters)
            unknown = self._top(f"{source} AND r.allergens_unknown", parameters)
        else:
            matches, unknown = self._top(source, parameters), []
        if matches or unknown:
            return Ranked(matches, unknown, caveat)
        if self._conditions and self._database.execute(f"SELECT 1 FROM {source}", parameters).fetchone():
            return Ranked([], [], "Every match is ruled out by the diet or the allergens to avoid.")
        return None

    def _top(self, source: str, parameters: dict[str, str]) -> list[sqlite3.Row]:
        scored = self._database.execute(
            f"SELECT r.id, {SCORE} AS score FROM {source}{self._conditions}"
            " ORDER BY score DESC, r.id LIMIT :limit",
            {**parameters, **self._parameters, "limit": MAX_COMPARED if self._cheapest else self._limit},
        ).fetchall()
        if not scored:
            return []
        good = scored[0]["score"] - AS_GOOD_WITHIN
        ids = dict.fromkeys(row["id"] for row in scored if not self._cheapest or row["score"] >= good)
        products = self._database.execute(_PRODUCTS, [json.dumps(list(ids))]).fetchall()
        return _cheapest_first(products)[: self._limit] if self._cheapest else products


def _terms(search: Search) -> dict[str, str]:
    stems = [singular(word) for word in search.words]
    phrase = " ".join(stems)
    return {
        "match": search.expression,
        "noun": stems[-1],
        "spaced_noun": f" {stems[-1]} ",
        "joined": singular("".join(search.words)),
        "phrase": phrase,
        "spaced": f" {phrase} ",
        "keyword": f"|{phrase}|",
    }


def _cheapest_first(products: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """Prices in different units cannot be compared, so the commonest unit comes first."""
    units = [
        unit for unit, _ in Counter(product["per"] for product in products if product["per"]).most_common()
    ]
    return sorted(
        products,
        key=lambda product: (
            [*units, None].index(product["per"]),
            product["unit_price"] or product["price_in_store"] or float("inf"),
        ),
    )
