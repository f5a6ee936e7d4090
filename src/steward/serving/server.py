"""`steward serve` as a process: its socket, its limit on open files, and how it stops."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import anyio
import h11
import uvicorn
from sse_starlette.sse import AppStatus
from starlette.applications import Starlette
from uvicorn.protocols.http.h11_impl import H11Protocol

from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.serving.http import limits
from steward.serving.web import Served, web_app

SECONDS_TO_FINISH_CALLS = 8
# Longer than proxies keep an idle connection, or one would now and then send a request into a closing one.
SECONDS_OF_KEEP_ALIVE = 130
OPEN_FILES = 65_536


def serve(served: Served, settings: Settings, host: str, port: int, on_start: Callable[[str], None]) -> None:
    """`on_start` is given the server's address."""

    async def run(listener: socket.socket) -> None:
        async with web_app(served, settings, host) as app:
            name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
            address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
            # What was imported stays, and each full collection would stall all calls to look through it.
            gc.freeze()
            await _Server(app, lambda: on_start(address)).serve([listener])

    # uvicorn raises the signal again when it has stopped, which would cut our own clean-up short.
    signal.signal(signal.SIGTERM, lambda *_: None)
    # Left on, this cuts every stream at the signal, with calls that were about to finish.
    AppStatus.enable_automatic_graceful_drain = False
    allow_many_connections()
    with _listen(host, port) as listener:
        anyio.run(run, listener)


class _ImpatientHttp(H11Protocol):
    """uvicorn would wait for ever on a request whose headers never end. `RequestLimits` times the body."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._time_the_headers()

    def data_received(self, data: bytes) -> None:
        earlier = self.cycle
        super().data_received(data)
        if self.cycle is not earlier:
            self._stop_timing()
        elif earlier is None or earlier.response_complete:
            self._time_the_headers()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        # Part of this request's body is still owed, or part of the next one has come.
        if self.cycle.response_complete and (
            self.conn.their_state is h11.SEND_BODY or self.conn.trailing_data[0]
        ):
            self._time_the_headers()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timing()
        super().connection_lost(exc)

    def _time_the_headers(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(limits.SECONDS_TO_SEND, self.transport.close)

    def _stop_timing(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = None


class _Server(uvicorn.Server):
    def __init__(self, app: Starlette, on_start: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app,
            http=_ImpatientHttp,
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=SECONDS_OF_KEEP_ALIVE,
            timeout_graceful_shutdown=SECONDS_TO_FINISH_CALLS,
        )
        super().__init__(config)
        self._app = app
        self._on_start = on_start

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # Only now is a signal heard, so only now may anyone be told that the server runs.
        self._on_start()
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.end_waits()
        await super().shutdown(sockets)


def allow_many_connections() -> None:
    """Each waiting call holds a socket, and most systems start a process with room for 1,024, or 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        # macOS reports no ceiling, and then refuses more than 10,240.
        for wanted in (OPEN_FILES, 10_240):
            wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            with suppress(ValueError, OSError):
                if 0 <= soft < wanted:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            f"Cannot listen on {host}, port {port}: {error.strerror}.",
            "Choose another --host or --port.",
        ) from None
    # Connections inherit this. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
