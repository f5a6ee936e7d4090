"""Reading the text in a picture, with the `ocr` extra. Its models come inside that package."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from steward.core.ai.pictures import open_picture
from steward.core.extras import has_extra, require_extra
from steward.core.i18n.messages import _

if TYPE_CHECKING:
    from PIL.Image import Image


_reading = threading.Lock()


@dataclass(frozen=True)
class Line:
    text: str
    height: float
    """In pixels. Large print is a title or a name."""
    confidence: float


def has_ocr() -> bool:
    return has_extra("rapidocr")


def read_lines(image: "bytes | Image") -> list[Line]:
    """From top to bottom. It takes about a second, so call it in a thread and outside a transaction."""
    require_extra("ocr", "rapidocr", _("Reading a picture"))
    picture = open_picture(image) if isinstance(image, bytes) else image.convert("RGB")
    with _reading:
        found = _engine()(picture)
    if not found.txts:
        return []
    return [
        Line(text, float(box[3][1] - box[0][1]), float(score))
        for text, box, score in zip(found.txts, found.boxes, found.scores, strict=True)
    ]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # The upside-down check turns good lines over more often than it mends one.
    return RapidOCR(params={"Global.use_cls": False, "Global.log_level": "error"})
