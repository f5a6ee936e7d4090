"""Reading one row of a table as a wine and its bottles."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from steward.cellar import amounts
from steward.cellar.collection.places import AXES, Place
from steward.cellar.collection.stock import Lot
from steward.cellar.fields import MAX_BOTTLES, WINDOW, Name, Priced, WineFields
from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.names import field_title, key
from steward.cellar.parsing.sentence import BRIDGED, Sentence
from steward.cellar.parsing.years import take_vintage
from steward.cellar.sheets import windows
from steward.cellar.sheets.cells import Cells
from steward.cellar.sheets.entries import Details, Entry, Estimate, Note
from steward.cellar.sheets.formats import Bottles, Format
from steward.cellar.wine import identity_in
from steward.core.calls.arguments import refusal_of
from steward.core.calls.models import Input
from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.i18n.translation import Reader
from steward.core.text import clip

T = TypeVar("T")
M = TypeVar("M", bound=Input)

_NON_VINTAGE = {
    "nv", "n v", "non vintage", "nonvintage", "oj", "o j", "ohne jahrgang", "sa", "s a", "1001", "8888",
}  # fmt: skip
_YES = ("yes", "true", "1", "x")
_NO_YEAR = (1001, 9999)
_REASONS = {
    "drank": "drunk",
    "": "drunk",
    "gift": "gift",
    "gifted": "gift",
    "sold": "sold",
    "broken": "broken",
}


class _Named(Input):
    name: Name
    winery: Name | None = None


class _Readings:
    """What one part of a row came to, with its warnings, by the cells that it has ever looked at."""

    def __init__(self, positions: Collection[int] = ()) -> None:
        self.positions = frozenset(positions)
        self.key = itemgetter(*positions) if positions else lambda cells: None
        self.by_cells: dict[object, tuple[Any, list[str]]] = {}


class RowReader:
    """A fault in the wine's identity or count refuses the row. Any other costs only its cell."""

    _row: Cells

    def __init__(self, kind: Format, currency: str) -> None:
        self._kind = kind
        self._currency = currency
        self._readings: dict[str, _Readings] = defaultdict(_Readings)
        self.warnings: list[str] = []
        """Of the last row."""

    def entry(self, row: Cells) -> Entry:
        self._row, self.warnings = row, []
        if any(row.line.cells[len(row.table.header) :]):
            raise ValueError(
                "it has more cells than the header; put quotes around a cell that holds the separator"
            )
        bottles = self._once(self._bottles)
        wine = self._naming()
        for part in (self._origin, self._style, self._window, self._texts, self._estimate):
            wine.update(self._optional(part) or {})
        paid = self._optional(self._price) or (None, None)
        entry = Entry(
            line=row.line.number,
            wine=wine,
            identity=identity_in(wine),
            bottles=bottles,
            lot=Lot(
                bottles.in_stock, *paid, self._optional(self._bought), clip(row.text("store"), 200) or None
            ),
            place=self._optional(self._place),
            details=self._optional(self._details) or Details(),
        )
        if bottles.consumed:
            entry.consumed_on = self._optional(self._consumed)
            entry.consumed_why = _REASONS.get(row.text("ShortType").lower(), "correction")
            entry.consumed_note = clip(row.text("ConsumptionNote"), 5000) or None
        return entry

    def _once(self, read: Callable[[], T]) -> T:
        """A long sheet repeats its regions, years and prices, so rows that agree share one reading."""
        row, earlier = self._row, self._readings[read.__name__]
        if known := earlier.by_cells.get(earlier.key(row.line.cells)):
            self.warnings += known[1]
            return cast(T, known[0])
        row.looked_at, warned = set(earlier.positions), len(self.warnings)
        value = read()
        if row.looked_at != earlier.positions:
            earlier = self._readings[read.__name__] = _Readings(row.looked_at)
        earlier.by_cells[earlier.key(row.line.cells)] = value, self.warnings[warned:]
        return value

    def _optional(self, read: Callable[[], T]) -> T | None:
        try:
            return self._once(read)
        except ValueError as error:
            self.warnings.append(f"{str(error).rstrip('.')}; that was left out.")
            return None

    def _bottles(self) -> Bottles:
        if max(bottles := self._kind.count(self._row)) > MAX_BOTTLES:
            raise ValueError(f"it has over {MAX_BOTTLES:,} bottles")
        return bottles

    def _naming(self) -> dict[str, Any]:
        row = self._row
        name = row.text("name") or (row.text("winery") and (row.text("appellation") or row.text("winery")))
        if not name:
            raise ValueError("it has no wine name")
        bottling = self._once(self._bottling)
        if "vintage" not in row.table.columns and not bottling.get("non_vintage"):
            vintage, is_none = take_vintage(sentence := Sentence(name))
            if (vintage or is_none) and (
                rest := " ".join(sentence.rest.replace(BRIDGED, " ").split()).strip(" ,")
            ):
                name = rest
                bottling = (
                    bottling | _valid(WineFields, vintage=vintage, non_vintage=is_none or None).stated()
                )
        named = _valid(_Named, name=name, winery=row.text("winery") or None)
        return {"name": named.name, **({"winery": named.winery} if named.winery else {}), **bottling}

    def _bottling(self) -> dict[str, Any]:
        row = self._row
        non_vintage = key(row.text("vintage")) in _NON_VINTAGE or row.text("non_vintage").lower() in _YES
        vintage = None if non_vintage else _year(row, "vintage")
        size = row.text("bottle_size")
        if size[-1:].isdigit() and row.table.unit("bottle_size") in amounts.ML_PER_UNIT:
            size += row.table.unit("bottle_size") or ""
        sizes = {"bottle_size": size or None, "bottle_size_ml": row.whole("bottle_size_ml")}
        return _valid(WineFields, vintage=vintage, non_vintage=non_vintage or None, **sizes).stated()

    def _origin(self) -> dict[str, Any]:
        country, *locale = [part.strip() for part in self._row.text("locale").split(",")]
        named = [self._row.text(level) for level in ("appellation", "sub_region", "region")]
        narrowest_first = list(dict.fromkeys(filter(None, named if any(named) else reversed(locale))))
        # The wider names are kept only where the tables could not tell them from the narrowest.
        if narrowest_first and regions.named(re.sub(r" (?:1er|Grand) Cru$", "", narrowest_first[0])):
            del narrowest_first[1:]
        return _checked(
            region=", ".join(narrowest_first) or None, country=self._row.text("country") or country or None
        )

    def _style(self) -> dict[str, Any]:
        varietal, kind = self._row.text("grapes"), self._row.text("wine_type")
        if self._kind.program == "steward":
            varieties = varietal.split(";")
        elif varietal.endswith("Blend"):
            varieties = [grape.name for grape in grapes.named_in(varietal)]
        else:
            varieties = re.split(r"[,;/+&]| und | and | et ", re.sub(r"\(?(?<!\d)\d+ ?%\)?", "", varietal))
        if kind and not vocabulary.type_named(kind):
            self.warnings.append(f"{clip(kind, 40)!r} is no known type of wine; that was left out.")
        return _checked(
            grapes=[each for each in varieties if each.strip()], wine_type=vocabulary.type_named(kind)
        )

    def _window(self) -> dict[str, Any]:
        row = self._row
        start, end = windows.read(row.text("window"))
        for field in WINDOW:
            try:
                year = _year(row, field)
                start, end = (year or start, end) if field == WINDOW[0] else (start, year or end)
            except ValueError:
                if not re.search(r"\d{4}", row.text(field)):
                    raise
                first, last = windows.read(row.text(field))
                start, end = first or start, last or end
        start, end = (None if year in _NO_YEAR else year for year in (start, end))
        return _checked(drink_window_start=start, drink_window_end=end)

    def _texts(self) -> dict[str, Any]:
        return _checked(
            **{name: self._row.text(name) or None for name in ("notes", "food_pairings", "photo_url")}
        )

    def _bought(self) -> date | None:
        return self._row.day("bought")

    def _consumed(self) -> date | None:
        return self._row.day("ConsumptionDate") or self._row.day("Consumed")

    def _estimate(self) -> dict[str, Any]:
        row = self._row
        if self._kind.program == "cellartracker":
            amount, currency = (
                row.number("Value") or row.number("Valuation") or None,
                row.text("currency") or None,
            )
        else:
            amount, currency = row.price("estimated_value")
        if amount is None:
            return {}
        currency = (
            currency
            or row.text("estimated_value_currency")
            or row.table.unit("estimated_value")
            or row.text("currency")
        )
        return _valid(
            Estimate,
            estimated_value=amount,
            estimated_value_currency=currency or self._currency,
            valued_on=row.day("valued_on"),
        ).model_dump(exclude_none=True)

    def _price(self) -> tuple[Decimal | None, str | None]:
        row = self._row
        amount, currency = row.price(column := row.table.price_field)
        # CellarTracker writes 0 for a price that was never entered.
        if amount is None or (amount == 0 and self._kind.program == "cellartracker"):
            return None, None
        if column == "case_price":
            if not (size := row.whole("case_size")):
                raise ValueError("its price is for a case of no stated size")
            amount /= size
        if column == "total_price":
            amount /= row.whole("quantity_bought") or sum(self._bottles()) or 1
        stated = row.text("currency") or row.table.unit(column)
        usual = amounts.currency(stated) if stated else self._currency
        if re.search(r"(?<![A-Za-z])\$", row.text(column)) and usual in amounts.DOLLARS:
            currency = usual
        if currency and row.text("currency") and currency != usual:
            raise ValueError(f"its price is in {currency}, but its currency is {usual}")
        paid = _valid(
            Details if self._kind.program == "steward" else Priced, price=amount, currency=currency or usual
        )
        return paid.price, paid.currency

    def _place(self) -> Place | None:
        row = self._row
        cellar, words = row.text("cellar"), [row.text("bin")]
        if self._kind.program == "cellartracker" or (not cellar and "bin" in row.table.columns):
            cellar = row.text("location")
        else:
            words.insert(0, row.text("location"))
        coordinates = {axis: row.text(axis) for axis in AXES if row.text(axis)}
        if rack := row.text("rack"):
            if coordinates:
                named = rack if len(rack) > 2 else f"{row.table.header[row.table.columns['rack']]} {rack}"
                cellar = ", ".join(filter(None, (cellar, named)))
            else:
                words.insert(0, rack)
        if not (cellar and all(value.isdigit() for value in coordinates.values())):
            words += [
                f"{row.table.header[row.table.columns[axis]]} {value}" for axis, value in coordinates.items()
            ]
            coordinates = {}
        place = _valid(
            Place, cellar=cellar or None, bin=", ".join(filter(None, words)) or None, **coordinates
        )
        return place if place.is_given else None

    def _details(self) -> Details:
        row = self._row
        if own := row.text("details"):
            try:
                return Details.model_validate_json(own)
            except ValidationError:
                raise ValueError("the cell with Steward's own details is damaged") from None
        rating = row.rating()
        if not (rating or row.text("review")):
            return Details()
        return Details(
            tasting_notes=[
                _valid(Note, rating=rating, notes=row.text("review") or None, tasted_at=row.day("tasted"))
            ]
        )


def _year(row: Cells, column: str) -> int | None:
    return None if (year := row.year(column)) in _NO_YEAR else year


def _checked(**values: Any) -> dict[str, Any]:
    return _valid(WineFields, **values).stated()


def _valid(model: type[M], **values: Any) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        refusal = refusal_of(error, model)
        raise ValueError(" ".join(map(_for_a_person, [refusal, *refusal.others]))) from None


def _for_a_person(fault: StewardError) -> str:
    """Whoever imports a file mends it in a spreadsheet, where there are no arguments to name."""
    title = field_title(fault.field.partition(".")[0]) if fault.field else ""
    return joined(title, Reader("page").say(fault.cause), separator=": ")
