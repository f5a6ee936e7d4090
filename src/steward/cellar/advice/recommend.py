"""Choosing among the bottles in stock by the owner's taste."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest
from statistics import fmean
from typing import NamedTuple

from steward.cellar.advice.holdings import Held
from steward.cellar.fields import today
from steward.cellar.wine import WINES_CACHED, Window
from steward.core.text import counted

# A trait's ratings are pooled with this many neutral ones, so that one bottle does not make a taste.
NEUTRAL_RATINGS = 1
NEUTRAL = 3.0


class Candidate(NamedTuple):
    wine: Held
    score: float
    reasons: Sequence[str]


class Liking(NamedTuple):
    kind: str
    name: str
    ratings: list[float]
    lift: float
    """How far above the owner's usual rating."""

    @property
    def reason(self) -> str:
        return f"You gave {self.name} {fmean(self.ratings):.1f} over {counted(len(self.ratings), 'wine')}."


class Taste:
    def __init__(self, rated: Sequence[Held]) -> None:
        self._usual = fmean([NEUTRAL, *(wine.rating or NEUTRAL for wine in rated)])
        ratings = defaultdict(list)
        for wine in rated:
            for trait in wine.character.traits:
                ratings[trait].append(wine.rating or NEUTRAL)
        self._likings = {trait: Liking(*trait, each, self._lift(each)) for trait, each in ratings.items()}

    def favourites(self) -> list[Liking]:
        return _liked(list(self._likings.values()))

    def best(self, held: Sequence[Held], limit: int) -> list[Candidate]:
        """The wines that the owner should like, with the rating to expect as the score."""
        year, enough = today().year, min(self._usual, 4)
        liked = [
            (wine, score)
            for wine in held
            if (score := wine.rating or self._expected(wine)) >= enough and score > NEUTRAL
        ]
        best = nlargest(limit, liked, key=lambda each: each[1] + timing(each[0].window, year)[0] / 30)
        return [Candidate(wine, round(score, 1), self._reasons(wine)) for wine, score in best]

    def _lift(self, ratings: Sequence[float]) -> float:
        return sum(rating - self._usual for rating in ratings) / (len(ratings) + NEUTRAL_RATINGS)

    def _shared(self, wine: Held) -> list[Liking]:
        return list(filter(None, map(self._likings.get, wine.character.traits)))

    def _expected(self, wine: Held) -> float:
        lifts = [each.lift for each in self._shared(wine)]
        return self._usual + sum(lifts) / len(lifts) if lifts else 0

    def _reasons(self, wine: Held) -> list[str]:
        if wine.rating:
            return [f"You rated it {wine.rating:g}."]
        return [each.reason for each in _liked(self._shared(wine))[:2]]


def _liked(likings: list[Liking]) -> list[Liking]:
    return sorted((each for each in likings if each.lift > 0), key=lambda each: -each.lift)


@lru_cache(WINES_CACHED)
def timing(window: Window, year: int) -> tuple[float, tuple[str, ...]]:
    start, end = window.start, window.end
    its = "its estimated window" if window.is_estimate else "its window"
    match window.readiness(year):
        case "ready" if window.may_be_fading(year):
            return 6, (f"It may be fading: {its} closed in {end}.",)
        case "too_young":
            return -20, (f"Still young: {its} opens in {start}.",)
        case "past":
            return 0, (f"{its.capitalize()} closed in {end}: open it now, with a second bottle at hand.",)
        case "ready" if end and end - year <= 2:
            return 12 - 2 * (end - year), (f"Drink it soon: {its} closes in {end}.",)
        case "ready":
            return 3, ("It is ready to drink.",)
    return 0, ()
