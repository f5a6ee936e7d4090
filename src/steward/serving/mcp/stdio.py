"""An MCP server on stdin and stdout."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from steward.core.calls.app import App
from steward.core.calls.caller import OWNER
from steward.core.calls.service import Service
from steward.core.folders import DATABASE_FILE
from steward.core.manifest import manifests
from steward.core.settings import Settings
from steward.core.storage.formats import STORED_FORMAT, revisions
from steward.core.tasks import background_tasks, until_terminated
from steward.serving.mcp.front import Front, Signs
from steward.serving.mcp.pipes import Pipes
from steward.serving.mcp.server import mcp_server

SECONDS_BEFORE_BACKGROUND_WORK = 2


async def serve_stdio(service: Service, settings: Settings, front: Front, *, read_only: bool) -> None:
    caller = replace(OWNER, read_only=read_only)
    server = mcp_server(service, settings, lambda _: caller, local=True)
    front.signs = _signs(service.app, settings)

    async def resume_work() -> None:
        # What a killed process left is taken up even if no call comes, but the handshake goes first.
        await anyio.sleep(0 if front.has_work else SECONDS_BEFORE_BACKGROUND_WORK)
        service.start_background()

    pipes: Any = Pipes(front)
    # Ending in good order hands background work on at once. A read in a thread cannot be cancelled.
    ending = until_terminated() if pipes.are_awaitable else nullcontext()
    async with ending, background_tasks() as tasks, stdio_server(pipes, pipes) as (incoming, outgoing):
        tasks.start_soon(resume_work)
        await server.run(incoming, outgoing, server.create_initialization_options())


def _signs(app: App, settings: Settings) -> Signs | None:
    """None for PostgreSQL, where the standard library cannot look for work."""
    versions = ", ".join(f"'{each.listing_version}'" for each in app.resources if each.listing)
    folder = settings.data_folder
    signs = partial(Signs, str(folder), str(folder / DATABASE_FILE))
    if settings.url:
        return signs(None, manifests()[app.name].offline_files, None if versions else "")
    if settings.database_url:
        return None
    # A running server takes new work within a moment. An upgrade counts as work, since it leaves some.
    work = (
        f"SELECT 1 FROM jobs JOIN users ON users.id = owner_id WHERE NOT disabled AND state = 'open' "
        f"AND kind LIKE '{app.name}.%' AND due_at < datetime('now', '-1 second') "
        f"UNION SELECT 1 WHERE ({STORED_FORMAT}) != '{revisions()[-1]}'"
    )
    return signs(work, None, versions and f"SELECT value FROM preferences WHERE name IN ({versions})")
