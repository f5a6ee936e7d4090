"""What stands in for a browser and a server: it takes a view's links and forms to the pages' handlers."""

import base64
import gzip
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

from anyio import to_thread
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import compile_path

from steward.core.ai.pictures import open_picture
from steward.core.calls.app import App
from steward.core.calls.caller import Caller, Origin
from steward.core.calls.files import MEGABYTE, Upload, upload_limit_mb
from steward.core.calls.service import Json, Service
from steward.core.calls.users import settings_of
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.i18n.translation import nearest_language
from steward.core.logs import report_crash
from steward.core.settings import Settings
from steward.core.text import clip
from steward.serving.local_files import resolve_local_arguments
from steward.serving.pages.page import Page, Redirect
from steward.serving.pages.section import Form, View
from steward.serving.pages.templating import environment
from steward.serving.results import compact
from steward.serving.views.declaration import Views

# Some hosts swap a result of 150,000 characters for a file. This leaves room for what goes with the page.
MAX_PAGE_CHARACTERS = 88_000
MAX_FILES_MB = 10
MAX_TOLD_CHARACTERS = 6_000
_PICTURE_SIDES = (1400, 1100, 850, 600, 300)


class Browser:
    """Each answer is a page's `html`, a `picture`, or an `error` with its `faults`."""

    def __init__(self, views: Views, service: Service, settings: Settings, *, local: bool) -> None:
        self._views = views
        self._service = service
        self._settings = settings
        self._local = local
        self._templates = cache(partial(environment, [views.section]))
        self._patterns = [(compile_path(route.path)[0], route) for route in views.routes]

    async def read(self, caller: Caller, address: str, locale: str) -> Json:
        return await self._visit(caller, address, locale, None)

    async def post(
        self,
        caller: Caller,
        address: str,
        locale: str,
        fields: Sequence[tuple[str, str]],
        files: Sequence[tuple[str, Upload]],
    ) -> Json:
        chosen = [
            (name, UploadFile(io.BytesIO(file.content), size=len(file.content), filename=file.name))
            for name, file in files
        ]
        return await self._visit(caller, address, locale, FormData([*fields, *chosen]))

    async def _visit(self, caller: Caller, address: str, locale: str, form: FormData | None) -> Json:
        service = _Witness(self._service, self._settings if self._local else None)
        # Hosts need not ask before a read, and run it again whenever an old chat is opened.
        reading = replace(caller, read_only=True)
        page = self._page(service, reading if form is None else caller, address, locale)
        try:
            if form is not None:
                self._check_size(form, caller)
                page.form = form
            response = await self._handle(page, View if form is None else Form)
            while isinstance(response, Redirect):
                address = response.headers["Location"]
                page = self._page(service, reading, address, locale, response.flash or page.flash, page.told)
                response = await self._handle(page, View)
            if response.media_type != "text/html":
                return {"picture": await to_thread.run_sync(_scaled, response)}
            told = page.told or [*service.notes, *([page.flash["message"]] if page.flash else [])]
            return {
                **_fitted(bytes(response.body)),
                "address": address,
                "is_answer": page.form is form,
                "language": page.language,
                "may_write": not caller.read_only,
                "told": clip(" ".join(told), MAX_TOLD_CHARACTERS),
                "has_written": service.has_written,
            }
        except Exception as error:
            page.error = error if isinstance(error, StewardError) else report_crash(error, "A view")
            return {"error": {"code": page.error.code, "message": page.refusal, "faults": page.faults}}

    def _page(
        self,
        service: Service,
        caller: Caller,
        address: str,
        locale: str,
        flash: Json | None = None,
        told: Sequence[str] = (),
    ) -> Page:
        path, _mark, query = address.partition("#")[0].partition("?")
        scope = {"type": "http", "path": path, "query_string": query.encode(), "headers": []}
        section = self._views.section
        return Page(
            self._settings_of,
            {section.app: service},
            self._templates,
            section.app,
            section.translated,
            Request(scope | {"caller": caller}),
            nearest_language([locale]),
            flash=flash,
            reaches=lambda path: self._route(path, View) is not None,
            in_chat=True,
            told=list(told),
        )

    def _settings_of(self, caller: Caller) -> Settings:
        # Another machine's currency is not known here, and a page must not suggest this one's.
        unknown = {"currency": ""} if self._settings.url else {}
        return settings_of(caller, self._settings).model_copy(update=unknown)

    def _route(self, path: str, kind: type[View | Form]) -> tuple[View | Form, dict[str, str]] | None:
        for pattern, route in self._patterns:
            if isinstance(route, kind) and (match := pattern.match(path)):
                return route, {name: unquote(value) for name, value in match.groupdict().items()}
        return None

    async def _handle(self, page: Page, kind: type[View | Form]) -> Response:
        if not (found := self._route(page.request.scope["path"], kind)):
            raise StewardError("NOT_FOUND", _("That page cannot be shown in a chat."), _WEB_PAGES)
        route, page.request.scope["path_params"] = found
        return await route.handler(page)

    def _check_size(self, form: FormData, caller: Caller) -> None:
        most = min(MAX_FILES_MB, upload_limit_mb(self._settings, caller))
        sizes = [value.size or 0 for _name, value in form.multi_items() if isinstance(value, UploadFile)]
        if sum(sizes) > most * MEGABYTE:
            raise StewardError("TOO_LARGE", too_large(most))


