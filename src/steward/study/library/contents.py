"""Reading a material's pages and passages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from sqlalchemy import Executable, bindparam, select, union_all

from steward.core.storage.database import Row, Transaction
from steward.study.library.catalogue import DEFAULT_CATEGORY, Material, Selection
from steward.study.tables import originals, pages, passages

_PASSAGES_BETWEEN = (
    select(passages)
    .where(
        passages.c.material_id == bindparam("id"),
        passages.c.page.between(bindparam("first"), bindparam("last")),
    )
    .order_by(passages.c.number)
)


@dataclass(frozen=True)
class Passage:
    """Text that came with a request has no file and no page."""

    text: str
    file: str | None = None
    category: str = DEFAULT_CATEGORY
    page: int | None = None
    page_label: str | None = None
    heading: str | None = None
    has_figure: bool | None = None
    has_table: bool | None = None
    """Like `has_figure`, it is of the whole page."""
    bold: tuple[str, ...] = ()
    """In formats whose text does not show it."""

    @classmethod
    def of(cls, material: Material, row: Row) -> "Passage":
        return cls(
            row.text,
            material.file,
            material.category,
            row.page,
            row.page_label,
            row.heading,
            row.has_figure,
            row.has_table,
            tuple(row.bold or ()),
        )


def original(tx: Transaction, material: Material) -> bytes:
    """Empty if the material has gone since it was looked up."""
    return tx.scalar(select(originals.c.content).where(originals.c.material_id == material.id)) or b""


def pages_in(tx: Transaction, selection: Selection) -> Sequence[Row]:
    chosen = (
        pages.c.material_id == selection.material.id,
        pages.c.number.between(selection.first, selection.last),
    )
    return tx.all(select(pages).where(*chosen).order_by(pages.c.number))


def passages_in(tx: Transaction, selections: Iterable[Selection]) -> list[Passage]:
    found = (
        Passage.of(each.material, row)
        for each in selections
        for row in tx.all(_PASSAGES_BETWEEN, {"id": each.material.id, "first": each.first, "last": each.last})
    )
    return list(dict.fromkeys(found))


def passages_at(tx: Transaction, places: Sequence[tuple[Material, int]]) -> list[Passage]:
    if not places:
        return []
    keys: dict[str, object] = {}
    for place, (material, number) in enumerate(places):
        keys |= {f"id{place}": material.id, f"number{place}": number}
    rows = {(row.material_id, row.number): row for row in tx.all(_by_keys(len(places)), keys)}
    return [Passage.of(material, rows[material.id, number]) for material, number in places]


def page_ranges(numbers: Iterable[int]) -> str:
    """As in "3-5, 9"."""
    runs = groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    return ", ".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


@cache
def _by_keys(count: int) -> Executable:
    """A union, since SQLite answers `(a, b) IN (…)` by reading all of the owner's rows."""
    return union_all(
        *(
            select(passages).where(
                passages.c.material_id == bindparam(f"id{place}"),
                passages.c.number == bindparam(f"number{place}"),
            )
            for place in range(count)
        )
    )
