"""What an HTTP request must pass before it reaches an app: Host, Origin, and a token or a cookie."""

from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from steward.core.calls.caller import Caller
from steward.core.calls.runtime import Runtime
from steward.core.calls.service import Json, authorise_app
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.i18n.translation import LANGUAGES, Reader
from steward.serving.http import cookies
from steward.serving.http.rates import UserRate

CallerOf = Callable[[Runtime, str, Sequence[str]], Awaitable[Caller]]
"""Given a token, and the addresses that it may be meant for."""


def reader_of(request: HTTPConnection) -> Reader:
    """A remote terminal and a page's script say what they are. Other programs are told as assistants are."""
    via, language = request.headers.get("steward-via"), request.headers.get("steward-language", "")
    if via == "page":
        return Reader("page", language if language in LANGUAGES else "en")
    return Reader("terminal" if via == "cli" else "assistant")


def failure(error: StewardError, request: HTTPConnection) -> Json:
    message = reader_of(request).say(error.message)
    return {"success": False, "error": {"code": error.code, "message": message, "field": error.field}}


def refusal(error: StewardError, request: HTTPConnection) -> Response:
    status = HTTP_STATUS[error.code]
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(failure(error, request), status, challenge)


def bearer_token(request: HTTPConnection) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() or None if scheme.lower() == "bearer" else None


class Guard:
    def __init__(self, runtime: Runtime, caller_of: CallerOf, host: str) -> None:
        self._runtime = runtime
        self._caller_of = caller_of
        self._rate = UserRate(runtime)
        self._public = urlsplit((runtime.settings.public_url or "").lower())
        self._is_ours = lru_cache(16)(self._names_this_server)
        self._names = {"localhost", host.lower(), self._public.hostname} - {None, ""}

    def check_host(self, request: HTTPConnection) -> None:
        """Put the `address` by which the caller knows this server in the request's scope."""
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host):
            raise StewardError(
                "FORBIDDEN", "This server does not answer to that host name.", "Start it with --public-url."
            )
        # A proxy may put its own target in `Host`.
        is_proxied = any(
            name in request.headers for name in ("forwarded", "x-forwarded-for", "x-forwarded-proto")
        )
        is_public = bool(self._public.netloc) and (host == self._public.netloc or is_proxied)
        request.scope["is_https"] = is_public and self._public.scheme == "https"
        request.scope["address"] = (
            self._public.geturl() if is_public else f"{request.scope['scheme']}://{host}"
        )

    def check_site(self, request: HTTPConnection) -> None:
        self.check_host(request)
        host, origin = request.headers["host"].lower(), request.headers.get("origin")
        ours = (f"http://{host}", f"https://{host}", f"{self._public.scheme}://{self._public.netloc}")
        if origin is not None and origin.lower() not in ours:
            raise StewardError("FORBIDDEN", "A page of another site may not call this server.")

    async def identify(self, request: HTTPConnection) -> None:
        """Put the `Caller` in the request's scope. Whoever lets a cookie write must check for CSRF too."""
        token = bearer_token(request) or cookies.session_token(request)
        if not token:
            raise StewardError(
                "NOT_AUTHENTICATED",
                by_audience("Send the header 'Authorization: Bearer TOKEN'.", page=_("You are signed out.")),
                "Make a token with: steward admin token owner",
                page=_("Sign in again."),
            )
        addresses = {request.scope["address"], self._public.geturl()} - {""}
        audiences = [address + path for address in addresses for path in ("", request.scope["path"])]
        caller = await self._caller_of(self._runtime, token, audiences)
        # With `user` set, the SDK lets only a session's own user continue it.
        user = AuthenticatedUser(AccessToken(token=token, client_id=caller.id, scopes=[]))
        request.scope.update({"caller": caller, "user": user})
        await self._rate.admit(request, caller)

    def around(self, app: ASGIApp, /) -> ASGIApp:
        """Middleware for MCP and the gateway."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            request = HTTPConnection(scope)
            try:
                self.check_site(request)
                await self.identify(request)
                if not bearer_token(request):
                    cookies.check_csrf(request, request.headers.get("x-csrf-token"))
                if scope["path"].startswith("/mcp/"):
                    authorise_app(scope["caller"], scope["path"].removeprefix("/mcp/"))
            except StewardError as error:
                await _challenging(refusal(error, request), error, scope)(scope, receive, send)
            else:
                await app(scope, receive, send)

        return guarded

    def _names_this_server(self, host: str) -> bool:
        try:
            address = urlsplit(f"//{host}")
            if address.netloc != host or "@" in host or "%" in host:
                return False
            # DNS rebinding needs a name, so a plain IP address is always safe.
            return address.port != 0 and (
                address.hostname in self._names or bool(ip_address(address.hostname or ""))
            )
        except ValueError:
            return False


def _challenging(response: Response, error: StewardError, scope: Scope) -> Response:
    """Tell an OAuth client where to learn how to sign in (RFC 9728)."""
    if response.status_code == 401:
        path = scope["path"] if scope["path"].startswith("/mcp/") else ""
        metadata = f'resource_metadata="{scope["address"]}/.well-known/oauth-protected-resource{path}"'
        fault = 'error="invalid_token", ' if error.code == "INVALID_TOKEN" else ""
        response.headers["WWW-Authenticate"] = f"Bearer {fault}{metadata}"
    return response
