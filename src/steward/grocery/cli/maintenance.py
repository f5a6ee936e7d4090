"""Looking after the catalogues."""

import json
import re
from pathlib import Path

import click

from steward import __version__
from steward.core.disk import write_text
from steward.core.text import counted
from steward.grocery.cli.common import show_state, store_option, until_ready
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal


@click.command()
@click.argument("store", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every store that is on disk.")
@with_terminal("grocery")
async def refresh(terminal: Terminal, store: tuple[str, ...], everything: bool) -> None:
    """Fetch a catalogue again: the chosen store's, unless you name another.

    Example: steward grocery refresh
    """
    if store and everything:
        raise click.UsageError("Give a store or --all, not both.")
    places = [" ".join(store) or None]
    if everything:
        places = [
            each["storeNumber"] for each in (await terminal.call("list_stores", on_disk=True))["stores"]
        ]
    for place in places:
        terminal.show(await until_ready(terminal, "refresh_store", place), show_state)


@click.command("refresh-key")
@with_terminal("grocery")
async def refresh_key(terminal: Terminal) -> None:
    """Find the site's search key again. A refused key does this by itself.

    Example: steward grocery refresh-key
    """

    def show(result: Json) -> None:
        say(f"Found {'a new' if result['changed'] else 'the same'} key in {result['found_in']}.")

    terminal.show(await terminal.call("refresh_key"), show)


@click.command()
@click.argument("store")
@click.argument("file")
@click.option("--encoding", help="The file's encoding, such as windows-1252, if it is not Unicode.")
@with_terminal("grocery")
async def load(terminal: Terminal, store: str, file: str, encoding: str | None) -> None:
    """Build a store's catalogue from its saved search hits, one JSON object a line.

    Example: steward grocery load 108 hits.jsonl
    """
    if terminal.settings.url:
        state = await terminal.call("load_store", storeNumber=store, path=file, encoding=encoding)
    else:
        state = await terminal.call(
            "load_store_from_disk", storeNumber=store, location=file, encoding=encoding
        )
    terminal.show(state, show_state)


@click.command()
@click.argument("store", nargs=-1)
@with_terminal("grocery")
async def clear(terminal: Terminal, store: tuple[str, ...]) -> None:
    """Delete a store's catalogue, or all of them. The next use fetches it again.

    Example: steward grocery clear 108
    """

    def show(result: Json) -> None:
        stores = counted(len(result["stores"]), "store")
        say(f"Deleted {counted(result['products_deleted'], 'product')} of {stores}.")

    terminal.show(await terminal.call("clear_stores", storeNumber=" ".join(store) or None), show)


@click.command()
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the findings and a few of the site's records to a new file, for a maintainer.",
)
@store_option
@with_terminal("grocery")
async def check(terminal: Terminal, save: Path | None, store: str | None) -> int:
    """Test what this client assumes against the live site. Exits with 1 if an assumption is broken.

    Example: steward grocery check
    """
    if save and save.exists():
        raise click.UsageError(f"{save} exists. Name a new file.")
    result = await terminal.call("check_assumptions", storeNumber=store, with_records=bool(save) or None)
    if save:
        _save_report(save, result)
    rows = [(each["status"], each["assumption"], each["detail"]) for each in result["findings"]]
    terminal.show(result, lambda _: table(["", "Assumption", f"Store {result['storeNumber']}"], rows))
    if broken := [assumption for status, assumption, _ in rows if status == "broken"]:
        note(f"Broken: {'; '.join(broken)}.")
    return 1 if broken else 0


def _save_report(path: Path, checked: Json) -> None:
    """The store's number would tell where the user shops."""
    store = re.compile(rf"(?<=[Ss]tore ){checked['storeNumber']}\b")
    findings = [each | {"detail": store.sub("N", each["detail"])} for each in checked["findings"]]
    report = {"steward": __version__, "findings": findings, "records": checked.pop("records")}
    write_text(path, json.dumps(report, indent=1, ensure_ascii=False) + "\n")
    note(f"Wrote {path}. It holds no key, and nothing about you.")


COMMANDS = [refresh, refresh_key, load, clear, check]
