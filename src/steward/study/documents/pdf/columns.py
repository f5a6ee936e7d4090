"""Tables with no upright rules, found by how their text lines up under a row of titles.

Text is taken in the order in which it was written, which for a table is cell by cell. That tells which row a
wrapped line belongs to, where its place on the page may not.
"""

from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_double
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from steward.study.documents.pdf.accents import Box
from steward.study.documents.pdf.figures import around

Span = tuple[float, float]

FEWEST_COLUMNS, FEWEST_ROWS = 3, 3
LONGEST_TITLE = 40
GUTTER, WIDEST_LEADING = 1, 3
"""These are in heights of a line."""


def aligned_tables(
    characters: Any, open_columns: Sequence[Span], by_letter: bool
) -> Iterator[list[list[Box]]]:
    """Each table's rows of cells. One may go on in the last page's `open_columns`, with no titles.

    TeX writes a row as one string, whose gutters show only `by_letter`. That is too slow for every page.
    """
    runs, place = _runs(_letters(characters) if by_letter else _strings(characters)), 0
    while place < len(runs):
        first = _first_row(runs, place)
        goes_on = place < 3 and [_homes(cell, open_columns) for cell in first] == [
            [at] for at in range(len(open_columns))
        ]
        if len(first) >= FEWEST_COLUMNS and (goes_on or all(_is_a_title(characters, cell) for cell in first)):
            columns = [(left, right) for left, _, right, _ in first]
            rows = _rows(runs[place:], columns)
            spans = [around(row)[1::2] for row in rows]
            are_stacked = all(lower[1] <= upper[0] + 1 for upper, lower in pairwise(spans))
            if are_stacked and len(rows) >= (1 if goes_on else FEWEST_ROWS):
                yield [
                    [(left - 1, low - 1, right + 1, high + 1) for left, right in columns]
                    for low, high in spans
                ]
                place += sum(map(len, rows)) - 1
        place += 1


def _strings(characters: Any) -> Iterator[Box]:
    left, top, right, bottom = edges = [c_double() for _ in range(4)]
    for number in range(raw.FPDFText_CountRects(handle := characters.raw, 0, -1)):
        raw.FPDFText_GetRect(handle, number, *edges)
        yield left.value, bottom.value, right.value, top.value


def _letters(characters: Any) -> Iterator[Box]:
    places = range(characters.count_chars())
    return (
        characters.get_charbox(each)
        for each in places
        if raw.FPDFText_GetUnicode(characters, each) > ord(" ")
    )


def _runs(boxes: Iterable[Box]) -> list[Box]:
    """The stretches of a line that no gutter parts."""
    runs: list[Box] = []
    for box in boxes:
        if (
            runs
            and _are_level(last := runs[-1], box)
            and last[0] <= box[0] < last[2] + GUTTER * _height(last, box)
        ):
            runs[-1] = last[0], min(last[1], box[1]), max(last[2], box[2]), max(last[3], box[3])
        else:
            runs.append(box)
    return runs


def _first_row(runs: Sequence[Box], start: int) -> list[Box]:
    """The cells side by side from there on. Any but the last may take several lines."""
    cells = [runs[start]]
    for run in runs[start + 1 : start + 40]:
        last = cells[-1]
        if run[0] > last[2] and _are_level(last, run):
            cells.append(run)
        elif len(cells) > 1 and cells[-2][2] < run[0] < last[2] and 0 <= last[1] - run[3] + 1 < _height(run):
            cells[-1] = around([last, run])
        else:
            break
    return cells


def _is_a_title(characters: Any, cell: Box) -> bool:
    text: str = characters.get_text_bounded(*cell).strip()
    return 1 < len(text) <= LONGEST_TITLE and text[0].isalpha() and not text[0].islower()


def _rows(runs: Sequence[Box], columns: list[Span]) -> list[list[Box]]:
    """For as long as each run keeps to one column. The columns widen to hold their runs."""
    rows: list[list[Box]] = []
    column, widths = len(columns), list(columns)
    for run in runs:
        homes = _homes(run, widths)
        if len(homes) != 1 or (
            rows and around(rows[-1])[1] - run[3] > WIDEST_LEADING * _height(runs[0], run)
        ):
            break
        if homes[0] < column:
            rows.append([])
        rows[-1].append(run)
        column = homes[0]
        widths[column] = min(widths[column][0], run[0]), max(widths[column][1], run[2])
        if column:
            columns[:] = widths
    # What ends in the first column is a caption, or the next heading.
    return rows if column else rows[:-1]


def _homes(run: Box, columns: Sequence[Span]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if run[2] > left and run[0] < right]


def _are_level(one: Box, other: Box) -> bool:
    return one[1] <= other[3] and other[1] <= one[3]


def _height(*boxes: Box) -> float:
    return max(top - bottom for _, bottom, _, top in boxes)
