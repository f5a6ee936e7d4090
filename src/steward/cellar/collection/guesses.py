"""Whose word counts, and keeping guesses in step with what they were made from."""

from dataclasses import replace
from typing import Any, NamedTuple

from steward.cellar.fields import WINDOW
from steward.cellar.knowledge import inference, pairing
from steward.cellar.results import Source
from steward.cellar.wine import Wine

_AUTHORITY = {"rule": 0, "label": 1, "model": 2, "assistant": 2, "imported": 3, "typed": 3}


class Offer(NamedTuple):
    value: Any
    origin: Source


def is_empty(wine: Wine, field: str) -> bool:
    return getattr(wine, field) in (None, "", [])


def gives_way(wine: Wine, field: str, to: Source) -> bool:
    """A guess yields to a newer one of its own rank or above. A fact yields to nothing."""
    return is_empty(wine, field) or (
        wine.is_guessed(field) and _AUTHORITY[to.source] >= _AUTHORITY[wine.sources[field]["source"]]
    )


def without_rules(wine: Wine) -> Wine:
    """Or a rule would take its own earlier guess for evidence."""
    blanks: dict[str, Any] = {field: blank(field) for field in _ruled(wine)}
    return replace(wine, **blanks)


def blank(field: str) -> Any:
    return {"grapes": [], "non_vintage": False}.get(field)


def by_rules(wine: Wine) -> dict[str, Offer]:
    wine = without_rules(wine)
    guesses = inference.infer(wine)
    if profile := pairing.profile_of(wine):
        basis = [guesses[field].confidence for field in ("wine_type", "grapes") if field in guesses]
        is_generic = "low" in basis or not (wine.grapes or "grapes" in guesses)
        foods = ", ".join(pairing.foods_for(profile)).capitalize()
        guesses["food_pairings"] = inference.Guess(foods, "low" if is_generic else "medium")
    return {
        field: Offer(guess.value, Source(source="rule", confidence=guess.confidence))
        for field, guess in guesses.items()
        if guess.value and is_empty(wine, field)
    }


def following(before: Wine, after: Wine) -> dict[str, Offer]:
    """The guesses that an edit has outdated. One that no longer has a ground becomes empty."""
    revised = {}
    if ruled := _ruled(after):
        earlier, fresh = by_rules(before), by_rules(after)
        for field in ruled:
            if field in fresh or field in earlier:
                revised[field] = fresh.get(field) or Offer(blank(field), Source(source="rule"))
    estimated = [end for end in WINDOW if after.is_guessed(end)]
    for end in set(estimated) - set(ruled):
        # Whoever made it is not here to be asked, so it keeps its distance from the vintage.
        if before.vintage and before.vintage != after.vintage and getattr(before, end) == getattr(after, end):
            year = after.vintage and getattr(after, end) + after.vintage - before.vintage
            revised[end] = Offer(year, Source.model_validate({**after.sources[end], "confidence": "low"}))
    first, last = (revised[end].value if end in revised else getattr(after, end) for end in WINDOW)
    if first and last and last < first:
        for end in [end for end in estimated if end in ruled] or estimated:
            revised[end] = Offer(None, Source(source="rule"))
    return revised


def _ruled(wine: Wine) -> list[str]:
    return [
        field for field, origin in wine.sources.items() if origin["source"] == "rule" and field in vars(wine)
    ]
