"""Whose file it is, and what one of its rows stands for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from steward.cellar.names import key
from steward.cellar.sheets.cells import Cells
from steward.cellar.sheets.table import Table
from steward.core.errors import StewardError

Program = Literal["cellartracker", "vivino", "steward", "sheet"]

_ON_ORDER = re.compile(
    r"(?:on |pre ?)?order(?:ed)?|pending|en primeur|bestellt|subskription|(?:en )?commandee?s?|ordinat[aeio]"
)
_GONE = re.compile(
    r"drunk|drank|consumed|finished|gone|sold|(?:aus)?getrunken|verkauft|bue?s?|vendue?s?|(?:bev|vend)ut[aeio]"
)
_WISHED = re.compile(r"wish.*|want(?:ed)?|to buy|wunsch.*|souhait.*|a acheter|da comprare")


class Bottles(NamedTuple):
    in_stock: int = 0
    pending: int = 0
    consumed: int = 0


@dataclass(frozen=True)
class Format:
    program: Program
    name: str
    count: Callable[[Cells], Bottles]
    states_stock: bool = True
    assumption: str | None = None
    states_orders: bool = False


def recognise(table: Table) -> Format:
    if table.has("Available", "Linear"):
        raise StewardError(
            "VALIDATION_ERROR",
            "That is CellarTracker's statistics table, not an inventory.",
            "Export My Cellar, List or Inventory.",
            field="file",
        )
    if table.has("iWine"):
        return _cellartracker(table)
    if table.has("Wine name", "User cellar count"):
        return Format("vivino", "Vivino cellar", _counted)
    if table.has("Wine name", "Regional wine style"):
        said = "This list is of wines scanned or rated, so it adds no bottles. The stock is in cellar.csv."
        return Format("vivino", "Vivino wine list", lambda row: Bottles(), False, said)
    if "details" in table.columns:
        return Format("steward", "Steward export", _counted)
    plain = _by_quantity("sheet", "spreadsheet", table)
    if "status" not in table.columns:
        return plain
    return replace(plain, count=lambda row: _by_status(row, plain.count(row)), states_orders=True)


def _cellartracker(table: Table) -> Format:
    if table.has("iConsumed"):
        return Format(
            "cellartracker", "CellarTracker consumed bottles", lambda row: Bottles(consumed=1), False
        )
    if table.has("BottleState"):
        return Format("cellartracker", "CellarTracker bottles", _by_state, states_orders=True)
    if table.has("iPurchase", "Remaining"):
        rows = table.lines
        delivered = table.position("Delivered")
        any_here = delivered is None or any(row.cells[delivered : delivered + 1] != ["False"] for row in rows)
        return Format(
            "cellartracker",
            "CellarTracker purchases",
            _by_delivery,
            states_stock=any_here,
            states_orders=True,
        )
    if table.has("Barcode") or table.has("iInventory"):
        return Format("cellartracker", "CellarTracker inventory", _one_bottle, states_orders=True)
    return _by_quantity("cellartracker", "CellarTracker list", table)


def _by_quantity(program: Program, name: str, table: Table) -> Format:
    if "cases" in table.columns:
        return Format(program, name, _by_cases)
    if "quantity" in table.columns:
        return Format(program, name, _counted, states_orders=table.has("Pending"))
    return Format(
        program,
        name,
        lambda row: Bottles(1),
        assumption="There is no quantity column, so each row is one bottle.",
    )


def _counted(row: Cells) -> Bottles:
    if (quantity := row.whole("quantity")) is None:
        raise ValueError("it has no quantity")
    return Bottles(quantity, row.whole("Pending") or 0)


def _by_cases(row: Cells) -> Bottles:
    cases, bottles = row.number("cases"), row.whole("quantity")
    if not cases:
        return Bottles() if cases == 0 and not bottles else _counted(row)
    if not (size := row.whole("case_size")):
        if bottles:
            return Bottles(bottles)
        raise ValueError("it does not say how many bottles a case holds")
    if (packed := cases * size) != int(packed):
        raise ValueError(f"{cases} cases of {size} are no whole number of bottles")
    if bottles and bottles != packed:
        raise ValueError(f"its cases hold {int(packed)} bottles, but its quantity is {bottles}")
    return Bottles(int(packed))


def _by_status(row: Cells, counted: Bottles) -> Bottles:
    status = key(row.text("status"))
    if _WISHED.fullmatch(status):
        raise ValueError("it is only wished for; add it as a wish")
    if _ON_ORDER.fullmatch(status):
        return Bottles(pending=counted.in_stock + counted.pending)
    return Bottles() if _GONE.fullmatch(status) else counted


def _by_state(row: Cells) -> Bottles:
    states = {"1": Bottles(in_stock=1), "0": Bottles(consumed=1), "-1": Bottles(pending=1)}
    if row.text("BottleState") not in states:
        raise ValueError("its BottleState is not 1, 0 or -1")
    return states[row.text("BottleState")]


def _by_delivery(row: Cells) -> Bottles:
    remaining = row.whole("Remaining") or 0
    return Bottles(pending=remaining) if row.text("Delivered").lower() == "false" else Bottles(remaining)


def _one_bottle(row: Cells) -> Bottles:
    is_pending = row.text("location") == "(pending)" or row.text("Pending").lower() not in ("", "0", "false")
    return Bottles(pending=1) if is_pending else Bottles(1)
