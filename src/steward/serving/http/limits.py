"""What every HTTP request passes, whatever its route: limits on size, time and rate, and being counted."""

import asyncio

import anyio
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from steward.core.calls.files import MEGABYTE, upload_limit_mb
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.serving.http.gateway import json_limit, too_large
from steward.serving.http.guard import Guard, refusal
from steward.serving.http.metrics import Metrics
from steward.serving.http.rates import Rate, network_of

ANONYMOUS_BODY_MB = 1
SECONDS_TO_SEND = 30
SLOWEST_BYTES_A_SECOND = 5_000

# A page loads many files, and a load balancer must not be told that a healthy node is busy.
_UNLIMITED = ("/static/", "/healthz")


class RequestLimits:
    def __init__(self, app: ASGIApp, /, runtime: Runtime, guard: Guard, metrics: Metrics) -> None:
        self._app = app
        self._settings = runtime.settings
        self._guard = guard
        self._metrics = metrics
        self._anonymous = Rate(runtime, self._settings.anonymous_requests_per_minute, "without a valid token")
        self._public_url = (self._settings.public_url or "").lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, has_answered = HTTPConnection(scope), False
        is_limited = not scope["path"].startswith(_UNLIMITED)
        # Redirects are then right behind a tunnel that does not say which scheme it took.
        if self._public_url == f"https://{request.headers.get('host', '').lower()}":
            scope["scheme"] = "https"

        async def answer(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                self._metrics.count_response(request, message["status"])
                if "retry_after" in scope:
                    MutableHeaders(scope=message)["Retry-After"] = str(scope["retry_after"])
                # While the database is down, no token can be known to be valid.
                elif is_limited and "caller" not in scope and message["status"] < 500:
                    await self._anonymous.count(network_of(request))
            await send(message)

        try:
            if is_limited:
                await self._admit(request)
            await self._app(scope, self._within_limit(request, receive), answer)
        except StewardError as error:
            if has_answered:
                raise
            await refusal(error, request)(scope, receive, answer)

    async def _admit(self, request: HTTPConnection) -> None:
        """A user is not shut out by a neighbour who shares the address."""
        if self._anonymous.is_spent(network_of(request)):
            try:
                self._guard.check_site(request)
                await self._guard.identify(request)
            except StewardError as error:
                if "retry_after" in request.scope:
                    raise
                raise self._anonymous.refusal(request) from error

    def _within_limit(self, request: HTTPConnection, receive: Receive) -> Receive:
        """The limit is settled when the body is read, since the caller is known by then."""
        declared, received = int(request.headers.get("content-length", 0)), 0
        patience: float | None = SECONDS_TO_SEND

        def check(size: int) -> None:
            if caller := request.scope.get("caller"):
                file_mb = upload_limit_mb(self._settings, caller)
                if size > json_limit(file_mb):
                    raise too_large(file_mb)
            elif size > ANONYMOUS_BODY_MB * MEGABYTE:
                raise StewardError(
                    "TOO_LARGE",
                    _("The request is over {size} MB.", size=ANONYMOUS_BODY_MB),
                    _("Send less, or sign in."),
                )

        async def limited() -> Message:
            nonlocal received, patience
            check(declared)
            started = anyio.current_time()
            try:
                async with asyncio.timeout(patience):
                    message = await receive()
            except TimeoutError:
                raise StewardError("TIMEOUT", _("The request was cut off."), _("Send it again.")) from None
            size = len(message.get("body", b""))
            check(received := received + size)
            if patience is None or not message.get("more_body"):
                # The body is whole. What is awaited now is the client's leaving, which may take hours.
                patience = None
            else:
                earned = size / SLOWEST_BYTES_A_SECOND - (anyio.current_time() - started)
                patience = min(patience + earned, SECONDS_TO_SEND)
            return message

        return limited
