"""Older TeX fonts draw "ś" as an "s" and an accent, which may come out anywhere on the line."""

import re
import unicodedata
from collections.abc import Sequence

Box = tuple[float, float, float, float]
"""Left, bottom, right, top."""

_COMBINING = dict(zip("´˛˙¨ˇ˘˚¸˝", "\u0301\u0328\u0307\u0308\u030c\u0306\u030a\u0327\u030b", strict=True))
LOOSE_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")
_REACH = 200
_WORD_GAP = 0.12


def attach_accents(letters: list[str], text: str, boxes: Sequence[Box]) -> None:
    """Put each accent on the letter that it is drawn over or under."""
    marked = list(text)
    for accent in LOOSE_ACCENT.finditer(text):
        if (place := _letter_at(text, boxes, accent.start())) is not None:
            letters[place] = _joined(text[place], accent[0])
            marked[accent.start()] = "\0"
    # The spaces beside an accent may be real or made up for it: only the distance tells.
    for gap in re.finditer("[ \0]+", "".join(marked)):
        if "\0" in gap[0]:
            letters[gap.start() : gap.end()] = [_spacing(text, boxes, gap), *[""] * (len(gap[0]) - 1)]


def _joined(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])


def _letter_at(text: str, boxes: Sequence[Box], accent: int) -> int | None:
    left, bottom, right, top = boxes[accent]
    overlaps = {
        place: min(right, boxes[place][2]) - max(left, boxes[place][0])
        for place in range(max(accent - _REACH, 0), min(accent + _REACH, len(text)))
        if boxes[place][1] < (bottom + top) / 2 < boxes[place][3]
        and text[place].isalpha()
        and len(_joined(text[place], text[accent])) == 1
    }
    best = max(overlaps, key=overlaps.__getitem__, default=None)
    return best if best is not None and overlaps[best] > 0 else None


def _spacing(text: str, boxes: Sequence[Box], gap: re.Match[str]) -> str:
    before, after = gap.start() - 1, gap.end()
    if before < 0 or after == len(text) or text[before] in "\n\ufffe" or text[after] in "\r\ufffe":
        return ""
    _, bottom, right, top = boxes[before]
    return " " if boxes[after][0] - right > _WORD_GAP * (top - bottom) else ""
