"""The pages' cookies, and the CSRF token that is made from the sign-in's."""

import base64
import hmac
import json
from typing import Any

from starlette.requests import HTTPConnection
from starlette.responses import Response

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.text import clip

MAX_FLASH_CHARACTERS = 400
YEAR_SECONDS = 365 * 86_400


def session_token(request: HTTPConnection) -> str | None:
    return request.cookies.get(_name(request, "session"))


def set_session(request: HTTPConnection, response: Response, token: str, seconds: int) -> None:
    _set(request, response, "session", token, seconds)


def language(request: HTTPConnection) -> str | None:
    """The one last chosen in this browser, for the pages that come before signing in."""
    return request.cookies.get(_name(request, "language"))


def set_language(request: HTTPConnection, response: Response, chosen: str | None) -> None:
    if chosen != language(request):
        _set(request, response, "language", chosen or "", YEAR_SECONDS if chosen else 0)


def browser_mark(request: HTTPConnection) -> str:
    return request.cookies.get(_name(request, "browser"), "")


def set_browser_mark(request: HTTPConnection, response: Response, mark: str) -> None:
    _set(request, response, "browser", mark, YEAR_SECONDS)


def csrf_token(request: HTTPConnection) -> str:
    return _signature(request, "csrf")


def check_csrf(request: HTTPConnection, given: object) -> None:
    if not (isinstance(given, str) and hmac.compare_digest(given.encode(), csrf_token(request).encode())):
        raise StewardError(
            "FORBIDDEN",
            _("That form is from an earlier sign-in, or another site."),
            _("Send it again."),
            field="csrf",
        )


def set_flash(
    request: HTTPConnection,
    response: Response,
    message: str,
    tone: str,
    undo: object,
    session: str | None = None,
) -> None:
    """`session` is the one that this response starts, if any."""
    flash = json.dumps(
        {"message": clip(message, MAX_FLASH_CHARACTERS), "tone": tone, "undo": undo}, ensure_ascii=False
    )
    packed = base64.urlsafe_b64encode(flash.encode()).decode().rstrip("=")
    _set(request, response, "flash", f"{packed}.{_signature(request, packed, session)}", 60)


def read_flash(request: HTTPConnection) -> Any:
    packed, _, signature = request.cookies.get(_name(request, "flash"), "").partition(".")
    if not hmac.compare_digest(signature.encode(), _signature(request, packed).encode()):
        return None
    return json.loads(base64.urlsafe_b64decode(packed + "==")) if session_token(request) else None


def clear_flash(request: HTTPConnection, response: Response) -> None:
    if _name(request, "flash") in request.cookies:
        _set(request, response, "flash", "", 0)


def _signature(request: HTTPConnection, text: str, session: str | None = None) -> str:
    return hmac.digest((session or session_token(request) or "").encode(), text.encode(), "sha256").hex()


def _name(request: HTTPConnection, kind: str) -> str:
    # Browsers share cookies between a host's ports, and a demo may run beside the real server.
    return f"__Host-steward-{kind}" if _is_secure(request) else f"steward-{kind}-{request.url.port or 80}"


def _is_secure(request: HTTPConnection) -> bool:
    return bool(request.scope.get("is_https"))


def _set(request: HTTPConnection, response: Response, kind: str, value: str, seconds: int) -> None:
    response.set_cookie(_name(request, kind), value, seconds, secure=_is_secure(request), httponly=True)
