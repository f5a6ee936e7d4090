"""Resources, prompts and completions, each answered by an operation."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import mcp.types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.shared.uri_template import UriTemplate

from steward.core.calls.app import Prompt
from steward.core.calls.caller import Origin
from steward.core.calls.paging import MAX_RESULT_CHARACTERS
from steward.core.calls.service import Json, Service
from steward.core.errors import HTTP_STATUS, StewardError, did_you_mean
from steward.core.text import clip
from steward.serving.mcp.schemas import input_schema
from steward.serving.results import within_limit

if TYPE_CHECKING:
    from steward.serving.mcp.views import ViewTools

Context = ServerRequestContext[Any]

MAX_COMPLETIONS = 100


class ResourcesAndPrompts:
    def __init__(
        self,
        service: Service,
        origin_of: Callable[[Context], Origin],
        views_of: Callable[[Context], "ViewTools | None"],
    ) -> None:
        self._service = service
        self._app = service.app
        self._origin_of = origin_of
        self._views_of = views_of

    async def list_resources(self, context: Context, params: object) -> types.ListResourcesResult:
        listed = [views.resource()] if (views := self._views_of(context)) else []
        for resource in self._app.resources:
            kind = _media_type(resource.text_field)
            # A template with only optional variables is listed too, since some clients show no templates.
            if "{" not in (uri := resource.uri.partition("{?")[0]):
                listed.append(
                    types.Resource(
                        uri=uri, name=resource.name, description=resource.description, mime_type=kind
                    )
                )
            if resource.listing:
                found = await self._invoke(context, resource.listing, {})
                listed += [types.Resource(**each, mime_type=kind) for each in found["resources"]]
        return types.ListResourcesResult(resources=listed)

    async def list_templates(self, context: Context, params: object) -> types.ListResourceTemplatesResult:
        templates = [
            types.ResourceTemplate(
                uri_template=each.uri,
                name=each.name,
                description=each.description,
                mime_type=_media_type(each.text_field),
            )
            for each in self._app.resources
            if "{" in each.uri
        ]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri.startswith(f"ui://{self._app.name}/") and (views := self._views_of(context)):
            return views.read_document(params.uri)
        for resource in self._app.resources:
            if (variables := UriTemplate.parse(resource.uri).match(params.uri)) is not None:
                _refuse_unknown_variables(params.uri, variables)
                arguments = {**variables, **resource.arguments}
                result = await self._invoke(context, resource.operation, arguments, {"uri": params.uri})
                field = resource.text_field
                text = clip(result[field], MAX_RESULT_CHARACTERS) if field else within_limit(result)[1]
                contents = types.TextResourceContents(uri=params.uri, mime_type=_media_type(field), text=text)
                return types.ReadResourceResult(contents=[contents])
        hint = did_you_mean(params.uri, [resource.uri for resource in self._app.resources])
        raise MCPError(
            types.INVALID_PARAMS, f"NOT_FOUND: There is no such resource. {hint}", {"uri": params.uri}
        )

    async def list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[self._described(prompt) for prompt in self._app.prompts])

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        prompts = {prompt.name: prompt for prompt in self._app.prompts}
        if params.name not in prompts:
            hint = did_you_mean(params.name, prompts)
            raise MCPError(types.INVALID_PARAMS, f"NOT_FOUND: There is no such prompt. {hint}")
        # A form sends the fields that were left empty, too.
        arguments = {name: value for name, value in (params.arguments or {}).items() if value}
        result = await self._invoke(context, prompts[params.name].operation, arguments)
        message = types.PromptMessage(role="user", content=types.TextContent(text=result["text"]))
        return types.GetPromptResult(messages=[message])

    async def complete(self, context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        if isinstance(params.ref, types.PromptReference):
            offers = [each.completions for each in self._app.prompts if each.name == params.ref.name]
        else:
            offers = [each.completions for each in self._app.resources if each.uri == params.ref.uri]
        values: list[str] = []
        if offers and (operation := offers[0].get(params.argument.name)):
            values = (await self._invoke(context, operation, {"prefix": params.argument.value}))["values"]
        completion = types.Completion(values=values[:MAX_COMPLETIONS], has_more=len(values) > MAX_COMPLETIONS)
        return types.CompleteResult(completion=completion)

    def _described(self, prompt: Prompt) -> types.Prompt:
        operation = self._app.operation(prompt.operation)
        schema = input_schema(operation.arguments)
        arguments = [
            types.PromptArgument(
                name=name, description=part.get("description"), required=name in schema.get("required", [])
            )
            for name, part in schema["properties"].items()
        ]
        return types.Prompt(
            name=prompt.name, title=prompt.title, description=operation.description, arguments=arguments
        )

    async def _invoke(
        self, context: Context, operation: str, arguments: Mapping[str, Any], detail: Json | None = None
    ) -> Json:
        try:
            return await self._service.invoke(self._origin_of(context), operation, arguments)
        except StewardError as error:
            code = types.INVALID_PARAMS if HTTP_STATUS[error.code] < 500 else types.INTERNAL_ERROR
            raise MCPError(code, str(error), detail) from None


def _media_type(text_field: str | None) -> str:
    return "text/plain" if text_field else "application/json"


def _refuse_unknown_variables(uri: str, matched: Mapping[str, object]) -> None:
    """The template passes over a misspelt filter, which would return everything."""
    for pair in filter(None, uri.partition("?")[2].split("&")):
        if (name := pair.partition("=")[0]) not in matched:
            raise MCPError(
                types.INVALID_PARAMS,
                f"VALIDATION_ERROR: This resource has no variable {clip(name, 60)!r}. See its template.",
                {"uri": uri},
            )
