"""The home page, and the page that connects an assistant."""

import json

from markupsafe import Markup
from starlette.responses import JSONResponse, Response

from steward.core import launching
from steward.core.calls.caller import OWNER
from steward.core.errors import StewardError
from steward.serving.pages.page import Page
from steward.serving.pages.section import Section, View


async def home(page: Page) -> Response:
    cards = {}
    for section in page.site.sections:
        if section.card and page.caller.may_use(section.app):
            theirs = page.of(section.app)
            # One app's trouble must not hide the others.
            try:
                cards[section.app] = Markup(
                    theirs.draw(f"{section.app}/card.html", **await section.card(theirs))
                )
            except StewardError as error:
                cards[section.app] = Markup("<p>{}</p>").format(error.message)
    return page.render("home.html", cards=cards)


async def connect(page: Page) -> Response:
    apps = [section.app for section in page.site.sections if section.card]
    address = page.settings.public_url or str(page.request.base_url).rstrip("/")
    remote = {
        f"steward-{app}": {
            "type": "http",
            "url": f"{address}/mcp/{app}",
            "headers": {"Authorization": "Bearer TOKEN"},
        }
        for app in apps
    }
    # On stdio the caller is the owner, with this machine's own data.
    is_local = page.caller.id == OWNER.id and not page.settings.database_url
    variables = launching.variables(page.settings)
    program, *start = launching.command()
    local = {
        f"steward-{app}": {
            "command": program,
            "args": [*start, "mcp", app],
            **({"env": variables} if variables else {}),
        }
        for app in apps
    }
    return page.render(
        "connect.html",
        is_local=is_local,
        install_command=launching.as_typed("install"),
        home=variables.get("STEWARD_HOME"),
        local_config=json.dumps({"mcpServers": local}, indent=2, ensure_ascii=False),
        remote_config=json.dumps({"mcpServers": remote}, indent=2),
    )


async def csrf(page: Page) -> Response:
    """For the service worker, which has no page to read the token from."""
    return JSONResponse({"csrf": page.csrf})


HOME = Section("home", __package__, [View("/", home), View("/connect", connect), View("/csrf", csrf)])
