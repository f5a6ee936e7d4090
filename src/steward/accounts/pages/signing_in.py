"""The sign-in page."""

from starlette.responses import Response

from steward.accounts import identity, known_browsers, sessions, tokens
from steward.serving.http import cookies
from steward.serving.http.rates import network_of
from steward.serving.pages.page import Page

_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Mac": "Mac",
    "Windows": "Windows",
    "Linux": "Linux",
}


async def show(page: Page) -> Response:
    # A link's preview must not spend its code, so the page posts it.
    code = None if page.error else page.query.get("code")
    return page.render("account/sign_in.html", code=code, is_hosted=page.settings.is_hosted)


async def sign_in(page: Page) -> Response:
    runtime, browser = page.runtime, browser_of(page)
    if "password" in page.form:
        name, password = page.text("name") or "", str(page.form["password"])
        session = await sessions.start_with_password(
            runtime, name, password, network_of(page.request), browser, cookies.browser_mark(page.request)
        )
    else:
        # A whole sign-in link is as good as its code.
        token = (page.text("token") or "").rpartition("?code=")[2]
        session = await sessions.start_with_token(runtime, token, [page.address], browser)
    response = page.redirect(page.query.get("next", "/"))
    user = await identity.caller_of(runtime, session, [])
    # A limited token must not buy guesses at the password.
    if user.apps is None and not user.read_only:
        cookies.set_browser_mark(page.request, response, await known_browsers.mark_for(runtime, user.name))
    return with_session(page, response, session)


async def sign_out(page: Page) -> Response:
    session = cookies.session_token(page.request) or ""
    await page.runtime.as_user(page.caller.id, lambda tx: sessions.end(tx, session), write=True)
    response = page.redirect("/sign-in")
    cookies.set_session(page.request, response, "", 0)
    return response


def with_session(page: Page, response: Response, session: str) -> Response:
    cookies.set_session(page.request, response, session, int(tokens.LIVES["session"].total_seconds()))
    return response


def browser_of(page: Page) -> str:
    agent = page.request.headers.get("user-agent", "")
    names = (
        next((name for mark, name in known.items() if mark in agent), None) for known in (_BROWSERS, _SYSTEMS)
    )
    return ", ".join(filter(None, names))
