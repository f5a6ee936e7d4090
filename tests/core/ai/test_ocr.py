import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from steward.core.ai import ocr
from steward.core.ai.pictures import open_picture
from steward.core.errors import StewardError


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def test_a_photo_taken_sideways_is_read_with_the_size_of_its_print():
    label = Image.new("RGB", (640, 300), "white")
    for top, text, size in ((30, "Barolo", 90), (190, "Vintage 2019", 40)):
        ImageDraw.Draw(label).text((40, top), text, "black", ImageFont.load_default(size))
    exif = Image.Exif()
    exif[274] = 6
    name, vintage = ocr.read_lines(saved(label.rotate(90, expand=True), "JPEG", exif=exif))
    assert (name.text, vintage.text) == ("Barolo", "Vintage 2019")
    assert name.height > vintage.height


@pytest.mark.parametrize("side", [8_000, 10_000, 20_000])
def test_a_giant_picture_is_refused_before_it_is_decoded(side):
    with pytest.raises(StewardError, match="TOO_LARGE"):
        open_picture(saved(Image.new("1", (side, side)), "PNG", compress_level=1))


def test_what_is_no_picture_is_refused():
    with pytest.raises(StewardError, match="Save it as JPEG"):
        open_picture(b"<svg/>")
