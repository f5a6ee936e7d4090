"""A material's page as a picture."""

from functools import partial

from steward.core.calls.call import Call
from steward.study.documents import parsing
from steward.study.library import contents
from steward.study.library.catalogue import Material
from steward.study.settings import StudySettings


async def of_page(
    call: Call, material: Material, page: int, *, quote: str = "", figure_only: bool = False
) -> bytes | None:
    """A JPEG of a PDF's page, a slide's pictures or a photo. None where there is no such thing."""
    if material.type not in ("pdf", "pptx", "photo") or not (
        content := await call.read(contents.original, material)
    ):
        return None
    draw = partial(parsing.picture, material.type, material.name, content, page - 1, quote, figure_only)
    return await call.parse(draw, material.name, call.settings.of(StudySettings).caps)
