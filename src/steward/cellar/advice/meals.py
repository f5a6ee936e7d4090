"""Choosing among the bottles in stock for a meal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache, partial
from math import ceil
from statistics import median

from steward.cellar.advice.recommend import Candidate, timing
from steward.cellar.knowledge import dishes, grapes, inference, pairing, regions, vocabulary
from steward.cellar.names import STANDARD_ML, loose
from steward.cellar.wine import Wine
from steward.core.text import counted

PERFECT_MATCH = 125
"""The score of a classic that suits in every way and should be drunk this year."""
ASKED_FOR = 110
REPEATED = 15
GRAND_PRICE_FACTOR = 3
GRAND_YEARS = 25
STYLES_CACHED = 64
ML_FOR_A_MEAL, ML_FOR_A_COURSE = 300, 150


@dataclass(frozen=True)
class Occasion:
    is_special: bool
    guests: int | None
    has_courses: bool

    def bottles_needed(self, wine: Wine) -> int | None:
        each = ML_FOR_A_COURSE if self.has_courses else ML_FOR_A_MEAL
        return self.guests and ceil(self.guests * each / (wine.bottle_size_ml or STANDARD_ML))


def for_dish(held: Sequence[Wine], dish: dishes.Dish) -> tuple[list[Candidate], int]:
    """The wines that fit, and how many could not be judged."""
    fitting, unjudged = [], 0
    # A large collection has few styles.
    judge = cache(partial(pairing.judge, dish=dish))
    for wine in held:
        if (profile := pairing.profile_of(wine)) is None:
            unjudged += wine.wine_type != "spirit"
            continue
        score, reasons = judge(profile)
        if _was_noted_for(wine, dish):
            score, reasons = (
                max(score, pairing.GOOD_ENOUGH) + 10,
                ["Your own note pairs it with this.", *reasons],
            )
        if score >= pairing.GOOD_ENOUGH:
            fitting.append(Candidate(wine, score, reasons[:3]))
    return fitting, unjudged


def for_styles(held: Sequence[Wine], styles: Sequence[str]) -> tuple[list[Candidate], list[str]]:
    """The wines of these styles, of which the first counts most, and the styles that none is of."""
    fitting: dict[str, Candidate] = {}
    missing = []
    for rank, style in enumerate(styles):
        if not (found := [wine for wine in held if _is_of_style(wine, style)]):
            missing.append(style)
        for wine in found:
            fitting.setdefault(
                wine.id, Candidate(wine, ASKED_FOR - 5 * rank, [f"It fits the style {style}."])
            )
    return list(fitting.values()), missing


def ranked(fitting: Sequence[Candidate], held: Sequence[Wine], occasion: Occasion) -> list[Candidate]:
    """Best first. These considerations order the wines that fit, and never rescue a misfit."""
    prices = {
        code: [wine.price for wine in held if wine.price and wine.currency == code]
        for code in {wine.currency for wine in held}
    }
    usual = {code: median(each) for code, each in prices.items() if each}
    choices = []
    for wine, score, reasons in fitting:
        urgency, when = timing(wine)
        liking = 3 * (wine.rating - 3.5) if wine.rating else 0
        points = dict(_for_occasion(wine, occasion, usual.get(wine.currency)))
        choices.append(
            Candidate(wine, score + urgency + liking + sum(points.values()), [*reasons, *when, *points])
        )
    return sorted(choices, key=lambda choice: -choice.score)


def varied(choices: Sequence[Candidate]) -> list[Candidate]:
    """Three bottles of one grape are one suggestion, so each after the first steps back."""
    seen: Counter[object] = Counter()
    spread = []
    for choice in choices:
        kind, varieties = inference.type_and_grapes(choice.wine)
        style = (kind, *map(grapes.usual_name, varieties[:1]))
        spread.append(choice._replace(score=choice.score - REPEATED * min(seen[style], 1)))
        seen[style] += 1
    return sorted(spread, key=lambda choice: -choice.score)


def _for_occasion(wine: Wine, occasion: Occasion, usual_price: Decimal | None) -> Iterator[tuple[str, float]]:
    if _is_grand(wine, usual_price):
        yield "It is a bottle for an occasion.", 15 if occasion.is_special else -25
    if (needed := occasion.bottles_needed(wine)) and needed > wine.quantity:
        yield f"You would need {counted(needed, 'bottle')}, and have {wine.quantity}.", -40


def _is_grand(wine: Wine, usual_price: Decimal | None) -> bool:
    if wine.price and usual_price and wine.price >= GRAND_PRICE_FACTOR * usual_price:
        return True
    estate = inference.estate_of(wine)
    span = estate.styles[0].span if estate and inference.is_main_wine(wine, estate) else None
    return bool(span and span[1] > GRAND_YEARS)


def _is_of_style(wine: Wine, style: str) -> bool:
    """It has each grape, place, type and sweetness that the style names. Failing those, its words."""
    named, kind, sweetness = _style(style)
    if not ((profile := pairing.profile_of(wine)) and (named or kind or sweetness)):
        return set(loose(style).split()) <= set(loose(f"{wine.label} {wine.region or ''}").split())
    return (
        named <= set(profile.names)
        and kind in (None, profile.wine_type)
        and sweetness in (None, profile.sweetness)
    )


@lru_cache(STYLES_CACHED)
def _style(text: str) -> tuple[frozenset[str], str | None, str | None]:
    """Its first grape and its places, its type, and its sweetness."""
    places, varieties = regions.places(in_names=True), inference.grapes_in_name(text)
    named = [*(grape.name for grape in varieties[:1]), *(place.name for place in places.values_in(text))]
    rest = grapes.varieties().without(places.without(text))
    meanings = vocabulary.meanings_in(rest)
    sweetness = next((each for each in ("off-dry", "dry") if each in meanings), None)
    return frozenset(named), vocabulary.type_in(rest), "sweet" if "dessert?" in meanings else sweetness


def _was_noted_for(wine: Wine, dish: dishes.Dish) -> bool:
    if not wine.food_pairings or wine.is_guessed("food_pairings"):
        return False
    return dish.name.partition(",")[0] in dishes.named_in(wine.food_pairings)
