"""A page's tables: finding their cells, and filling those with PDFium's characters."""

import re
import time
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise
from typing import Any

from steward.study.documents.pdf import rulings
from steward.study.documents.pdf.accents import Box
from steward.study.documents.pdf.columns import Span, aligned_tables
from steward.study.documents.pdf.rulings import Cells
from steward.study.documents.pdf.tags import Tags
from steward.study.documents.tables import TABLE_MARK, Grid

PADDING = 8
"""In points: no less than Word and PowerPoint leave at a cell's side."""

_ENDS_AN_ITEM = re.compile(r"[\w)%]")
_WORD = re.compile(r"[^\W\d_]{2}")


class GridFinder:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._open_columns: list[Span] = []
        self._last_seen: int | None = None
        self.gave_up_at: int | None = None
        """The index of the first page that there was no time for."""

    def take_tables(
        self, page: Any, characters: Any, index: int, letters: list[str], box: Callable[[int], Box]
    ) -> list[Grid]:
        """In reading order. Their characters leave `letters`, and a mark takes each one's place."""
        rules, turned = (
            list(rulings.rules_of(page)),
            partial(_turned, page.get_mediabox(), page.get_rotation()),
        )
        found: list[Cells] = []
        if time.monotonic() > self._deadline:
            self.gave_up_at = index if self.gave_up_at is None else self.gave_up_at
        # One row is a table only where one goes on from the page before.
        elif rulings.have_cells(rules, characters, fewest_rows=1 if self._last_seen == index - 1 else 2):
            found = rulings.ruled_tables(map(turned, rules))
        is_ruled = bool(found)
        if not (found or page.get_rotation()):
            unruled = list(aligned_tables(characters, self._open_columns, rulings.have_crossbars(rules)))
            self._open_columns = [(left, right) for left, _, right, _ in unruled[-1][0]] if unruled else []
            found = [[list(map(turned, row)) for row in rows] for rows in unruled]
        if not found:
            return []
        boxes = {place: turned(box(place)) for place, each in enumerate(letters) if each.strip()}
        points = {place: _centre(each) for place, each in boxes.items()}
        tables, tags = {}, Tags(page, characters)
        for rows in found:
            places = [[_within(cell, points) for cell in row] for row in rows]
            grid = _compact(_texts(rows, places, letters, boxes, is_ruled, tags))
            # A frame or a chart has rules too, and mostly empty cells.
            filled = [bool(cell) for row in grid for cell in row]
            has_words = any(_WORD.search(cell) for row in grid for cell in row)
            if has_words and len(grid[0]) > 1 and sum(filled) > len(filled) / 2:
                self._last_seen = index
                taken = sorted(place for row in places for cell in row for place in cell)
                tables[taken[0]] = grid
                for place in taken:
                    letters[place] = ""
                    points.pop(place, None)
                letters[taken[0]] = TABLE_MARK
        return [tables[place] for place in sorted(tables)]


def _turned(sheet: Box, rotation: int, box: Box) -> Box:
    """From the top left corner of the page as it is turned."""
    left, bottom, right, top = sheet
    x0, y0, x1, y1 = box
    turned = {
        90: (y0 - bottom, x0 - left, y1 - bottom, x1 - left),
        180: (right - x1, y0 - bottom, right - x0, y1 - bottom),
        270: (top - y1, right - x1, top - y0, right - x0),
    }
    return turned.get(rotation, (x0 - left, top - y1, x1 - left, top - y0))


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _within(cell: Box | None, points: dict[int, tuple[float, float]]) -> list[int]:
    if cell is None:
        return []
    left, top, right, bottom = cell
    return [place for place, (x, y) in points.items() if left <= x < right and top <= y < bottom]


def _texts(
    rows: Cells,
    places: list[list[list[int]]],
    letters: list[str],
    boxes: dict[int, Box],
    is_ruled: bool,
    tags: Tags,
) -> Grid:
    """A line was ended by its author, as in a list, if the next word would have fitted or the tags say so."""

    def width(run: list[int]) -> float:
        return boxes[run[-1]][2] - boxes[run[0]][0]

    def text(lines: list[list[int]], room: float) -> str:
        whole = _text(lines[0], letters) if lines else ""
        for above, line in pairwise(lines):
            word = line[: next((n for n, (a, b) in enumerate(pairwise(line), 1) if b > a + 1), None)]
            space = (boxes[line[0]][3] - boxes[line[0]][1]) / 2
            is_ended = width(above) + space + width(word) < room or tags.separate(above[-1], line[0])
            whole += ";" * bool(is_ended and _ENDS_AN_ITEM.match(whole[-1]))
            whole += " " * any(letters[above[-1] + 1 : line[0]]) + _text(line, letters)
        return whole

    lined = [[_lines(cell, boxes) for cell in row] for row in places]
    widest = [max(map(width, chain(*column)), default=0) for column in zip(*lined, strict=True)]
    # Titles are broken for their looks.
    grid = [[_text(cell, letters) for cell in places[0]]]
    for cells, row in zip(rows[1:], lined[1:], strict=True):
        grid.append([])
        for cell, lines, used in zip(cells, row, widest, strict=True):
            across = cell[2] - cell[0] if cell else 0
            grid[-1].append(text(lines, across - 2 * PADDING if is_ruled else min(across, used)))
    return grid


def _lines(places: list[int], boxes: dict[int, Box]) -> list[list[int]]:
    lines: list[list[int]] = []
    for place in places:
        if not lines or _centre(boxes[place])[1] > boxes[lines[-1][0]][3] + 1:
            lines.append([])
        lines[-1].append(place)
    return lines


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
