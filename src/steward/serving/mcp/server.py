"""An app as an MCP server. There is no code per tool."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import mcp.types as types
from anyio import to_thread
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from steward import __version__
from steward.core.calls.caller import Caller, Origin
from steward.core.calls.events import Event, Progress, relayed
from steward.core.calls.operation import Operation
from steward.core.calls.service import Json, Service
from steward.core.errors import StewardError
from steward.core.manifest import manifests
from steward.core.settings import Settings
from steward.core.text import clip, storable
from steward.serving import local_files
from steward.serving.mcp.resources import ResourcesAndPrompts
from steward.serving.mcp.schemas import input_schema
from steward.serving.mcp_apps import EXTENSION, shows_views
from steward.serving.results import within_limit

if TYPE_CHECKING:
    from steward.serving.mcp.views import ViewTools

Context = ServerRequestContext[Any]

_PATHS = {"file": "A file on this computer.", "files": "A file or a folder on this computer."}


def mcp_server(
    service: Service, settings: Settings, caller_of: Callable[[Context], Caller], *, local: bool
) -> Server[Any]:
    """`local` says that the client runs on this machine, and so may name its files."""

    def origin_of(context: Context) -> Origin:
        hello = context.session.client_params
        name = hello.client_info.name if hello else _kept(context, "mcp_client")
        client = clip(storable(name), 24) if name else None
        return Origin(caller_of(context), "mcp", settings.max_wait_seconds, client=client)

    manifest = manifests().get(service.app.name)
    has_views = bool(manifest and manifest.views)

    @cache
    def views() -> "ViewTools":
        from steward.serving.mcp.views import ViewTools

        return ViewTools(service, settings, local=local)

    def views_of(context: Context) -> "ViewTools | None":
        """None for a client that shows no views, which so sees nothing of them."""
        announced = context.session.client_capabilities
        is_able = (announced and shows_views(announced.extensions)) or _kept(context, "mcp_views")
        return views() if is_able and has_views else None

    tools = Tools(service, settings, origin_of, views_of, local)
    others = ResourcesAndPrompts(service, origin_of, views_of)
    server = Server(
        f"steward-{service.app.name}",
        version=__version__,
        title=service.app.title,
        instructions=service.app.instructions,
        get_tool_input_schema=tools.schema,
        on_list_tools=tools.listing,
        on_call_tool=tools.call,
        on_list_resources=others.list_resources,
        on_list_resource_templates=others.list_templates,
        on_read_resource=others.read_resource,
        on_list_prompts=others.list_prompts,
        on_get_prompt=others.get_prompt,
        on_completion=others.complete,
    )
    if has_views:
        server.extensions[EXTENSION] = {}
    return server


def _kept(context: Context, name: str) -> Any:
    """What a client said in its greeting, which over HTTP only its session remembers."""
    return context.request and context.request.scope.get(name)


class Tools:
    def __init__(
        self,
        service: Service,
        settings: Settings,
        origin_of: Callable[[Context], Origin],
        views_of: Callable[[Context], "ViewTools | None"],
        local: bool,
    ) -> None:
        self._service = service
        self._settings = settings
        self._origin_of = origin_of
        self._views_of = views_of
        self._local = local
        self._app = replace(service.app, operations=[each for each in service.app.operations if each.title])

    def schema(self, name: str) -> Json | None:
        return self._described[name].input_schema if name in self._described else None

    async def listing(self, context: Context, params: object) -> types.ListToolsResult:
        caller, views = self._origin_of(context).caller, self._views_of(context)
        offered = [each for each in self._app.operations if not (caller.read_only and each.writes)]
        own = [self._described[each.name] for each in offered]
        return types.ListToolsResult(tools=[*own, *views.listing(caller)] if views else own)

    async def call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        name, arguments, views = params.name, params.arguments or {}, self._views_of(context)
        try:
            if views and name == views.show:
                return _as_result(
                    await views.open(arguments, self._origin_of(context).caller, partial(self._run, context))
                )
            if views and name in views.described:
                return await views.answer_frame(name, arguments, self._origin_of(context).caller)
            operation = self._app.operation(name)
            return _as_result(await self._run(context, operation, arguments), operation.gives_image)
        except StewardError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        finally:
            self._service.start_background()

    async def _run(self, context: Context, operation: Operation, given: Json) -> Json:
        arguments = await self._with_local_arguments(context, operation, given)
        return await self._invoke(context, operation, arguments)

    async def _with_local_arguments(self, context: Context, operation: Operation, arguments: Json) -> Json:
        if self._local and local_files.needs_this_machine(operation, arguments):
            client = self._origin_of(context).client
            return await to_thread.run_sync(
                local_files.resolve_local_arguments, operation, arguments, client, self._settings
            )
        local_files.refuse_path(operation, arguments)
        return arguments

    async def _invoke(self, context: Context, operation: Operation, arguments: Json) -> Json:
        origin = self._origin_of(context)
        # A plain read is over too soon to report on.
        if not (operation.is_async or operation.writes):
            return await self._service.invoke(origin, operation.name, arguments)
        reached = float("-inf")

        async def report(event: Event) -> None:
            nonlocal reached
            # The protocol wants each report to be further on than the last.
            if isinstance(event, Progress) and event.done > reached:
                reached = event.done
                await context.session.report_progress(event.done, event.total, event.message)

        async with relayed(report) as listener:
            return await self._service.invoke(replace(origin, listener=listener), operation.name, arguments)

    @cached_property
    def _described(self) -> dict[str, types.Tool]:
        return {operation.name: describe(operation, local=self._local) for operation in self._app.operations}


def _as_result(whole: Json, is_image: bool = False) -> types.CallToolResult:
    images = (
        [types.ImageContent(data=whole.pop("content"), mime_type=whole["media_type"])] if is_image else []
    )
    result, text = within_limit(whole)
    return types.CallToolResult(content=[types.TextContent(text=text), *images], structured_content=result)


def describe(operation: Operation, *, local: bool) -> types.Tool:
    schema = input_schema(operation.arguments)
    if local and (name := local_files.file_argument(operation)):
        del schema["properties"][name]
        schema["properties"] = {"path": {"type": "string", "description": _PATHS[name]}} | schema[
            "properties"
        ]
        if name in schema.get("required", []):
            schema["required"] = ["path" if each == name else each for each in schema["required"]]
    return types.Tool(
        name=operation.name,
        title=operation.title,
        description=operation.description,
        input_schema=schema,
        annotations=types.ToolAnnotations(
            read_only_hint=not operation.writes,
            destructive_hint=operation.effect == "changes",
            idempotent_hint=operation.idempotent or not operation.writes,
            open_world_hint=operation.open_world,
        ),
    )
