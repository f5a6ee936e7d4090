"""How much of each product to buy, and what it all costs."""

import math
import sqlite3
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from steward.grocery.lists.amounts import Amount
from steward.grocery.lists.wording import BUNCHED, FORMS, word_set
from steward.grocery.products.names import singular, stems_of, words_of
from steward.grocery.products.sizes import POUND, kitchen_millilitres, number_in, size_of
from steward.grocery.results import Basket, Buy, LeftOut, Saving, current_deal
from steward.grocery.shopping.choosing import Choice
from steward.grocery.shopping.kinds import Kind
from steward.grocery.shopping.ranking import Candidate

NEAR_ENOUGH = 0.08
"""Of a pack. A 14.5 oz can does for 15 oz."""
LOOSE_UP_TO_LB = 1
"""A weighed piece up to this size is one fruit or fillet. A heavier one is a pack of them."""
_SPOONFULS_ML = 60
_IN_A_BUNCH = 6
_LOOSE_IN_A_PACK = word_set("noodles sausages links shrimp prawns shells patties rashers")
_SAVINGS_NAMED = 5


class Line(NamedTuple):
    """One product, and the wishes that it serves."""

    choices: list[Choice]
    buy: Buy


class Till:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def buy(self, candidate: Candidate, choices: list[Choice]) -> Buy:
        """Enough of one product for all of these wishes."""
        product = candidate.product
        shares = [self._share(candidate, choice) for choice in choices if choice.wish.amount]
        needed = sum(share or 0 for share in shares)
        by_weight = product["is_sold_by_weight"] and 0 < (product["weight_lb"] or 0) <= LOOSE_UP_TO_LB
        weighed_out = any(choice.wish.amount and choice.wish.amount.unit in ("g", "mL") for choice in choices)
        if by_weight and weighed_out and needed and None not in shares:
            # Half a banana cannot be bought, but a quarter of a pound of ham can.
            quantity = needed if product["weight_lb"] == 1 else max(needed, 1)
            packs, pounds = None, round(quantity * product["weight_lb"], 2)
        else:
            quantity = packs = max(1, math.ceil(needed - NEAR_ENOUGH * min(needed, 2) * weighed_out - 1e-9))
            pounds = None
        return Buy(
            packs=packs,
            pounds=pounds,
            cost=_cost(product, quantity, with_deal=True),
            before_deals=_cost(product, quantity, with_deal=False),
            assumed=True if None in shares else None,
        )

    def _share(self, candidate: Candidate, choice: Choice) -> float | None:
        """How many of what the price buys. None if the units do not tell."""
        amount, product = choice.wish.amount, candidate.product
        assert amount is not None
        if amount.unit == "part":
            return 0
        if amount.unit == "pack":
            # One loose apple is no bag of them.
            is_loose = product["is_sold_by_weight"] and 0 < (product["weight_lb"] or 0) < LOOSE_UP_TO_LB
            return None if is_loose and "head" not in amount.said else amount.quantity
        if amount.unit == "each":
            return self._share_of_pieces(candidate, choice, amount)
        size = size_of(product["pack_size"] or "")
        grams = (product["weight_lb"] or 0) * POUND
        millilitres = size.amount if size and size.unit == "mL" else 0
        if amount.unit == "g":
            # A recipe's ounces of a liquid are fluid ounces, and those weigh about as much.
            return amount.quantity / (grams or millilitres) if grams or millilitres else None
        if millilitres:
            return amount.quantity / millilitres
        if grams and amount.grams:
            return amount.grams / grams
        # The label's serving, such as "1/4 cup (30 g)", says what a cup weighs.
        measure, serving_g, _count = self._serving(product)
        if grams and serving_g and (serving_ml := kitchen_millilitres(measure)):
            return float(amount.quantity / serving_ml * serving_g / grams)
        return 0 if amount.quantity <= _SPOONFULS_ML else None

    def _share_of_pieces(self, candidate: Candidate, choice: Choice, amount: Amount) -> float | None:
        product, size = candidate.product, size_of(candidate.product["pack_size"] or "")
        if f"{amount.said} {choice.name}" in product["name"].lower():
            return 1
        if candidate.title.kind.noun in BUNCHED or candidate.title.kind == Kind("onion", "green"):
            return None if amount.quantity > _IN_A_BUNCH else 0
        if FORMS.intersection(map(singular, words_of(choice.wish.text))) - candidate.title.stems:
            return (
                0
                if size is None or size.unit != "each" or size.amount == 1
                else amount.quantity / size.amount
            )
        if product["is_sold_by_weight"]:
            is_one_piece = 0 < (product["weight_lb"] or 0) < LOOSE_UP_TO_LB or not candidate.title.is_plural
            return amount.quantity if is_one_piece and product["weight_lb"] != 1 else None
        if size and size.unit == "each":
            return amount.quantity / size.amount
        # Two yogurts are two cups, but nine lasagna noodles are not nine boxes.
        if not candidate.title.is_plural and _LOOSE_IN_A_PACK.isdisjoint(words_of(choice.wish.text)):
            return amount.quantity
        measure, _grams, servings = self._serving(product)
        if servings and candidate.title.kind.noun in stems_of(measure) and (pieces := number_in(measure)):
            return float(amount.quantity / (pieces * servings))
        return None if amount.quantity > 1 else 0

    def _serving(self, product: sqlite3.Row) -> tuple[str, float | None, float | None]:
        serving = self._database.execute(
            "SELECT coalesce(household_measurement, ''), serving_g, serving_count FROM servings"
            " WHERE product_id = ?",
            [product["product_id"]],
        ).fetchone()
        return (serving[0], serving[1], serving[2]) if serving else ("", None, None)

    def take_best_sizes(self, choices: list[Choice]) -> None:
        """Sizes share a name. For a gallon in all, one gallon is cheaper than two halves."""
        by_name: dict[str, list[Choice]] = {}
        for choice in choices:
            by_name.setdefault(choice.options[0].candidate.product["name"], []).append(choice)
        for name, same in by_name.items():
            sizes = [each for each in same[0].options if each.candidate.product["name"] == name]
            if sizes[1:] and any(choice.wish.amount for choice in same):
                buys = [(self.buy(each.candidate, same), each) for each in sizes]
                priced = [(buy.cost, each) for buy, each in buys if buy.cost and not buy.assumed]
                for choice in same if priced else ():
                    choice.put_first(min(priced, key=lambda pair: pair[0])[1])

    def ring_up(self, choices: list[Choice], budget: float | None) -> tuple[Basket, list[Line]]:
        by_product: dict[str, list[Choice]] = {}
        left_out = []
        for choice in choices:
            if why := _why_left_out(choice):
                left_out.append(LeftOut(item=choice.wish.text, why=why))
            else:
                by_product.setdefault(choice.options[0].candidate.product["product_id"], []).append(choice)
        lines = [Line(same, self.buy(same[0].options[0].candidate, same)) for same in by_product.values()]
        total = _sum(line.buy.cost for line in lines)
        basket = Basket(
            total=total,
            before_deals=_sum(line.buy.before_deals for line in lines),
            products=len(lines),
            left_out=left_out,
        )
        if budget is not None:
            savings = sorted(filter(None, map(self._saving, lines)), key=lambda saving: -saving.saves)
            basket.budget, basket.over_budget = budget, max(0, _sum([total, -budget]))
            basket.cheaper = savings[:_SAVINGS_NAMED]
            basket.cheapest_total = _sum([total, *(-saving.saves for saving in savings)])
        return basket, lines

    def _saving(self, line: Line) -> Saving | None:
        """A rival must cover the same need, and be no less sure for the household."""
        choice = line.choices[0]
        taken = choice.options[0]
        savings = []
        for candidate, verdict in choice.rivals:
            buy, product = self.buy(candidate, line.choices), candidate.product
            is_worse = (verdict.unknown and not taken.verdict.unknown) or (
                buy.assumed and not line.buy.assumed
            )
            if (
                buy.cost
                and not (is_worse or _is_only_smaller(candidate, line))
                and product["is_available"] != 0
            ):
                saves = _sum([line.buy.cost, -buy.cost])
                names = {name: product[name] for name in ("product_id", "name", "pack_size")}
                savings.append(Saving(item=choice.wish.text, saves=saves, **names))
        return max((each for each in savings if each.saves > 0), key=lambda each: each.saves, default=None)


