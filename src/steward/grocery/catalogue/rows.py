"""One hit as rows of the catalogue's tables."""

import html
import json
import re
from collections import Counter
from functools import lru_cache
from typing import Any

from steward.grocery.products.allergens import Findings, findings_for
from steward.grocery.products.hits import Hit
from steward.grocery.products.names import noun_and_frills, phrase_of
from steward.grocery.products.nutrition import CALORIES, CARBS, FAT, PROTEIN, Label, label_of
from steward.grocery.products.prices import Purchase, amount_of, deal_of, purchase_of
from steward.grocery.products.servings import Serving, serving_of
from steward.grocery.products.sizes import POUND

Row = tuple[Any, ...]

LEVEL_SEPARATOR = " > "
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
_BREAK = re.compile(r"</?(?:br|p|div)\b[^<>]{0,200}>|(?<=>)(?=<[a-z])", re.IGNORECASE)
_NEXT_ITEM = re.compile(r"[,\s]{0,9}</(?:li|td)>\s{0,99}(?=<(?:li|td))", re.IGNORECASE)


class Rows:
    """The rows of some products, by table, and the counts over all products so far."""

    def __init__(self) -> None:
        self.pending: dict[str, list[Row]] = {
            table: []
            for table in (
                "products",
                "servings",
                "nutrition_facts",
                "product_allergens",
                "product_tags",
                "product_upcs",
                "_ranking",
            )
        }
        self.paths: Counter[str] = Counter()

    def add(self, product_id: str, name: str, hit: Hit) -> None:
        purchase = purchase_of(hit)
        serving = self._add_serving(product_id, hit, purchase)
        panels = hit.get("nutrition", {}).get("nutritions") or [{}]
        label = label_of(product_id, panels[0], serving.grams, hit.get("isAlcoholItem", False))
        self.pending["nutrition_facts"] += label.facts.values()

        ingredients = plain(hit.get("ingredients", ""))
        statements = [hit.get("allergensAndWarnings", ""), *[panel.get("contains", "") for panel in panels]]
        warnings = plain("\n".join(dict.fromkeys(filter(None, statements))))
        path = max(hit.get("categories", {}).values(), key=len, default="")
        allergens = findings_for(name, warnings, ingredients, " ".join(hit.get("filterTags", ())), path)
        self.pending["product_allergens"] += [(product_id, *pair) for pair in allergens.statuses.items()]

        codes = [code.zfill(14) for code in hit.get("upc", ()) if code]
        self.pending["product_upcs"] += [(product_id, code) for code in codes]
        self.paths[path] += 1
        self._add_ranking(product_id, name, path, hit, allergens)
        place = hit.get("planogram", {})
        self.pending["products"].append(
            (
                product_id,
                name,
                hit.get("consumerBrandName") or None,
                hit.get("packSize") or None,
                place.get("aisle") or None,
                place.get("shelf") or None,
                path or None,
                *_price_columns(hit, purchase, serving),
                *_nutrition_columns(label, purchase, serving),
                allergens.source,
                int(allergens.unspecified),
                hit.get("isSoldByWeight"),
                hit.get("isAlcoholItem"),
                hit.get("isAvailable"),
                hit.get("isSoldAtStore"),
                codes[0] if codes else None,
                ", ".join(hit.get("keywords", ())) or None,
                self._add_tags(product_id, hit.get("filterTags"), "filter"),
                self._add_tags(product_id, hit.get("popularTags"), "popular"),
                hit.get("lastUpdated") or None,
                next(iter(hit.get("images", ())), None),
                warnings or None,
                ingredients or None,
                plain(hit.get("productDescription") or hit.get("webProductDescription", "")) or None,
            )
        )

    def _add_serving(self, product_id: str, hit: Hit, purchase: Purchase) -> Serving:
        if not (stated := hit.get("nutrition", {}).get("serving")):
            return Serving()
        serving = serving_of(stated, purchase)
        self.pending["servings"].append(
            (
                product_id,
                stated.get("servingSize"),
                stated.get("servingSizeUom"),
                stated.get("servingsPerContainer"),
                stated.get("householdMeasurement"),
                serving.grams,
                serving.millilitres,
                serving.number and round(serving.number, 2),
                serving.number and int(serving.approximate),
            )
        )
        return serving

    def _add_tags(self, product_id: str, tags: list[str] | None, kind: str) -> str | None:
        if tags is None:
            return None
        self.pending["product_tags"] += [(product_id, tag, kind) for tag in set(tags)]
        return _as_json(tuple(tags))

    def _add_ranking(self, product_id: str, name: str, path: str, hit: Hit, allergens: Findings) -> None:
        """`products` gets its rows in the same order, so the rowids agree."""
        brand = hit.get("consumerBrandName", "")
        noun, frills = noun_and_frills(name, brand)
        keywords = "|".join(map(phrase_of, hit.get("keywords", ())))
        penalty = min(frills, 6) / 2 + (0 if hit.get("isAvailable", True) else 2)
        # Among equals, the store's own brand is the usual pick.
        penalty += 0 if brand in ("Wegmans", "") else 0.2
        unknown = int(allergens.source is None or allergens.unspecified)
        self.pending["_ranking"].append((product_id, noun, *_levels(path), f"|{keywords}|", penalty, unknown))


def plain(text: str) -> str:
    """The text without its HTML, and with spaces that LIKE can match."""
    if "<" in text:
        text = " ".join(_TAG.sub("", _BREAK.sub(" ", _NEXT_ITEM.sub(", ", text))).split())
    return html.unescape(text).replace("\xa0", " ").replace("\0", "").strip()


def _price_columns(hit: Hit, purchase: Purchase, serving: Serving) -> Row:
    price, size, _, unit_prices = purchase
    deal = deal_of(hit.get("price_inStoreLoyalty"), hit.get("loyaltyInstoreDiscount"), price)
    delivery = amount_of(hit.get("price_delivery"))
    return (
        price,
        deal.price,
        delivery,
        deal_of(hit.get("price_deliveryLoyalty"), hit.get("loyaltyDeliveryDiscount"), delivery).price,
        hit.get("price_inStore", {}).get("unitPrice") or None,
        unit_prices.get("g"),
        unit_prices.get("mL"),
        unit_prices.get("each"),
        round(price / serving.number, 4) if price and serving.number else None,
        round(size.amount / POUND, 4) if size and size.unit == "g" else None,
        deal.name,
        deal.quantity,
        deal.ends,
    )


def _nutrition_columns(label: Label, purchase: Purchase, serving: Serving) -> Row:
    protein, price = label.exact_amount(PROTEIN), purchase.price
    return (
        label.amount(CALORIES),
        label.amount(PROTEIN),
        label.amount(CARBS),
        label.amount(FAT),
        round(protein * 100 / serving.grams, 2) if protein is not None and serving.grams else None,
        round(protein * serving.number / price, 2)
        if protein is not None and price and serving.number
        else None,
        label.suspect,
    )


@lru_cache(4096)
def _levels(path: str) -> tuple[str, str]:
    """The last level, and all of them."""
    levels = [phrase_of(level) for level in path.split(LEVEL_SEPARATOR)]
    return levels[-1], f"| {' | '.join(levels)} |"


@lru_cache(4096)
def _as_json(tags: tuple[str, ...]) -> str:
    return json.dumps(tags, ensure_ascii=False)
