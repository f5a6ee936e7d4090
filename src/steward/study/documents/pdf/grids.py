"""A page's tables. pdfplumber finds the cells of ruled ones, and PDFium's characters fill them."""

import io
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from ctypes import c_float
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from steward.study.documents.pdf.accents import Box
from steward.study.documents.pdf.columns import Span, aligned_tables
from steward.study.documents.pdf.figures import RECTANGLE_SEGMENTS
from steward.study.documents.tables import TABLE_MARK, Grid

SHORTEST_RULE, SHORTEST_CROSSBAR = 8, 100


def _rules(page: Any) -> Iterator[Box]:
    """Its lines and rectangles."""
    left, bottom, right, top = edges = [c_float() for _ in range(4)]
    for number in range(raw.FPDFPage_CountObjects(handle := page.raw)):
        shape = raw.FPDFPage_GetObject(handle, number)
        if 0 < raw.FPDFPath_CountSegments(shape) <= RECTANGLE_SEGMENTS:
            raw.FPDFPageObj_GetBounds(shape, *edges)
            yield left.value, bottom.value, right.value, top.value


def _have_crossbars(rules: list[Box]) -> bool:
    """Three of one width, as above and below a book's table and under its titles."""
    widths = Counter(
        (round(left), round(right)) for left, _, right, _ in rules if right - left > SHORTEST_CROSSBAR
    )
    return any(count >= 3 for count in widths.values())


def _have_uprights(rules: list[Box]) -> bool:
    """Three side by side, as around two cells. This is quick to tell, unlike finding the cells."""
    uprights: dict[int, set[float]] = defaultdict(set)
    for left, bottom, right, top in rules:
        if top - bottom >= SHORTEST_RULE:
            for height in (bottom, top):
                uprights[round(height / 3)] |= {left, right}
    # Two edges that nearly touch are the sides of one line.
    gaps = (sum(b - a >= SHORTEST_RULE for a, b in pairwise(sorted(xs))) for xs in uprights.values())
    return any(count >= 2 for count in gaps)


class GridFinder:
    def __init__(self, content: bytes, deadline: float) -> None:
        self._content = content
        self._deadline = deadline
        self._open_columns: list[Span] = []
        self.gave_up_at: int | None = None
        """The index of the first page that there was no time for."""

    def take_tables(
        self, page: Any, characters: Any, index: int, letters: list[str], box: Callable[[int], Box]
    ) -> list[Grid]:
        """In reading order. Their characters leave `letters`, and a mark takes each one's place."""
        rules = list(_rules(page))
        found = (_have_uprights(rules) and self._cells(index)) or self._unruled(page, characters, rules)
        if not found:
            return []
        centre = partial(_centre, page.get_mediabox(), page.get_rotation())
        points = {place: centre(box(place)) for place, each in enumerate(letters) if each.strip()}
        tables = {}
        for rows in found:
            places = [[_within(cell, points) for cell in row] for row in rows]
            grid = _compact([[_text(cell, letters) for cell in row] for row in places])
            # A frame or a chart has rules too, and mostly empty cells.
            filled = [bool(cell) for row in grid for cell in row]
            if grid and len(grid[0]) > 1 and sum(filled) > len(filled) / 2:
                taken = sorted(place for row in places for cell in row for place in cell)
                tables[taken[0]] = grid
                for place in taken:
                    letters[place] = ""
                    points.pop(place, None)
                letters[taken[0]] = TABLE_MARK
        return [tables[place] for place in sorted(tables)]

    def _unruled(self, page: Any, characters: Any, rules: list[Box]) -> list[list[list[Box | None]]]:
        if page.get_rotation():
            return []
        tables = list(aligned_tables(characters, self._open_columns, by_letter=_have_crossbars(rules)))
        self._open_columns = [(left, right) for left, _, right, _ in tables[-1][0]] if tables else []
        x, _, _, y = page.get_mediabox()
        return [
            [
                [
                    (left - x - 1, y - top - 1, right - x + 1, y - bottom + 1)
                    for left, bottom, right, top in row
                ]
                for row in rows
            ]
            for rows in tables
        ]

    @cached_property
    def _pages(self) -> Any:
        import pdfplumber

        logging.getLogger("pdfminer").setLevel(logging.ERROR)  # It remarks on fonts, which we do not use.
        return pdfplumber.open(io.BytesIO(self._content)).pages

    def _cells(self, index: int) -> list[list[list[Box | None]]]:
        """Each table's rows, measured from the page's top left corner."""
        if time.monotonic() > self._deadline:
            self.gave_up_at = index if self.gave_up_at is None else self.gave_up_at
            return []
        try:
            page = self._pages[index]
            tables = page.find_tables()
        except Exception:  # A page that only PDFium can read is still read, as plain lines.
            return []
        page.close()
        x, y = page.bbox[:2]
        return [
            [
                [cell and (cell[0] - x, cell[1] - y, cell[2] - x, cell[3] - y) for cell in row.cells]
                for row in table.rows
            ]
            for table in tables
        ]


def _centre(sheet: Box, rotation: int, box: Box) -> tuple[float, float]:
    """From the top left corner of the page as it is turned."""
    left, bottom, right, top = sheet
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    turned = {90: (y - bottom, x - left), 180: (right - x, y - bottom), 270: (top - y, right - x)}
    return turned.get(rotation, (x - left, top - y))


def _within(cell: Box | None, points: dict[int, tuple[float, float]]) -> list[int]:
    if cell is None:
        return []
    left, top, right, bottom = cell
    return [place for place, (x, y) in points.items() if left <= x < right and top <= y < bottom]


def _text(places: list[int], letters: list[str]) -> str:
    """Whatever stood between two of a cell's characters becomes a space."""
    pieces = (
        " " * any(letters[before + 1 : place]) + letters[place]
        for before, place in zip([*places[:1], *places], places, strict=False)
    )
    return "".join(pieces)


def _compact(grid: Grid) -> Grid:
    """Shading and padding add rules. Neighbouring columns that are never both filled are one."""
    columns: list[list[str]] = []
    for column in zip(*filter(any, grid), strict=True):
        if columns and not any(left and right for left, right in zip(columns[-1], column, strict=True)):
            columns[-1] = [left or right for left, right in zip(columns[-1], column, strict=True)]
        else:
            columns.append(list(column))
    return [list(row) for row in zip(*columns, strict=True)]
