"""The installed `steward` command, on a data folder of the test's own."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from click.testing import CliRunner
from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from pydantic import SecretStr

from steward.cli import steward
from steward.core.http import http_client
from tests.support.assistant import connected

COMMAND = Path(sys.executable).with_name("steward")


def variables(settings):
    """Settings as `STEWARD_*` variables."""

    def text(value):
        if isinstance(value, SecretStr):
            return value.get_secret_value()
        return ",".join(value) if isinstance(value, tuple) else str(value)

    given = {name: getattr(settings, name) for name in settings.model_fields_set}
    return {f"STEWARD_{name.upper()}": text(value) for name, value in given.items() if value is not None}


@dataclass
class Server:
    url: str
    token: str
    process: subprocess.Popen

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    def post(self, app, tool, /, **arguments):
        body = {"tool": tool, "args": arguments}
        return httpx2.post(
            f"{self.url}/api/{app}", json=body, headers=self.headers, timeout=120, verify=False
        )

    @asynccontextmanager
    async def mcp(self, app, era="modern", *, views=False):
        async with (
            http_client(headers=self.headers, timeout=120) as http,
            connected(
                streamable_http_client(f"{self.url}/mcp/{app}", http_client=http), era, views=views
            ) as assistant,
        ):
            yield assistant


class Installation:
    def __init__(self, settings, command=COMMAND, cwd=None):
        self.settings = settings
        self.command = str(command)
        self.cwd = cwd or settings.home.parent

    def but(self, **changes):
        """The same installation with other settings."""
        return Installation(self.settings.model_copy(update=changes), self.command, self.cwd)

    @property
    def environment(self):
        # Without cached bytecode, each start takes twice as long.
        return os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables(self.settings)

    def run(self, *arguments, input=None):
        """A command in a process of its own."""
        with self.start(*arguments) as process:
            stdout, stderr = process.communicate(input)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def quickly(self, *arguments, input=None):
        """A command in this process, which saves a second. Not for async tests. Returns click's Result."""
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(steward, words, input, variables(self.settings), catch_exceptions=False)

    @contextmanager
    def start(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [self.command, *map(str, arguments)]
        with subprocess.Popen(
            command, env=self.environment, cwd=self.cwd, encoding="utf-8", **pipes
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def mcp(self, app, *flags, era="modern", views=False):
        """An assistant on `steward mcp APP`."""
        launch = StdioServerParameters(
            command=self.command, args=["mcp", app, *flags], env=self.environment, cwd=self.cwd
        )
        return connected(launch, era, views=views)

    @contextmanager
    def serve(self, *flags):
        token = self.run("admin", "token", "owner").stdout.strip()
        with self.start("serve", "--port", "0", *flags) as process:
            said = []
            for line in process.stderr:
                said.append(line)
                if address := re.search(r"serving at (\S+)", line):
                    break
            else:
                raise AssertionError("".join(said))
            # A full pipe would stall the server.
            draining = threading.Thread(target=lambda: sys.stderr.writelines(process.stderr))
            draining.start()
            try:
                yield Server(address[1], token, process)
            finally:
                process.terminate()
                process.wait(60)
                draining.join()
