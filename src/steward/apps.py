"""The one place where the apps are listed, built and joined."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from steward import APPS as APPS

if TYPE_CHECKING:
    from steward.core.calls.app import App
    from steward.core.calls.call import Call
    from steward.core.calls.service import Service
    from steward.core.settings import Settings
    from steward.core.storage.database import Transaction
    from steward.serving.web import Served


def build(name: str) -> "App":
    """Only the app that is asked for is imported."""
    match name:
        case "cellar":
            from steward.cellar.app import build_cellar

            return build_cellar(notify=_notify_through_ping)
        case "grocery":
            from steward.grocery.app import build_grocery

            return build_grocery()
        case "study":
            from steward.study.app import build_study

            return build_study()
        case "ping":
            from steward.ping.app import build_ping

            return build_ping()
    raise ValueError(f"There is no app {name!r}.")


def served() -> "Served":
    """Everything that `steward serve` offers."""
    from steward.accounts.app import build_account
    from steward.accounts.identity import caller_of
    from steward.accounts.oauth.routes import account_routes
    from steward.serving.pages.home import HOME
    from steward.serving.web import Served

    sections = [import_module(f"steward.{name}.pages").SECTION for name in (*APPS, "accounts")]
    return Served(
        [build(name) for name in APPS], caller_of, [HOME, *sections], [build_account()], account_routes
    )


def reindex(tx: "Transaction", settings: "Settings") -> None:
    """Work out again what the apps derive from a user's rows."""
    from steward.cellar import derived
    from steward.study.search import reindexing

    derived.refresh_all(tx)
    reindexing.reindex(tx, settings)


@asynccontextmanager
async def connect(name: str, settings: "Settings") -> AsyncIterator["Service"]:
    """An app in this process, or on the server that `STEWARD_URL` names."""
    if settings.url:
        from steward.core.tasks import background_tasks
        from steward.serving.remote.service import remote_service

        async with remote_service(build(name), settings) as service, background_tasks() as tasks:
            if name == "ping":
                from steward.ping.courier import Courier

                yield Courier(service, settings, tasks)
            else:
                yield service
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
