"""What a user has, and what a name that they type refers to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, reduce
from typing import Any

from sqlalchemy import case, select

from steward.core.errors import StewardError
from steward.core.i18n.messages import _, as_data, from_data, ngettext
from steward.core.storage.database import Row, Transaction
from steward.core.text import clip, fold, printable
from steward.study.documents.formats import Format, stem_of
from steward.study.documents.language import Language
from steward.study.tables import materials, unread

VERSION = "study.materials_version"
DEFAULT_CATEGORY = "general"

_PAGES = re.compile(r"(\d{1,6})(?: ?[-–] ?(\d{1,6}))?")
_SEPARATORS = re.compile(r"[\s_-]+")
_COLUMNS = [materials.c[name] for name in ("id", "name", "category", "type", "pages", "passages", "language")]


@dataclass(frozen=True)
class Material:
    id: str
    name: str
    category: str
    type: Format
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
            raise StewardError(
                "VALIDATION_ERROR",
                _("{pages!r} names no pages.", pages=clip(pages, 30)),
                _('Write "3" or "3-7".'),
            )
        if first > material.pages:
            cause = ngettext(
                "{file} has {count} page.", "{file} has {count} pages.", material.pages, file=material.file
            )
            raise StewardError("VALIDATION_ERROR", cause, _("Choose from 1-{last}.", last=material.pages))
        return cls(material, first, min(last, material.pages))


def key_of(name: str) -> str:
    """Case, accents, and the difference between a space, "-" and "_" do not matter in a name."""
    return _SEPARATORS.sub(" ", fold(name)).strip()


def clean(name: str) -> str:
    """macOS takes accents apart in file names."""
    return printable(" ".join(unicodedata.normalize("NFC", name).split()))


def file_name(path: str) -> str:
    return clean(path.replace("\\", "/").rpartition("/")[2])


def category_path(path: str) -> str:
    return "/".join(filter(None, map(clean, path.split("/")))) or DEFAULT_CATEGORY


def lineage(category: str) -> list[str]:
    """Those above it, and then itself."""
    parts = category.split("/")
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]


class Catalogue:
    def __init__(self, materials: Sequence[Material], unreadable: Iterable[tuple[str, str]] = ()) -> None:
        self.materials = materials
        self._unreadable = {key_of(each): why for name, why in unreadable for each in (name, stem_of(name))}

    @cached_property
    def categories(self) -> dict[str, list[Material]]:
        """A category holds those below it too."""
        found = defaultdict(list)
        for material in self.materials:
            for category in lineage(material.category):
                found[category].append(material)
        return dict(found)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(material.file for material in self.materials), *self.categories]))

    @property
    def suggestions(self) -> list[str]:
        """The names that the user chose, which the default category is not."""
        return [name for name in self.names if name != DEFAULT_CATEGORY]

    def cited_as(self, file: str, category: str) -> list[Material]:
        """What a stored citation may mean: the file in its category, or else its namesakes."""
        name = file.rpartition("/")[2]
        namesakes = [each for each in self._files.get(key_of(name), []) if each.name == name]
        return [each for each in namesakes if each.category == category] or namesakes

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
            raise StewardError(
                "VALIDATION_ERROR",
                _("Several files are called {name}.", name=name),
                _("Name one: {choices}.", choices=choices),
            )
        if why := self._unreadable.get(key_of(name)):
            raise StewardError("VALIDATION_ERROR", why)
        if key_of(name) in self._categories:
            choices = ", ".join(material.file for material in self._categories[key_of(name)][:10])
            raise StewardError(
                "VALIDATION_ERROR",
                _("{name} is a category.", name=name),
                _("Name one of its files: {choices}.", choices=choices),
            )
        raise StewardError(
            "NOT_FOUND", _("There is no material {name!r}.", name=clip(name, 100)), self._nearest(name)
        )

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
            return _("You have no materials yet: add one first.")
        by_key = {key_of(stem_of(each)): each for each in reversed(self.suggestions)}
        key = key_of(stem_of(name[:100]))
        near = [each for each in by_key if key in each] + get_close_matches(key, by_key, cutoff=0.5)
        if near:
            names = [by_key[each] for each in list(dict.fromkeys(near))[:3]]
            either = reduce(lambda one, other: _("{one} or {other}", one=one, other=other), names)
            return _("Did you mean {name}?", name=either)
        names = self.suggestions
        return _("You have: {names}", names=", ".join(names[:10]) + (", …" if len(names) > 10 else "."))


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
        (row.name, problem_of(row) or _("{name} is still being read. Try again shortly.", name=row.name))
        for row in unread_files(tx)
    ]
    return Catalogue(known, waiting)


def unread_files(tx: Transaction) -> Sequence[Row]:
    # The pages of a scan that is half read are no small column.
    problem_data = case((unread.c.problem.is_not(None), unread.c.recognised)).label("problem_data")
    return tx.all(
        select(unread.c.name, unread.c.category, unread.c.problem, problem_data).order_by(unread.c.name)
    )


def problem_columns(problem: str) -> dict[str, Any]:
    """Those of an unread file that was refused."""
    return {"problem": str(problem), "recognised": {"problem": as_data(problem)}, "content": b""}


def problem_of(row: Row) -> str | None:
    problem: str | None = row.problem and from_data(row.problem_data.get("problem", row.problem))
    return problem


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Names and files come in several arguments, so only the operation knows which one a refusal is about."""
    try:
        yield
    except StewardError as error:
        if error.code in ("VALIDATION_ERROR", "NOT_FOUND", "TOO_LARGE"):
            error.field = error.field or field
        raise
