"""All that a catalogue knows about one product."""

import sqlite3

from steward.grocery.products.allergen_words import ALLERGENS
from steward.grocery.products.nutrition import PANEL_ORDER
from steward.grocery.results import Details, Match, Nutrient
from steward.grocery.shopping.ranking import MATCH_COLUMNS
from steward.grocery.shopping.restrictions import Restrictions, diet_of, findings_of

_COLUMNS = """description, allergen_source, allergen_caution, label_suspect, price_per_serving,
    household_measurement, serving_g, serving_ml, serving_count"""


def details_of(database: sqlite3.Connection, product_id: str, restrictions: Restrictions) -> Details | None:
    def rows(selection: str) -> list[sqlite3.Row]:
        return database.execute(f"SELECT {selection} WHERE product_id = ?", [product_id]).fetchall()

    if not (
        found := rows(f"{MATCH_COLUMNS}, {_COLUMNS} FROM products p LEFT JOIN servings USING (product_id)")
    ):
        return None
    statuses = findings_of(found[0]).statuses
    verdict = restrictions.judge(found[0])
    facts = rows("nutrient, quantity, unit, percent_daily, is_less_than FROM nutrition_facts")
    columns = {name: value for name, value in dict(found[0]).items() if name in Details.model_fields}
    return Details(
        **columns | vars(Match.of(found[0], verdict)),
        ruled_out=verdict.ruled_out,
        tags=sorted({diet_of(tag) for (tag,) in rows("tag_name FROM product_tags")}),
        allergens={allergen: statuses[allergen] for allergen in ALLERGENS if allergen in statuses},
        nutrients=sorted((Nutrient(**fact) for fact in facts), key=_place_on_panel),
    )


def _place_on_panel(line: Nutrient) -> int:
    return PANEL_ORDER.index(line.nutrient) if line.nutrient in PANEL_ORDER else len(PANEL_ORDER)
