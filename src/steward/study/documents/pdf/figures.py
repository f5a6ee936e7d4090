"""Where a page has a figure: its pictures, and drawings of more than a few lines."""

from collections.abc import Sequence
from ctypes import c_float
from typing import Any

import pypdfium2.raw as raw

from steward.study.documents.pdf.accents import Box

LARGEST_LOGO, SMALLEST_BACKGROUND = 0.03, 0.9
"""Shares of the page."""
FEWEST_STROKES = 4
THICKEST_RULE = 4
RECTANGLE_SEGMENTS = 5


def figure_of(page: Any) -> Box | None:
    """The box around all of them."""
    width, height = page.get_size()
    pictures, strokes = [], []
    edges = [c_float() for _ in range(4)]
    for number in range(raw.FPDFPage_CountObjects(handle := page.raw)):
        shape = raw.FPDFPage_GetObject(handle, number)
        if (kind := raw.FPDFPageObj_GetType(shape)) == raw.FPDF_PAGEOBJ_TEXT:
            continue
        raw.FPDFPageObj_GetBounds(shape, *edges)
        left, bottom, right, top = (edge.value for edge in edges)
        share = (right - left) * (top - bottom) / (width * height or 1)
        if share >= SMALLEST_BACKGROUND:
            continue
        if kind != raw.FPDF_PAGEOBJ_PATH and share > LARGEST_LOGO:
            pictures.append((left, bottom, right, top))
        elif kind == raw.FPDF_PAGEOBJ_PATH and min(right - left, top - bottom) > THICKEST_RULE:
            # Rules and rectangles are a table's, or a frame's.
            segments = raw.FPDFPath_CountSegments(shape)
            if not RECTANGLE_SEGMENTS - 1 <= segments <= RECTANGLE_SEGMENTS:
                strokes.append((left, bottom, right, top))
    if not (boxes := pictures + (strokes if len(strokes) >= FEWEST_STROKES else [])):
        return None
    whole = left, bottom, right, top = around(boxes)
    return whole if (right - left) * (top - bottom) > LARGEST_LOGO * width * height else None


def around(boxes: Sequence[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)
