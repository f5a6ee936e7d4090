"""Every product that some words find, a page at a time."""

import sqlite3
from typing import Literal

from steward.grocery.results import Found, Match
from steward.grocery.shopping.ranking import MATCH_COLUMNS, SCORE, Source, sources_for

Order = Literal["match", "price", "unit_price", "protein"]

_ORDERS: dict[Order, str] = {
    "match": "score DESC, name",
    "price": "price_in_store NULLS LAST",
    # Prices in different units cannot be compared, so each unit keeps together, the commonest first.
    "unit_price": "per IS NULL, count(*) OVER (PARTITION BY per) DESC, per, unit_price",
    "protein": "protein_g_per_dollar DESC NULLS LAST",
}
_EVERYTHING = Source("_ranking r WHERE 1", {}, None)


def search(
    database: sqlite3.Connection, text: str, department: str | None, order: Order, offset: int, limit: int
) -> tuple[list[Found], str | None]:
    """The products, and a caveat if they only nearly match."""
    sources = sources_for(database, text) if text else [_EVERYTHING]
    for source in sources:
        if database.execute(f"SELECT 1 FROM {source.sql}", source.parameters).fetchone():
            break
    else:
        return [], None
    rows = database.execute(
        f"""SELECT * FROM (
            SELECT {MATCH_COLUMNS}, protein_g_per_dollar, score
            FROM (SELECT DISTINCT r.id, {SCORE if text else 0} AS score FROM {source.sql}) found
            CROSS JOIN products p ON p.rowid = found.id
            WHERE :department IS NULL OR instr(category_path || ' > ', :department || ' > ') = 1)
        ORDER BY {_ORDERS[order]}, product_id LIMIT :limit OFFSET :offset""",
        {**source.parameters, "department": department, "limit": limit, "offset": offset},
    )
    return [
        Found(**vars(Match.of(row)), protein_g_per_dollar=row["protein_g_per_dollar"]) for row in rows
    ], source.caveat
