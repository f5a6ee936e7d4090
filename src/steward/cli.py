"""The command tree. A command imports what it needs when it runs, so that the others start quickly."""

import atexit
import errno
import gc
import io
import os
import sys
from pkgutil import resolve_name
from typing import Any

import click
from click.shell_completion import CompletionItem

from steward import __version__
from steward.apps import connect, served
from steward.core.errors import StewardError
from steward.core.manifest import app_names, manifests
from steward.serving.terminal import TERMINAL, note

_GROUPS = {
    "install": ("steward.installation.clients.cli:install", "Connect an assistant to Steward."),
    "uninstall": ("steward.installation.clients.cli:uninstall", "Take Steward out of an assistant."),
    "doctor": ("steward.installation.doctor.cli:doctor", "Check the set-up, and say how to fix it."),
    "service": ("steward.installation.cli:service", "Keep the web pages running from login."),
    "extras": ("steward.installation.cli:extras", "List and install the optional parts."),
    "completion": ("steward.installation.cli:completion", "Make Tab complete these commands."),
    "backup": ("steward.backup.cli:backup", "Save all your data in one file."),
    "restore": ("steward.backup.cli:restore", "Check a backup, and bring its data back."),
    **{name: (f"{app.package}.{app.commands}", app.summary) for name, app in manifests().items()},
    "auth": ("steward.serving.remote.cli:commands", "Sign in to a hosted server."),
    "admin": ("steward.accounts.cli:commands", "Manage users and tokens."),
}
INTERRUPTED = 130


class _Steward(click.Group):
    """For each of `_GROUPS`, `commands` holds only its summary, and `get_command` imports the real one."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _GROUPS:
            command: click.Command = resolve_name(_GROUPS[cmd_name][0])
            return command
        return super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(self._summaries())

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [
            CompletionItem(name, help=text) for name, text in self._summaries() if name.startswith(incomplete)
        ]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def _summaries(self) -> list[tuple[str, str]]:
        return [(name, command.get_short_help_str(70)) for name, command in self.commands.items()]

    def invoke(self, ctx: click.Context) -> Any:
        ctx.obj = connect
        try:
            return super().invoke(ctx)
        except StewardError as error:
            note(f"{error.code}: {TERMINAL.say(error.message)}")
            ctx.exit(1)
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(INTERRUPTED)
        finally:
            # Here click still ends quietly on a closed pipe. Python's own last flush would complain.
            if sys.stdout:
                sys.stdout.flush()


@click.group(
    cls=_Steward,
    commands=[click.Command(name, short_help=summary) for name, (_, summary) in _GROUPS.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="steward")
def steward() -> None:
    """Four everyday abilities for an AI assistant, over the Model Context Protocol.

    Example: steward install
    """


@steward.command("mcp")
@click.argument("app", type=click.Choice(app_names()))
@click.option("--read-only", is_flag=True, help="Offer only the tools that change nothing.")
def mcp_command(app: str, read_only: bool) -> None:
    """Run one app as an MCP server on stdio. An assistant starts this itself.

    Example: steward mcp cellar --read-only
    """
    from steward.core import folders
    from steward.serving.mcp.front import Front

    home = os.environ.get("STEWARD_HOME")
    front = Front(
        f"{app}-read-only" if read_only else app, folders.cache_folder(home), folders.config_file(home)
    )
    if not front.serve():
        return
    # Imports make many objects and no garbage, so collecting during them only slows the start.
    gc.disable()
    import anyio

    from steward.core.logs import start_logging
    from steward.core.settings import load_settings
    from steward.serving.mcp.stdio import serve_stdio

    settings = load_settings()
    start_logging(settings.log_level, settings.log_format)

    async def run() -> None:
        async with connect(app, settings) as service:
            gc.freeze()
            gc.enable()
            await serve_stdio(service, settings, front, read_only=read_only)

    anyio.run(run)


@steward.command("serve", short_help="Serve the web pages, and the apps over HTTP.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8642, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one."
)
@click.option("--public-url", help="The address at which a tunnel or proxy offers this server.")
def serve_command(host: str, port: int, public_url: str | None) -> None:
    """Serve the web pages, and all four apps as MCP servers and through the gateway.

    Example: steward serve --port 8642
    """
    from steward.accounts.cli import announce
    from steward.core.logs import start_logging
    from steward.core.settings import load_settings
    from steward.serving.server import serve

    settings = load_settings(**({"public_url": public_url} if public_url else {}))
    start_logging(settings.log_level, settings.log_format)
    serve(served(), settings, host, port, lambda address: announce(settings, address))


@steward.command("demo", short_help="Try the web pages with sample data.")
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def demo_command(port: int, no_browser: bool) -> None:
    """Try the web pages with sample data, which is thrown away at the end.

    Example: steward demo
    """
    import anyio

    from steward import demo
    from steward.accounts.cli import sign_in_link
    from steward.core.logs import start_logging
    from steward.serving.server import serve

    def on_start(address: str) -> None:
        link = sign_in_link(settings, "owner", address)
        note(f"The demo is serving at {address}\nOpen: {link}\nCtrl-C ends it, and deletes its data.")
        if not no_browser:
            click.launch(link)

    start_logging("WARNING")
    with demo.demo_settings() as settings:
        anyio.run(demo.fill, settings)
        serve(served(), settings, "127.0.0.1", port, on_start)


def main() -> None:
    # A large sheet is a million objects and no garbage. At the default of 700, a tenth goes on collecting.
    gc.set_threshold(50_000)
    # Python's last collection takes a fifth of a short command, to free what the system frees anyway.
    atexit.register(gc.freeze)
    # A pipe on Windows, or a bare environment, would otherwise choke on "Układ" and "Château".
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        steward(prog_name="steward")
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        # What is still buffered would fail again as Python ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit("SERVICE_UNAVAILABLE: The disk is full, so the output is cut off. Free some space.")
