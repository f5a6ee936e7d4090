"""Pictures: of a page, and those that cards and questions carry."""

from typing import Annotated

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.files import Download
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.documents.formats import stem_of
from steward.study.library import catalogue, images
from steward.study.library.catalogue import Selection
from steward.study.operations.materials import Filename
from steward.study.practice import pictures


class PageImage(Download):
    file: str
    page: int


async def get_page_image(
    call: Call,
    filename: Filename,
    page: Annotated[int, Field(ge=1, le=999_999, description="Its position.")] = 1,
    quote: Annotated[str, Field(max_length=5000, description="To mark.")] = "",
) -> PageImage:
    """See a PDF's page, a slide's pictures or a photo. Passages say has_figure or has_table."""
    with catalogue.blaming("filename"):
        material = (await call.read(catalogue.load)).file(filename)
    with catalogue.blaming("page"):
        Selection.of(material, str(page))
    if (content := await images.of_page(call, material, page, quote=quote)) is None:
        raise StewardError(
            "NOT_FOUND",
            _("Page {page} of {file} has no picture that can be shown.", page=page, file=material.file),
            "get_user_material has its text. A PDF of the file would show whole pages.",
            terminal="A PDF of the file would show whole pages.",
            page=_("Add the file as a PDF to see whole pages."),
            field="page",
        )
    name = f"{stem_of(material.name)}-{page}.jpg"
    return PageImage(name=name, media_type="image/jpeg", content=content, file=material.file, page=page)


def get_picture(
    call: Call, id: Annotated[str, Field(max_length=100, description="From `pictures`.")]
) -> Download:
    """See a card's or a question's picture."""
    if content := pictures.load(call.tx, [id]).get(id):
        return Download(name=f"{id}.jpg", media_type="image/jpeg", content=content)
    raise StewardError(
        "NOT_FOUND", _("That picture is gone."), _("Get the card or the question again."), field="id"
    )


OPERATIONS = [
    Operation(get_page_image, "reads", "See a page", gives_image=True),
    Operation(get_picture, "reads", "See a picture", gives_image=True),
]
