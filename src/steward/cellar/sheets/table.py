"""Finding the header among a file's lines, and what each column holds."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from steward.cellar import amounts
from steward.cellar.knowledge.phrases import listed, records
from steward.cellar.names import field_title, loose
from steward.cellar.sheets import grid
from steward.cellar.sheets.grid import Grid, Line
from steward.core.decoding import Decoded
from steward.core.errors import StewardError, did_you_mean
from steward.core.text import clip

MAX_LINES_ABOVE_HEADER = 30
LONGEST_TITLE = 200
IGNORE = "ignore"

Choices = Mapping[str, str]
"""The field that a person gave each title."""

# A wrong guess at one of these costs no bottle, so a title's first word is enough: "Emplacement précis".
_DESCRIPTIVE = {"bin", "region", "appellation", "country", "grapes", "store", "food_pairings"}
_OUT_OF = re.compile(r"(?:/|\bout of|\bsur|\bvon|\bsu) ?(5|10|20|100)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    lines: list[Line]
    columns: dict[str, int]
    """Each field's position."""
    other_sheets: list[str]
    decoded: Decoded | None
    choices: Choices

    @property
    def unread(self) -> list[int]:
        """The columns that nobody has said anything of."""
        return [
            at
            for at, title in enumerate(self.header)
            if title and at not in self.columns.values() and not self.is_chosen(at)
        ]

    def is_chosen(self, at: int) -> bool:
        return _run_together(self.header[at]) in map(_run_together, self.choices)

    def cells(self, at: int) -> list[str]:
        return [line.cells[at] for line in self.lines if line.cells[at : at + 1] not in ([], [""])]

    @property
    def price_field(self) -> str:
        """The one that a row's price is read from."""
        return next((each for each in ("price", "case_price") if each in self.columns), "total_price")

    @property
    def rating_scale(self) -> int | None:
        found = _OUT_OF.search(self.header[self.columns["rating"]]) if "rating" in self.columns else None
        return int(found[1]) if found else None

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


def fields() -> list[str]:
    """What a column can be read as."""
    return list(dict.fromkeys(field for _, field in _titles().values() if field != "details"))


def fingerprint(header: list[str]) -> str:
    return hashlib.blake2b("|".join(map(_run_together, header)).encode(), digest_size=12).hexdigest()


