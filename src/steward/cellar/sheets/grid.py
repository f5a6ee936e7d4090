"""A file's cells as text, however it was saved."""

import csv
import io
import re
import warnings
import zipfile
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from steward.cellar.amounts import CURRENCIES
from steward.core.capped import Caps
from steward.core.decoding import Decoded, decode, with_plain_line_ends
from steward.core.errors import StewardError

MAX_MEGABYTES = 20
MAX_UNPACKED_MEGABYTES = 200
MAX_ROWS = 20_000
MAX_COLUMNS = 300
LONGEST_LINE = 1_000_000
LAST_LINE = 1_048_576
"""As in Excel. Empty lines count."""
CELLS_CACHED = 10_000
SEPARATORS = (",", ";", "\t", "|")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

CAPS = Caps(seconds=60, memory_mb=500)

_ZIP = b"PK\x03\x04"
_EMPTY_ROW = re.compile(rb"<row\b[^<>]*+(?:(?<=/)>|>(?:<c\b[^<>]*+(?:(?<=/)>|></c>))*+</row>)")
# From column LA on, which is past the last that is read.
_FAR_CELL = re.compile(rb'<c r="(?:[L-Z][A-Z]|[A-Z]{3})\d+"[^<>]*+(?:(?<=/)>|>(?:[^<]++|<(?!/?c\b))*+</c>)')
_CURRENCY_IN_FORMAT = re.compile(r'\[\$([^\]-]+)|"\s*([^"]+?)\s*"|([€£])')


class Line(NamedTuple):
    number: int
    cells: list[str]


class Grid(NamedTuple):
    """A workbook's sheet, an archive's file, or a text file cut at one of the separators."""

    name: str
    lines: list[Line]
    open_quote: int | None = None
    """The line in which a quote opens that is never closed."""
    decoded: Decoded | None = None
    """None for a workbook."""


def check_size(content: bytes) -> None:
    if len(content) > MAX_MEGABYTES * 10**6:
        raise too_large(f"That file has over {MAX_MEGABYTES} MB.")


def too_large(cause: str, next_step: str = "Split it.") -> StewardError:
    return StewardError("TOO_LARGE", cause, next_step, field="file")


def caps_for(content: bytes) -> Caps | None:
    return CAPS if content.startswith(_ZIP) else CAPS.for_text(content)


