"""What an exam covers: files, categories and imported banks, or else everything."""

from collections.abc import Iterable, Sequence

from pydantic import Field
from sqlalchemy import select

from steward.core.calls.models import Result
from steward.core.i18n.messages import _
from steward.core.storage.database import Transaction
from steward.core.text import clip
from steward.study.library.catalogue import Catalogue, Selection, key_of, lineage
from steward.study.practice import bank, pool
from steward.study.practice.pool import Item
from steward.study.results import Source
from steward.study.tables import cards, questions

Mention = tuple[str, str | None]
"""A name, and its pages."""

LAST_PAGE = 999_999


class Syllabus(Result):
    """It keeps names, so that it follows a file's new version and a category's new files."""

    files: dict[str, list[tuple[int, int]]] = Field(default_factory=dict)
    """The spans of pages, by path."""
    categories: list[str] = Field(default_factory=list)
    banks: list[str] = Field(default_factory=list)

    @classmethod
    def of(cls, tx: Transaction, known: Catalogue, mentions: Iterable[Mention]) -> "Syllabus":
        syllabus, banks = cls(), {key_of(each.name): each.name for each in bank.listed(tx)}
        filed = (tx.scalars(select(table.c.category).distinct()) for table in (cards, questions))
        categories = {parent for each in filed for category in each for parent in lineage(category)}
        categories |= known.categories.keys()
        for name, pages in mentions:
            key = key_of(name).rstrip("/")
            named = [each for each in categories if key in (key_of(each), key_of(each.rpartition("/")[2]))]
            if named and not pages:
                syllabus.categories = sorted({*syllabus.categories, *named})
            elif key in banks:
                syllabus.banks = sorted({*syllabus.banks, banks[key]})
            else:
                chosen = Selection.of(known.file(name), pages)
                span = chosen.first, chosen.last if pages else LAST_PAGE
                syllabus.files.setdefault(chosen.material.path, []).append(span)
        return syllabus

    @property
    def is_everything(self) -> bool:
        return not (self.files or self.categories or self.banks)

    @property
    def title(self) -> str:
        names = [*self.categories, *(path.rpartition("/")[2] for path in self.files), *self.banks]
        return clip(", ".join(names), 80) or _("All your materials")

    def selections(self, known: Catalogue) -> list[Selection]:
        return [
            Selection(material, first, min(last, material.pages))
            for material in known.materials
            for first, last in self._spans(material.category, material.path)
        ]

    def covers(self, category: str, bank: str | None, source: Source) -> bool:
        """An item counts by where it is filed, and by the page that it cites."""
        if self._holds(category) or bank in self.banks:
            return True
        spans = self._spans(source.category, source.path) if source.file else []
        return any(first <= (source.page or 1) <= last for first, last in spans)

    def items(self, tx: Transaction) -> list[Item]:
        return [each for each in pool.items(tx) if self.covers(each.category, each.bank, each.source)]

    def _holds(self, category: str) -> bool:
        return self.is_everything or any(each in self.categories for each in lineage(category))

    def _spans(self, category: str, path: str) -> Sequence[tuple[int, int]]:
        return [(1, LAST_PAGE)] if self._holds(category) else self.files.get(path, [])
