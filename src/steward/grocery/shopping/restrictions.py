"""A shopper's diet and allergies, as conditions on a product."""

import json
import sqlite3
from typing import NamedTuple

from steward.core.errors import StewardError
from steward.core.text import clip
from steward.grocery.products.names import words_of

# "Made With No Gluten Containing Ingredients" is left out: it makes no promise about contact with gluten.
_SAME_DIET = {"NationalBrandGlutenFree": "Gluten Free", "Gluten Free with Oats": "Gluten Free"}


class Restrictions(NamedTuple):
    avoid: list[str]
    diets: dict[str, list[str]]
    """Each diet, with the tags that stand for it."""

    def conditions(self) -> tuple[str, dict[str, str]]:
        """SQL to follow a WHERE on `_ranking r`, and its parameters."""
        sql, parameters = "", {}
        if self.avoid:
            parameters["avoid"] = json.dumps(self.avoid)
            sql += """ AND NOT EXISTS (SELECT 1 FROM product_allergens a WHERE a.product_id = r.product_id
                AND +allergen IN (SELECT value FROM json_each(:avoid)))"""
        for number, tags in enumerate(self.diets.values()):
            parameters[f"diet{number}"] = json.dumps(tags)
            sql += f""" AND EXISTS (SELECT 1 FROM product_tags t WHERE t.product_id = r.product_id
                AND tag_name IN (SELECT value FROM json_each(:diet{number})))"""
        return sql, parameters


def diet_of(tag: str) -> str:
    return _SAME_DIET.get(tag, tag)


def tags_by_diet(database: sqlite3.Connection) -> dict[str, list[str]]:
    diets: dict[str, list[str]] = {}
    for (tag,) in database.execute("SELECT DISTINCT name FROM tags ORDER BY name"):
        diets.setdefault(diet_of(tag), []).append(tag)
    return diets


def resolve_diets(database: sqlite3.Connection, wishes: list[str]) -> dict[str, list[str]]:
    known = tags_by_diet(database)
    by_letters = {_letters(name): diet for diet, tags in known.items() for name in (diet, *tags)}
    diets = {}
    for wish in wishes:
        if (diet := by_letters.get(_letters(wish))) is None:
            tags = f"This store's tags: {', '.join(known) or 'none'}."
            raise StewardError(
                "VALIDATION_ERROR",
                f"No product here has the tag {clip(wish, 40)!r}.",
                f"{tags} For an allergen, use avoid.",
                terminal=f"{tags} For an allergen, use --avoid.",
                page="Choose one of those offered.",
                field="diet",
            )
        diets[diet] = known[diet]
    return diets


def _letters(text: str) -> str:
    return "".join(words_of(text))
