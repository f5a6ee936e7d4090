"""Countries, regions and appellations as a tree, and the well-known estates in it."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from steward.cellar.knowledge.phrases import Phrases, listed, records
from steward.cellar.names import loose

RENOWNED = "renowned"

_STYLE = re.compile(r"(\w+)(~?):\s*(.*?)\s*(?:(\d+)-(\d+))?")


@dataclass(frozen=True)
class Style:
    """One kind of wine that a place makes."""

    wine_type: str
    grapes: tuple[str, ...]
    span: tuple[int, int] | None
    binding: bool
    """Whether law or long habit fixes the grapes, or they are only the commonest."""


@dataclass(frozen=True, eq=False)
class Region:
    name: str
    parent: "Region | None"
    styles: tuple[Style, ...]
    """The commonest first."""

    @cached_property
    def lineage(self) -> tuple["Region", ...]:
        """This place, and each that holds it, up to its country."""
        return (self, *self.parent.lineage) if self.parent else (self,)

    @property
    def country(self) -> "Region":
        return self.lineage[-1]


@dataclass(frozen=True, eq=False)
class Estate:
    name: str
    region: Region
    styles: tuple[Style, ...]
    """Those of its main wine. Empty for a house that makes many."""
    is_renowned: bool
    """Such a house's wines outlast those of its neighbours."""


def named(name: str) -> Region | None:
    return places(in_names=False).get(name)


def country(name: str) -> Region | None:
    found = named(name)
    return found if found and not found.parent else None


def country_name(name: str) -> str:
    """The English name, so that CH, Schweiz and Suisse are counted together."""
    return found.name if (found := country(name)) else name


@cache
def places(*, in_names: bool) -> Phrases[Region]:
    """A name marked `?` is a common word too. It counts in a region field, but not in a wine's name."""
    return Phrases(
        (name.rstrip("?"), region) for name, region in _outline() if not (in_names and "?" in name)
    )


@cache
def estates() -> Phrases[Estate]:
    entries = []
    for _, (place, styles, members) in records("estates.txt", 3):
        region = places(in_names=False).by_name[loose(place)]
        for member in listed(members, ";"):
            spellings = listed(member, "/")
            name = spellings[0].replace("(", "").replace(")", "")
            estate = Estate(name, region, _styles(styles.removeprefix(RENOWNED)), styles == RENOWNED)
            entries += [
                (spelling, estate)
                for spelling in (name, *(re.sub(r"\(.*?\)", "", each) for each in spellings))
            ]
    return Phrases(entries)


@cache
def _outline() -> list[tuple[str, Region]]:
    entries = []
    path: list[Region] = []
    for indent, (spellings, styles) in records("regions.txt", 2):
        del path[indent:]
        parent = path[-1] if path else None
        names = listed(spellings)
        own = _styles(styles) or (parent.styles if parent else ())
        path.append(Region(names[0].rstrip("?"), parent, own))
        entries += [(name, path[-1]) for name in names]
    return entries


@cache
def _styles(cell: str) -> tuple[Style, ...]:
    styles = []
    for text in listed(cell, ";"):
        parts = _STYLE.fullmatch(text)
        assert parts, text
        span = (int(parts[4]), int(parts[5])) if parts[4] else None
        styles.append(Style(parts[1], tuple(listed(parts[3])), span, binding=not parts[2]))
    return tuple(styles)
