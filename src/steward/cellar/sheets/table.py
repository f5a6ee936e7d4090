"""Finding the header among a file's lines, and what each column holds."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from steward.cellar import amounts
from steward.cellar.knowledge.phrases import listed, records
from steward.cellar.names import loose
from steward.cellar.sheets import grid
from steward.cellar.sheets.grid import Grid, Line
from steward.core.decoding import Decoded
from steward.core.errors import StewardError, did_you_mean
from steward.core.text import clip

MAX_LINES_ABOVE_HEADER = 30
LONGEST_TITLE = 200


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    lines: list[Line]
    columns: dict[str, int]
    """Each field's position."""
    other_sheets: list[str]
    decoded: Decoded | None

    def position(self, name: str) -> int | None:
        """Where a field is, or the column of that very title."""
        return self.columns[name] if name in self.columns else self._by_title.get(_run_together(name))

    def has(self, *titles: str) -> bool:
        return all(_run_together(title) in self._by_title for title in titles)

    @cached_property
    def _by_title(self) -> dict[str, int]:
        return {_run_together(title): at for at, title in enumerate(self.header)}

    def unit(self, field: str) -> str | None:
        """The currency or measure in a title such as "Preis (CHF)" or "Inhalt in cl"."""
        return _parts(self.header[self.columns[field]])[1] if field in self.columns else None


def find(content: bytes, sheet: str | None, encoding: str | None) -> Table:
    grids = grid.read(content, encoding)
    if sheet:
        names = [each.name for each in grids if each.name]
        if not (grids := [each for each in grids if each.name.lower() == sheet.lower()]):
            raise StewardError(
                "NOT_FOUND",
                f"The file has no sheet {clip(sheet, 60)!r}.",
                did_you_mean(sheet, names),
                field="sheet",
            )
    candidates = [(each, header) for each in grids if (header := _header_of(each))]
    if not candidates:
        raise StewardError(
            "VALIDATION_ERROR",
            "The file has no header with a column for the wine's name.",
            "Add a first line such as: Wine,Winery,Vintage,Quantity,Price",
            field="file",
        )
    first_name = candidates[0][0].name
    chosen, header = max(
        (each for each in candidates if each[0].name == first_name),
        key=lambda each: len(_columns(each[1].cells)),
    )
    if chosen.open_quote:
        raise StewardError(
            "VALIDATION_ERROR",
            f"A quote that opens in line {chosen.open_quote} is never closed.",
            "Close it.",
            field="file",
        )
    lines = [line for line in chosen.lines if line.number > header.number and line.cells != header.cells]
    if len(lines) > grid.MAX_ROWS:
        raise StewardError(
            "TOO_LARGE", f"That file has over {grid.MAX_ROWS:,} rows.", "Split it.", field="file"
        )
    others = [name for name in dict.fromkeys(each.name for each, _ in candidates) if name != first_name]
    return Table(first_name, header.cells, lines, _columns(header.cells), others, chosen.decoded)


def _header_of(candidate: Grid) -> Line | None:
    """Of the first lines, the one that names the most known columns. Above it may be a title."""
    headers = [
        line
        for line in candidate.lines[:MAX_LINES_ABOVE_HEADER]
        if _columns(line.cells).keys() & {"name", "winery"}
    ]
    return max(headers, key=lambda line: len(_columns(line.cells)), default=None)


def _columns(header: list[str]) -> dict[str, int]:
    ranked = []
    for position, title in enumerate(header[: grid.MAX_COLUMNS]):
        words, unit = _parts(title[:80])
        if unit and not words:
            words = "size" if unit in amounts.ML_PER_UNIT else "price"
        if found := _titles().get(_run_together(title[:80])) or _titles().get(words):
            ranked.append((*found, position))
    columns: dict[str, int] = {}
    for _, field, position in sorted(ranked):
        columns.setdefault(field, position)
    return columns


def _parts(title: str) -> tuple[str, str | None]:
    """A title's words, run together, and the unit that it names."""
    words = re.findall(r"[^\W_]+|[€£$]", title.lower())
    unit = next((word for word in words if word in amounts.CURRENCIES or word in amounts.ML_PER_UNIT), None)
    plain = re.findall(r"[^\W_]+", re.sub(r"\(.*\)|\[.*\]", "", title[:LONGEST_TITLE].lower()))
    kept = [word for word in plain if word != unit and not (unit and word in ("in", "en"))]
    return _run_together(" ".join(kept)), unit


def _run_together(title: str) -> str:
    return loose(title).replace(" ", "")


@cache
def _titles() -> dict[str, tuple[int, str]]:
    return {
        _run_together(title): (rank, field)
        for _, (field, titles) in records("columns.txt", 2)
        for rank, title in enumerate(listed(titles))
    }
