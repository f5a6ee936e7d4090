"""Tables as text: a line for each row, in which each cell carries its column's title."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

Grid = list[list[str]]

TABLE_MARK = "\ufffc"
"""Stands in a PDF's text where a table was taken out."""
SEPARATOR = " | "
LONGEST_ROW = 2_000
LONGEST_TITLE = 60
MOST_COLUMNS_FOLDED = 20


def split_titles(grid: Grid) -> tuple[list[str], Grid]:
    """For formats that do not say whether the first row names the columns. It may take two lines."""
    first, *rows = grid
    is_a_pair = len(first) == 2 and (len(first[1].split()) > 3 or first[1][:1].isdigit())
    if not rows or is_a_pair or any(len(cell) > LONGEST_TITLE for cell in first):
        return [], grid
    has_a_span = any(left == right for left, right in pairwise(first))
    if len(rows) > 1 and rows[1][0] and (not rows[0][0] or (has_a_span and rows[0][0] == first[0])):
        stacked = zip_longest(first, rows.pop(0), fillvalue="")
        first = [" ".join(dict.fromkeys(parts)).strip() for parts in stacked]
    return first, rows


def row_lines(titles: Sequence[str], rows: Grid, subject: str = "") -> Iterator[str]:
    """A row with an empty first cell is about the subject above it."""
    if len(titles) <= MOST_COLUMNS_FOLDED and any(titles[:1]) and titles[0] in titles[2:]:
        # A long, narrow table is printed as two, side by side.
        half = titles.index(titles[0], 2)
        yield from row_lines(titles[:half], [row[:half] for row in rows], subject)
        yield from row_lines(titles[half:], [row[half:] for row in rows])
        return
    for row in filter(any, rows):
        subject = row[0] or subject
        cells = [
            f"{title.rstrip(':')}: {cell}" if title else cell
            for title, cell in zip_longest(titles, (subject, *row[1:]), fillvalue="")
            if cell
        ]
        if len(whole := SEPARATOR.join(cells)) <= LONGEST_ROW or len(cells) == 1:
            yield whole
        else:
            yield from (cells[0] + SEPARATOR + cell for cell in cells[1:])


def subject_of(passage: str) -> str | None:
    """What a row is about, or None if the passage is no row."""
    first, separator, _ = passage.partition(SEPARATOR)
    return first.split(": ", 1)[-1] if separator and "\n" not in passage else None
