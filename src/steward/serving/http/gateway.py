"""The gateway: any operation as one HTTP request."""

import asyncio
import json
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anyio
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from steward.core.calls.arguments import validate
from steward.core.calls.caller import Origin, Via
from steward.core.calls.events import Event, Progress
from steward.core.calls.files import MEGABYTE, Download, upload_limit_mb
from steward.core.calls.models import Input
from steward.core.calls.service import Json, Service
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings import Settings
from steward.serving.http.downloads import attachment
from steward.serving.http.guard import failure, reader_of, refusal
from steward.serving.local_files import file_argument, refuse_path
from steward.serving.results import compact

LONGEST_WAIT_SECONDS = 3600
# Most calls end sooner, and are spared the cost of a task.
SECONDS_BEFORE_WATCHING = 0.5


class Envelope(Input):
    tool: str
    args: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies it


def json_limit(file_mb: int) -> int:
    """The size of a body that holds such a file as base64."""
    return (file_mb * 4 // 3 + 2) * MEGABYTE


def too_large(file_mb: int) -> StewardError:
    return StewardError(
        "TOO_LARGE",
        _("The request is too large: its files may have {size} MB in all.", size=file_mb),
        _("Send less at a time."),
    )


class Gateway:
    def __init__(self, service: Service, settings: Settings) -> None:
        self._service = service
        self._settings = settings

    async def call(self, request: Request) -> Response:
        """`POST /api/APP`, with `{"tool": NAME, "args": {...}}`."""
        try:
            envelope = validate(Envelope, _json_object(await _body(request), "The body"))
            return await self._answer(request, envelope.tool, envelope.args)
        except StewardError as error:
            return refusal(error, request)

    async def upload(self, request: Request) -> Response:
        """`PUT /api/APP/TOOL?name=FILE&args=JSON`, with the file's bytes as the body."""
        try:
            operation = self._service.app.operation(request.path_params["tool"])
            if (argument := file_argument(operation)) is None:
                raise StewardError("VALIDATION_ERROR", f"{operation.name} takes no file.", "POST it as JSON.")
            arguments = _json_object(request.query_params.get("args", "{}"), "args")
            file_mb = upload_limit_mb(self._settings, request.scope["caller"])
            is_declared_over = int(request.headers.get("content-length", 0)) > file_mb * MEGABYTE
            if is_declared_over or len(content := await _body(request)) > file_mb * MEGABYTE:
                raise too_large(file_mb)
            file = {"name": request.query_params.get("name", ""), "content": content}
            arguments[argument] = file if argument == "file" else [file]
            return await self._answer(request, operation.name, arguments)
        except StewardError as error:
            return refusal(error, request)

    async def _answer(self, request: Request, name: str, arguments: Json) -> Response:
        refuse_path(self._service.app.operation(name), arguments)
        origin = self._origin(request)
        accepted = request.headers.get("accept", "")
        if "text/event-stream" in accepted:
            return self._events(request, origin, name, arguments)
        with _until_abandoned(request) as waiting:
            result = await self._service.invoke(origin, name, arguments)
        if waiting.cancelled_caught:
            raise _cut_off()
        if "application/octet-stream" in accepted and result.keys() >= Download.model_fields.keys():
            return attachment(result)
        return JSONResponse({"success": True, "data": result})

    def _origin(self, request: Request) -> Origin:
        try:
            seconds = float(request.headers.get("steward-wait", self._settings.max_wait_seconds))
        except ValueError:
            seconds = math.nan
        if not 0 <= seconds <= LONGEST_WAIT_SECONDS:
            raise StewardError(
                "VALIDATION_ERROR", f"Steward-Wait must be 0 to {LONGEST_WAIT_SECONDS} seconds."
            )
        via: Via = "mcp" if request.headers.get("steward-via") == "mcp" else "api"
        return Origin(request.scope["caller"], via, seconds, reader=reader_of(request))

    def _events(self, request: Request, origin: Origin, name: str, arguments: Json) -> Response:
        events: asyncio.Queue[ServerSentEvent] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def send(kind: str, data: Json) -> None:
            loop.call_soon_threadsafe(events.put_nowait, ServerSentEvent(compact(data), event=kind))

        def listener(event: Event) -> None:
            send("progress" if isinstance(event, Progress) else "text", vars(event))

        async def run() -> None:
            try:
                data = await self._service.invoke(replace(origin, listener=listener), name, arguments)
                send("result", {"success": True, "data": data})
            except StewardError as error:
                send("result", failure(error, request))
            # The response ends with the first of its tasks, which must be the one that sends.
            await anyio.sleep_forever()

        async def stream() -> AsyncIterator[ServerSentEvent]:
            while (event := await events.get()).event != "result":
                yield event
            yield event

        return EventSourceResponse(stream(), data_sender_callable=run)


async def _body(request: Request) -> bytes:
    """`RequestLimits` limits its size."""
    try:
        return await request.body()
    except ClientDisconnect:
        raise _cut_off() from None


def _cut_off() -> StewardError:
    return StewardError("VALIDATION_ERROR", _("The request was cut off."), _("Send it again."))


@contextmanager
def _until_abandoned(request: Request) -> Iterator[anyio.CancelScope]:
    """A long call stops when its program hangs up. A page's goes on: its person only looks elsewhere."""
    watchers = []

    async def watch() -> None:
        await request.receive()
        scope.cancel()

    def start_watching() -> None:
        if "authorization" in request.headers:
            watchers.append(asyncio.create_task(watch()))

    timer = asyncio.get_running_loop().call_later(SECONDS_BEFORE_WATCHING, start_watching)
    try:
        with anyio.CancelScope() as scope:
            yield scope
    finally:
        timer.cancel()
        for watcher in watchers:
            watcher.cancel()


def _json_object(text: str | bytes, what: str) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise StewardError("VALIDATION_ERROR", f"{what} must be a JSON object.")
    return value
