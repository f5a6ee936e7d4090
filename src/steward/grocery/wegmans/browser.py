"""The fallback for finding the key: let a browser search, and watch what it sends."""

import shutil
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

import anyio

from steward.core.errors import StewardError
from steward.core.extras import require_extra
from steward.core.i18n.messages import _, by_audience, joined
from steward.grocery.wegmans.credentials import Credentials
from steward.grocery.wegmans.web import ADVICE

if TYPE_CHECKING:
    from playwright.async_api import Browser, Route

PATIENCE_SECONDS = 45

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_NOT_IN_SCRIPTS = _("The search key is not in the site's scripts.")


async def watch_for_key(site: str) -> Credentials:
    require_extra("browser", "playwright", joined(_NOT_IN_SCRIPTS, _("Watching a browser for it")))
    from playwright.async_api import Error, async_playwright

    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    try:
        async with (
            async_playwright() as playwright,
            await playwright.chromium.launch(executable_path=program, args=_flags(site)) as browser,
        ):
            found = await _search(browser, site)
    except Error as error:
        reason = error.message.splitlines()[0][:200]
        failure = by_audience(
            f"The browser failed: {reason}.", page=_("The browser that looks for it failed.")
        )
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            joined(_NOT_IN_SCRIPTS, failure),
            "Check that Chromium is installed: playwright install chromium",
            page=_("Check that Chromium is installed on the server."),
        ) from error
    if found is None:
        raise StewardError("SERVICE_UNAVAILABLE", joined(_NOT_IN_SCRIPTS, _("A browser sent none.")), ADVICE)
    return found


async def _search(browser: "Browser", site: str) -> Credentials | None:
    from playwright.async_api import Error

    seen: list[Credentials] = []
    sent = anyio.Event()

    async def inspect(route: "Route") -> None:
        request = route.request
        given = request.headers | {
            name.lower(): value for name, value in parse_qsl(urlsplit(request.url).query)
        }
        found = Credentials.checked(
            given.get("x-algolia-application-id", ""), given.get("x-algolia-api-key", "")
        )
        # The browser may be closing by now.
        with suppress(Error):
            if found or request.resource_type in ("image", "media", "font"):
                await route.abort()
            else:
                await route.continue_()
        if found:
            seen.append(found)
            sent.set()

    page = await browser.new_page(service_workers="block")
    await page.route("**/*", inspect)
    await page.goto(f"{site}/shop/search?query=milk", wait_until="commit", timeout=PATIENCE_SECONDS * 1000)
    with anyio.move_on_after(PATIENCE_SECONDS):
        await sent.wait()
    return seen[0] if seen else None


def _flags(site: str) -> list[str]:
    """The browser can reach the site's own domain and nothing else: no trackers, no updates, not Algolia."""
    host = urlsplit(site).hostname or ""
    return [
        f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}, EXCLUDE *.{host.removeprefix('www.')}",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
        "--no-first-run",
    ]
