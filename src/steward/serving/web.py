"""`steward serve`: every app over HTTP."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from sqlalchemy import select
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from steward import __version__
from steward.core.calls.app import App
from steward.core.calls.caller import Caller
from steward.core.calls.runtime import Runtime, running
from steward.core.calls.service import LocalService, Service
from steward.core.errors import StewardError
from steward.core.manifest import manifests
from steward.core.settings import Settings
from steward.serving.http.gateway import Gateway, json_limit
from steward.serving.http.guard import CallerOf, Guard, failure, refusal
from steward.serving.http.limits import RequestLimits
from steward.serving.http.mcp_sessions import Sessions
from steward.serving.http.metrics import MeteredService, Metrics
from steward.serving.mcp.server import Context, mcp_server
from steward.serving.pages.section import Section
from steward.serving.pages.site import Site


@dataclass(frozen=True)
class Served:
    apps: Sequence[App]
    caller_of: CallerOf
    sections: Sequence[Section] = ()
    for_pages_only: Sequence[App] = ()
    more_routes: Callable[[Runtime, Guard], Sequence[BaseRoute]] = lambda runtime, guard: ()


@asynccontextmanager
async def web_app(served: Served, settings: Settings, host: str) -> AsyncIterator[Starlette]:
    async with running(settings) as runtime, AsyncExitStack() as sessions:
        # A database that cannot be used stops the start, and not the first caller.
        await _check_database(runtime)
        guard = Guard(runtime, served.caller_of, host)
        metrics = Metrics(settings, guard)
        services = {
            app.name: MeteredService(LocalService(app, runtime), metrics)
            for app in (*served.apps, *served.for_pages_only)
        }
        site = Site(served.sections, services, runtime, guard)
        routes: list[BaseRoute] = [
            Route("/healthz", partial(_health, runtime)),
            Route("/metrics", metrics.page),
        ]
        aliases = {name: app.gateway_aliases for name, app in manifests().items()}
        guarded = [Middleware(guard.around)]
        for app in served.apps:
            service = services[app.name]
            service.start_background()
            gateway, manager = Gateway(service, settings), _session_manager(service, settings)
            await sessions.enter_async_context(manager.run())
            routes += [
                Route(
                    f"/mcp/{app.name}", Sessions(StreamableHTTPASGIApp(manager), runtime), middleware=guarded
                ),
                *(
                    Route(path, gateway.call, methods=["POST"], middleware=guarded)
                    for path in (f"/api/{app.name}", *aliases.get(app.name, ()))
                ),
                Route(f"/api/{app.name}/{{tool}}", gateway.upload, methods=["PUT"], middleware=guarded),
            ]
        # Routes are tried in order, so the hundred of the pages come after those that programs call.
        routes += [*site.routes(), *served.more_routes(runtime, guard)]

        async def no_route(request: Request, error: Exception) -> Response:
            assert isinstance(error, HTTPException)
            if "text/html" in request.headers.get("accept", ""):
                return await site.no_such_page(request)
            names = ", ".join(app.name for app in served.apps)
            message = f"No such route. POST to /mcp/APP or /api/APP, where APP is one of: {names}."
            return JSONResponse(
                failure(StewardError("NOT_FOUND", message), request), error.status_code, error.headers
            )

        behind_proxies: Any = ProxyHeadersMiddleware
        outermost_first = [
            Middleware(behind_proxies, list(settings.trusted_proxies)),
            Middleware(RequestLimits, runtime, guard, metrics),
        ]
        web = Starlette(
            routes=routes, middleware=outermost_first, exception_handlers={HTTPException: no_route}
        )
        web.state.end_waits = runtime.wakeups.close
        yield web


async def _health(runtime: Runtime, request: Request) -> Response:
    try:
        await _check_database(runtime)
    except StewardError as error:
        return refusal(
            StewardError(error.code, "The database cannot be used.", "See the server's log."), request
        )
    return JSONResponse({"status": "ok", "version": __version__})


def _session_manager(service: Service, settings: Settings) -> StreamableHTTPSessionManager:
    def caller_of(context: Context) -> Caller:
        assert context.request is not None
        caller: Caller = context.request.scope["caller"]
        return caller

    return StreamableHTTPSessionManager(
        mcp_server(service, settings, caller_of, local=False),
        stateless=True,
        # `Guard` checks Host and Origin, for every route alike.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=json_limit(settings.upload_limit_mb),
    )


async def _check_database(runtime: Runtime) -> None:
    await runtime.read_as_system(lambda tx: tx.scalar(select(1)))
