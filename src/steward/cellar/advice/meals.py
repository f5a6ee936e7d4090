"""Choosing among the bottles in stock for a meal."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import nlargest
from math import ceil, inf
from operator import itemgetter
from statistics import median

from steward.cellar.advice.holdings import Held
from steward.cellar.advice.recommend import Candidate, timing
from steward.cellar.fields import today
from steward.cellar.knowledge import dishes, grapes, inference, pairing, regions, vocabulary
from steward.cellar.names import STANDARD_ML, loose
from steward.core.text import counted

PERFECT_MATCH = 125
"""The score of a classic that suits in every way and should be drunk this year."""
ASKED_FOR = 110
REPEATED = 15
GRAND_PRICE_FACTOR = 3
STYLES_CACHED = 64
ML_FOR_A_MEAL, ML_FOR_A_COURSE = 300, 150


@dataclass(frozen=True)
class Occasion:
    is_special: bool
    guests: int | None
    has_courses: bool
    grand_prices: dict[str, float]

    def bottles_needed(self, wine: Held) -> int | None:
        each = ML_FOR_A_COURSE if self.has_courses else ML_FOR_A_MEAL
        return self.guests and ceil(self.guests * each / (wine.bottle_size_ml or STANDARD_ML))


def for_dish(held: Sequence[Held], dish: dishes.Dish) -> tuple[list[Candidate], int]:
    """The wines that fit, and how many could not be judged."""

    # A large collection has few styles.
    @cache
    def judge(profile: pairing.Profile, own_pairings: str | None) -> tuple[float, list[str]]:
        score, reasons = pairing.judge(profile, dish)
        if dish.name.partition(",")[0] in dishes.named_in(own_pairings or ""):
            return max(score, pairing.GOOD_ENOUGH) + 10, ["Your own note pairs it with this.", *reasons[:2]]
        return score, reasons[:3]

    fitting, unjudged = [], 0
    for wine in held:
        if (profile := wine.character.profile) is None:
            unjudged += wine.character.wine.wine_type != "spirit"
        elif (judged := judge(profile, wine.own_pairings))[0] >= pairing.GOOD_ENOUGH:
            fitting.append(Candidate(wine, *judged))
    return fitting, unjudged


def for_styles(held: Sequence[Held], styles: Sequence[str]) -> tuple[list[Candidate], list[str]]:
    """The wines of these styles, of which the first counts most, and the styles that none is of."""
    fitting: dict[str, Candidate] = {}
    missing = []
    for rank, style in enumerate(styles):
        if not (found := [wine for wine in held if _is_of_style(wine, style)]):
            missing.append(style)
        judged = ASKED_FOR - 5 * rank, [f"It fits the style {style}."]
        fitting |= {wine.id: Candidate(wine, *judged) for wine in found if wine.id not in fitting}
    return list(fitting.values()), missing


def grand_prices(held: Sequence[Held]) -> dict[str, float]:
    """By currency, what makes a bottle one for an occasion."""
    prices = defaultdict(list)
    for wine in held:
        if wine.price:
            prices[wine.currency].append(wine.price)
    return {currency: GRAND_PRICE_FACTOR * median(each) for currency, each in prices.items()}


def best(fitting: Sequence[Candidate], occasion: Occasion, limit: int, *, varied: bool) -> list[Candidate]:
    """These considerations order the wines that fit, and never rescue a misfit."""
    year, scored = today().year, []
    for choice in fitting:
        wine, score, _ = choice
        score += timing(wine.window, year)[0] + (3 * (wine.rating - 3.5) if wine.rating else 0)
        if points := _for_occasion(wine, occasion):
            score += sum(points.values())
        scored.append((score, choice))
    scored.sort(key=itemgetter(0), reverse=True)
    # Three bottles of one grape are one suggestion, so each after the first steps back.
    seen: dict[object, int] = defaultdict(int)
    spread = []
    for score, choice in scored:
        variety = choice.wine.character.variety if varied else choice.wine.id
        if (earlier := seen[variety]) < limit:
            seen[variety] += 1
            spread.append((score - REPEATED * min(earlier, 1), choice))
    return [
        Candidate(wine, score, [*reasons, *_for_occasion(wine, occasion)])
        for score, (wine, _, reasons) in nlargest(limit, spread, key=itemgetter(0))
    ]


def _for_occasion(wine: Held, occasion: Occasion) -> dict[str, float]:
    """Points, by their reason."""
    points: dict[str, float] = {}
    if wine.character.is_grand or (wine.price or 0) >= occasion.grand_prices.get(wine.currency, inf):
        points["It is a bottle for an occasion."] = 15 if occasion.is_special else -25
    if occasion.guests and (needed := occasion.bottles_needed(wine) or 0) > wine.quantity:
        points[f"You would need {counted(needed, 'bottle')}, and have {wine.quantity}."] = -40
    return points


def _is_of_style(wine: Held, style: str) -> bool:
    """It has each grape, place, type and sweetness that the style names. Failing those, its words."""
    named, kind, sweetness = _style(style)
    if not ((profile := wine.character.profile) and (named or kind or sweetness)):
        return set(loose(style).split()) <= {*wine.character.words, str(wine.window.vintage)}
    return (
        named.issubset(profile.names)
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