def find(
    content: bytes, sheet: str | None, encoding: str | None, given: Choices, remembered: Mapping[str, Choices]
) -> Table:
    """`remembered` has the earlier choices, by their header's fingerprint."""
    given = {title: _field_named(field) for title, field in given.items()}

    def choices_for(header: list[str]) -> Choices:
        earlier = remembered.get(fingerprint(header), {})
        retaken = set(given.values()) - {IGNORE}
        return {title: field for title, field in earlier.items() if field not in retaken} | given

    def columns_of(header: list[str]) -> dict[str, int]:
        return _columns(header, choices_for(header))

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
    candidates = [(each, header) for each in grids if (header := _header_of(each, columns_of))]
    if not candidates:
        # Titles that are all unknown can still be assigned.
        candidates = [(each, header) for each in grids if (header := _first_row_of_titles(each))]
    if not candidates:
        raise no_header()
    first_name = candidates[0][0].name
    chosen, header = max(
        (each for each in candidates if each[0].name == first_name),
        key=lambda each: (len(columns_of(each[1].cells)), len(each[1].cells)),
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
        raise grid.too_large(f"That file has over {grid.MAX_ROWS:,} rows.")
    others = [name for name in dict.fromkeys(each.name for each, _ in candidates) if name != first_name]
    _check(given, header.cells)
    return Table(
        first_name,
        header.cells,
        lines,
        columns_of(header.cells),
        others,
        chosen.decoded,
        choices_for(header.cells),
    )


def no_header() -> StewardError:
    return StewardError(
        "VALIDATION_ERROR",
        "The file has no header with a column for the wine's name.",
        "Add a first line such as: Wine,Winery,Vintage,Quantity,Price",
        field="file",
    )


def _field_named(name: str) -> str:
    if name == IGNORE or name in fields():
        return name
    if known := _titles().get(_run_together(name)):
        return known[1]
    raise StewardError(
        "VALIDATION_ERROR",
        f"There is no field {clip(name, 60)!r}.",
        did_you_mean(name, [*fields(), IGNORE]),
        field="columns",
    )


def _check(given: Choices, header: list[str]) -> None:
    titles = set(map(_run_together, header))
    taken: dict[str, str] = {}
    for title, field in given.items():
        if _run_together(title) not in titles:
            raise StewardError(
                "VALIDATION_ERROR",
                f"The file has no column {clip(title, 60)!r}.",
                did_you_mean(title, header),
                field="columns",
            )
        if field in taken and field != IGNORE:
            raise StewardError(
                "VALIDATION_ERROR",
                f"{taken[field]} and {title} are both to be read as {field_title(field)}.",
                "Choose one of them.",
                field="columns",
            )
        taken[field] = title


def _header_of(candidate: Grid, columns_of: Callable[[list[str]], dict[str, int]]) -> Line | None:
    """Of the first lines, the one that names the most known columns. Above it may be a title."""
    headers = [
        line
        for line in candidate.lines[:MAX_LINES_ABOVE_HEADER]
        if columns_of(line.cells).keys() & {"name", "winery"}
    ]
    return max(headers, key=lambda line: len(columns_of(line.cells)), default=None)


def _first_row_of_titles(candidate: Grid) -> Line | None:
    widest = max(
        candidate.lines[:MAX_LINES_ABOVE_HEADER], key=lambda line: sum(map(bool, line.cells)), default=None
    )
    titles = [cell for cell in widest.cells if cell] if widest else []
    return widest if len(titles) > 1 and not any(title[0].isdigit() for title in titles) else None


def _columns(header: list[str], choices: Choices) -> dict[str, int]:
    chosen = {_run_together(title): field for title, field in choices.items()}
    ranked = []
    for position, title in enumerate(header):
        if field := chosen.get(_run_together(title[:LONGEST_TITLE])):
            ranked.append((-1, 0, field, position))
        elif found := _recognised(title[:80]):
            ranked.append((*found, position))
    columns: dict[str, int] = {}
    for *_, field, position in sorted(ranked):
        columns.setdefault(field, position)
    columns.pop(IGNORE, None)
    return columns


def _recognised(title: str) -> tuple[int, int, str] | None:
    """How loosely the title was read, its rank among its field's names, and the field."""
    words, unit = _parts(title)
    if unit and not words:
        words = "size" if unit in amounts.ML_PER_UNIT else "price"
    if found := _titles().get(_run_together(title)):
        return 0, *found
    if _OUT_OF.search(title):
        is_own = _titles().get(_parts(_OUT_OF.sub("", title))[0], (0, ""))[1] in ("rating", "notes")
        return (1, 0, "rating") if is_own else None
    if found := _titles().get(words):
        return 0, *found
    for part in (*title.split("/"), *title.split()[:1]):
        if (found := _titles().get(_run_together(part))) and found[1] in _DESCRIPTIVE:
            return 1, *found
    return None


def _parts(title: str) -> tuple[str, str | None]:
    """A title's words, run together, and the unit that it names."""
    words = re.findall(r"[^\W_]+|[€£$]", title.lower())
    unit = next((word for word in words if word in amounts.CURRENCIES or word in amounts.ML_PER_UNIT), None)
    plain = re.findall(r"[^\W_]+", re.sub(r"\(.*\)|\[.*\]", "", title[:LONGEST_TITLE].lower()))
    kept = [word for word in plain if word != unit and not (unit and word in ("in", "en"))]
    return _run_together(" ".join(kept)), unit


@lru_cache(4 * grid.MAX_COLUMNS)
def _run_together(title: str) -> str:
    return loose(title).replace(" ", "")


@cache
def _titles() -> dict[str, tuple[int, str]]:
    return {
        _run_together(title): (rank, field)
        for _, (field, titles) in records("columns.txt", 2)
        for rank, title in enumerate(listed(titles))
    }
