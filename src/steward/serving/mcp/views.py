"""Views as MCP has them: a tool that opens one, two that only its frame calls, and that frame's document."""

import hashlib
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

import mcp.types as types
from pydantic import Field, create_model

from steward.core.calls.arguments import validate
from steward.core.calls.caller import Caller
from steward.core.calls.files import Upload
from steward.core.calls.models import Input
from steward.core.calls.operation import Operation
from steward.core.calls.service import Json, Service
from steward.core.errors import StewardError
from steward.core.i18n.translation import Reader, nearest_language
from steward.core.manifest import manifests
from steward.core.settings import Settings
from steward.serving.mcp.schemas import input_schema
from steward.serving.mcp_apps import MEDIA_TYPE
from steward.serving.pages.site import MAX_FORM_FIELDS
from steward.serving.views.browser import Browser
from steward.serving.views.declaration import CANNOT_BE_SHOWN, Views
from steward.serving.views.shell import shell

Address = Annotated[str, Field(max_length=60_000, description="A page's path and query.")]
Locale = Annotated[str, Field(max_length=100, description="The reader's language.")]

_WHEN = "Show the user a page to act in or look at. Not for your own reading."
# Without this, some hosts block the pictures that come inside results.
_DOCUMENT_META = {"ui": {"csp": {"resourceDomains": ["data:"]}, "prefersBorder": True}}


class Reading(Input):
    address: Address | None = None
    view: str | None = Field(None, description="Or a view.")
    arguments: dict[str, Any] = Field({}, description="What that view takes.")
    locale: Locale = "en"


class FormField(Input):
    name: str = Field(description="Its name.")
    value: str = Field(description="Its text.")


class Chosen(Upload):
    field: str = Field(description="Its field.")


class Posting(Input):
    address: Address
    fields: list[FormField] = Field([], max_length=MAX_FORM_FIELDS, description="The form's fields.")
    files: list[Chosen] = Field([], max_length=200, description="Its files.")
    locale: Locale = "en"


class ViewTools:
    def __init__(self, service: Service, settings: Settings, *, local: bool) -> None:
        manifest = manifests()[service.app.name]
        views: Views = manifest.load(str(manifest.views))
        self._app = service.app
        self._views = {view.name: view for view in views.views}
        self._browser = Browser(views, service, settings, local=local)
        name, title = self._app.name, self._app.title
        self.show, self._read, self._post = f"show_{name}", f"read_{name}_view", f"post_{name}_view"
        self._document = shell(views, self._read, self._post)
        # Hosts keep a document by its URI for good.
        self._uri = f"ui://{name}/{hashlib.sha256(self._document.encode()).hexdigest()[:12]}.html"
        names = tuple(self._views)
        one_of: Any = Literal[names]
        self._showing = create_model(
            self.show,
            __base__=Input,
            view=(one_of, Field(names[0], description="Which one.")),
            arguments=(dict[str, Any], Field({}, description="What that view takes.")),
        )
        opens, hidden = {"resourceUri": self._uri}, {"visibility": ["app"]}
        self.described = {
            tool.name: tool
            for tool in (
                _tool(self.show, f"Show {title}", f"{_WHEN} {views.description}", self._showing, opens),
                _tool(self._read, "Read a view", "Draws a page, for the view alone.", Reading, hidden),
                _tool(
                    self._post,
                    "Act in a view",
                    "Sends the person's form, for the view alone.",
                    Posting,
                    hidden,
                    writes=True,
                ),
            )
        }

    def listing(self, caller: Caller) -> list[types.Tool]:
        return [
            tool for name, tool in self.described.items() if not (caller.read_only and name == self._post)
        ]

    async def open(
        self, given: Json, caller: Caller, run: Callable[[Operation, Json], Awaitable[Json]]
    ) -> Json:
        """What the assistant is told of the view that it opens. The frame reads its page for itself."""
        asked = vars(validate(self._showing, given))
        view, arguments = self._views[asked["view"]], asked["arguments"]
        # The frame's refusal would reach only the person, who cannot mend it.
        address = self._address_of(view.name, arguments)
        try:
            found = await run(self._app.operation(view.operation), arguments) if view.operation else {}
        except StewardError as error:
            # With no plan or no store yet, the page is where the person makes or chooses one.
            is_about_arguments = (error.field or "").partition(".")[0] in arguments
            if is_about_arguments or "error" in await self._browser.read(caller, address, "en"):
                raise
            found = {"note": error.message}
        return {"shown": view.name, **found}

    async def answer_frame(self, name: str, given: Json, caller: Caller) -> types.CallToolResult:
        if name == self._post:
            form = validate(Posting, given)
            fields = [(each.name, each.value) for each in form.fields]
            files: list[tuple[str, Upload]] = [(each.field, each) for each in form.files]
            answer = await self._browser.post(caller, form.address, form.locale, fields, files)
        else:
            asked = validate(Reading, given)
            answer = await self._read_page(asked, caller)
        error = answer.get("error")
        # Unlike a tool's result, a page is not repeated as text: no model reads it.
        text = f"{error['code']}: {error['message']}" if error else "The view has its page."
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=answer, is_error=bool(error)
        )

    async def _read_page(self, asked: Reading, caller: Caller) -> Json:
        try:
            address = asked.address or self._address_of(asked.view, asked.arguments)
        except StewardError as error:
            reader = Reader("page", nearest_language([asked.locale]))
            message = reader.say(CANNOT_BE_SHOWN)
            return {"error": {"code": error.code, "message": message, "faults": [{"message": message}]}}
        return await self._browser.read(caller, address, asked.locale)

    def _address_of(self, name: str | None, arguments: Json) -> str:
        view = self._views[vars(validate(self._showing, {"view": name} if name else {}))["view"]]
        takes = self._app.operation(view.operation).arguments if view.operation else Input
        return view.address(validate(takes, arguments).model_dump(mode="json", exclude_unset=True))

    def resource(self) -> types.Resource:
        return types.Resource(
            uri=self._uri, name=f"{self._app.title}'s views", mime_type=MEDIA_TYPE, meta=_DOCUMENT_META
        )

    def read_document(self, uri: str) -> types.ReadResourceResult:
        """Under any hash, since an old chat asks for the document of its day."""
        contents = types.TextResourceContents(
            uri=uri, mime_type=MEDIA_TYPE, text=self._document, meta=_DOCUMENT_META
        )
        return types.ReadResourceResult(contents=[contents])


def _tool(
    name: str, title: str, description: str, takes: type[Input], ui: Json, *, writes: bool = False
) -> types.Tool:
    # Older hosts read the flat key.
    flat = {"ui/resourceUri": ui["resourceUri"]} if "resourceUri" in ui else {}
    return types.Tool(
        name=name,
        title=title,
        description=description,
        input_schema=input_schema(takes),
        annotations=types.ToolAnnotations(
            read_only_hint=not writes,
            destructive_hint=writes,
            idempotent_hint=not writes,
            open_world_hint=False,
        ),
        meta={"ui": ui, **flat},
    )