def _is_only_smaller(rival: Candidate, line: Line) -> bool:
    """With no amount to cover, a quart saves nothing on a gallon unless it is cheaper by the ounce."""
    taken, other = line.choices[0].options[0].candidate.product, rival.product
    if all(choice.wish.amount for choice in line.choices) or not taken["unit_price"]:
        return False
    return bool(other["per"] == taken["per"] and other["unit_price"] >= taken["unit_price"])


def _why_left_out(choice: Choice) -> str | None:
    if not choice.options:
        return "ruled out" if choice.ruled_out else "not found"
    if choice.is_guess:
        return "unsure match"
    if choice.name == "water" and choice.wish.amount and choice.wish.amount.unit == "mL":
        return None if "gal" in choice.wish.amount.said else "from the tap"
    return None if choice.options[0].candidate.product["price_in_store"] else "no price"


def _cost(product: sqlite3.Row, quantity: float, *, with_deal: bool) -> float | None:
    if (regular := product["price_in_store"]) is None:
        return None
    deal = current_deal(product) if with_deal else None
    bundle = product["deal_quantity"] or 1
    # Of a multi-buy, only whole bundles are sure to get the price.
    on_deal = (
        0
        if deal is None or deal.price > regular
        else quantity
        if bundle == 1
        else quantity // bundle * bundle
    )
    return _sum([on_deal * (deal.price if deal else 0), (quantity - on_deal) * regular])


def _sum(dollars: Iterable[float | None]) -> float:
    exact = sum((Decimal(f"{amount or 0:.6f}") for amount in dollars), Decimal())
    return float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))
