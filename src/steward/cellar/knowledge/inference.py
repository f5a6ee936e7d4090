"""What a wine's name and place imply about the rest of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.knowledge.grapes import Grape
from steward.cellar.knowledge.regions import Estate, Region, Style
from steward.cellar.names import LOST_LETTER, STANDARD_ML, full_name, loose, with_wildcards
from steward.cellar.wine import Description

# How much longer a rank on the label makes a wine keep, and the most years that it adds.
_RANK_KEEPS = {"grand": (0.7, 9), "premier": (0.4, 5), "reserve": (0.3, 3), "selected": (0.15, 1)}
_YOUNG, _RENOWNED = 0.4, 1.25
_SPAN_OF_TYPE = {
    "rose": (0, 2),
    "sparkling": (1, 6),
    "dessert": (2, 20),
    "fortified": (3, 30),
    "orange": (1, 7),
}
_VIN_JAUNE = (7, 50)
# A place whose wines keep this long has no lesser ones for a rank to rise above.
_AGELESS_YEARS = 30
# Wine ages more slowly in a large bottle.
_SMALL_BOTTLE, _LARGE_BOTTLE = 0.75, 1.25
_PARTICLES = {"de", "du", "des", "d", "la", "le", "les", "l", "of", "di"}
_RANKS = {"grand", "classe", "premier", "a", "b"}
# These name a grape in the Valais, and a place or a cuvée elsewhere.
_SWISS_SYNONYMS = re.compile(r"\b(?:ermitage|johannisberg)\b")
_SPAN_OF_COLOUR = {"red": (2, 8), "white": (1, 4)}


class Guess(NamedTuple):
    value: Any
    confidence: Literal["high", "medium", "low"]


def infer(wine: Description) -> dict[str, Guess]:
    """A guess at each empty field that the rules can speak to. The known fields steer it."""
    return {field: guess for field, guess in _guesses(wine) if guess.value and not getattr(wine, field)}


def type_and_grapes(wine: Description) -> tuple[str | None, list[str]]:
    """As recorded, or else as inferred. Advice asks this of every wine, and most need no inference."""
    kind, varieties = wine.wine_type, wine.grapes
    guessed = {} if kind and varieties else {field: guess.value for field, guess in infer(wine).items()}
    return kind or guessed.get("wine_type"), varieties or guessed.get("grapes", [])


def locate(wine: Description) -> Region | None:
    """The narrowest place that fits all that is known. A stated place outranks one in the name."""
    stated = regions.places(in_names=False).values_in(repaired(wine.region or ""))
    place = regions.country(wine.country or "")
    for found in (*stated, *regions.places(in_names=True).values_in(_without_producer(wine))):
        if place is None or place in found.lineage:
            place = found
    if estate := estate_of(wine):
        if is_main_wine(wine, estate):
            return estate.region if place is None or place in estate.region.lineage else place
        # A house may make its other wines anywhere in its region.
        home = estate.region.lineage[-2:][0]
        return home if place in (None, home.country) else place
    return place


def estate_of(wine: Description) -> Estate | None:
    """Of a house and its wine ("Antinori Tignanello"), the wine says more."""
    found = regions.estates().values_in(repaired(full_name(wine.name, wine.winery)))
    house = regions.estates().get(wine.winery or "")
    return max(
        found,
        key=lambda estate: (bool(estate.styles), estate is not house, not estate.name.startswith("Château")),
        default=None,
    )


def is_main_wine(wine: Description, estate: Estate) -> bool:
    """An estate's name stands for its main wine only if nothing else is said: R de Rieussec is another."""
    said = vocabulary.type_in(_plain_words(wine))
    if not estate.styles or (
        said in _SPAN_OF_COLOUR and said not in [each.wine_type for each in estate.styles]
    ):
        return False
    words = loose(repaired(wine.name)).split()
    for found in regions.estates().find(" ".join(words)):
        # What stands before the name is the firm's, unless it is joined to it.
        if found.value is estate and not (found.start and words[found.start - 1] in _PARTICLES):
            words = words[found.start :]
            break
    rest = vocabulary.terms().without(_plain_words(replace(wine, name=" ".join(words))))
    own = loose(" ".join([estate.name, *(place.name for place in estate.region.lineage)])).split()
    return all(word.isdigit() or word in (*_PARTICLES, *_RANKS, *own) for word in rest.split())


