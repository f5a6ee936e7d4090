"""A page as a picture."""

import base64
import io
import random

import pptx
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageChops

from tests.study.samples import pdf
from tests.study.support import add

QUOTE = "The aorta leaves the left ventricle."


def with_a_figure(rotation=0):
    """Two pages of text. The second has a blue picture, of 200 by 100 points."""
    document = pdfium.PdfDocument(pdf([["The spleen filters blood."], ["Look at the drawing.", QUOTE]]))
    figure, page = pdfium.PdfImage.new(document), document[1]
    figure.set_bitmap(pdfium.PdfBitmap.from_pil(Image.new("RGB", (20, 10), "blue")))
    figure.set_matrix(pdfium.PdfMatrix().scale(200, 100).translate(100, 300))
    page.insert_obj(figure)
    page.gen_content()
    page.set_rotation(rotation)
    document.save(file := io.BytesIO())
    return file.getvalue()


async def seen(assistant, tool, **arguments):
    result = await assistant.client.call_tool(tool, arguments)
    text, image = result.content
    assert (image.type, image.mime_type) == ("image", "image/jpeg")
    assert len(image.data) < 1_000_000
    assert len(text.text) < 200
    return Image.open(io.BytesIO(base64.b64decode(image.data)))


@pytest.mark.parametrize("rotation", [0, 90])
async def test_a_page_is_shown_with_its_quote_marked_and_nothing_else(empty, rotation):
    await add(empty, "heart.pdf", with_a_figure(rotation))
    plain, marked = [
        await seen(empty, "get_page_image", filename="heart", page=2, quote=each) for each in ("", QUOTE)
    ]
    changed = ImageChops.difference(plain, marked).convert("L").point(lambda value: 255 * (value > 12))
    left, top, right, bottom = (edge * 842 / 1600 for edge in changed.rotate(rotation, expand=True).getbbox())
    # The second line starts at 50 points, and stands 92 below the top.
    assert 45 < left < 55
    assert 200 < right < 260
    assert 78 < top < bottom < 102


async def test_a_passage_says_what_its_page_shows(empty):
    await add(empty, "heart.pdf", with_a_figure())
    await empty.call("add_material", title="doses", text="| Drug | Dose |\n|---|---|\n| Alfamid | 5 mg |")
    for query, features in (("aorta", {"has_figure"}), ("spleen", set()), ("alfamid", {"has_table"})):
        (passage,) = (await empty.call("search_materials", query=query))["passages"]
        assert passage.keys() & {"has_figure", "has_table"} == features


async def test_a_card_carries_the_figure_without_the_answer_and_keeps_it(empty):
    await add(empty, "heart.pdf", with_a_figure())
    cards = [
        {"questionText": "Which vessel is this?", "answerText": "The aorta", "quote": QUOTE, "picture": True},
        {
            "questionText": "Which organ?",
            "answerText": "The spleen",
            "quote": "The spleen filters blood.",
            "picture": True,
        },
    ]
    pictured, bare = (await empty.call("save_flashcards", flashcards=cards))["evidence"]
    assert "has no figure" in bare["flags"][0]
    await empty.call("delete_material", filename="heart.pdf")
    (card,) = (await empty.call("list_cards", search="vessel"))["cards"]
    assert card["pictures"] == pictured["pictures"]
    figure = await seen(empty, "get_picture", id=card["pictures"][0])
    assert 1.7 < figure.width / figure.height < 2
    assert figure.getpixel((figure.width // 2, figure.height // 2))[:2] < (10, 10)


async def test_a_slides_pictures_fit_in_a_megabyte_and_clear_ones_lie_on_white(empty):
    deck = pptx.Presentation()
    noise = Image.frombytes("RGB", (1500, 1200), random.Random(0).randbytes(1500 * 1200 * 3))
    for pictures in ([noise, Image.new("RGBA", (1500, 200))], []):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = "The heart in pictures"
        for picture in pictures:
            picture.save(file := io.BytesIO(), "PNG")
            slide.shapes.add_picture(file, 0, 0, deck.slide_width)
    deck.save(file := io.BytesIO())
    await add(empty, "deck.pptx", file.getvalue())
    shown = await seen(empty, "get_page_image", filename="deck.pptx", page=1)
    assert min(shown.getpixel((50, shown.height - 5))) > 245
    assert "has no picture" in await empty.refused("get_page_image", filename="deck.pptx", page=2)
    assert "has 2 pages" in await empty.refused("get_page_image", filename="deck.pptx", page=3)
