"""An MCP server on stdin and stdout."""

from contextlib import nullcontext
from dataclasses import replace

import anyio
from mcp.server.stdio import stdio_server

from steward.core.calls.caller import OWNER
from steward.core.calls.service import Service
from steward.core.settings import Settings
from steward.core.tasks import background_tasks, until_terminated
from steward.serving.mcp.pipes import claim_pipes
from steward.serving.mcp.server import mcp_server

SECONDS_BEFORE_BACKGROUND_WORK = 2


async def serve_stdio(service: Service, settings: Settings, *, read_only: bool) -> None:
    caller = replace(OWNER, read_only=read_only)
    server = mcp_server(service, settings, lambda _: caller, local=True)

    async def resume_work() -> None:
        # What a killed process left is taken up even if no call comes, but the handshake goes first.
        await anyio.sleep(SECONDS_BEFORE_BACKGROUND_WORK)
        service.start_background()

    pipes = claim_pipes()
    # Ending in good order hands background work on at once. The SDK's own reader cannot be cancelled.
    ending = until_terminated() if all(pipes) else nullcontext()
    async with ending, background_tasks() as tasks, stdio_server(*pipes) as (incoming, outgoing):
        tasks.start_soon(resume_work)
        await server.run(incoming, outgoing, server.create_initialization_options())