def is_grand_cru(place: Region | None) -> bool:
    return bool(place and vocabulary.terms().get(place.name) == "ranked")


def grapes_in_name(name: str) -> list[Grape]:
    """Vino Nobile di Montepulciano is not made from the Montepulciano grape, so a longer place name wins."""
    text = regions.estates().without(repaired(name))
    places = regions.places(in_names=True).find(text)
    spans = [set(range(place.start, place.end)) for place in places]
    return list(
        dict.fromkeys(
            found.value
            for found in grapes.varieties().find(text)
            if not any(set(range(found.start, found.end)) < span for span in spans)
        )
    )


def repaired(text: str) -> str:
    """The text with each word that has lost a letter (U+FFFD) replaced by the known word that fits."""
    if LOST_LETTER not in text:
        return text
    return " ".join(
        next(filter(with_wildcards(word).fullmatch, _known_words()), word) if LOST_LETTER in word else word
        for word in loose(text).split()
    )


def _guesses(wine: Description) -> Iterator[tuple[str, Guess]]:
    if wine.wine_type == "spirit":
        return
    place, estate = locate(wine), estate_of(wine)
    is_main = bool(estate and is_main_wine(wine, estate))
    styles = _styles(place, estate if is_main else None)
    is_swiss = place is None or place.country.name == "Switzerland"
    name = wine.name if is_swiss else _SWISS_SYNONYMS.sub("", loose(wine.name))
    named = _fitting(grapes_in_name(name), wine.wine_type, styles)
    varieties = grapes.named_in(" , ".join(wine.grapes)) or named
    kind = _wine_type(wine, varieties, styles)
    if estate and not is_main and kind.confidence == "medium" and not (place and len(place.lineage) > 2):
        kind = Guess(kind.value, "low")
    style = next((each for each in styles if each.wine_type == kind.value), None)
    if place:
        yield "country", Guess(place.country.name, "high")
        yield "region", Guess(place.parent and place.name, "high")
    yield "wine_type", kind
    if named:
        yield "grapes", Guess([grape.name for grape in named], "high")
    elif style:
        blend = _blend(wine, style)
        # Which grape leads a white or a sparkling blend differs from house to house.
        varies = kind.value in ("white", "sparkling") and len(blend) > 1
        is_sure = style.binding and kind.confidence == "high" and not varies
        is_likely = style.binding and kind.confidence != "low"
        yield "grapes", Guess(blend, "high" if is_sure else "medium" if is_likely else "low")
    if vintage := wine.vintage:
        ranked = is_grand_cru(place) or bool(estate and styles is estate.styles)
        is_renowned = bool(estate and estate.is_renowned)
        # An estate's other wine, or a house's that names no place, may be of any kind.
        is_placed = wine.region or regions.places(in_names=True).find(_without_producer(wine))
        is_unclear = estate and kind.confidence == "low" and (estate.styles or not is_placed)
        for end, year in _window(
            wine, vintage, kind.value, varieties, style, ranked=ranked, is_renowned=is_renowned
        ):
            yield end, year._replace(confidence="low") if is_unclear else year


def _fitting(named: list[Grape], kind: str | None, styles: tuple[Style, ...]) -> list[Grape]:
    """A white grape's name on a red wine is a person's, as is the Cortese of a Barbaresco."""
    is_red = kind == "red" or (
        not kind and len(styles) == 1 and styles[0].wine_type == "red" and styles[0].binding
    )
    return [] if is_red and all(grape.colour != "red" for grape in named) else named


def _styles(place: Region | None, estate: Estate | None) -> tuple[Style, ...]:
    if (
        estate
        and estate.styles
        and place
        and (place in estate.region.lineage or estate.region in place.lineage)
    ):
        return estate.styles
    return place.styles if place else ()


