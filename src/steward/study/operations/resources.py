"""Materials as resources, which makes @ work natively in an assistant."""

from urllib.parse import quote

from steward.core.calls.app import Resource
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.text import counted
from steward.study.library import catalogue
from steward.study.operations.materials import Filename, get_user_material
from steward.study.operations.prompts import Message

_MATERIALS = "study://materials/"


class Listing(Result):
    resources: list[dict[str, str]]


def material_resources(call: Call) -> Listing:
    """Each material's URI."""
    return Listing(
        resources=[
            {
                "uri": _MATERIALS + quote(each.file, safe=""),
                "name": each.file,
                "description": f"{each.category}, {counted(each.pages, 'page')}",
            }
            for each in catalogue.load(call.tx).materials
        ]
    )


def read_material(call: Call, filename: Filename, pages: str | None = None) -> Message:
    """As much as fits, and where it goes on."""
    reading = get_user_material(call, filename, pages)
    rest = f"\n\n[Pages {reading.next_pages} did not fit. get_user_material reads them.]"
    return Message(text=reading.text + (rest if reading.next_pages else ""))


RESOURCES = [
    Resource(
        _MATERIALS + "{filename}{?pages}",
        "material",
        "The text of one of your files, or of some of its pages.",
        "read_material",
        text_field="text",
        completions={"filename": "complete_filename"},
        listing="material_resources",
        listing_version=catalogue.VERSION,
    )
]


OPERATIONS = [Operation(material_resources, "reads"), Operation(read_material, "reads")]
