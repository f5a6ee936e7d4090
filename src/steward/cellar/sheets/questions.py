"""Columns that an import cannot do without, and so asks about."""

import re

from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.sheets.report import Question
from steward.cellar.sheets.table import Table

MOST = 0.7
LONGEST_NAME_IN_WORDS = 6

_COUNT = re.compile(r"\d{1,3}(?:[.,]0+)?(?: ?[^\W\d]+\.?)?")
_OF_BOTTLES = re.compile(r"bott|btl|flasche|bouteille|\bfl\b", re.IGNORECASE)
_A_NUMBERING = re.compile(r"(?:id|n[or°º]?\.?|#|pos\.?)", re.IGNORECASE)


def about(table: Table) -> list[Question]:
    """Unread, a count would become one bottle for each row, and two producers' wines one wine."""
    wanted = {"name": _are_names, "quantity": _are_counts, "winery": _are_names}
    if "winery" in table.columns:
        del wanted["name"]
    if "cases" in table.columns:
        wanted["quantity" if "quantity" in table.columns else "case_size"] = wanted.pop("quantity")
    found = _by_the_case(table)
    for field, fits in wanted.items():
        for at in table.unread if field not in table.columns else []:
            if (
                not _A_NUMBERING.fullmatch(table.header[at])
                and (cells := table.cells(at)[:200])
                and fits(cells)
            ):
                found.setdefault(at, field)
    if table.columns.keys() & {"price", "total_price", "quantity_bought"} == {"total_price"}:
        found |= {at: "quantity_bought" for at in table.unread if _exceeds_the_stock(table, at)}
    return [Question(title=table.header[at], may_hold=field) for at, field in sorted(found.items())]


def _by_the_case(table: Table) -> dict[int, str]:
    """Beside cases, a plain "Quantity" or "Price" may be of cases or of bottles."""
    if table.columns.keys().isdisjoint({"cases", "case_size"}):
        return {}
    return {
        at: other
        for field, other in (("quantity", "cases"), ("price", "case_price"))
        if other not in table.columns
        and (at := table.columns.get(field)) is not None
        and not (table.is_chosen(at) or _OF_BOTTLES.search(table.header[at]))
    }


def _exceeds_the_stock(table: Table, at: int) -> bool:
    """A row's total was paid for the bottles that were bought, and some may have gone since."""
    if (stock := table.columns.get("quantity")) is None or _A_NUMBERING.fullmatch(table.header[at]):
        return False
    rows = (line.cells for line in table.lines[:200] if len(line.cells) > max(at, stock))
    gone = [
        int(cells[at]) - int(cells[stock])
        for cells in rows
        if all(re.fullmatch(r"\d{1,3}", cells[each]) for each in (at, stock))
    ]
    return any(gone) and min(gone) >= 0


def _are_counts(cells: list[str]) -> bool:
    return sum(bool(_COUNT.fullmatch(cell)) for cell in cells) >= MOST * len(cells)


def _are_names(cells: list[str]) -> bool:
    return sum(map(_is_a_name, cells)) >= MOST * len(cells)


def _is_a_name(cell: str) -> bool:
    is_something_else = regions.named(cell) or grapes.named(cell) or vocabulary.terms().get(cell)
    is_short = sum(map(str.isalpha, cell)) > 2 and len(cell.split()) <= LONGEST_NAME_IN_WORDS
    return (
        is_short
        and cell[0].isalpha()
        and not is_something_else
        and cell.lower() not in ("yes", "true", "false", "oui", "non", "nein")
    )
