"""Files as operations take and give them: a name and bytes, which are base64 in JSON."""

import base64
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainSerializer
from pydantic.json_schema import SkipJsonSchema

from steward.core.calls.caller import Caller
from steward.core.calls.models import Input, Result
from steward.core.settings import Settings
from steward.core.text import printable

MEGABYTE = 1_000_000


def upload_limit_mb(settings: Settings, caller: Caller) -> int:
    return settings.admin_upload_limit_mb if caller.admin else settings.upload_limit_mb


def _decoded(content: object) -> object:
    if not isinstance(content, str):
        return content
    try:
        return base64.b64decode("".join(content.split()), altchars=b"-_", validate=True)
    except ValueError:
        raise ValueError("send the file's bytes as base64") from None


Content = Annotated[
    bytes,
    BeforeValidator(_decoded),
    PlainSerializer(lambda content: base64.b64encode(content).decode(), when_used="json"),
]


class Upload(Input):
    """On stdio, an argument `file` is offered as `path`; so is a list `files`, which takes a folder too."""

    name: str = Field(min_length=1, max_length=255, description="The file's name.")
    content: Content = Field(description="Its bytes, as base64.", repr=False)
    folder: SkipJsonSchema[str] = Field("", max_length=1000)
    """Where it lay below the folder that was given, with `/` between the parts."""
    problem: SkipJsonSchema[str | None] = Field(None, max_length=1000)
    """Why a folder's file could not be read. Its content is then empty."""


class Download(Result):
    name: str
    media_type: str
    content: Content

    @classmethod
    def export(cls, name: str, media_type: str, content: bytes) -> "Download":
        """Text loses its control characters, since someone may print it to a terminal."""
        if media_type.startswith("text/") or media_type.endswith("xml"):
            content = "\r\n".join(map(printable, content.decode().split("\r\n"))).encode()
        return cls(name=name, media_type=media_type, content=content)
