"""A whole file: its rows, those that cannot be taken, and what was assumed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median_low

from steward.cellar import amounts
from steward.cellar.collection import stock, twins
from steward.cellar.names import LOST_LETTER, field_title, full_name, key
from steward.cellar.parsing.naming import wine_signs
from steward.cellar.sheets import formats, questions, table
from steward.cellar.sheets.cells import Cells, Conventions
from steward.cellar.sheets.entries import Entry
from steward.cellar.sheets.report import Column, Problem, Question, Reading
from steward.cellar.sheets.rows import RowReader
from steward.cellar.sheets.table import Table
from steward.cellar.wine import Description, described
from steward.core.i18n.messages import by_audience, joined
from steward.core.text import clip, counted

NAMES_SHOWN = 5
SAMPLE_ROWS = 3
UNCLEAR_TWIN = "several wines have this name; give its type or region"

_SUMS = {
    "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "zwischensumme", "totale",
    "somme",
}  # fmt: skip
_ONLY_OF_WINES = ("vintage", "winery", "bottle_size", "wine_type", "region", "grapes", "window")
_PRICES_ARE = {"price": "per bottle", "case_price": "per case", "total_price": "for the whole row"}
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_CHARGES = re.compile(
    r"\b(?:shipping|delivery|postage|freight|carriage|handling|packaging|tax|vat|duty|discount|voucher|"
    r"deposit|fees?|"
    r"\w*versand\w*|\w*kosten|liefer\w+|fracht|porto|verpackung|\w*zuschlag|mwst|ust|\w*steuer|\w*rabatt|"
    r"pfand|gutschein|insurance|\w*versicherung|assurance|assicurazione|\w*gebuhr\w*|transport\w*|"
    r"rundung|frais|livraison|emballage|tva|remise|spedizione|spese|trasporto|iva|sconto|imballo)\b"
)


@dataclass
class Sheet:
    format: formats.Format
    header: list[str]
    choices: table.Choices
    columns: list[Column]
    """Of a person's own sheet. A program's columns are fixed."""
    questions: list[Question]
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    assumed_encoding: str | None = None

    def refuse(self, entries: Sequence[Entry], reason: str) -> None:
        lines = {entry.line for entry in entries}
        self.entries = [entry for entry in self.entries if entry.line not in lines]
        self.problems += [
            Problem(line=entry.line, wine=clip(entry.wine["name"], 80), reason=reason) for entry in entries
        ]

    def copy(self) -> "Sheet":
        """For one attempt at importing it, which adds its own problems and warnings."""
        return replace(self, problems=[*self.problems], warnings=[*self.warnings])


def read(found: Table, reading: Reading, currency: str) -> Sheet:
    kind = formats.recognise(found)
    columns, asked = (_columns(found), questions.about(found)) if kind.program == "sheet" else ([], [])
    if not (found.columns.keys() & {"name", "winery"} or any(each.may_hold == "name" for each in asked)):
        raise table.no_header()
    sheet = Sheet(kind, found.header, found.choices, columns, asked)
    conventions = Conventions(found, reading.decimal, reading.dates)
    if kind.program == "cellartracker":
        conventions.dates = conventions.dates or "mdy"
    reader = RowReader(kind, currency)
    rows = [Cells(found, line, conventions, verbatim=kind.program == "steward") for line in found.lines]
    for row in rows:
        if kind.program == "sheet" and key(next(filter(None, row.line.cells))) in _SUMS:
            sheet.assumptions.append(f"Line {row.line.number} is a sum, not a wine.")
            continue
        if kind.program == "sheet" and _is_a_charge(row):
            sheet.assumptions.append(
                f"Line {row.line.number} ({clip(row.text('name'), 60)}) is a charge, not a wine."
            )
            continue
        try:
            sheet.entries.append(reader.entry(row))
            sheet.warnings += [f"Line {row.line.number}: {warning}" for warning in reader.warnings]
        except ValueError as error:
            sheet.problems.append(
                Problem(line=row.line.number, wine=clip(row.text("name"), 80), reason=str(error))
            )
    _tell_wines_apart(sheet)
    if kind.program == "sheet":
        _refuse_other_grapes(sheet)
    if conventions.rates_out_of_ten:
        sheet.assumptions.append("Ratings are out of 10, and were halved.")
    if found.decoded and (reading.encoding or found.decoded.assumed):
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


def _columns(found: Table) -> list[Column]:
    read_as, lines = {at: name for name, at in found.columns.items()}, found.lines[:SAMPLE_ROWS]
    return [
        Column(
            title=title,
            field=read_as.get(at),
            samples=[clip("".join(line.cells[at : at + 1]), 60) for line in lines],
        )
        for at, title in enumerate(found.header)
        if title
    ]


def _is_a_charge(row: Cells) -> bool:
    """Porto is postage too, so the row must have nothing else that a wine has."""
    if any(map(row.text, _ONLY_OF_WINES)) or any(_YEAR.fullmatch(cell) for cell in row.line.cells):
        return False
    name = key(row.text("name"))
    rest = _CHARGES.sub("", name)
    return rest != name and not wine_signs(rest) and not _YEAR.search(rest)


def _tell_wines_apart(sheet: Sheet) -> None:
    """Rows of one name are several wines, and get identities of their own, if type or appellation differs."""
    namesakes, unclear = defaultdict(list), []
    for entry in sheet.entries:
        namesakes[entry.identity].append(entry)
    for entries in namesakes.values():
        rows = [(entry, described(entry.wine)) for entry in entries] if len(entries) > 1 else []
        if len({(wine.wine_type, wine.region) for _, wine in rows}) < 2:
            continue
        distinct: list[Description] = []
        for _, wine in sorted(rows, key=lambda row: not (row[1].wine_type and row[1].region)):
            if any(twins.marks(wine)) and all(twins.differ(wine, other) for other in distinct):
                distinct.append(wine)
        if len(distinct) < 2:
            continue
        sheet.assumptions.append(
            f"These are different wines: {'; '.join(map(twins.told_apart, distinct[:NAMES_SHOWN]))}."
        )
        for entry, wine in rows:
            if len(fitting := [each for each in distinct if not twins.differ(wine, each)]) == 1:
                entry.identity += "/{}/{}".format(*twins.marks(fitting[0]))
            else:
                unclear.append(entry)
    sheet.refuse(unclear, UNCLEAR_TWIN)


def _refuse_other_grapes(sheet: Sheet) -> None:
    first: dict[str, Entry] = {}
    clashing = {
        entry.identity
        for entry in sheet.entries
        if entry.wine.get("grapes")
        and (earlier := first.setdefault(entry.identity, entry)).wine["grapes"] != entry.wine["grapes"]
        and twins.grapes_clash(described(earlier.wine), described(entry.wine))
    }
    sheet.refuse(
        [entry for entry in sheet.entries if entry.identity in clashing],
        "rows of this name have different grapes; put the grape in the name",
    )


def _assumptions(sheet: Sheet, found: Table, rows: list[Cells], currency: str) -> list[object]:
    program = sheet.format.program
    taken = {entry.line for entry in sheet.entries if entry.lot.price is not None}
    priced = [row for row in rows if row.line.number in taken]
    column = found.price_field
    unnamed = not found.unit(column) and any(
        not (row.text("currency") or row.price(column)[1]) for row in priced
    )
    read_as = ", ".join(
        f"{found.header[at]} as {field_title(name)}"
        for name, at in sorted(found.columns.items(), key=lambda each: each[1])
    )
    unread = [title for at, title in enumerate(found.header) if title and at not in found.columns.values()]
    pending = sum(entry.bottles.pending for entry in sheet.entries)

    def cells(field: str) -> set[str]:
        return {row.text(field) for row in rows} if found.position(field) is not None else set()

    return [
        sheet.format.assumption,
        found.other_sheets
        and joined(
            f"Only {found.name} was read. Import {', '.join(found.other_sheets)}",
            by_audience("with --sheet.", page="by naming it under “Sheet”."),
        ),
        program == "sheet" and f"Columns were read so: {read_as}.",
        program == "sheet"
        and unread
        and f"These columns were not read: {clip(', '.join(unread), 500).rstrip('.')}.",
        program == "sheet" and priced and f"Prices are {_PRICES_ARE[column]}.",
        unnamed and f"Prices that name no currency are in {currency}.",
        any("$" in row.text(column) for row in priced)
        and "A plain $ is US dollars, unless the currency is another dollar.",
        program == "cellartracker" and "A price of 0 is one that was not recorded.",
        program == "sheet"
        and "status" in found.columns
        and "A status that says neither ordered, wished for, drunk nor sold counts as in stock.",
        pending and f"On order, and so not in stock: {counted(pending, 'bottle')}.",
        any(cell.isdigit() and cell != "0" for cell in cells("window"))
        and "A window of one year was read as the last year to drink.",
        any(len(cell.partition(".")[0]) > 1 for cell in cells("rating"))
        and "Scores are kept, and count as stars: 90 of 100 and 17 of 20 are 4.",
        any(key(cell) == "jeroboam" for cell in cells("bottle_size")) and amounts.JEROBOAM,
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
