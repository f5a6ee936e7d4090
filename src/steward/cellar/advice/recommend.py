"""Choosing among the bottles in stock by the owner's taste."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from steward.cellar.fields import today
from steward.cellar.knowledge import grapes, inference
from steward.cellar.results import readiness
from steward.cellar.wine import Wine
from steward.core.text import counted

# A trait's ratings are pooled with this many neutral ones, so that one bottle does not make a taste.
NEUTRAL_RATINGS = 1
NEUTRAL = 3.0


class Candidate(NamedTuple):
    wine: Wine
    score: float
    reasons: list[str]


class Taste(NamedTuple):
    kind: str
    name: str
    ratings: list[float]

    def lift(self, usual: float) -> float:
        return sum(rating - usual for rating in self.ratings) / (len(self.ratings) + NEUTRAL_RATINGS)


def tastes(rated: Sequence[Wine]) -> dict[tuple[str, str], Taste]:
    ratings = defaultdict(list)
    for wine in rated:
        for trait in _traits(wine):
            ratings[trait].append(wine.rating or NEUTRAL)
    return {trait: Taste(*trait, values) for trait, values in ratings.items()}


def usual_rating(rated: Sequence[Wine]) -> float:
    return fmean([NEUTRAL, *(wine.rating or NEUTRAL for wine in rated)])


def for_taste(held: Sequence[Wine], rated: Sequence[Wine]) -> list[Candidate]:
    """The wines that the owner should like, with the rating to expect as the score."""
    known, usual, choices = tastes(rated), usual_rating(rated), []
    lifts = {trait: taste.lift(usual) for trait, taste in known.items()}
    because = {trait: _because(taste) for trait, taste in known.items()}
    for wine in held:
        shared = sorted((trait for trait in _traits(wine) if trait in known), key=lambda each: -lifts[each])
        if wine.rating:
            score, reasons = wine.rating, [f"You rated it {wine.rating:g}."]
        elif shared:
            score = usual + fmean([lifts[trait] for trait in shared])
            reasons = [because[trait] for trait in shared[:2] if lifts[trait] > 0]
        else:
            continue
        if score >= min(usual, 4) and score > NEUTRAL:
            choices.append(Candidate(wine, score, [*reasons, *timing(wine)[1]]))
    return sorted(choices, key=lambda choice: -choice.score - timing(choice.wine)[0] / 30)


def _because(taste: Taste) -> str:
    return f"You gave {taste.name} {fmean(taste.ratings):.1f} over {counted(len(taste.ratings), 'wine')}."


def _traits(wine: Wine) -> Iterator[tuple[str, str]]:
    kind, varieties = inference.type_and_grapes(wine)
    place = inference.place_of(wine)
    if wine.winery:
        yield "winery", wine.winery
    for grape in varieties[:1]:
        yield "grape", grapes.usual_name(grape)
    if region := place.lineage[-2].name if place and place.parent else wine.region:
        yield "region", region
    if kind:
        yield "wine_type", kind


def timing(wine: Wine) -> tuple[float, list[str]]:
    start, end = wine.drink_window_start, wine.drink_window_end
    window = "estimated window" if wine.is_guessed("drink_window_end") else "window"
    match readiness(wine):
        case "ready" if wine.may_be_fading(today().year):
            return 6, [f"It may be fading: its {window} closed in {end}."]
        case "too_young":
            return -20, [f"Still young: its {window} opens in {start}."]
        case "past":
            return 0, [f"Its {window} closed in {end}: open it now, with a second bottle at hand."]
        case "ready" if end and end - today().year <= 2:
            return 12 - 2 * (end - today().year), [f"Drink it soon: its {window} closes in {end}."]
        case "ready":
            return 3, ["It is ready to drink."]
    return 0, []
