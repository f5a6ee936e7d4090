"""Users' files as responses. None of them can run as a page of ours."""

import base64
from urllib.parse import quote

from starlette.responses import Response

from steward.core.calls.service import Json

_INERT = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox; default-src 'none'"}
_PICTURES = ("image/jpeg", "image/png", "image/webp", "image/gif")


def attachment(file: Json) -> Response:
    name = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file['name'], safe='')}"}
    return Response(base64.b64decode(file["content"]), 200, _INERT | name, "application/octet-stream")


def picture(file: Json) -> Response:
    if file["media_type"] not in _PICTURES:
        return attachment(file)
    return Response(base64.b64decode(file["content"]), 200, _INERT, file["media_type"])
