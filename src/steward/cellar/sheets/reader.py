"""A whole file: its rows, those that cannot be taken, and what was assumed."""

from dataclasses import dataclass, field
from statistics import median_low

from steward.cellar import amounts
from steward.cellar.collection import stock
from steward.cellar.names import LOST_LETTER, field_title, full_name, key
from steward.cellar.sheets import formats, table
from steward.cellar.sheets.cells import Cells, Conventions, DateOrder
from steward.cellar.sheets.entries import Entry
from steward.cellar.sheets.rows import RowReader
from steward.core.calls.models import Result
from steward.core.i18n.messages import by_audience, joined
from steward.core.text import clip, counted

NAMES_SHOWN = 5

_SUMS = {
    "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "zwischensumme", "totale",
    "somme",
}  # fmt: skip


class Problem(Result):
    line: int
    wine: str
    reason: str


@dataclass
class Sheet:
    format: formats.Format
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    assumed_encoding: str | None = None


def read(
    content: bytes,
    currency: str,
    name: str | None,
    decimal: amounts.DecimalMark | None,
    dates: DateOrder | None,
    encoding: str | None = None,
) -> Sheet:
    found = table.find(content, name, encoding)
    sheet = Sheet(kind := formats.recognise(found))
    conventions = Conventions(found, decimal, dates)
    if kind.program == "cellartracker":
        conventions.dates = conventions.dates or "mdy"
    rows = [Cells(found, line, conventions, verbatim=kind.program == "steward") for line in found.lines]
    for row in rows:
        if kind.program == "sheet" and key(next(filter(None, row.line.cells))) in _SUMS:
            sheet.assumptions.append(f"Line {row.line.number} is a sum, not a wine.")
            continue
        reader = RowReader(row, kind, currency)
        try:
            sheet.entries.append(reader.entry())
            sheet.warnings += [f"Line {row.line.number}: {warning}" for warning in reader.warnings]
        except ValueError as error:
            sheet.problems.append(
                Problem(line=row.line.number, wine=clip(row.text("name"), 80), reason=str(error))
            )
    if found.decoded and (encoding or found.decoded.assumed):
        sheet.assumed_encoding = found.decoded.assumed
        sheet.assumptions += filter(None, (found.decoded.remark, _accented_names(sheet.entries)))
    sheet.assumptions += [
        each for each in _assumptions(sheet, found, rows, currency) if each and isinstance(each, str)
    ]
    sheet.warnings += _odd_prices(sheet.entries)
    if damaged := sum(LOST_LETTER in entry.wine["name"] for entry in sheet.entries):
        sheet.warnings.append(
            f"{counted(damaged, 'name')} lost accented letters ({LOST_LETTER}) before this file was "
            "saved. Export it again to mend them."
        )
    return sheet


def _assumptions(sheet: Sheet, found: table.Table, rows: list[Cells], currency: str) -> list[object]:
    program = sheet.format.program
    taken = {entry.line for entry in sheet.entries if entry.lot.price is not None}
    priced = [row for row in rows if row.line.number in taken]
    column = "price" if "price" in found.columns else "total_price"
    unnamed = not found.unit(column) and any(
        not (row.text("currency") or row.price(column)[1]) for row in priced
    )
    read_as = ", ".join(
        f"{found.header[at]} as {field_title(name)}"
        for name, at in sorted(found.columns.items(), key=lambda each: each[1])
    )
    unread = [title for at, title in enumerate(found.header) if title and at not in found.columns.values()]
    pending = sum(entry.bottles.pending for entry in sheet.entries)
    return [
        sheet.format.assumption,
        found.other_sheets
        and joined(
            f"Only {found.name} was read. Import {', '.join(found.other_sheets)}",
            by_audience("with --sheet.", page="by naming it under “Sheet”."),
        ),
        program == "sheet" and f"Columns were read so: {read_as}.",
        program == "sheet" and unread and f"These columns were not read: {clip(', '.join(unread), 500)}.",
        program == "sheet"
        and priced
        and ("Prices are per bottle." if column == "price" else "Prices are for the whole row."),
        unnamed and f"Prices that name no currency are in {currency}.",
        any("$" in row.text(column) for row in priced)
        and "A plain $ is US dollars, unless the currency is another dollar.",
        program == "cellartracker" and "A price of 0 is one that was not recorded.",
        pending and f"Left out for being on order: {counted(pending, 'bottle')}.",
        any(len(row.text("rating").partition(".")[0]) > 1 for row in rows)
        and "Scores out of 100 became stars: 80 is 3, and 90 is 4.",
        any(key(row.text("bottle_size")) == "jeroboam" for row in rows) and amounts.JEROBOAM,
    ]


def _accented_names(entries: list[Entry]) -> str | None:
    """A few, by which a person can tell whether the encoding is right."""
    names = (full_name(entry.wine["name"], entry.wine.get("winery")) for entry in entries)
    accented = list(dict.fromkeys(clip(name, 80) for name in names if not name.isascii()))[:NAMES_SHOWN]
    return f"Names with accents were read so: {'; '.join(accented)}." if accented else None


def _odd_prices(entries: list[Entry]) -> list[str]:
    paid = [
        (entry.line, entry.lot.price, entry.lot.currency)
        for entry in entries
        if entry.lot.price and entry.lot.currency
    ]
    usual = {
        code: median_low(price for _, price, each in paid if each == code)
        for code in {each for *_, each in paid}
    }
    return [
        f"Line {line}: {stock.odd_price(price, code)}"
        for line, price, code in paid
        if price >= stock.ODD_PRICE_FACTOR * usual[code]
    ]
