"""Digits and signs that are printed small, above or below the line: 10⁵, Ca²⁺, CO₂."""

import re
from collections.abc import Callable

from steward.study.documents.pdf.accents import Box
from steward.study.documents.scripts import lowered, raised

# PDFium may take a shifted character for the start of a new line.
_CANDIDATES = re.compile(r"(?<=\S)(?P<gap>\r\n| )?(?P<run>[-+−–\d]+)")
SMALLER = 0.92
RAISED, LOWERED = 0.15, -0.06
NEAR = 0.3
"""These are shares of the height of the character before."""


def keep_shifts(
    letters: list[str], text: str, box: Callable[[int], Box], baseline: Callable[[int], float]
) -> None:
    for found in _CANDIDATES.finditer(text):
        base = found.start() - 1
        for place in range(*found.span("run")):
            if not (direction := _shift(place, base, box, baseline)):
                base = place
                continue
            end = place + 1
            while end < found.end() and _shift(end, base, box, baseline) == direction:
                end += 1
            if box(place)[0] - box(base)[2] < NEAR * _height(box(base)):
                run, before = text[place:end], text[max(base - 20, 0) : base + 1]
                letters[base + 1 : end] = [""] * (end - base - 1)
                letters[place] = raised(run, before) if direction > 0 else lowered(run)
                if text.startswith("\r\n", end) and abs(baseline(end + 2) - baseline(base)) < 1:
                    is_apart = box(end + 2)[0] - box(end - 1)[2] > NEAR / 2 * _height(box(base))
                    letters[end : end + 2] = [" " * is_apart, ""]
            break


def _shift(place: int, base: int, box: Callable[[int], Box], baseline: Callable[[int], float]) -> int:
    """1 if it is raised from the base's line, -1 if lowered, and else 0."""
    if not (rise := baseline(place) - baseline(base)):
        return 0
    height = _height(box(base))
    if not abs(rise) < 0.7 * height or _height(box(place)) > SMALLER * height:
        return 0
    return (rise > RAISED * height) - (rise < LOWERED * height)


def _height(box: Box) -> float:
    return box[3] - box[1]
