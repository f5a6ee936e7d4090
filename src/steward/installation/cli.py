"""`steward service`, `steward extras` and `steward completion`."""

import socket

import click
from click.shell_completion import get_completion_class

from steward.core import launching
from steward.core.decoding import decode
from steward.core.errors import StewardError
from steward.core.extras import EXTRAS
from steward.core.settings import load_settings
from steward.installation import autostart, packages
from steward.installation import service as running
from steward.installation.autostart.plan import Launch
from steward.serving.terminal import Bar, json_option, note, say, show, table

# Only a recent click has PowerShell's.
_SHELLS = {
    name: kind for name in ("bash", "zsh", "fish", "powershell") if (kind := get_completion_class(name))
}


@click.group()
def service() -> None:
    """Keep `steward serve` running from login. Assistants do not need this; the pages and Web Push do.

    Example: steward service install --print
    """


@service.command("install")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8642, show_default=True, type=click.IntRange(1, 65535), help="The port.")
@click.option("--public-url", help="The address at which a tunnel or proxy offers this server.")
@click.option("--print", "only_print", is_flag=True, help="Only show the files; change nothing.")
@json_option
def install_service(host: str, port: int, public_url: str | None, only_print: bool, as_json: bool) -> None:
    """Start the service now and at each login, with systemd, launchd or Task Scheduler.

    Run it again after an upgrade, or to change a flag.

    Example: steward service install --port 8642 --print
    """
    launching.refuse_throwaway()
    settings = load_settings(**({"public_url": public_url} if public_url else {}))
    public = ["--public-url", settings.public_url] if public_url and settings.public_url else []
    launch = Launch(["serve", "--host", host, "--port", str(port), *public], launching.variables(settings))
    manager, address = autostart.this_systems(), running.address_of(host, port)
    files = {str(path): decode(content(launch)).text for path, content in manager.files.items()}
    result = {"manager": manager.name, "files": files, "address": address, "log": manager.log}
    if only_print:
        show(result, as_json, "\n".join(f"# {path}\n{text}" for path, text in files.items()).rstrip())
        return
    if not (manager.is_installed and running.remembered(settings) == address):
        _check_free(host, port)
    manager.install(launch)
    running.remember(settings, address)
    with Bar() as bar:
        bar.show(0, None, "Starting")
        if not running.comes_up(address):
            raise StewardError(
                "TIMEOUT",
                f"The service is installed, but {address} does not answer.",
                f"See why: {manager.log}",
            )
    link = launching.as_typed("admin", "sign-in", "owner", "--url", settings.public_url or address)
    said = f"Steward is serving at {address}, now and from each login ({manager.name})."
    show(result, as_json, f"{said}\n  For a sign-in link: {link}\n  Its log: {manager.log}")
    if advice := launching.left_behind(load_settings()):
        note(" ".join(advice))


@service.command("uninstall")
@json_option
def uninstall_service(as_json: bool) -> None:
    """Stop the service and remove it. Your data stays.

    Example: steward service uninstall
    """
    removed = autostart.this_systems().uninstall()
    running.remember(load_settings(), None)
    show({"removed": removed}, as_json, "Removed the service." if removed else "No service is installed.")


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise StewardError(
            "CONFLICT",
            f"Cannot listen on {host}, port {port}: {error.strerror}.",
            "End the `steward serve` that runs there, or choose another --host or --port.",
        ) from None


@click.group()
def extras() -> None:
    """List and install the optional parts.

    Example: steward extras list
    """


@extras.command("list")
@click.option("--installed", is_flag=True, help="Print only the names of the installed ones.")
@json_option
def list_extras(installed: bool, as_json: bool) -> None:
    """Show each extra, and whether it is installed.

    Example: steward extras list
    """
    listed = {name: each for name, each in EXTRAS.items() if each.is_installed or not installed}
    found = [
        {"name": name, "installed": each.is_installed, "adds": each.adds} for name, each in listed.items()
    ]
    rows = [(name, "yes" if each.is_installed else "no", each.adds) for name, each in listed.items()]
    for_people = " ".join(listed) if installed else lambda _: table(["Extra", "Installed", "Adds"], rows)
    show({"extras": found}, as_json, for_people)


@extras.command("add")
@click.argument("names", nargs=-1, required=True, type=click.Choice([*EXTRAS, "all"]))
@json_option
def add_extras(names: tuple[str, ...], as_json: bool) -> None:
    """Install extras, with uv or pip.

    Example: steward extras add ocr
    """
    wanted = list(EXTRAS) if "all" in names else list(dict.fromkeys(names))
    if missing := [name for name in wanted if not EXTRAS[name].is_installed]:
        packages.add(missing)
    said = f"Installed {', '.join(missing)}. Restart the assistants and servers that should use it."
    show({"added": missing}, as_json, said if missing else "That is installed already.")


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
def completion(shell: str) -> None:
    """Print the script that makes Tab complete Steward's commands. Load it from your shell's start-up file.

    Example: steward completion bash > ~/.steward-completion.bash
    """
    root = click.get_current_context().find_root().command
    say(_SHELLS[shell](root, {}, "steward", "_STEWARD_COMPLETE").source())
