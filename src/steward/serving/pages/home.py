"""The home page, and the page that connects an assistant."""

import json
from collections.abc import Sequence
from functools import partial

from markupsafe import Markup
from starlette.responses import JSONResponse, Response

from steward.core import launching
from steward.core.calls.caller import OWNER
from steward.core.errors import StewardError
from steward.core.manifest import app_names, manifests
from steward.serving.pages.page import Page
from steward.serving.pages.section import Section, View


def home_section(apps: Sequence[Section]) -> Section:
    in_order = sorted(apps, key=lambda section: manifests()[section.app].home_position)
    routes = [View("/", partial(home, in_order)), View("/connect", connect), View("/csrf", csrf)]
    return Section("home", __package__, routes, translated=True)


async def home(sections: Sequence[Section], page: Page) -> Response:
    cards = {}
    for section in sections:
        if section.card and page.caller.may_use(section.app):
            theirs = page.of(section.app)
            # One app's trouble must not hide the others.
            try:
                cards[section.app] = Markup(
                    theirs.draw(f"{section.app}/card.html", **await section.card(theirs))
                )
            except StewardError as error:
                cards[section.app] = Markup("<p>{}</p>").format(page.reader.say(error.message))
    return page.render("home.html", cards=cards)


async def connect(page: Page) -> Response:
    apps = app_names()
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
    """For the service worker, which has no page, and for a page that has outlived its sign-in."""
    return JSONResponse({"csrf": page.csrf, "user": page.caller.id})