def _wine_type(wine: Description, varieties: list[Grape], styles: tuple[Style, ...]) -> Guess:
    if wine.wine_type:
        return Guess(wine.wine_type, "high")
    made = [style.wine_type for style in styles]
    plain = _plain_words(wine)
    said = "white" if "ageless" in vocabulary.meanings_in(plain) else vocabulary.type_in(plain)
    # A rosé Champagne is sparkling, and a white Port fortified.
    if len(made) == 1 and made[0] not in ("red", "white") and styles[0].binding:
        return Guess(made[0], "high")
    if said:
        return Guess(said, "high")
    if varieties:
        fitting = [style.wine_type for style in styles if style.binding and varieties[0].name in style.grapes]
        return Guess(fitting[0] if fitting else varieties[0].colour, "high")
    if not styles:
        return Guess(None, "low")
    return Guess(made[0], "low" if not styles[0].binding else "high" if len(made) == 1 else "medium")


def _blend(wine: Description, style: Style) -> list[str]:
    """A blanc de blancs has only the white grapes; a blanc de noirs or a rosé leans on the red ones."""
    name, blend = loose(wine.name), list(style.grapes)
    red = [each for each in blend if (grape := grapes.named(each)) and grape.colour == "red"]
    white = [each for each in blend if each not in red]
    if "blanc de blanc" in name:
        return white or blend
    if "blanc de noir" in name:
        return red or blend
    return red + white if "rose" in vocabulary.meanings_in(name) else blend


def _window(
    wine: Description,
    vintage: int,
    kind: str | None,
    varieties: list[Grape],
    style: Style | None,
    *,
    ranked: bool,
    is_renowned: bool,
) -> Iterator[tuple[str, Guess]]:
    is_typical = style and (not varieties or varieties[0].name in style.grapes)
    local = style.span if style and is_typical else None
    span = (
        local
        or _SPAN_OF_TYPE.get(kind or "")
        or (varieties[0].span if varieties else _SPAN_OF_COLOUR.get(kind or ""))
    )
    if not span:
        return
    # The "Grand Cru" of Saint-Émilion is part of the place's name, and no rank on top of it.
    region = regions.places(in_names=False).without(wine.region or "")
    meanings = vocabulary.meanings_in(f"{_plain_words(wine)} {region}")
    if "ageless" in meanings:
        span = _VIN_JAUNE
    keep = 1.0
    # In Champagne a rank is that of a village, and says nothing of keeping.
    if kind != "sparkling" and span[1] < _AGELESS_YEARS and not ranked:
        share, most = next((each for rank, each in _RANK_KEEPS.items() if rank in meanings), (0, 0))
        keep = _YOUNG if "young" in meanings else 1 + min(share, most / span[1])
    if is_renowned and kind in _SPAN_OF_COLOUR and span != _VIN_JAUNE:
        keep *= _RENOWNED
    if (ml := wine.bottle_size_ml or STANDARD_ML) <= STANDARD_ML / 2 or ml >= 2 * STANDARD_ML:
        keep *= _SMALL_BOTTLE if ml < STANDARD_ML else _LARGE_BOTTLE
    confidence: Literal["medium", "low"] = "medium" if local or varieties else "low"
    yield "drink_window_start", Guess(vintage + round(span[0] * keep), confidence)
    yield "drink_window_end", Guess(vintage + max(1, round(span[1] * keep)), confidence)


def _without_producer(wine: Description) -> str:
    name = repaired(wine.name)
    words, producer = f" {loose(name)} ", f" {loose(wine.winery or '')} "
    is_repeated = producer in words and producer != words
    return regions.estates().without(words.replace(producer, " 0 ") if is_repeated else name)


def _plain_words(wine: Description) -> str:
    """The name without its producer, places and grapes, in which "Blanc" can only be a colour."""
    return grapes.varieties().without(regions.places(in_names=True).without(_without_producer(wine)))


@cache
def _known_words() -> list[str]:
    books = (vocabulary.terms(), regions.places(in_names=False), grapes.varieties(), regions.estates())
    return list(dict.fromkeys(word for book in books for name in book.by_name for word in name.split()))
