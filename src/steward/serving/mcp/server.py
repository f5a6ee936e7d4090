"""An app as an MCP server. There is no code per tool."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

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
from steward.core.settings import Settings
from steward.core.text import clip, storable
from steward.serving import local_files
from steward.serving.mcp.resources import ResourcesAndPrompts
from steward.serving.mcp.schemas import input_schema
from steward.serving.results import within_limit

Context = ServerRequestContext[Any]

_PATHS = {"file": "A file on this computer.", "files": "A file or a folder on this computer."}


def mcp_server(
    service: Service, settings: Settings, caller_of: Callable[[Context], Caller], *, local: bool
) -> Server[Any]:
    """`local` says that the client runs on this machine, and so may name its files."""

    def origin_of(context: Context) -> Origin:
        hello = context.session.client_params
        name = (
            hello.client_info.name if hello else context.request and context.request.scope.get("mcp_client")
        )
        client = clip(storable(name), 24) if name else None
        return Origin(caller_of(context), "mcp", settings.max_wait_seconds, client=client)

    tools = Tools(service, settings, origin_of, local)
    others = ResourcesAndPrompts(service, origin_of)
    return Server(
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


class Tools:
    def __init__(
        self, service: Service, settings: Settings, origin_of: Callable[[Context], Origin], local: bool
    ) -> None:
        self._service = service
        self._settings = settings
        self._origin_of = origin_of
        self._local = local
        self._app = replace(service.app, operations=[each for each in service.app.operations if each.title])

    def schema(self, name: str) -> Json | None:
        return self._described[name].input_schema if name in self._described else None

    async def listing(self, context: Context, params: object) -> types.ListToolsResult:
        read_only = self._origin_of(context).caller.read_only
        offered = [each for each in self._app.operations if not (read_only and each.writes)]
        return types.ListToolsResult(tools=[self._described[each.name] for each in offered])

    async def call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            operation = self._app.operation(params.name)
            arguments = await self._with_local_arguments(context, operation, params.arguments or {})
            result = await self._invoke(context, operation, arguments)
            images = [_image_from(result)] if operation.gives_image else []
            result, text = within_limit(result)
        except StewardError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        finally:
            self._service.start_background()
        return types.CallToolResult(
            content=[types.TextContent(text=text), *images], structured_content=result
        )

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


def _image_from(download: Json) -> types.ImageContent:
    return types.ImageContent(data=download.pop("content"), mime_type=download["media_type"])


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
