"""Twins: wines of one name, vintage and size that only their type or appellation tells apart."""

from collections.abc import Sequence

from steward.cellar.knowledge import grapes, inference, vocabulary
from steward.cellar.names import STANDARD_ML, loose
from steward.cellar.wine import Description, Wine, described

_COLOURS = {"red", "white", "rose"}


def marks(wine: Description) -> tuple[str | None, str | None]:
    """Its type and its appellation, however that is spelt."""
    if not wine.region:
        return wine.wine_type, None
    narrowest = wine.region.partition(",")[0]
    place = inference.locate(described({"region": narrowest}))
    ranks = sorted({"grand", "premier"}.intersection(vocabulary.meanings_in(narrowest)))
    return wine.wine_type, " ".join([place.name, *ranks]) if place else loose(narrowest)


def differ(one: Description, other: Description) -> bool:
    """Whether the two may stand side by side."""
    return any(a and b and a != b for a, b in zip(marks(one), marks(other), strict=True))


def conflict(known: Wine, new: Description) -> bool:
    """Whether they cannot be one. A region holds its appellations; of guesses, only a colour counts."""
    types = {known.wine_type, new.wine_type}
    if None not in types and len(types) > 1 and (types <= _COLOURS or not known.is_guessed("wine_type")):
        return True
    if not (known.region and new.region) or known.is_guessed("region") or marks(known)[1] == marks(new)[1]:
        return False
    one, other = (inference.locate(described({"region": each.region})) for each in (known, new))
    if one and one is other:
        # One place with two ranks: Chablis, and Chablis Grand Cru.
        return True
    if one and other:
        return one not in other.lineage and other not in one.lineage
    # Of "Lieu-dit, Valais" and "Valais", one only says more.
    parts, others = ({loose(part) for part in str(each.region).split(",")} for each in (known, new))
    return not (parts <= others or others <= parts)


def grapes_clash(one: Description, other: Description) -> bool:
    """Whether they have no grape in common, or one is red and the other of white grapes alone."""
    ours, theirs = (set(grapes.named_in(" , ".join(each.grapes))) for each in (one, other))
    if ours and theirs:
        return ours.isdisjoint(theirs)
    colours = {grape.colour for grape in ours | theirs}
    return colours == {"white"} and (other if ours else one).wine_type == "red"


def other_colour(known: Wine, new: Description) -> str | None:
    """The likely colour of a wine without a type, if the new bottles are of another."""
    if known.wine_type or new.wine_type not in _COLOURS:
        return None
    guess = inference.infer(known).get("wine_type")
    if guess and guess.confidence != "low" and len(_COLOURS & {guess.value, new.wine_type}) == 2:
        return str(guess.value)
    return None


def is_same_bottling(known: Wine, new: Description) -> bool:
    """Whether new bottles may be booked as a known wine's, however they spell its name."""
    is_dated = bool(new.vintage or new.non_vintage)
    same_year = not is_dated or (known.vintage, known.non_vintage) == (new.vintage, new.non_vintage)
    same_size = (known.bottle_size_ml or STANDARD_ML) == (new.bottle_size_ml or STANDARD_ML)
    return same_year and same_size and not (conflict(known, new) or other_colour(known, new))


def fitting(namesakes: Sequence[Wine], new: Description) -> list[Wine]:
    """Those that `new` may be. One that agrees to the letter rules out the rest."""
    possible = [each for each in namesakes if not conflict(each, new)]
    return [each for each in possible if not differ(each, new)] or possible


def told_apart(wine: Description) -> str:
    marked = ", ".join(filter(None, (wine.wine_type, wine.region)))
    return f"{wine.label} [{marked}]" if marked else wine.label
