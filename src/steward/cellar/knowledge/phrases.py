"""Reading the data files, and finding their names in a text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Generic, NamedTuple, TypeVar

from steward.cellar.names import NAMES_CACHED, loose

T = TypeVar("T")


def records(file: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each line's indentation, and its `width` cells. Cells are parted by `|`, and `#` starts a comment."""
    for line in (files(__package__) / "data" / file).read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.lstrip().startswith("#"):
            cells = [cell.strip() for cell in line.split("|")]
            yield len(line) - len(line.lstrip()), cells + [""] * (width - len(cells))


def listed(cell: str, separator: str = ",") -> list[str]:
    return [part.strip() for part in cell.split(separator) if part.strip()]


class Found(NamedTuple, Generic[T]):
    value: T
    start: int
    end: int
    """Counted in words."""


class Phrases(Generic[T]):
    """Values by name, whatever the accents, case and punctuation."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self.by_name: dict[str, T] = {}
        self.find = lru_cache(NAMES_CACHED)(self._find)
        self._longest: dict[str, int] = {}
        for name, value in entries:
            words = loose(name).split()
            self.by_name.setdefault(" ".join(words), value)
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def get(self, name: str) -> T | None:
        return self.by_name.get(loose(name))

    def _find(self, text: str) -> Sequence[Found[T]]:
        """The names in a text, from left to right. The longest wins: Petite Syrah is not Syrah."""
        words, found, free_from = loose(text).split(), [], 0
        for start, word in enumerate(words):
            if word not in self._longest or start < free_from:
                continue
            for end in range(min(start + self._longest[word], len(words)), start, -1):
                if (name := " ".join(words[start:end])) in self.by_name:
                    found.append(Found(self.by_name[name], start, end))
                    free_from = end
                    break
        return tuple(found)

    def values_in(self, text: str) -> list[T]:
        found = self.find(text)
        return list(dict.fromkeys([each.value for each in found])) if found else []

    def without(self, text: str) -> str:
        """The text's other words, with a 0 where a name was, so that its neighbours do not join."""
        words = loose(text).split()
        for found in reversed(self.find(text)):
            words[found.start : found.end] = ["0"]
        return " ".join(words)
