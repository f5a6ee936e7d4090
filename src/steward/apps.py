"""Building the apps from their manifests, and joining them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from steward.core.manifest import manifests

if TYPE_CHECKING:
    from steward.core.calls.app import App
    from steward.core.calls.call import Call
    from steward.core.calls.service import Service
    from steward.core.settings import Settings
    from steward.serving.web import Served


def build(name: str) -> "App":
    """Only the app that is asked for is imported."""
    joins = {"cellar": {"notify": _notify_through_ping}}
    manifest = manifests()[name]
    app: App = manifest.load(manifest.builder)(**joins.get(name, {}))
    return app


def served() -> "Served":
    """Everything that `steward serve` offers."""
    from steward.accounts.app import build_account
    from steward.accounts.identity import caller_of
    from steward.accounts.oauth.routes import account_routes
    from steward.accounts.pages import SECTION as ACCOUNT
    from steward.serving.pages.home import home_section
    from steward.serving.web import Served

    pages = [app.load(app.pages) for app in manifests().values()]
    sections = [home_section(pages), *pages, ACCOUNT]
    return Served(
        [build(name) for name in manifests()], caller_of, sections, [build_account()], account_routes
    )


@asynccontextmanager
async def connect(name: str, settings: "Settings") -> AsyncIterator["Service"]:
    """An app in this process, or on the server that `STEWARD_URL` names."""
    if settings.url:
        from steward.core.tasks import background_tasks
        from steward.serving.remote.service import remote_service

        async with remote_service(build(name), settings) as service, background_tasks() as tasks:
            app = manifests()[name]
            yield app.load(app.offline_service)(service, settings, tasks) if app.offline_service else service
    else:
        from steward.core.calls.runtime import running
        from steward.core.calls.service import LocalService

        async with running(settings) as runtime:
            yield LocalService(build(name), runtime)


async def _notify_through_ping(call: "Call", title: str, message: str, request_id: str) -> None:
    from dataclasses import replace

    from steward.core.calls.service import LocalService

    notice = {
        "title": title,
        "message": message,
        "notify_only": True,
        "request_id": request_id,
        "agent": "cellar",
    }
    # A token for Cellar alone may send Cellar's own alerts.
    origin = replace(call.origin, caller=replace(call.caller, apps=None))
    await LocalService(build("ping"), call.runtime).invoke(origin, "ping", notice)
