"""Pictures at a size that an assistant takes. They come from users' files, so this runs under the caps."""

import io
from collections.abc import Sequence

from PIL import Image, ImageOps

LARGEST_BYTES = 700_000
"""As base64, that stays under 1 MB."""
LONGEST_SIDE = 1_600
GUTTER = 16


def opened(content: bytes) -> Image.Image | None:
    """Upright, and on white. None for what is damaged, or is a drawing such as SVG or EMF."""
    try:
        with Image.open(
            io.BytesIO(content), formats=["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF"]
        ) as picture:
            picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            clear = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return Image.alpha_composite(Image.new("RGBA", clear.size, "white"), clear).convert("RGB")


def fitted(content: bytes) -> bytes | None:
    """A small JPEG stays as it is, so that one which we exported is the same picture when it comes back."""
    if (picture := opened(content)) is None:
        return None
    return content if content.startswith(b"\xff\xd8") and len(content) <= LARGEST_BYTES else as_jpeg(picture)


def stacked(pictures: Sequence[Image.Image]) -> Image.Image:
    height = sum(each.height + GUTTER for each in pictures) - GUTTER
    sheet, top = Image.new("RGB", (max(each.width for each in pictures), height), "white"), 0
    for each in pictures:
        sheet.paste(each, (0, top))
        top += each.height + GUTTER
    sheet.thumbnail((LONGEST_SIDE, 2 * LONGEST_SIDE))
    return sheet


def as_jpeg(picture: Image.Image) -> bytes:
    picture.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=85)
    if file.tell() <= LARGEST_BYTES:
        return file.getvalue()
    return as_jpeg(ImageOps.scale(picture, 0.8))
