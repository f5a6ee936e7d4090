"""The program that parses a PDF, apart from the server, which a bad file therefore cannot hang or crash.

Arguments: megabytes of memory, seconds, then the pages to draw, if any. The PDF comes on stdin, and JSON
leaves on stdout. It imports little, since it starts once per file.
"""

import base64
import io
import json
import sys
from contextlib import closing, suppress
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from steward.study.documents.accents import LOOSE_ACCENT, with_accents_attached

FEWEST_CHARACTERS = 20
DRAWN_PIXELS = 2_000


def main(megabytes: int, seconds: int, *to_draw: int) -> dict[str, Any]:
    content = sys.stdin.buffer.read()
    _cap(megabytes, seconds)
    try:
        document = pdfium.PdfDocument(content)
        if to_draw:
            return {"images": [_drawn(document[index]) for index in to_draw]}
        outline = _outline(document)
        pages = [_page(document, index, measure=not outline) for index in range(len(document))]
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return {"problem": "locked" if locked else "broken"}
    return {"outline": outline, "pages": pages}


def _cap(megabytes: int, seconds: int) -> None:
    """The parent keeps the time. The cap on it here ends a child whose parent was killed."""
    if sys.platform != "win32":
        import resource

        caps = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_CPU: seconds + 1,
            resource.RLIMIT_AS: megabytes * 10**6,
        }
        for limit, value in caps.items():
            # A cap that the system has set lower already cannot be raised, and must not cost the others.
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (value, value))


def _outline(document: Any) -> list[tuple[int, int, str]]:
    marks = ((mark.get_dest(), mark) for mark in document.get_toc())
    return [(place.get_index(), mark.level + 1, mark.get_title()) for place, mark in marks if place]


def _page(document: Any, index: int, measure: bool) -> dict[str, Any]:
    with closing(document[index]) as page, closing(page.get_textpage()) as characters:
        text = characters.get_text_range()
        heights = _line_heights(characters, text) if measure else []
        if LOOSE_ACCENT.search(text):
            text = with_accents_attached(text, [_box(characters, place) for place in range(len(text))])
        is_scan = len(text.strip()) < FEWEST_CHARACTERS and _is_a_picture(page)
    return {"text": text, "heights": heights, "label": document.get_page_label(index), "is_scan": is_scan}


def _line_heights(characters: Any, text: str) -> list[float]:
    """Of the smaller of each line's two ends, so that a large initial or bullet makes no heading."""
    heights, start = [], 0
    for line in text.split("\r\n"):
        ends = (_box(characters, place) for place in (start, start + max(len(line.rstrip()) - 1, 0)))
        heights.append(round(min(top - bottom for _, bottom, _, top in ends), 1))
        start += len(line) + 2
    return heights


def _box(characters: Any, place: int) -> tuple[float, float, float, float]:
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(characters, raw.FPDFText_GetCharIndexFromTextIndex(characters, place), box)
    return box.left, box.bottom, box.right, box.top


def _is_a_picture(page: Any) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 3)


def _drawn(page: Any) -> str:
    image = io.BytesIO()
    page.render(scale=DRAWN_PIXELS / max(page.get_size()), grayscale=True).to_pil().save(image, "PNG")
    return base64.b64encode(image.getvalue()).decode()


if __name__ == "__main__":
    sys.stdout.write(json.dumps(main(*map(int, sys.argv[1:]))))
