"""Why the best match may not be what a line means. A match is sure only of the words that it accounts for."""

from collections.abc import Iterator
from typing import NamedTuple

from steward.grocery.lists.wishes import Wish
from steward.grocery.lists.wording import (
    ADJECTIVES,
    CUTS,
    FORMS,
    GENERA,
    IDLE,
    USUAL_KINDS,
    other_names,
)
from steward.grocery.products.names import UNREMARKABLE, singular, stems_of, without_brand, words_of
from steward.grocery.shopping.ranking import Candidate, Ranking

_SAME_THING = UNREMARKABLE | FORMS | GENERA | set(map(singular, ADJECTIVES | IDLE))
"""A name may add these and still be the plain thing."""
_NOT_THE_PLAIN_THING = frozenset(
    stems_of(
        """turkey chicken beef oat soy plant vegan veggie meatless imitation
        cooked boiled fried refried mashed creamed candied pickled breaded battered stuffed powdered"""
    )
)
"""Imitations and dishes, which are shelved with the real thing: turkey bacon, breaded shrimp."""
_FRESH_FOOD = ("| produc ", "| meat ", "| seafood ")
_WORDS_NAMED = 4


class Doubt(NamedTuple):
    note: str
    is_guess: bool = False
    """It may be another thing altogether, so its price stays out of the total."""


def caveat_of(ranking: Ranking) -> str | None:
    """How the search differs from what was typed."""
    search = ranking.search
    if search.is_respelled:
        return f"Nothing is spelled that way. The nearest is: {' '.join(search.words)}."
    if search.dropped:
        return f"Nothing has all of these words. These match only: {' '.join(search.words)}."
    return None


def doubts_about(match: Candidate, wish: Wish, ranking: Ranking) -> Iterator[Doubt]:
    search, product = ranking.search, match.product
    if ranking.is_exact and not search.by_category:
        return
    sought = {*map(singular, search.words), singular("".join(search.name[-2:]))}
    named, shelved = {*stems_of(product["name"]), *match.title.stems}, set(product["categories"].split())
    unasked = _unasked(match, wish, sought)
    if caveat := caveat_of(ranking):
        # Words are left over on both sides.
        is_another = bool(unasked) and not ADJECTIVES.issuperset(search.dropped)
        yield Doubt(caveat, is_another or not match.is_the_thing)
    elif not match.is_the_thing:
        yield Doubt("No product is just that. These have it in their names.", is_guess=True)
    elif search.by_category:
        yield Doubt("Unsure: no product is called that. These are from that section of the store.", True)
    elif sought.isdisjoint(named) and sought.isdisjoint(shelved):
        yield Doubt("Unsure: its name does not say so, only the store's keywords.", is_guess=True)
    elif unasked and not _is_borne_out(match, sought, unasked):
        yield Doubt(f"Unsure of the kind: its name adds {', '.join(unasked[:_WORDS_NAMED])}.")
    preserved = shelved & {"canned", "frozen"} - set(words_of(wish.text))
    if "fresh" in wish.hints and "fresh" not in named and preserved:
        yield Doubt("It is not fresh.")
    known = sought | named | shelved | {*product["keywords"].replace("|", " ").split(), *search.dropped}
    if unmet := [choices[0] for choices in wish.remarks if not any(_has(known, each) for each in choices)]:
        yield Doubt(f"Not taken into account: {'; '.join(map(' '.join, unmet))}.")


def _unasked(match: Candidate, wish: Wish, sought: set[str]) -> list[str]:
    """The words of its name that make it a particular kind, which the line did not ask for."""
    said = sought.union(stems_of(wish.text), *(USUAL_KINDS.get(stem, ()) for stem in sought))
    added = match.title.stems - said - _SAME_THING
    words = words_of(without_brand(match.product["name"], match.product["brand"] or ""))
    return list(dict.fromkeys(word for word in words if word.isalpha() and singular(word) in added))


def _is_borne_out(match: Candidate, sought: set[str], unasked: list[str]) -> bool:
    """Whether the store's category says that it is the thing, whatever its name adds."""
    categories, noun = match.product["categories"], match.title.kind.noun
    # By its name it is something else, as "Shrimp with Vegetables" is. Only its own section outweighs that.
    if noun in map(singular, unasked) and noun not in CUTS:
        return sought.issuperset(match.product["section"].split())
    is_on_its_shelf = categories.startswith(_FRESH_FOOD) or not sought.isdisjoint(categories.split())
    return is_on_its_shelf and _NOT_THE_PLAIN_THING.isdisjoint(map(singular, unasked))


def _has(known: set[str], words: list[str]) -> bool:
    return any(known.issuperset(map(singular, wording)) for wording in (words, *other_names(words)))
