"""A real MCP client, with the checks that every result must pass."""

import json
from contextlib import asynccontextmanager

import anyio
from mcp import Client
from mcp.client.extension import advertise

from steward import apps
from steward.core.calls.caller import OWNER, Origin
from steward.core.calls.events import ignore
from steward.core.calls.runtime import running
from steward.core.calls.service import LocalService
from steward.core.tasks import task_group
from steward.serving.mcp.server import mcp_server
from steward.serving.mcp_apps import EXTENSION, MEDIA_TYPE

ERAS = ["legacy", "modern"]


class Assistant:
    def __init__(self, client):
        self.client = client
        self.service = self.caller = None

    async def call(self, tool, /, *, on_progress=None, **arguments):
        result = await self.client.call_tool(tool, arguments, progress_callback=on_progress)
        text = result.content[0].text
        assert not result.is_error, text
        assert json.loads(text) == result.structured_content
        assert len(text) < 30_000
        return result.structured_content

    async def call_and_meanwhile(self, action, tool, /, **arguments):
        """Call a tool that waits and, at its first progress, run `action(message)`. Both run to their end."""
        messages, waiting = [], anyio.Event()

        async def heard(done, total, message):
            messages.append(message)
            waiting.set()

        async def act():
            await waiting.wait()
            await action(messages[0])

        async with task_group() as tasks:
            tasks.start_soon(act)
            result = await self.call(tool, on_progress=heard, **arguments)
            assert messages, "It never reported progress."
        return result

    async def refused(self, tool, /, **arguments):
        """The `CODE: message` of a call that must fail."""
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    async def read(self, uri):
        (contents,) = (await self.client.read_resource(uri)).contents
        return json.loads(contents.text) if contents.mime_type == "application/json" else contents.text

    async def invoke(self, operation, /, *, via="api", seconds=50, listener=ignore, **arguments):
        """Any operation, tool or not, as the gateway calls it. In-process only; it raises StewardError."""
        return await self.service.invoke(Origin(self.caller, via, seconds, listener), operation, arguments)


@asynccontextmanager
async def connected(target, era="modern", *, views=False):
    """`views` makes it a client that shows HTML in its chat."""
    extensions = [advertise(EXTENSION, {"mimeTypes": [MEDIA_TYPE]})] if views else None
    # The task group turns the client's nested exception groups back into the test's own failure.
    async with (
        task_group(),
        Client(target, mode="legacy" if era == "legacy" else "auto", extensions=extensions) as client,
    ):
        yield Assistant(client)


@asynccontextmanager
async def in_process(app, settings, *, caller=OWNER, era="modern", local=True, views=False):
    """An assistant on a server in this process. `app` is an App, or the name of one."""
    async with running(settings) as runtime:
        service = LocalService(apps.build(app) if isinstance(app, str) else app, runtime)
        async with connected(
            mcp_server(service, settings, lambda _: caller, local=local), era, views=views
        ) as assistant:
            assistant.service, assistant.caller = service, caller
            yield assistant
