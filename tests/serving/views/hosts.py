"""Two real hosts of views in Chromium: the official Inspector, and a bare one made of the SDK's AppBridge."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from tests.support import needs
from tests.support.browser import PATIENCE_MILLISECONDS, chromium
from tests.support.installation import variables

MODULES = needs.TOOLS / "mcp" / "node_modules"
_PAGE = '<body style="margin: 0"><iframe sandbox="allow-scripts" style="width: 100%; border: 0">'


@contextmanager
def _node(program, *arguments, cwd, **environment):
    if not (script := MODULES / ".bin" / program).exists():
        needs.missing(program, "scripts/install-tools node")
    node = Path(needs.program("node", "node"))
    environment |= {"PATH": f"{node.parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(cwd)}
    with subprocess.Popen(
        [node, script, *arguments], cwd=cwd, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def bundled_bridge(folder):
    shutil.copy(Path(__file__).with_name("bridge.js"), folder)
    (folder / "node_modules").symlink_to(MODULES)
    with _node("rolldown", "bridge.js", "--format", "iife", "--file", "bundle.js", cwd=folder) as process:
        process.communicate()
    return (folder / "bundle.js").read_text("utf-8")


@asynccontextmanager
async def _tab(width):
    async with chromium() as browser:
        tab = await browser.new_page(viewport={"width": width, "height": 900})
        tab.set_default_timeout(PATIENCE_MILLISECONDS)
        errors = []
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(str(error)))
        yield tab
        assert errors == []


class BareHost:
    def __init__(self, tab, assistant, app, bridge):
        self.tab, self._assistant, self._app, self._bridge = tab, assistant, app, bridge
        self.is_reachable = True

    async def call_tool(self, name, arguments):
        if not self.is_reachable:
            return {"content": [], "isError": True}
        result = await self._assistant.client.call_tool(name, arguments)
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    async def show(self, view, arguments=None, **context):
        """Its frame. With no `view`, the host sends no input."""
        await self.tab.goto("about:blank")
        await self.tab.set_content(_PAGE)
        await self.tab.add_script_tag(content=self._bridge)
        document = await self._assistant.read(f"ui://{self._app}/any.html")
        asked = view and {"view": view, "arguments": arguments or {}}
        context = {
            "viewState": None,
            "displayMode": "inline",
            "availableDisplayModes": ["inline", "fullscreen"],
            **context,
        }
        await self.tab.evaluate("(given) => mount(...given)", [document, asked, context])
        await self.tab.frame_locator("iframe").locator("h1, [data-outcome]").first.wait_for()
        return self.tab.main_frame.child_frames[0]

    async def has_heard(self, words):
        await self.tab.wait_for_function(
            "(words) => [heard.context, ...heard.messages].join().includes(words)", arg=words
        )


@asynccontextmanager
async def bare_host(steward, app, bridge, width=320):
    async with steward.mcp(app, views=True) as assistant, _tab(width) as tab:
        host = BareHost(tab, assistant, app, bridge)
        await tab.expose_function("callTool", host.call_tool)
        yield host


class Inspector:
    def __init__(self, tab, app):
        self.tab, self._app = tab, app

    async def show(self, view, **arguments):
        """Its frame, which is inside the sandbox's."""
        tab = self.tab
        if await (back := tab.get_by_role("button", name="Back to Input")).is_visible():
            await back.click()
        else:
            await tab.get_by_text(f"Show {self._app.title()}").click()
        await tab.get_by_role("switch", name="Edit as JSON").check(force=True)
        asked = json.dumps({"view": view, "arguments": arguments})
        await tab.locator(".ace_editor").first.evaluate("(box, text) => box.env.editor.setValue(text)", asked)
        await tab.get_by_role("button", name="Open App").click()
        await tab.frame_locator("iframe").frame_locator("iframe").locator("h1").wait_for()
        return tab.main_frame.child_frames[0].child_frames[0]


def _free_ports(names):
    with ExitStack() as held:
        return {
            name: str(held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1])
            for name in names
        }


@asynccontextmanager
async def inspector(steward, app, era, folder):
    server = {
        "command": steward.command,
        "args": ["mcp", app],
        "env": variables(steward.settings),
        "protocolEra": era,
    }
    (folder / "servers.json").write_text(json.dumps({"mcpServers": {app: server}}), encoding="utf-8")
    ports = _free_ports(["CLIENT_PORT", "MCP_SANDBOX_PORT", "MCP_APP_ORIGIN_PORT"])
    options = {"MCP_AUTO_OPEN_ENABLED": "false", "MCP_INSPECTOR_SECRET_STORE": "memory", "HOST": "127.0.0.1"}
    with _node(
        "mcp-inspector",
        "--web",
        "--config",
        "servers.json",
        cwd=folder,
        MCP_INSPECTOR_API_TOKEN="test",
        **ports,
        **options,
    ) as process:
        assert any(ports["CLIENT_PORT"] in line for line in process.stdout)
        async with _tab(1400) as tab:
            # The Inspector's own typeface. A view that asked for anything would still log an error.
            await tab.route(
                "https://fonts.googleapis.com/**",
                lambda route: route.fulfill(body="", content_type="text/css"),
            )
            await tab.goto(f"http://127.0.0.1:{ports['CLIENT_PORT']}/?MCP_INSPECTOR_API_TOKEN=test")
            await tab.get_by_role("switch").first.click(force=True)
            await tab.get_by_text("Apps", exact=True).click()
            yield Inspector(tab, app)
