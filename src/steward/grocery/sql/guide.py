"""The schema as callers are told it: in short for the tool's description, and whole with worked queries."""

import sqlite3
from contextlib import closing
from functools import cache
from textwrap import dedent
from typing import Literal, NamedTuple

from steward.grocery.catalogue import schema
from steward.grocery.store import directory

DatabaseName = Literal["products", "stores"]

_DEFINITIONS: dict[DatabaseName, str] = {"products": schema.TABLES, "stores": directory.TABLES}


class Example(NamedTuple):
    question: str
    sql: str
    database: DatabaseName = "products"


EXAMPLES = [
    Example(
        "Which aisle, what price? (ranked full-text search)",
        """
        SELECT p.name, p.pack_size, p.price_in_store, p.aisle
        FROM products_fts JOIN products p ON p.rowid = products_fts.rowid
        WHERE products_fts MATCH 'greek yogurt' ORDER BY rank LIMIT 10""",
    ),
    Example(
        "The most protein for a dollar",
        """
        SELECT name, pack_size, protein_g_per_dollar, aisle FROM products
        WHERE protein_g_per_dollar IS NOT NULL AND is_available
        ORDER BY protein_g_per_dollar DESC LIMIT 10""",
    ),
    Example(
        "The cheapest milk, by the gallon",
        """
        SELECT name, pack_size, round(price_per_fl_oz * 128, 2) AS per_gallon FROM products
        WHERE category_path LIKE 'Dairy > Milk%' AND price_per_fl_oz IS NOT NULL
        ORDER BY price_per_fl_oz LIMIT 10""",
    ),
    Example(
        "Yogurt with the least sugar",
        """
        SELECT p.name, p.pack_size, n.quantity AS sugar_g, n.is_less_than
        FROM products p JOIN nutrition_facts n USING (product_id)
        WHERE p.category_path LIKE 'Dairy > Yogurt%' AND n.nutrient = 'Total Sugars' AND NOT p.label_suspect
        ORDER BY n.quantity LIMIT 10""",
    ),
    Example(
        "Gluten-free yogurt, under each of its tags",
        """
        SELECT name, pack_size, price_in_store FROM products p
        WHERE category_path LIKE 'Dairy > Yogurt%' AND EXISTS (
          SELECT 1 FROM product_tags t WHERE t.product_id = p.product_id
          AND t.tag_name IN ('Gluten Free', 'NationalBrandGlutenFree', 'Gluten Free with Oats'))
        LIMIT 20""",
    ),
    Example(
        "What do the labels of almondmilk say about allergens?",
        """
        SELECT p.name, p.allergen_source, a.allergen, a.status
        FROM products_fts JOIN products p ON p.rowid = products_fts.rowid
        LEFT JOIN product_allergens a ON a.product_id = p.product_id
        WHERE products_fts MATCH 'almondmilk' LIMIT 20""",
    ),
    Example(
        "The deepest discounts, and when they end",
        """
        SELECT name, price_in_store, price_in_store_loyalty, deal, deal_ends FROM products
        WHERE price_in_store_loyalty > 0 ORDER BY price_in_store_loyalty / price_in_store LIMIT 10""",
    ),
    Example(
        "The cheapest by the pound in each kind of yogurt (a window function)",
        """
        WITH ranked AS (
          SELECT category_path, name, price_per_lb,
            row_number() OVER (PARTITION BY category_path ORDER BY price_per_lb) AS place
          FROM products WHERE category_path LIKE 'Dairy > Yogurt%' AND price_per_lb IS NOT NULL)
        SELECT category_path, name, price_per_lb FROM ranked WHERE place = 1""",
    ),
    Example(
        "What has this barcode?",
        """
        SELECT p.name, p.pack_size, p.price_in_store FROM product_upcs u JOIN products p USING (product_id)
        WHERE u.upc = printf('%014d', '077890944271')""",
    ),
    Example(
        "The departments",
        """
        SELECT name, product_count FROM categories WHERE level = 0 ORDER BY product_count DESC""",
    ),
    Example(
        "Stores in New York with a pharmacy",
        """
        SELECT store_number, name, city FROM stores WHERE state = 'NY' AND has_pharmacy ORDER BY city""",
        "stores",
    ),
]


@cache
def tables_of(database: DatabaseName) -> dict[str, list[str]]:
    """Each table's columns, as SQLite reads them from the definitions."""
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(_DEFINITIONS[database])
        columns = empty.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.name NOT GLOB '*_fts_*' ORDER BY t.rowid, c.cid"
        )
        tables: dict[str, list[str]] = {}
        for table, column in columns:
            tables.setdefault(table, []).append(column)
    return tables


def compact_schema() -> str:
    return "\n\n".join(
        f"{database}: "
        + " ".join(f"{table}({','.join(names)})" for table, names in tables_of(database).items())
        for database in _DEFINITIONS
    )


def whole_schema() -> str:
    definitions = [f'-- database="{name}"{tables}' for name, tables in _DEFINITIONS.items()]
    examples = [f'-- {each.question} (database="{each.database}"){dedent(each.sql)};\n' for each in EXAMPLES]
    preface = "-- SQLite. Unknown is NULL, never 0, and NULL sorts first: rank with IS NOT NULL.\n"
    return "\n".join([preface, *definitions, *examples])