def read(content: bytes, encoding: str | None) -> list[Grid]:
    """Every way to see the file as a table. The one with the best header is the right one."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise _unreadable("That is an old or password-protected Excel file.")
    if not content.startswith(_ZIP):
        return _text_grids("", content, encoding)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 10**6:
                raise too_large(f"That file unpacks to over {MAX_UNPACKED_MEGABYTES} MB.")
            if "xl/workbook.xml" in archive.namelist():
                return _workbook_grids(archive)
            grids = _archive_grids(archive, encoding)
    except (StewardError, MemoryError):
        raise
    except Exception as error:  # Neither zipfile nor openpyxl has one error for a damaged file.
        raise _unreadable("That workbook or archive is damaged.") from error
    if not grids:
        raise _unreadable("That is neither an Excel workbook nor an archive of CSV files.")
    return grids


def _unreadable(cause: str) -> StewardError:
    return StewardError("VALIDATION_ERROR", cause, "Save the list as CSV or xlsx.", field="file")


def _too_long() -> StewardError:
    return too_large(f"That table goes on past line {LAST_LINE:,}.", "Copy the wines to a new sheet.")


def _archive_grids(archive: zipfile.ZipFile, encoding: str | None) -> list[Grid]:
    # Vivino's archive has the stock in cellar.csv, which sorts first.
    tables = sorted(name for name in archive.namelist() if name.endswith(".csv") and "__MACOSX" not in name)
    if sum(archive.getinfo(name).file_size for name in tables) > MAX_MEGABYTES * 10**6:
        raise too_large(f"The CSV files in that archive unpack to over {MAX_MEGABYTES} MB.")
    return [
        grid
        for name in tables[:20]
        for grid in _text_grids(name.rpartition("/")[2], archive.read(name), encoding)
    ]


def _text_grids(name: str, content: bytes, encoding: str | None) -> list[Grid]:
    if content.startswith(b"%PDF"):
        raise _unreadable("That is not a table of text.")
    decoded = decode(content, encoding)
    text = with_plain_line_ends(decoded.text).rstrip("\x1a\0")
    if re.match(r"\s*<(?:!doctype|html|head|body|table|meta|\?xml)", text, re.IGNORECASE):
        raise StewardError(
            "VALIDATION_ERROR",
            "That is an HTML page, not an export.",
            "Log in to the site, and export again.",
            field="file",
        )
    if "\0" in text:
        raise _unreadable("That is not a table of text.")
    if text.count("\n") > LAST_LINE:
        raise _too_long()
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > LONGEST_LINE:
            raise too_large(f"Line {number} has over {LONGEST_LINE:,} characters.", "Give each wine a line.")
    return [
        _cut(name, text, separator)._replace(decoded=decoded)
        for separator in SEPARATORS
        if separator in text[:20_000] or separator == ","
    ]


def _cut(name: str, text: str, separator: str) -> Grid:
    csv.field_size_limit(MAX_MEGABYTES * 10**6)
    # A line added at the end shows whether the last quote was closed.
    reader = csv.reader(io.StringIO(f"{text}\n\x1e"), delimiter=separator, skipinitialspace=True)
    lines: list[Line] = []
    # Cells that repeat become one string, which is quicker to send from the child process.
    number, clean = 1, lru_cache(CELLS_CACHED)(_cleaned)
    for cells in reader:
        if cells and cells[-1].endswith("\n\x1e"):
            return Grid(name, lines, open_quote=number)
        if any(cells) and any(cleaned := list(map(clean, cells[:MAX_COLUMNS]))):
            lines.append(Line(number, cleaned))
        if len(lines) > 2 * MAX_ROWS:
            break
        number = reader.line_num + 1
    return Grid(name, lines)


def _cleaned(cell: str) -> str:
    """Without what only steers a spreadsheet: `="0012"`, and the apostrophe that disarms a formula."""
    cell = cell.strip().strip("\u200b\ufeff")
    if cell[:1] not in "='":
        return cell
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]
    return cell[1:] if cell.startswith("'") and cell[1:].startswith((*FORMULA_STARTS, "'")) else cell


def _workbook_grids(archive: zipfile.ZipFile) -> list[Grid]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(_without_empty_rows(archive), read_only=True, data_only=True)
        return [
            Grid(sheet.title, _sheet_lines(sheet))
            for sheet in workbook.worksheets
            if sheet.sheet_state == "visible"
        ]


def _without_empty_rows(archive: zipfile.ZipFile) -> io.BytesIO:
    """Formatting a column can write a million of them, and openpyxl reads each cell up to a row's last."""
    slim = io.BytesIO()
    with zipfile.ZipFile(slim, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            if name.startswith("xl/worksheets/"):
                part = _EMPTY_ROW.sub(b"", _FAR_CELL.sub(b"", part))
            copy.writestr(name, part)
    return slim


def _sheet_lines(sheet: Any) -> list[Line]:
    # Some programs write a wrong size into the file.
    sheet.reset_dimensions()
    lines = []
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > LAST_LINE:
            raise _too_long()
        if row and any(cells := [_cell_text(cell) for cell in row[:MAX_COLUMNS]]):
            lines.append(Line(number, cells))
        if len(lines) > 2 * MAX_ROWS:
            break
    return lines


def _cell_text(cell: Any) -> str:
    if (value := cell.value) is None:
        return ""
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _cleaned(str(value).replace("\0", ""))
    # A number cell is never ambiguous, so it must not come out with exactly three decimals.
    text = re.sub(r"\.\d{3}$", r"\g<0>0", f"{value:.6f}".rstrip("0").rstrip("."))
    signs = ("".join(found).strip() for found in _CURRENCY_IN_FORMAT.findall(cell.number_format or ""))
    return next((f"{sign} {text}" for sign in signs if sign.rstrip(".").lower() in CURRENCIES), text)
