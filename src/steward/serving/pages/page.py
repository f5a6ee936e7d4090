"""What a page's handler is given: the request, the app's operations, and ways to answer."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal
from urllib.parse import urlencode

from jinja2 import Environment
from markupsafe import Markup
from starlette.datastructures import FormData, QueryParams, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from steward.core.calls.caller import Caller, Origin
from steward.core.calls.runtime import Runtime
from steward.core.calls.service import Json, Service
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.i18n.messages import joined
from steward.core.i18n.translation import Reader
from steward.core.settings import Settings
from steward.serving.http import downloads

NOBODY = Caller("", "", read_only=True)
Tone = Literal["good", "warn", "bad"]


class Redirect(RedirectResponse):
    def __init__(self, path: str, flash: Json | None) -> None:
        super().__init__(path, 303)
        self.flash = flash
        """What the next page is to show once: a `message`, its `tone`, and perhaps an `undo`."""


@dataclass
class Page:
    settings_of: Callable[[Caller], Settings]
    services: Mapping[str, Service]
    templates: Callable[[str], Environment]
    """By language."""
    app: str
    translated: bool
    request: Request
    own_language: str
    """The reader's. The navigation is in it even where the page is not."""
    _: KW_ONLY
    csrf: str = ""
    flash: Json | None = None
    reaches: Callable[[str], bool] = lambda path: True
    """Whether a link to that path would work. In a chat, only some do."""
    in_chat: bool = False
    told: list[str] = field(default_factory=list)
    """What the assistant is to learn of what was done or is shown, if the page is in a chat."""
    form: FormData = field(default_factory=FormData)
    error: StewardError | None = None
    waits: bool = True
    _drawing: str | None = None
    _labels: dict[str | None, str] = field(default_factory=dict)

    @property
    def caller(self) -> Caller:
        caller: Caller = self.request.scope.get("caller", NOBODY)
        return caller

    @property
    def settings(self) -> Settings:
        return self.settings_of(self.caller)

    @property
    def runtime(self) -> Runtime:
        """For the account's pages. A page in a chat has none."""
        runtime: Runtime = self.request.scope["runtime"]
        return runtime

    @property
    def address(self) -> str:
        """Where this browser reaches the server."""
        return str(self.request.scope["address"])

    @property
    def path(self) -> Mapping[str, str]:
        return self.request.path_params

    @property
    def query(self) -> QueryParams:
        return self.request.query_params

    @property
    def language(self) -> str:
        return self.own_language if self.translated else "en"

    @property
    def masthead(self) -> Markup:
        return Markup(replace(self, translated=True).draw("masthead.html"))

    @property
    def reader(self) -> Reader:
        return Reader("page", self.language)

    @property
    def is_from_script(self) -> bool:
        return self.request.headers.get("steward-via") == "page"

    @property
    def faults(self) -> list[Json]:
        """The error, field by field, in this reader's words."""
        errors = [self.error, *self.error.others] if self.error else []
        return [
            {
                "field": error.field and error.field.partition(".")[0],
                "message": self.reader.say(joined(error.cause, error.next_step)),
            }
            for error in errors
        ]

    @property
    def refusal(self) -> str:
        """The faults as one text. Each follows its field's label, once the form has been drawn."""
        said = (joined(self._labels.get(each["field"], ""), each["message"]) for each in self.faults)
        return " ".join(dict.fromkeys(said))

    def of(self, app: str) -> "Page":
        return replace(self, app=app)

    def without_waiting(self) -> "Page":
        """Its calls give what a job has made so far."""
        return replace(self, waits=False)

    async def call(self, name: str, /, **arguments: Any) -> Json:
        """Run an operation of the app. A form's `request_id` goes with it, so a second click adds nothing."""
        service = self.services[self.app]
        if service.app.operation(name).replayable and self.text("request_id"):
            arguments.setdefault("request_id", self.text("request_id"))
        seconds = self.settings.max_wait_seconds if self.waits else 0
        return await service.invoke(Origin(self.caller, "api", seconds, reader=self.reader), name, arguments)

    async def try_call(self, name: str, /, **arguments: Any) -> Json | None:
        """For a form that goes in the address: a refusal is shown above it, with what was typed."""
        try:
            return await self.call(name, **arguments)
        except StewardError as error:
            self.error = error
            return None

    def text(self, name: str) -> str | None:
        """A field of the posted form, or None if it was left empty."""
        value = self.form.get(name)
        return value.replace("\r\n", "\n").strip() or None if isinstance(value, str) else None

    def fields(self, *names: str) -> Json:
        """Those of these fields that were filled in: the form's, or on a GET the query's."""
        values = {name: self.text(name) if self.form else self.query.get(name, "").strip() for name in names}
        return {name: value for name, value in values.items() if value}

    async def files(self, name: str) -> list[Json]:
        """The files chosen in a field, as operations take them."""
        chosen = [file for file in self.form.getlist(name) if isinstance(file, UploadFile) and file.filename]
        return [{"name": file.filename, "content": await file.read()} for file in chosen]

    def render(self, template: str, /, **variables: Any) -> Response:
        status = HTTP_STATUS[self.error.code] if self.error else 200
        return HTMLResponse(self.draw(template, **variables), status, {"Steward-Page": "true"})

    def draw(self, template: str, /, **variables: Any) -> str:
        return self.templates(self.language).get_template(template).render(page=self, **variables)

    def redirect(
        self,
        path: str,
        message: str | None = None,
        *,
        tone: Tone = "good",
        undo: tuple[str, Json] | None = None,
    ) -> Response:
        """`message` shows once on the next page, and only a success is `good`.

        `undo` adds a button: a form's path, and its fields.
        """
        flash = {"message": self.reader.say(message), "tone": tone, "undo": undo} if message else None
        return Redirect(path if is_local_path(path) else "/", flash)

    def download(self, file: Json) -> Response:
        return downloads.attachment(file)

    def picture(self, file: Json) -> Response:
        return downloads.picture(file)

    def url_with(self, **changes: object) -> str:
        """This page's address with other query values. None drops one."""
        query = {name: value for name, value in {**self.query, **changes}.items() if value not in (None, "")}
        return f"{self.request.url.path}?{urlencode(query)}".rstrip("?")

    def failed(self, action: str) -> bool:
        """Whether the form that posts there has just been refused."""
        return self.error is not None and action.partition("?")[0] == self.request.url.path

    def begin_form(self, action: str | None) -> str:
        self._drawing = action
        return ""

    def typed(self, name: str, stored: object = None) -> str:
        """What a field of the form being drawn should hold."""
        if self._drawing and self.failed(self._drawing):
            stored = self.form.get(name)
        return "" if stored is None else str(stored)

    def is_at_fault(self, name: str, label: str) -> bool:
        """Whether the error is about this field of the form being drawn."""
        was_sent = self.failed(self._drawing) if self._drawing else name in self.query
        if is_named := was_sent and any(fault["field"] == name for fault in self.faults):
            self._labels[name] = label if label.endswith(("?", ":")) else f"{label}:"
        return is_named


def is_local_path(path: str) -> bool:
    return path.startswith("/") and not path.startswith(("//", "/\\")) and path.isprintable()
