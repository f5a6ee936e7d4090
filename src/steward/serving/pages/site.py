"""The sections as one site: routes, sign-in checks, forms, errors and headers."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib import resources
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from steward.core.calls.files import MEGABYTE, upload_limit_mb
from steward.core.calls.runtime import Runtime
from steward.core.calls.service import Service
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.i18n.messages import _
from steward.core.i18n.translation import LANGUAGES, nearest_language
from steward.core.logs import report_crash
from steward.core.storage import preferences
from steward.serving.http import cookies
from steward.serving.http.guard import Guard, bearer_token, failure, refusal
from steward.serving.pages.page import Page, Redirect
from steward.serving.pages.section import Form, Section, View
from steward.serving.pages.templating import accents, environment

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
        self._sections = sections
        self._services = services
        self._runtime = runtime
        self._templates = cache(partial(environment, sections))
        self._guard = guard

    def routes(self) -> list[BaseRoute]:
        routes: list[BaseRoute] = []
        for section in self._sections:
            for route in section.routes:
                method = "POST" if isinstance(route, Form) else "GET"
                routes.append(Route(route.path, partial(self._respond, section, route), methods=[method]))
            if section.package != __package__ and (resources.files(section.package) / "static").is_dir():
                routes.append(Mount(f"/static/{section.app}", _Files(packages=[(section.package, "static")])))
        return [
            *routes,
            Route("/static/accents.css", _accents),
            Mount("/static", _Files(packages=[(__package__, "static")])),
        ]

    async def no_such_page(self, request: Request) -> Response:
        async def missing(page: Page) -> Response:
            raise StewardError("NOT_FOUND", _("There is no page at this address."))

        return await self._respond(
            Section("home", __package__, [], translated=True), View("", missing), request
        )

    async def _respond(self, section: Section, route: View | Form, request: Request) -> Response:
        try:
            self._guard.check_site(request)
        except StewardError as error:
            return refusal(error, request)
        request.scope["runtime"] = self._runtime
        page = Page(
            self._runtime.settings_of,
            self._services,
            self._templates,
            section.app,
            section.translated,
            request,
            _language_of(request),
            csrf=cookies.csrf_token(request),
            flash=cookies.read_flash(request),
        )
        chosen = cookies.language(request)
        try:
            if not route.public:
                await self._guard.identify(request)
                chosen = await self._runtime.as_user(
                    page.caller.id, lambda tx: preferences.get(tx, preferences.LANGUAGE)
                )
                page.own_language = chosen or _asked_for_by(request)
            response = await (self._submit(page, route) if isinstance(route, Form) else route.handler(page))
        except Exception as error:
            page.error = (
                error if isinstance(error, StewardError) else report_crash(error, f"The page {route.path}")
            )
            response = self._error_page(page, route)
        finally:
            await request.close()
        cookies.set_language(request, response, chosen)
        if isinstance(response, Redirect) and response.flash:
            cookies.set_flash(request, response, **response.flash)
        elif "Steward-Page" in response.headers:
            cookies.clear_flash(request, response)
        if page.is_from_script and response.status_code == 303:
            # A script cannot read a redirect, and following it would spend the next page's message.
            response.status_code = 200
            response.headers["Steward-Location"] = response.headers["Location"]
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _submit(self, page: Page, form: Form) -> Response:
        try:
            await self._read_form(page, 0 if form.public else upload_limit_mb(page.settings, page.caller))
            if not (form.public or bearer_token(page.request)):
                cookies.check_csrf(
                    page.request, page.request.headers.get("x-csrf-token") or page.form.get("csrf")
                )
            return await form.handler(page)
        except StewardError as error:
            if page.is_from_script:
                raise
            page.error = error
            return await form.shown_on(page)

    async def _read_form(self, page: Page, file_mb: int) -> None:
        length = page.request.headers.get("content-length")
        if length is None or int(length) > (file_mb + 1) * MEGABYTE:
            raise StewardError(
                "TOO_LARGE",
                _("A form may hold up to {size} MB.", size=file_mb or 1),
                _("Choose a smaller file."),
            )
        try:
            page.form = await page.request.form(
                max_fields=MAX_FORM_FIELDS, max_part_size=(file_mb + 1) * MEGABYTE
            )
        except (HTTPException, ClientDisconnect, ValueError):
            raise StewardError(
                "VALIDATION_ERROR", _("The form arrived broken."), _("Send it again.")
            ) from None

    def _error_page(self, page: Page, route: View | Form) -> Response:
        assert page.error is not None
        status = HTTP_STATUS[page.error.code]
        is_signed_out = status == 401 and not route.public
        if page.is_from_script:
            error = failure(page.error, page.request)["error"] | {"faults": page.faults}
            # A script takes 401 to mean that it is signed out, which a wrong password does not.
            return JSONResponse({"error": error}, 403 if status == 401 and not is_signed_out else status)
        if not is_signed_out:
            return page.render("error.html")
        if bearer_token(page.request):
            return refusal(page.error, page.request)
        came_from = page.request.headers.get("referer", "").removeprefix(page.address) or "/"
        wanted = page.url_with() if page.request.method == "GET" else came_from
        return RedirectResponse(f"/sign-in?{urlencode({'next': wanted})}", 303)


def _language_of(request: Request) -> str:
    remembered = cookies.language(request)
    return remembered if remembered in LANGUAGES else _asked_for_by(request)


def _asked_for_by(request: Request) -> str:
    # Browsers list their languages from the most wanted down.
    wanted = request.headers.get("accept-language", "").split(",")
    return nearest_language([each.partition(";")[0].strip() for each in wanted])


async def _accents(request: Request) -> Response:
    """The apps' colours, as a file, since the policy allows no inline style."""
    return Response(accents(), headers=HEADERS | {"Cache-Control": "no-cache"}, media_type="text/css")


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Checked at each use, so that an upgrade shows at once. The service worker serves the whole site.
        response.headers.update(HEADERS | {"Cache-Control": "no-cache", "Service-Worker-Allowed": "/"})
        if path.endswith(".js"):
            # Windows' registry can give scripts a type that browsers refuse.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