_WEB_PAGES = _("Open it on Steward's web pages, which steward serve starts.")


def too_large(megabytes: int) -> str:
    return _(
        "Files of up to {size} MB can be sent from a chat. Add a larger one on Steward's web pages, which "
        "steward serve starts, or at the terminal.",
        size=megabytes,
    )


@dataclass
class _Witness:
    """A service that notes what is written through it, so that the assistant can be told."""

    service: Service
    local_settings: Settings | None
    notes: list[str] = field(default_factory=list)
    has_written: bool = False

    def __post_init__(self) -> None:
        self.app: App = self.service.app
        self.start_background: Callable[[], None] = self.service.start_background

    async def invoke(self, origin: Origin, name: str, arguments: Mapping[str, Any]) -> Json:
        operation = self.app.operation(name)
        given = dict(arguments)
        if self.local_settings and operation.local_defaults:
            given = await to_thread.run_sync(
                resolve_local_arguments, operation, given, None, self.local_settings
            )
        result = await self.service.invoke(origin, name, given)
        if operation.writes:
            self.notes.append(f"{name} {_in_brief(arguments)} gave {_in_brief(result)}.")
            self.has_written |= not arguments.get("dry_run")
        return result


def _in_brief(values: Mapping[str, Any]) -> str:
    plain = {name: each for name, each in values.items() if isinstance(each, str | int | float)}
    return compact(
        {name: each for name, each in plain.items() if name != "request_id" and 0 < len(str(each)) < 200}
    )


def _fitted(html: bytes) -> Json:
    """Long lists are paged. A page that is long all the same, as a test of 100 questions is, goes gzipped."""
    if len(compact(text := html.decode())) <= MAX_PAGE_CHARACTERS:
        return {"html": text}
    if len(packed := base64.b64encode(gzip.compress(html)).decode()) <= MAX_PAGE_CHARACTERS:
        return {"gzipped_html": packed}
    raise StewardError("TOO_LARGE", _("That page is too long for a chat."), _WEB_PAGES)


def _scaled(response: Response) -> str:
    """A picture as a `data:` address, as large as fits."""
    picture = open_picture(bytes(response.body))
    for side in _PICTURE_SIDES:
        picture.thumbnail((side, side))
        picture.save(saved := io.BytesIO(), "WEBP", quality=70)
        if len(encoded := base64.b64encode(saved.getvalue()).decode()) <= MAX_PAGE_CHARACTERS:
            break
    return f"data:image/webp;base64,{encoded}"
