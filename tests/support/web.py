"""`steward serve`'s web app on a thread of this process, for apps and callers of a test's own."""

import socket
from contextlib import asynccontextmanager, contextmanager

import anyio
import uvicorn
from anyio.from_thread import start_blocking_portal

from steward.accounts import identity, tokens
from steward.apps import served
from steward.core.storage.database import Database
from steward.serving.web import Served, web_app
from tests.support.installation import Server


def token_for(settings, user="owner", kind="bearer", **rights):
    database = Database(settings)
    with database.as_user(user, write=True) as tx:
        token = tokens.issue(tx, kind, **rights)
    database.close()
    return token


@contextmanager
def web_server(apps, settings, *, add_token=False):
    """None serves all that `serve` does. `add_token` plays a proxy, for clients that send no header."""
    token = token_for(settings)
    offered = Served(apps, identity.caller_of) if apps else served()

    @asynccontextmanager
    async def running(listener):
        async with web_app(offered, settings, "127.0.0.1") as app:

            async def entry(scope, receive, send):
                if add_token:
                    scope["headers"].append((b"authorization", f"Bearer {token}".encode()))
                await app(scope, receive, send)

            server = uvicorn.Server(
                uvicorn.Config(entry, lifespan="off", log_config=None, timeout_graceful_shutdown=1)
            )
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(server.serve, [listener])
                yield
                server.should_exit = True

    with socket.create_server(("127.0.0.1", 0)) as listener, start_blocking_portal() as portal:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = Server(f"http://127.0.0.1:{listener.getsockname()[1]}", token, None)
        context = portal.wrap_async_context_manager(running(listener))
        context.__enter__()
        try:
            yield server
        finally:
            context.__exit__(None, None, None)
