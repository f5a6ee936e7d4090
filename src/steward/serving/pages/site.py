"""The sections as one site: routes, sign-in checks, forms, errors and headers."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib import resources
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from steward.core.calls.files import MEGABYTE, upload_limit_mb
from steward.core.calls.runtime import Runtime
from steward.core.calls.service import Service
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.logs import report_crash
from steward.core.storage import preferences
from steward.serving.http import cookies
from steward.serving.http.guard import Guard, bearer_token, refusal
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, Section, View
from steward.serving.pages.templating import environment

MAX_FORM_FIELDS = 2_000

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "manifest-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Site:
    def __init__(
        self, sections: Sequence[Section], services: Mapping[str, Service], runtime: Runtime, guard: Guard
    ) -> None:
        self.sections = sections
        self.services = services
        self.runtime = runtime
        self.templates = environment(sections)
        self._guard = guard

    def routes(self) -> list[BaseRoute]:
        routes: list[BaseRoute] = []
        for section in self.sections:
            for route in section.routes:
                method = "POST" if isinstance(route, Form) else "GET"
                routes.append(Route(route.path, partial(self._respond, section.app, route), methods=[method]))
            if section.package != __package__ and (resources.files(section.package) / "static").is_dir():
                routes.append(Mount(f"/static/{section.app}", _Files(packages=[(section.package, "static")])))
        return [*routes, Mount("/static", _Files(packages=[(__package__, "static")]))]

    async def no_such_page(self, request: Request) -> Response:
        async def missing(page: Page) -> Response:
            raise StewardError("NOT_FOUND", "There is no page at this address.")

        return await self._respond("home", View("", missing), request)

    async def _respond(self, app: str, route: View | Form, request: Request) -> Response:
        try:
            self._guard.check_site(request)
        except StewardError as error:
            return refusal(error)
        page = Page(self, app, request)
        try:
            if not route.public:
                await self._identify(page)
            response = await (self._submit(page, route) if isinstance(route, Form) else route.handler(page))
        except Exception as error:
            page.error = (
                error if isinstance(error, StewardError) else report_crash(error, f"The page {route.path}")
            )
            response = self._error_page(page)
        finally:
            await request.close()
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _identify(self, page: Page) -> None:
        await self._guard.identify(page.request)
        chosen = await self.runtime.as_user(
            page.caller.id, lambda tx: preferences.get(tx, preferences.LANGUAGE)
        )
        page.language = chosen or (
            "pl" if page.request.headers.get("accept-language", "")[:2] == "pl" else "en"
        )

    async def _submit(self, page: Page, form: Form) -> Response:
        try:
            await self._read_form(page, 0 if form.public else upload_limit_mb(page.settings, page.caller))
            if not (form.public or bearer_token(page.request)):
                cookies.check_csrf(page.request, page.form.get("csrf"))
            return await form.handler(page)
        except StewardError as error:
            page.error = error
            return await form.shown_on(page)

    async def _read_form(self, page: Page, file_mb: int) -> None:
        length = page.request.headers.get("content-length")
        if length is None or int(length) > (file_mb + 1) * MEGABYTE:
            raise StewardError(
                "TOO_LARGE", f"A form may hold up to {file_mb or 1} MB. Choose a smaller file."
            )
        try:
            page.form = await page.request.form(
                max_fields=MAX_FORM_FIELDS, max_part_size=(file_mb + 1) * MEGABYTE
            )
        except (HTTPException, ClientDisconnect, ValueError):
            raise StewardError("VALIDATION_ERROR", "The form arrived broken. Send it again.") from None

    def _error_page(self, page: Page) -> Response:
        assert page.error is not None
        if HTTP_STATUS[page.error.code] != 401:
            return page.render("error.html")
        if bearer_token(page.request):
            return refusal(page.error)
        wanted = page.url_with() if page.request.method == "GET" else "/"
        return RedirectResponse(f"/sign-in?{urlencode({'next': wanted})}", 303)


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Checked at each use, so that an upgrade shows at once. The service worker serves the whole site.
        response.headers.update(HEADERS | {"Cache-Control": "no-cache", "Service-Worker-Allowed": "/"})
        if path.endswith(".js"):
            # Windows' registry can give scripts a type that browsers refuse.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
