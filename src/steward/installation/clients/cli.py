"""`steward install` and `steward uninstall`."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from steward.core import launching
from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.core.settings import load_settings
from steward.installation.clients.config_file import ConfigFile, Entry, as_text
from steward.installation.clients.entries import entries_for, entry_for, other_data, server_name, switched_off
from steward.installation.clients.known import CLIENTS, Client
from steward.serving.terminal import Json, json_option, note, say, show

_NAMES = f"CLIENT is one of: {', '.join(CLIENTS)}. APP is one of: {', '.join(app_names())}."


@dataclass(frozen=True)
class _Outcome:
    file: Path
    servers: list[str]
    text: str
    changed: bool = False
    backup: Path | None = None


def _client_and_apps(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        json_option,
        click.option("--yes", "-y", is_flag=True, help="With no CLIENT, take all that are found."),
        click.option("--print", "only_print", is_flag=True, help="Only show; change nothing."),
        click.option(
            "--config",
            "path",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Another file of CLIENT's, such as a project's.",
        ),
        click.argument("apps", nargs=-1, type=click.Choice(app_names()), metavar="[APP]..."),
        click.argument("client", required=False, type=click.Choice(list(CLIENTS)), metavar="[CLIENT]"),
    ):
        command = decorate(command)
    return command


@click.command(epilog=_NAMES)
@_client_and_apps
@click.option(
    "--read-only/--read-write",
    default=None,
    help="Whether to offer only the tools that change nothing. By default, as it was.",
)
def install(
    client: str | None,
    apps: tuple[str, ...],
    path: Path | None,
    only_print: bool,
    yes: bool,
    as_json: bool,
    read_only: bool | None,
) -> None:
    """Connect an assistant to all four apps, or to those named. With no CLIENT, it offers those it finds.

    Example: steward install claude-desktop cellar ping
    """
    launching.refuse_throwaway()
    settings, chosen = load_settings(), [*dict.fromkeys(apps or app_names())]
    found = [each for each in CLIENTS.values() if each.is_here()]
    if not client and not found:
        raise StewardError(
            "NOT_FOUND", "No assistant was found.", f"Name one, as in: steward install cursor. {_NAMES}"
        )

    def connect(each: Client) -> _Outcome:
        if only_print:
            entries = {server_name(app): entry_for(each, app, settings, read_only, {}) for app in chosen}
            note(f"For {path or each.file()}:")
            return _Outcome(path or each.file(), list(entries), as_text(each, entries).rstrip())
        file = ConfigFile(each, path)
        entries = entries_for(file, chosen, settings, read_only)
        if complaint := file.complaint():
            note(complaint.message)
        for app in chosen:
            entry = entries[server_name(app)]
            if caveat := switched_off(entry) or other_data(each, app, entry, settings):
                note(f"{each.title}, {app}: {caveat.message}")
        return _change(file, entries, f"{each.title} is connected to {', '.join(chosen)}")

    _for_each(_choose(client, found, path, yes or only_print, "Connect {}?"), connect, as_json)
    if advice := launching.left_behind(settings):
        note(" ".join(advice))


@click.command(epilog=_NAMES)
@_client_and_apps
def uninstall(
    client: str | None, apps: tuple[str, ...], path: Path | None, only_print: bool, yes: bool, as_json: bool
) -> None:
    """Take Steward's servers out of an assistant's config. Your data stays.

    Example: steward uninstall claude-desktop ping
    """
    names = [server_name(app) for app in apps or app_names()]

    def is_connected(each: Client) -> bool:
        try:
            return any(name in ConfigFile(each).servers for name in names)
        except StewardError as error:
            note(error.message)
            return False

    def disconnect(each: Client) -> _Outcome:
        file = ConfigFile(each, path)
        gone: dict[str, Entry | None] = {name: None for name in names if name in file.servers}
        listed = ", ".join(gone) or "none of these servers"
        if only_print:
            return _Outcome(file.path, list(gone), f"This would remove {listed} from {file.path}.")
        return _change(file, gone, f"{each.title} {'no longer has' if gone else 'has'} {listed}")

    found = [] if client else [each for each in CLIENTS.values() if is_connected(each)]
    if not client and not found:
        note("No assistant is connected.")
    _for_each(_choose(client, found, path, yes or only_print, "Disconnect {}?"), disconnect, as_json)


def _choose(
    named: str | None, found: Sequence[Client], path: Path | None, take_all: bool, question: str
) -> Sequence[Client]:
    if named:
        return [CLIENTS[named]]
    if path:
        raise click.UsageError("--config needs a CLIENT.")
    if take_all:
        return found
    try:
        return [each for each in found if click.confirm(question.format(each.title), default=True, err=True)]
    except click.Abort:
        if sys.stdin.isatty():
            raise
        names = ", ".join(each.name for each in found)
        raise click.UsageError(f"Nobody answered. Name one of {names}, or take all with --yes.") from None


def _change(file: ConfigFile, entries: Mapping[str, Entry | None], state: str) -> _Outcome:
    if all(entry is not None and file.servers.get(name) == entry for name, entry in entries.items()):
        return _Outcome(file.path, list(entries), f"{state}; {file.path} needs no change.")
    backup = file.change(entries)
    kept = f", and kept the old one as {backup.name}" if backup else ""
    said = f"{state}.\n  Changed {file.path}{kept}\n  {file.client.reload}"
    return _Outcome(file.path, list(entries), said, changed=True, backup=backup)


def _for_each(clients: Sequence[Client], act: Callable[[Client], _Outcome], as_json: bool) -> None:
    """One client's broken file does not stop the others."""
    results: list[Json] = []
    for client in clients:
        try:
            outcome = act(client)
        except StewardError as error:
            note(str(error))
            results.append({"client": client.name, "error": error.message})
            continue
        backup = outcome.backup and str(outcome.backup)
        results.append({"client": client.name, **vars(outcome), "file": str(outcome.file), "backup": backup})
        if not as_json:
            say(outcome.text)
    show({"clients": results}, as_json, lambda _: None)
    if any("error" in result for result in results):
        sys.exit(1)
