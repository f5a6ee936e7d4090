"""A syllabus cut into sections, each with its items, and how well each is known."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import Literal

from sqlalchemy import func, select

from steward.core import clock
from steward.core.calls.models import Result
from steward.core.storage.database import Transaction
from steward.study.library import catalogue, contents
from steward.study.library.catalogue import Material
from steward.study.planning.syllabus import Syllabus
from steward.study.practice.pool import Item
from steward.study.tables import passages, readings

Status = Literal["unread", "untested", "weak", "known"]

PAGES_IN_A_SECTION = 4
CHARACTERS_A_MINUTE = 700
"""Reading to learn: about 110 words."""
ANSWERS_TO_BE_KNOWN = 3
SHARE_MISSED_IF_WEAK = 0.2


class Standing(Result):
    id: str
    heading: str | None
    file: str | None
    category: str
    pages: str | None
    status: Status
    items: int
    answered: int
    missed: int


@dataclass
class Section:
    """What stands under one heading. One with no material holds a category's items that cite no page."""

    id: str
    category: str
    material: Material | None = None
    heading: str | None = None
    pages: range = range(0)
    minutes: float = 0
    read_at: datetime | None = None
    items: list[Item] = field(default_factory=list)

    @property
    def standing(self) -> Standing:
        answered = sum(bool(each.tries) for each in self.items)
        missed = sum(each.is_missed for each in self.items)
        enough = max(ANSWERS_TO_BE_KNOWN, len(self.items) / 2)
        status: Status = "unread" if self.material and not self.read_at else "untested"
        if missed > SHARE_MISSED_IF_WEAK * answered:
            status = "weak"
        elif answered and answered >= (enough if status == "unread" else min(enough, len(self.items))):
            status = "known"
        return Standing(
            id=self.id,
            heading=self.heading,
            file=self.material.file if self.material else None,
            category=self.category,
            pages=contents.page_ranges(self.pages) or None,
            status=status,
            items=len(self.items),
            answered=answered,
            missed=missed,
        )


def of(tx: Transaction, syllabus: Syllabus) -> list[Section]:
    """In reading order."""
    by_path: dict[str, list[Section]] = {}
    for material, spans in groupby(syllabus.selections(catalogue.load(tx)), lambda each: each.material):
        wanted = {page for each in spans for page in range(each.first, each.last + 1)}
        by_path[material.path] = [each for each in _cut(tx, material) if not wanted.isdisjoint(each.pages)]
    pageless: dict[str, list[Item]] = defaultdict(list)
    for item in syllabus.items(tx):
        home = _home(item, by_path.get(item.source.path, []))
        (home.items if home else pageless[item.category]).append(item)
    found = [section for each in by_path.values() for section in each]
    read_at = dict(tuple(row) for row in tx.all(select(readings.c.section_id, readings.c.read_at)))
    for section in found:
        section.read_at = read_at.get(section.id)
    return found + [Section(_id(name), name, items=items) for name, items in sorted(pageless.items())]


def counts(sections: Sequence[Section]) -> dict[Status, int]:
    found = Counter(each.standing.status for each in sections)
    statuses: tuple[Status, ...] = ("unread", "untested", "weak", "known")
    return {status: found[status] for status in statuses}


def mark(tx: Transaction, sections: Sequence[Section], is_read: bool) -> None:
    for each in sections:
        if is_read:
            tx.put(readings, section_id=each.id, read_at=each.read_at or clock.now())
        else:
            tx.execute(readings.delete().where(readings.c.section_id == each.id))


def _cut(tx: Transaction, material: Material) -> Iterator[Section]:
    """An id comes from the heading, so what was read stays read when a page is added before it."""
    sizes = select(passages.c.page, passages.c.heading, func.length(passages.c.text).label("size"))
    rows = tx.all(sizes.where(passages.c.material_id == material.id).order_by(passages.c.number))
    uses: Counter[str | None] = Counter()
    for heading, under_it in groupby(rows, lambda row: row.heading):
        run, parts = list(under_it), defaultdict(list)
        for row in run:
            parts[(row.page - run[0].page) // PAGES_IN_A_SECTION].append(row)
        for part in parts.values():
            uses[heading] += 1
            minutes = max(sum(row.size for row in part) / CHARACTERS_A_MINUTE, 0.5)
            section_id = _id(f"{material.path}#{heading}#{uses[heading]}")
            pages = range(part[0].page, part[-1].page + 1)
            yield Section(section_id, material.category, material, heading, pages, minutes)


def _home(item: Item, sections: Sequence[Section]) -> Section | None:
    heading, page = item.source.heading, item.source.page or 1
    named = [each for each in sections if each.heading == heading] or sections
    return min(named, key=lambda each: max(each.pages[0] - page, page - each.pages[-1], 0), default=None)


def _id(name: str) -> str:
    return "s" + hashlib.sha256(name.encode()).hexdigest()[:11]
