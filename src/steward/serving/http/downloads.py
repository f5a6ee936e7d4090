"""Users' files as responses. None of them can run as a page of ours."""

import base64
import os
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from steward.core.calls.service import Json

_INERT = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox; default-src 'none'"}
_PICTURES = ("image/jpeg", "image/png", "image/webp", "image/gif")


def attachment(file: Json) -> Response:
    return Response(
        base64.b64decode(file["content"]), 200, _saved_as(file["name"]), "application/octet-stream"
    )


def streamed(file: IO[bytes], name: str) -> Response:
    """An attachment from an open file, which is closed at the end."""

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(1 << 20), b"")

    length = {"Content-Length": str(os.fstat(file.fileno()).st_size)}
    return StreamingResponse(chunks(), 200, _saved_as(name) | length, "application/octet-stream")


def picture(file: Json) -> Response:
    if file["media_type"] not in _PICTURES:
        return attachment(file)
    return Response(base64.b64decode(file["content"]), 200, _INERT, file["media_type"])


def _saved_as(name: str) -> dict[str, str]:
    return _INERT | {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
