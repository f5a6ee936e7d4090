"""Public recipe lines with their labels, in a store that is made of the labelled names."""

import csv
import hashlib
import re

from steward.grocery.products.names import stems_of
from steward.grocery.shopping.planner import Terms, look_up
from tests.grocery.records import hit
from tests.support.needs import shared_data

_SIZES = {"g": 1, "gram": 1, "kg": 1000, "oz": 28.35, "ounce": 28.35, "lb": 453.6, "pound": 453.6, "ml": 1}
_SIZES |= {
    "l": 1000,
    "litre": 1000,
    "liter": 1000,
    "cup": 236.6,
    "pint": 473.2,
    "quart": 946.4,
    "floz": 29.57,
}
_SIZES |= {"tbsp": 14.79, "tablespoon": 14.79, "tsp": 4.93, "teaspoon": 4.93}
_SPELLED = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "eight": 8, "ten": 10}


def halves():
    """The lines that the rules were developed on, and those that were only measured."""
    with shared_data("grocery/recipe_lines.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    is_held_out = [hashlib.sha256(f"18:{row['input']}".encode()).digest()[0] % 2 for row in rows]
    return [[row for row, side in zip(rows, is_held_out, strict=True) if side == half] for half in (0, 1)]


def store_of_names():
    names = {tuple(stems_of(row["name"])): row["name"] for half in halves() for row in half if row["name"]}
    return [hit(number, name, path="Grocery") for number, name in enumerate(sorted(names.values()), 1)]


def first_items(catalogue, rows):
    return [look_up(catalogue, [row["input"]], Terms(limit=1)).items[0] for row in rows]


def finds_its_name(row, item):
    """Strictly: "parsley" is a miss for "fresh parsley"."""
    return bool(item.matches) and stems_of(item.matches[0].name) == stems_of(row["name"])


def _number(text):
    text = text.lower().removesuffix("x").rpartition("-")[2]
    if found := re.fullmatch(r"([\d.]*)(?:#(\d+)\$(\d+))?", text):
        return float(found[1] or 0) + (int(found[2]) / int(found[3]) if found[2] else 0)
    return _SPELLED.get(text, 0)


def has_its_amount(row, item):
    """Whether it is the label's first quantity in its first unit, with a second that adds or multiplies."""
    numbers = [_number(each) for each in row["quantity"].split()]
    units = row["unit"].lower().replace("fl oz", "floz").split()
    sizes = [_SIZES[unit.removesuffix("s")] for unit in units if unit.removesuffix("s") in _SIZES]
    if not numbers or not item.need:
        return not numbers and (not item.need or item.need.quantity == 1)
    if item.need.unit not in ("g", "mL"):
        right = [numbers[0]] if len(sizes) < len(numbers) else []
    elif len(sizes) < len(numbers):
        right = [times * numbers[1] * size for size in sizes[:1] for times in (1, numbers[0])]
    else:
        parts = [number * size for number, size in zip(numbers, sizes, strict=False)]
        right = [sum(parts[:2]) if re.search(r"^[^,(]*plus \d|^\d+ ?lb \d", row["input"]) else parts[0]]
    return any(abs(item.need.quantity - amount) <= 0.02 * amount for amount in right)
