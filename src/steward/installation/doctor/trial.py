"""Launching one server as its client would: from the root folder, and with a bare environment."""

import json
import os
import shutil
import tempfile
from itertools import takewhile
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import get_default_environment, stdio_client
from mcp.types import TextContent

from steward import __version__
from steward.core import launching
from steward.core.errors import HTTP_STATUS
from steward.core.manifest import manifests
from steward.core.tasks import task_group
from steward.core.text import clip, counted
from steward.installation.clients.config_file import Entry
from steward.installation.doctor.finding import RUN_AGAIN, Finding, failed, ok

SECONDS_TO_ANSWER = 90


async def trial(app: str, entry: Entry, *, hosted: bool) -> Finding:
    """With no `fix`, writing the entry anew is the fix."""
    variables = {"PATH": os.defpath} | {name: str(value) for name, value in (entry.get("env") or {}).items()}
    if not shutil.which(entry["command"], path=variables["PATH"]):
        return Finding(app, "failed", f"There is no program {entry['command']}.")
    launch = StdioServerParameters(
        command=entry["command"],
        args=[str(word) for word in entry.get("args") or []],
        env=get_default_environment() | variables,
        cwd=Path.home().anchor,
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as said:
        try:
            with anyio.fail_after(SECONDS_TO_ANSWER):
                async with task_group(), Client(stdio_client(launch, said), mode="legacy") as server:
                    finding = await _answers(app, server)
                if hosted and finding.status == "ok" and not manifests()[app].doctor_tool:
                    return await _sign_in_failure(app, launch) or finding
                return finding
        except TimeoutError:
            return Finding(app, "failed", f"It did not answer within {SECONDS_TO_ANSWER} s.")
        # The program may be anything, and may fail in any way.
        except Exception as error:
            said.seek(0)
            return _failure(app, said.read().strip() or str(error))


async def _answers(app: str, server: Client) -> Finding:
    tools = (await server.list_tools()).tools
    if tool := manifests()[app].doctor_tool:
        result = await server.call_tool(tool, {})
        if result.is_error and isinstance(result.content[0], TextContent):
            return _failure(app, result.content[0].text)
    if (version := server.server_info and server.server_info.version) != __version__:
        return Finding(app, "note", f"It launches another Steward, of version {version}.")
    return ok(app, counted(len(tools), "tool"))


async def _sign_in_failure(app: str, launch: StdioServerParameters) -> Finding | None:
    """A server lists its tools without signing in, so the same program is asked for its sign-in."""
    program = [launch.command, *takewhile(lambda word: word != "mcp", launch.args)]
    command = [*program, "auth", "status", "--json"]
    done = await anyio.run_process(command, env=launch.env, cwd=launch.cwd, check=False)
    if done.returncode:
        return _failure(app, done.stderr.decode(errors="replace"))
    if app not in json.loads(done.stdout)["apps"]:
        return failed(app, f"Your sign-in leaves out {app}.", launching.as_typed("auth", "login"))
    return None


def _failure(app: str, said: str) -> Finding:
    last_words = said.strip().rpartition("\n")[2]
    code, _, message = last_words.partition(": ")
    if code in HTTP_STATUS:
        return failed(app, message, RUN_AGAIN)
    return Finding(app, "failed", f"It did not start: {clip(last_words, 300)}")
