"""Reading a PDF with PDFium, in the child process.

A page's text is edited as `letters`: one string for each of PDFium's characters, so that each keeps its box.
"""

import io
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from ctypes import c_double, create_string_buffer
from functools import partial
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.documents.document import broken, within_page_limit
from steward.study.documents.pdf.accents import LOOSE_ACCENT, Box, attach_accents
from steward.study.documents.pdf.figures import figure_of
from steward.study.documents.pdf.grids import GridFinder
from steward.study.documents.pdf.raw import RawPage, RawPdf
from steward.study.documents.pdf.shifts import keep_shifts
from steward.study.documents.symbols import PRIVATE, as_drawn

FEWEST_CHARACTERS = 20
DRAWN_PIXELS = 2_000


def read(name: str, content: bytes, seconds: float) -> RawPdf:
    # A page of many rules is slow to search for tables, and must not cost a long book its whole time.
    grids = GridFinder(deadline=time.monotonic() + seconds / 2)
    with opened(name, content) as document:
        indexes = within_page_limit(name, range(len(document)))
        outline = _outline(document)
        pages = [_page(document, index, grids, measure=not outline) for index in indexes]
    return RawPdf(pages, outline, grids.gave_up_at)


def draw(name: str, content: bytes, indexes: Sequence[int]) -> list[bytes]:
    with opened(name, content) as document:
        return [_drawn(document[index]) for index in indexes]


@contextmanager
def opened(name: str, content: bytes) -> Iterator[Any]:
    try:
        yield pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise broken(name) from None
        raise StewardError(
            "VALIDATION_ERROR",
            _("{name} is locked with a password.", name=name),
            _("Open it, print it to a new PDF, and add that."),
        ) from None


def _outline(document: Any) -> list[tuple[int, int, str]]:
    marks = ((mark.get_dest(), mark) for mark in document.get_toc())
    return [(place.get_index(), mark.level + 1, mark.get_title()) for place, mark in marks if place]


def _page(document: Any, index: int, grids: GridFinder, measure: bool) -> RawPage:
    with closing(document[index]) as page, closing(page.get_textpage()) as characters:
        text, box = characters.get_text_range(), partial(_box, characters)
        letters = list(text)
        _draw_signs(letters, text, characters)
        keep_shifts(letters, text, box, partial(_baseline, characters))
        if LOOSE_ACCENT.search(text):
            attach_accents(letters, text, [box(place) for place in range(len(text))])
        tables = grids.take_tables(page, characters, index, letters, box)
        heights = _line_heights(letters, box) if measure else []
        is_scan = len(text.strip()) < FEWEST_CHARACTERS and _is_a_picture(page)
        has_figure = figure_of(page) is not None
    return RawPage("".join(letters), heights, document.get_page_label(index), is_scan, tables, has_figure)


def _line_heights(letters: list[str], box: Callable[[int], Box]) -> list[float]:
    """Of the smaller of each line's two ends, so that a large initial or bullet makes no heading."""
    breaks = [place for place, letter in enumerate(letters) if letter == "\r"]
    heights = []
    for start, end in zip([0, *(place + 2 for place in breaks)], [*breaks, len(letters)], strict=True):
        last = next((place for place in range(end - 1, start, -1) if letters[place].strip()), start)
        heights.append(round(min(top - bottom for _, bottom, _, top in map(box, (start, last))), 1))
    return heights


def _draw_signs(letters: list[str], text: str, characters: Any) -> None:
    for place in (sign.start() for sign in PRIVATE.finditer(text)):
        drawn = as_drawn(text[place], _font(characters, place))
        is_a_bullet = drawn in "→⇨⇒♦♣" and text[place - 1 : place] in ("", "\n")
        letters[place] = "•" if is_a_bullet else drawn


def _font(characters: Any, place: int) -> str:
    """Without the prefix that an embedded subset has."""
    name, index = create_string_buffer(128), raw.FPDFText_GetCharIndexFromTextIndex(characters, place)
    raw.FPDFText_GetFontInfo(characters, index, name, len(name), None)
    return name.value.decode("latin-1").rpartition("+")[2]


def _baseline(characters: Any, place: int) -> float:
    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(characters, raw.FPDFText_GetCharIndexFromTextIndex(characters, place), x, y)
    return y.value


def _box(characters: Any, place: int) -> Box:
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(characters, raw.FPDFText_GetCharIndexFromTextIndex(characters, place), box)
    return box.left, box.bottom, box.right, box.top


def _is_a_picture(page: Any) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 3)


def _drawn(page: Any) -> bytes:
    image = io.BytesIO()
    page.render(scale=DRAWN_PIXELS / max(page.get_size()), grayscale=True).to_pil().save(image, "PNG")
    return image.getvalue()
