"""Reading one row of a table as a wine and its bottles."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from pydantic import ValidationError

from steward.cellar import amounts
from steward.cellar.collection.places import AXES, Place
from steward.cellar.collection.stock import Lot
from steward.cellar.fields import MAX_BOTTLES, WINDOW, Priced, WineFields
from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.names import field_title, key
from steward.cellar.parsing.sentence import BRIDGED, Sentence
from steward.cellar.parsing.years import take_vintage
from steward.cellar.sheets import windows
from steward.cellar.sheets.cells import Cells
from steward.cellar.sheets.entries import Details, Entry, Estimate, Note
from steward.cellar.sheets.formats import Bottles, Format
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
_NO_YEAR = (1001, 9999)
_REASONS = {
    "drank": "drunk",
    "": "drunk",
    "gift": "gift",
    "gifted": "gift",
    "sold": "sold",
    "broken": "broken",
}


class RowReader:
    """A fault in the wine's identity or count refuses the row. Any other costs only its cell."""

    def __init__(self, row: Cells, kind: Format, currency: str) -> None:
        self._row = row
        self._kind = kind
        self._currency = currency
        self.warnings: list[str] = []

    def entry(self) -> Entry:
        row = self._row
        if any(row.line.cells[len(row.table.header) :]):
            raise ValueError(
                "it has more cells than the header; put quotes around a cell that holds the separator"
            )
        bottles = self._kind.count(row)
        if max(bottles) > MAX_BOTTLES:
            raise ValueError(f"it has over {MAX_BOTTLES:,} bottles")
        wine = _valid(WineFields, **self._identity()).stated()
        for part in (self._origin, self._style, self._window, self._texts):
            wine |= self._optional(partial(_checked, part)) or {}
        if estimate := self._optional(self._estimate):
            wine |= estimate.model_dump(exclude_none=True)
        return Entry(
            line=row.line.number,
            wine=wine,
            bottles=bottles,
            lot=Lot(
                bottles.in_stock,
                *self._optional(partial(self._price, bottles)) or (None, None),
                self._optional(lambda: row.day("bought")),
                clip(row.text("store"), 200) or None,
            ),
            place=self._optional(self._place),
            details=self._optional(self._details) or Details(),
            consumed_on=self._optional(lambda: row.day("ConsumptionDate") or row.day("Consumed"))
            if bottles.consumed
            else None,
            consumed_why=_REASONS.get(row.text("ShortType").lower(), "correction"),
            consumed_note=clip(row.text("ConsumptionNote"), 5000) or None,
        )

    def _optional(self, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except ValueError as error:
            self.warnings.append(f"{str(error).rstrip('.')}; that was left out.")
            return None

    def _identity(self) -> dict[str, Any]:
        row = self._row
        name = row.text("name") or (row.text("winery") and (row.text("appellation") or row.text("winery")))
        if not name:
            raise ValueError("it has no wine name")
        non_vintage = key(row.text("vintage")) in _NON_VINTAGE or row.text("non_vintage").lower() in (
            "yes",
            "true",
            "1",
            "x",
        )
        vintage = None if non_vintage else _year(row, "vintage")
        if "vintage" not in row.table.columns and not non_vintage:
            vintage, is_none = take_vintage(sentence := Sentence(name))
            if (vintage or is_none) and (
                rest := " ".join(sentence.rest.replace(BRIDGED, " ").split()).strip(" ,")
            ):
                name, non_vintage = rest, bool(is_none)
        size = row.text("bottle_size")
        if size[-1:].isdigit() and row.table.unit("bottle_size") in amounts.ML_PER_UNIT:
            size += row.table.unit("bottle_size") or ""
        sizes = {"bottle_size": size or None, "bottle_size_ml": row.whole("bottle_size_ml")}
        return {
            "name": name,
            "winery": row.text("winery") or None,
            "vintage": vintage,
            "non_vintage": non_vintage or None,
            **sizes,
        }

    def _origin(self) -> dict[str, Any]:
        country, *locale = [part.strip() for part in self._row.text("locale").split(",")]
        named = [self._row.text(level) for level in ("appellation", "sub_region", "region")]
        narrowest_first = list(dict.fromkeys(filter(None, named if any(named) else reversed(locale))))
        # The wider names are kept only where the tables could not tell them from the narrowest.
        if narrowest_first and regions.named(re.sub(r" (?:1er|Grand) Cru$", "", narrowest_first[0])):
            del narrowest_first[1:]
        return {
            "region": ", ".join(narrowest_first) or None,
            "country": self._row.text("country") or country or None,
        }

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
        return {
            "grapes": [each for each in varieties if each.strip()],
            "wine_type": vocabulary.type_named(kind),
        }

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
        return {
            field: None if year in _NO_YEAR else year
            for field, year in zip(WINDOW, (start, end), strict=True)
        }

    def _texts(self) -> dict[str, Any]:
        return {name: self._row.text(name) or None for name in ("notes", "food_pairings", "photo_url")}

    def _estimate(self) -> Estimate | None:
        row = self._row
        if self._kind.program == "cellartracker":
            amount, currency = (
                row.number("Value") or row.number("Valuation") or None,
                row.text("currency") or None,
            )
        else:
            amount, currency = row.price("estimated_value")
        if amount is None:
            return None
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
        )

    def _price(self, bottles: Bottles) -> tuple[Decimal | None, str | None]:
        row = self._row
        column = "price" if "price" in row.table.columns else "total_price"
        amount, currency = row.price(column)
        # CellarTracker writes 0 for a price that was never entered.
        if amount is None or (amount == 0 and self._kind.program == "cellartracker"):
            return None, None
        if column == "total_price":
            amount /= bottles.in_stock or 1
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


def _checked(read: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    return _valid(WineFields, **read()).stated()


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
