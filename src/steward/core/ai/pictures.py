"""Opening a picture that a user sent."""

import io
from typing import TYPE_CHECKING

from steward.core.errors import StewardError
from steward.core.i18n.messages import _

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 60_000_000


def open_picture(content: bytes) -> "Image":
    """Upright, and in RGB."""
    from PIL import Image, ImageOps

    too_large = StewardError("TOO_LARGE", _("That picture has over 60 megapixels."), _("Scale it down."))
    try:
        with Image.open(io.BytesIO(content), formats=["JPEG", "PNG", "WEBP", "GIF"]) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise too_large
            return ImageOps.exif_transpose(picture).convert("RGB")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise StewardError(
            "VALIDATION_ERROR", _("That is no picture that can be read."), _("Save it as JPEG, PNG or WebP.")
        ) from None
