"""Real Chromium on the pages, with the checks that every page must pass."""

import html
import re
from contextlib import asynccontextmanager, contextmanager
from functools import cache

import httpx2
from playwright.async_api import async_playwright, expect
from starlette.routing import compile_path

from steward.apps import served
from steward.serving.pages.section import View
from tests.support import needs

WIDTHS = {"phone": {"width": 375, "height": 760}, "desktop": {"width": 1280, "height": 860}}
PATIENCE_MILLISECONDS = 60_000

MARKUP = "<img src=x onerror=alert(1)><b id=injected>\"'&amp;</b>"
"""Put this in a field. `check` fails if it became elements, and `get_by_text(MARKUP)` finds it as text."""

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=needs.chromium(),
            args=[
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--disable-quic",
                "--no-proxy-server",
            ],
        )
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def browsing(server, width="phone", **options):
    """A signed-in tab that accepts confirmations. What is left in `tab.errors` fails the test."""
    async with chromium() as browser:
        context = await browser.new_context(base_url=server.url, viewport=WIDTHS[width], **options)
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        await context.request.post("/sign-in", form={"token": server.token}, max_redirects=0)
        tab = await context.new_page()
        tab.errors, posted = [], set()

        def on_console(message):
            # Chromium logs the status of a refused form, which is no fault of the page.
            is_refused_form = "status of 4" in message.text and message.location["url"] in posted
            if message.type == "error" and not is_refused_form:
                tab.errors.append(f"{message.text} ({message.location['url']})")

        def on_request(request):
            if request.method == "POST" and "/api/" not in request.url:
                posted.add(request.url)

        tab.on("console", on_console)
        tab.on("request", on_request)
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.on("dialog", lambda dialog: dialog.accept())
        yield tab
        assert tab.errors == []


async def check(tab):
    """No sideways scroll, no markup from a user, and no serious axe-core finding."""
    await tab.wait_for_load_state()
    assert await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{tab.url} is too wide"
    assert await tab.locator("#injected, img[src=x]").count() == 0, tab.url
    if not await tab.evaluate("'axe' in window"):
        await tab.evaluate(_axe())
    found = await tab.evaluate(
        "axe.run({resultTypes: ['violations'], preload: false}).then(r => r.violations)"
    )
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], tab.url


@contextmanager
def signed_in(server):
    """An HTTP client with a session's cookie. Its `send_form` adds the CSRF token."""
    with httpx2.Client(base_url=server.url, timeout=120, follow_redirects=True, verify=False) as http:
        http.post("/sign-in?next=/csrf", data={"token": server.token}).raise_for_status()
        http.csrf = http.get("/csrf").json()["csrf"]
        http.send_form = lambda path, files=None, **fields: http.post(
            path, data={"csrf": http.csrf, **fields}, files=files
        )
        yield http


def every_page(server):
    """One address for each route that links lead to, from the home page on."""
    views = {
        route.path for section in served().sections for route in section.routes if isinstance(route, View)
    }
    patterns = {path: compile_path(path)[0] for path in sorted(views, key=lambda path: "{" in path)}
    seen, pages, waiting = set(), {}, ["/"]
    with signed_in(server) as http:
        while waiting:
            address = waiting.pop(0)
            route = next(
                (path for path, shape in patterns.items() if shape.match(address.partition("?")[0])), None
            )
            if route in seen:
                continue
            assert route, f"A link leads to {address}, which is no page."
            seen.add(route)
            response = http.get(address, follow_redirects=False)
            assert response.status_code < 400, address
            if response.headers.get("content-type", "").startswith("text/html"):
                pages[route] = address
                waiting += map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', response.text))
    return pages


@cache
def _axe():
    script = needs.TOOLS / "mcp" / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        needs.missing("axe-core", "scripts/install-tools node")
    return script.read_text(encoding="utf-8")
