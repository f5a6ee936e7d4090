"""An app on another machine, through its gateway. This process then opens no database."""

import base64
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import httpx2

from steward.core.calls.app import App
from steward.core.calls.caller import Origin
from steward.core.calls.events import Listener, Progress, Text, ignore
from steward.core.calls.service import Json, authorise
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.http import http_client
from steward.core.settings import Settings
from steward.serving.remote.credentials import Credentials
from steward.serving.remote.oauth_client import foreign_reply, unavailable

# The server sends a comment every 15 seconds while a call runs, so a longer silence means that it is gone.
_TIME_LIMITS = httpx2.Timeout(60, connect=5)


@asynccontextmanager
async def connection(settings: Settings) -> AsyncIterator["Connection"]:
    limits = httpx2.Limits(max_connections=None, keepalive_expiry=2)
    async with http_client(timeout=_TIME_LIMITS, limits=limits) as http:
        yield Connection(settings, http)


@asynccontextmanager
async def remote_service(app: App, settings: Settings) -> AsyncIterator["RemoteService"]:
    async with connection(settings) as server:
        yield RemoteService(app, server)


class Connection:
    """Requests fail at once. Only one whose token was refused, and which so never ran, is sent again."""

    def __init__(self, settings: Settings, http: httpx2.AsyncClient) -> None:
        self._http = http
        self.credentials = Credentials(settings, http)
        self._server = settings.url or ""

    async def request(
        self, path: str, body: str | None = None, headers: Json | None = None, listener: Listener = ignore
    ) -> Json:
        token = await self.credentials.token()
        try:
            return await self._send(token, path, body, headers or {}, listener)
        except StewardError as error:
            if error.code != "INVALID_TOKEN" or (other := await self.credentials.token(token)) == token:
                raise
        return await self._send(other, path, body, headers or {}, listener)

    async def _send(self, token: str, path: str, body: str | None, headers: Json, listener: Listener) -> Json:
        method, headers = "POST" if body else "GET", {"Authorization": f"Bearer {token}", **headers}
        try:
            async with self._http.stream(
                method, self._server + path, content=body, headers=headers
            ) as response:
                envelope = await _envelope(response, listener)
        except httpx2.HTTPError as error:
            sent = not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            what = "broke off; the call may have run" if sent else "cannot be reached"
            raise unavailable(self._server, what) from None
        match envelope:
            case {"success": True, "data": dict(data)}:
                return data
            case {"error": {"code": str(), "message": str(message)}} if (
                envelope["error"]["code"] in HTTP_STATUS
            ):
                raise StewardError(envelope["error"]["code"], message, field=envelope["error"].get("field"))
        raise foreign_reply(self._server, response.status_code)


class RemoteService:
    def __init__(self, app: App, server: Connection) -> None:
        self.app = app
        self._server = server

    async def invoke(self, origin: Origin, name: str, arguments: Mapping[str, Any]) -> Json:
        # The server knows the token's rights, but not that this process was started read-only.
        authorise(origin.caller, self.app.operation(name))
        headers = {
            "Accept": "text/event-stream",
            "Content-Type": "application/json",
            "Steward-Via": "page" if origin.reader.audience == "page" else origin.via,
            "Steward-Language": origin.reader.language,
            "Steward-Wait": str(origin.seconds),
        }
        body = json.dumps({"tool": name, "args": arguments}, default=_as_text)
        return await self._server.request(f"/api/{self.app.name}", body, headers, origin.listener)

    def start_background(self) -> None:
        """The server does that work."""


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


async def _envelope(response: httpx2.Response, listener: Listener) -> Any:
    """The gateway's last word, once its events are passed on. None if the reply is no JSON."""
    try:
        if not response.headers.get("content-type", "").startswith("text/event-stream"):
            return json.loads(await response.aread())
        async for event in httpx2.EventSource(response, max_event_size=None):
            if event.event == "result":
                return json.loads(event.data)
            if event.event in ("progress", "text"):
                listener((Text if event.event == "text" else Progress)(**json.loads(event.data)))
    except ValueError:
        return None
    raise httpx2.ReadError("The events ended before the result.")
