"""The lines that a page draws, and the cells that they enclose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from ctypes import c_float
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from steward.study.documents.pdf.accents import Box
from steward.study.documents.pdf.figures import RECTANGLE_SEGMENTS, THICKEST_RULE

Cells = list[list[Box | None]]
"""A table's rows. A cell that spans several places is in the first."""
Edge = dict[str, Any]
"""As pdfplumber has one."""

SHORTEST_RULE, SHORTEST_CROSSBAR = 8, 100
GRAIN = 3
"""Rules that come within this many points meet."""


def rules_of(page: Any) -> Iterator[Box]:
    """Its rectangles, and its lines that do not slant."""
    left, bottom, right, top = edges = [c_float() for _ in range(4)]
    for number in range(raw.FPDFPage_CountObjects(handle := page.raw)):
        shape = raw.FPDFPage_GetObject(handle, number)
        if 0 < (segments := raw.FPDFPath_CountSegments(shape)) <= RECTANGLE_SEGMENTS:
            raw.FPDFPageObj_GetBounds(shape, *edges)
            is_thin = min(right.value - left.value, top.value - bottom.value) <= 2 * THICKEST_RULE
            if is_thin or segments >= RECTANGLE_SEGMENTS - 1:
                yield left.value, bottom.value, right.value, top.value


def have_crossbars(rules: list[Box]) -> bool:
    """Three of one width, as above and below a book's table and under its titles. A frame's do not count."""
    sides = [rule for rule in rules if rule[3] - rule[1] >= SHORTEST_RULE]
    widths = Counter(
        (round(left), round(right))
        for left, y, right, _ in rules
        if right - left > SHORTEST_CROSSBAR
        and not any(abs(x - left) < GRAIN and low - GRAIN < y < high + GRAIN for x, low, _, high in sides)
    )
    return any(count >= 3 for count in widths.values())


def have_cells(rules: list[Box], characters: Any, fewest_rows: int) -> bool:
    """Three uprights side by side, with text between them. This is quick to tell, unlike finding cells."""
    bands: dict[tuple[int, int], set[float]] = defaultdict(set)
    for left, bottom, right, top in rules:
        if top - bottom >= SHORTEST_RULE:
            bands[round(bottom / GRAIN) * GRAIN, round(top / GRAIN) * GRAIN] |= {left, right}
    for (bottom, top), edges in bands.items():
        # Two edges that nearly touch are the sides of one line.
        gaps = [(left, right) for left, right in pairwise(sorted(edges)) if right - left >= SHORTEST_RULE]
        if len(gaps) < 2:
            continue
        x = gaps[0][1]
        near = (rule for rule in rules if rule[0] - GRAIN < x < rule[2] + GRAIN)
        ends = sorted(
            y for _, low, _, high in near if low < top + GRAIN and high > bottom - GRAIN for y in (low, high)
        )
        rows = sum(upper - lower >= SHORTEST_RULE for lower, upper in pairwise(ends))
        texts = (characters.get_text_bounded(left, bottom, right, top).strip() for left, right in gaps)
        if rows >= fewest_rows and sum(map(bool, texts)) >= 2:
            return True
    return False


def ruled_tables(rules: Iterable[Box]) -> list[Cells]:
    """Measured from the top left corner. pdfplumber's own parser is left out, since it is slow."""
    from pdfplumber import table

    edges = table.merge_edges([edge for rule in rules for edge in _edges(*rule)], GRAIN, GRAIN, GRAIN, GRAIN)
    edges = table.merge_edges(edges + _open_sides(edges), GRAIN, GRAIN, GRAIN, GRAIN)
    cells = table.intersections_to_cells(table.edges_to_intersections(edges, GRAIN, GRAIN))
    no_page: Any = None
    return [[row.cells for row in table.Table(no_page, each).rows] for each in table.cells_to_tables(cells)]


def _edges(left: float, top: float, right: float, bottom: float) -> Iterator[Edge]:
    """A thin rectangle is one line."""
    width, height = right - left, bottom - top
    box = {
        "x0": left,
        "x1": right,
        "top": top,
        "bottom": bottom,
        "doctop": top,
        "width": width,
        "height": height,
    }
    if height > THICKEST_RULE:
        for x in (left, right) if width > THICKEST_RULE else [left + width / 2]:
            yield box | {"orientation": "v", "x0": x, "x1": x}
    if width > THICKEST_RULE:
        for y in (top, bottom) if height > THICKEST_RULE else [top + height / 2]:
            yield box | {"orientation": "h", "top": y, "bottom": y}


def _open_sides(edges: list[Edge]) -> list[Edge]:
    """Uprights for a table that has none at its sides, where the rules across it end."""
    across = [each for each in edges if each["orientation"] == "h"]
    sides = []
    for upright in (each for each in edges if each["orientation"] == "v"):
        crossing = [
            each
            for each in across
            if each["x0"] + SHORTEST_RULE < upright["x0"] < each["x1"] - SHORTEST_RULE
            and upright["top"] - GRAIN < each["top"] < upright["bottom"] + GRAIN
        ]
        if len(crossing) > 2:
            ends = max(each["x0"] for each in crossing), min(each["x1"] for each in crossing)
            sides += [upright | {"x0": x, "x1": x} for x in ends]
    return sides
