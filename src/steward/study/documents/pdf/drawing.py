"""A PDF's page as a picture: whole with a quote marked, or only its figure."""

from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw
from PIL import Image, ImageChops, ImageDraw

from steward.core.text import fold
from steward.study.documents.pdf.accents import Box
from steward.study.documents.pdf.figures import figure_of
from steward.study.documents.pictures import LONGEST_SIDE
from steward.study.documents.tables import SEPARATOR

MARKER, OUTLINE = "#ffe766", "#e0a800"
MARGIN = 12
"""Around a figure, in points, for the labels at its edge."""


def whole(page: Any, quote: str) -> Image.Image:
    picture, place = _drawn(page)
    if boxes := [place(box) for box in _boxes_of(page.get_textpage(), quote)]:
        marks = Image.new("RGB", picture.size, "white")
        for box in boxes:
            ImageDraw.Draw(marks).rectangle(box, MARKER)
        picture = ImageChops.multiply(picture, marks)
        for left, _top, right, bottom in boxes:
            # On a dark slide, a marker shows only as this line.
            ImageDraw.Draw(picture).line((left, bottom + 2, right, bottom + 2), OUTLINE, 3)
    return picture


def figure(page: Any) -> Image.Image | None:
    if (box := figure_of(page)) is None:
        return None
    picture, place = _drawn(page)
    left, top, right, bottom = place((box[0] - MARGIN, box[1] - MARGIN, box[2] + MARGIN, box[3] + MARGIN))
    visible = max(left, 0), max(top, 0), min(right, picture.width), min(bottom, picture.height)
    return picture.crop(visible) if visible[0] < visible[2] and visible[1] < visible[3] else None


def _drawn(page: Any) -> tuple[Image.Image, Any]:
    """With the function that takes a box of the page to its pixels, however the page is turned."""
    bitmap = page.render(scale=LONGEST_SIDE / max(page.get_size()))
    to_bitmap = bitmap.get_posconv(page).to_bitmap

    def place(box: Box) -> Box:
        xs, ys = zip(to_bitmap(box[0], box[1]), to_bitmap(box[2], box[3]), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    return bitmap.to_pil().convert("RGB"), place


def _boxes_of(characters: Any, quote: str) -> Iterator[Box]:
    """Only letters and digits are compared, since reading has mended hyphens, accents and raised digits."""
    kept = [
        (letter, index)
        for index in range(characters.count_chars())
        for letter in _letters(chr(min(raw.FPDFText_GetUnicode(characters, index), 0x10FFFF)))
    ]
    text, after = "".join(letter for letter, _index in kept), 0
    # A row's quote has its columns' titles in it, and a quote of several lines may skip a heading.
    pieces = (
        [cell.split(": ", 1)[-1] for cell in quote.split(SEPARATOR)]
        if SEPARATOR in quote
        else quote.split("\n")
    )
    for piece in filter(None, map(_letters, [quote] if _letters(quote) in text else pieces)):
        if (start := text.find(piece, after)) >= 0:
            after = start + len(piece)
            first, last = kept[start][1], kept[after - 1][1]
            yield from map(characters.get_rect, range(characters.count_rects(first, last - first + 1)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))
