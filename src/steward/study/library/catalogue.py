"""What a user has, and what a name that they type refers to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from sqlalchemy import select

from steward.core.errors import StewardError
from steward.core.storage.database import Transaction
from steward.core.text import clip, counted, fold
from steward.study.documents.formats import stem_of
from steward.study.documents.language import Language
from steward.study.tables import materials, unread

VERSION = "study.materials_version"
DEFAULT_CATEGORY = "general"

_PAGES = re.compile(r"(\d{1,6})(?: ?[-–] ?(\d{1,6}))?")
_SEPARATORS = re.compile(r"[\s_-]+")
_COLUMNS = [materials.c[name] for name in ("id", "name", "category", "pages", "passages", "language")]


@dataclass(frozen=True)
class Material:
    id: str
    name: str
    category: str
    pages: int
    passages: int
    language: Language
    file: str
    """What it is cited as: its name, with the category before it if another file has that name too."""

    @property
    def path(self) -> str:
        return f"{self.category}/{self.name}"


@dataclass(frozen=True)
class Selection:
    material: Material
    first: int
    last: int

    @classmethod
    def of(cls, material: Material, pages: str | None = None) -> "Selection":
        if not pages:
            return cls(material, 1, material.pages)
        span = _PAGES.fullmatch(pages.strip())
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last:
            raise StewardError("VALIDATION_ERROR", f'{clip(pages, 30)!r} names no pages. Write "3" or "3-7".')
        if first > material.pages:
            has = counted(material.pages, "page")
            raise StewardError(
                "VALIDATION_ERROR", f"{material.file} has {has}. Choose from 1-{material.pages}."
            )
        return cls(material, first, min(last, material.pages))


def key_of(name: str) -> str:
    """Case, accents, and the difference between a space, "-" and "_" do not matter in a name."""
    return _SEPARATORS.sub(" ", fold(name)).strip()


class Catalogue:
    def __init__(self, materials: Sequence[Material], unreadable: Iterable[tuple[str, str]] = ()) -> None:
        self.materials = materials
        self._unreadable = {key_of(each): why for name, why in unreadable for each in (name, stem_of(name))}

    @cached_property
    def categories(self) -> dict[str, list[Material]]:
        """A category holds those below it too."""
        found = defaultdict(list)
        for material in self.materials:
            parts = material.category.split("/")
            for depth in range(len(parts)):
                found["/".join(parts[: depth + 1])].append(material)
        return dict(found)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(material.file for material in self.materials), *self.categories]))

    def knows(self, name: str) -> bool:
        key = key_of(name)
        return key in self._files or key in self._categories or key in self._unreadable

    def file(self, name: str) -> Material:
        found = self._files.get(key_of(name), [])
        exact = [material for material in found if name in (material.name, material.path)]
        if len(found := exact or found) == 1:
            return found[0]
        if found:
            choices = ", ".join(material.path for material in found[:10])
            raise StewardError("VALIDATION_ERROR", f"Several files are called {name}. Name one: {choices}.")
        if why := self._unreadable.get(key_of(name)):
            raise StewardError("VALIDATION_ERROR", why)
        if key_of(name) in self._categories:
            choices = ", ".join(material.file for material in self._categories[key_of(name)][:10])
            raise StewardError("VALIDATION_ERROR", f"{name} is a category. Name one of its files: {choices}.")
        raise StewardError("NOT_FOUND", f"There is no material {clip(name, 100)!r}. {self._nearest(name)}")

    def category(self, name: str) -> list[Material] | None:
        return self._categories.get(key_of(name).rstrip("/"))

    def select(self, name: str, pages: str | None = None) -> list[Selection]:
        """A file or a whole category. Where both fit, the file is named with its ending."""
        category = self.category(name)
        if category and not pages:
            return [Selection.of(material) for material in category]
        return [Selection.of(self.file(name), pages)]

    @cached_property
    def _categories(self) -> dict[str, list[Material]]:
        found: dict[str, list[Material]] = defaultdict(list)
        for name, members in self.categories.items():
            for key in {key_of(name), key_of(name.rpartition("/")[2])}:
                found[key] += members
        return dict(found)

    @cached_property
    def _files(self) -> dict[str, list[Material]]:
        found = defaultdict(list)
        for material in self.materials:
            for key in {
                key_of(each) for name in (material.name, material.path) for each in (name, stem_of(name))
            }:
                found[key].append(material)
        return dict(found)

    def _nearest(self, name: str) -> str:
        if not self.materials:
            return "You have no materials yet: add one first."
        by_key = {key_of(stem_of(each)): each for each in reversed(self.names)}
        key = key_of(stem_of(name[:100]))
        near = [each for each in by_key if key in each] + get_close_matches(key, by_key, cutoff=0.5)
        if near:
            return f"Did you mean {' or '.join(by_key[each] for each in list(dict.fromkeys(near))[:3])}?"
        return f"You have: {', '.join(self.names[:10])}{', …' if len(self.names) > 10 else '.'}"


def load(tx: Transaction) -> Catalogue:
    rows = sorted(tx.all(select(*_COLUMNS)), key=lambda row: (fold(row.category), fold(row.name), row.id))
    uses = Counter(key_of(row.name) for row in rows)
    known = [
        Material(
            **row._asdict(), file=row.name if uses[key_of(row.name)] == 1 else f"{row.category}/{row.name}"
        )
        for row in rows
    ]
    waiting = [
        (name, problem or f"{name} is still being read. Try again shortly.")
        for name, problem in tx.all(select(unread.c.name, unread.c.problem))
    ]
    return Catalogue(known, waiting)
