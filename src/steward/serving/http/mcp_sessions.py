"""Sessions of clients up to protocol 2025-11-25. They are rows, so any node can serve any request.

The SDK keeps its own sessions in one process. So it runs without them, behind this layer.
"""

import json
import secrets
from datetime import timedelta
from functools import partial
from typing import Any

import anyio
from mcp.types import INVALID_REQUEST
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from sqlalchemy import Executable, bindparam, select
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from steward.core import clock
from steward.core.calls.runtime import Runtime
from steward.core.storage.database import Row, Transaction
from steward.core.storage.tables import mcp_sessions
from steward.core.text import clip, storable
from steward.serving.mcp_apps import shows_views

HEADER = "mcp-session-id"
SESSIONS_PER_USER = 1_000
IDLE_LIFE = timedelta(days=30)
NOTED_AS_USED_EVERY = timedelta(hours=6)
# Neither a greeting nor a cancellation is longer, and an upload should not be parsed twice.
PEEKED_BYTES = 100_000

_BY_ID = select(mcp_sessions).where(mcp_sessions.c.id == bindparam("id"))


class Sessions:
    def __init__(self, app: ASGIApp, runtime: Runtime) -> None:
        self._app = app
        self._runtime = runtime
        self._running: dict[tuple[str, str], anyio.CancelScope] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        version, session_id = request.headers.get("mcp-protocol-version"), request.headers.get(HEADER)
        if version not in (None, *HANDSHAKE_PROTOCOL_VERSIONS):
            return await self._app(scope, receive, send)
        if session_id:
            session = await self._find(session_id, scope["caller"].id)
            if session is None:
                error = {"code": INVALID_REQUEST, "message": "No such session. Send initialize again."}
                response = JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 404)
                return await response(scope, receive, send)
            if request.method == "DELETE":
                await self._change(mcp_sessions.delete().filter_by(id=session_id))
                return await Response()(scope, receive, send)
            scope["mcp_client"], scope["mcp_views"] = session.client, session.has_views
        try:
            body = await request.body()
        except ClientDisconnect:
            return None
        await self._serve(scope, body, receive, send, session_id or "")
        return None

    async def _serve(self, scope: Scope, body: bytes, receive: Receive, send: Send, session_id: str) -> None:
        message = _peek(body)
        if _part(message, "method") == "initialize":
            hello = _part(message, "params")
            send = _naming(
                await self._runtime.write_as_system(partial(_open, scope["caller"].id, hello)), send
            )
        elif session_id and _part(message, "method") == "notifications/cancelled":
            # A call on another node is not reached, and runs to its end.
            call = self._running.get((session_id, str(_part(message, "params", "requestId"))))
            if call:
                call.cancel()
        unread = [{"type": "http.request", "body": body}]
        key, listening = (session_id, str(_part(message, "id"))), anyio.CancelScope()

        async def receive_again() -> Message:
            if unread:
                return unread.pop()
            # To the SDK, a cancelled call is one whose client has gone.
            with listening:
                while (heard := await receive())["type"] != "http.disconnect":
                    pass
                return heard
            return {"type": "http.disconnect"}

        self._running[key] = listening
        try:
            await self._app(scope, receive_again, send)
        finally:
            self._running.pop(key, None)
        if listening.cancelled_caught:
            await send({"type": "http.response.body", "body": b""})

    async def _find(self, session_id: str, user_id: str) -> Row | None:
        session = await self._runtime.read_as_system(lambda tx: tx.first(_BY_ID, {"id": session_id}))
        if session is None or session.user_id != user_id:
            return None
        is_due = session.used_at < clock.now() - NOTED_AS_USED_EVERY
        if is_due and not self._runtime.admission.is_the_writer_busy:
            await self._change(mcp_sessions.update().filter_by(id=session_id).values(used_at=clock.now()))
        return session

    async def _change(self, statement: Executable) -> None:
        await self._runtime.write_as_system(lambda tx: tx.execute(statement))


def _open(user_id: str, hello: object, tx: Transaction) -> str:
    session_id, own = secrets.token_hex(16), mcp_sessions.c.user_id == user_id
    latest = select(mcp_sessions.c.id).where(own).order_by(mcp_sessions.c.used_at.desc())
    is_stale = mcp_sessions.c.used_at < clock.now() - IDLE_LIFE
    is_surplus = mcp_sessions.c.id.in_(latest.offset(SESSIONS_PER_USER - 1))
    client = _part(hello, "clientInfo", "name")
    row = {
        "id": session_id,
        "user_id": user_id,
        "client": clip(storable(client), 200) if isinstance(client, str) else None,
        "has_views": shows_views(_part(hello, "capabilities", "extensions")),
        "used_at": clock.now(),
    }
    tx.execute(mcp_sessions.delete().where(own, is_stale | is_surplus))
    tx.insert(mcp_sessions, [row])
    return session_id


def _naming(session_id: str, send: Send) -> Send:
    async def with_the_header(message: Message) -> None:
        if message["type"] == "http.response.start" and message["status"] == 200:
            MutableHeaders(scope=message)[HEADER] = session_id
        await send(message)

    return with_the_header


def _peek(body: bytes) -> Any:
    try:
        return json.loads(body) if len(body) <= PEEKED_BYTES else None
    except (ValueError, RecursionError):
        return None


def _part(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
