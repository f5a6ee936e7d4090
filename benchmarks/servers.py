"""The two servers that most benchmarks set side by side: Steward, and the SDK's bare echo."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from mcp import StdioServerParameters

from tests.support import needs
from tests.support.assistant import connected
from tests.support.installation import Installation
from tests.support.loopback import refusing
from tests.support.settings import Settings

FLOORS = Path(__file__).with_name("floors")


@contextmanager
def installation(**settings):
    """The `steward` command on a throwaway folder. It reaches no outside service."""
    with tempfile.TemporaryDirectory() as folder, refusing() as nowhere:
        outside = dict.fromkeys(("wegmans_url", "algolia_url", "ntfy_url"), nowhere)
        quiet = {"embeddings": False, "log_level": "WARNING"}
        yield Installation(Settings(home=Path(folder) / "home", **outside | quiet | settings))


def echo_server():
    return connected(StdioServerParameters(command=sys.executable, args=[str(FLOORS / "echo_server.py")]))


def typescript_echo():
    """How to launch it."""
    if not (needs.TOOLS / "memory" / "node_modules").exists():
        needs.missing("The TypeScript SDK", "scripts/install-tools memory")
    arguments = [str(FLOORS / "echo_server.mjs"), str(needs.TOOLS / "memory")]
    return StdioServerParameters(command=needs.program("node", "node"), args=arguments)


def calling(assistant, tool, /, **arguments):
    """A side to be timed: the tool's round trip, without the checks of the tests' `call`.

    An argument that is an iterator gives its next value to each call.
    """

    async def call():
        given = {name: next(each) if hasattr(each, "__next__") else each for name, each in arguments.items()}
        result = await assistant.client.call_tool(tool, given)
        assert not result.is_error, result.content

    return call
