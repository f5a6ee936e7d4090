"""`steward backup` and `steward restore`. They open the database themselves, and are never remote."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import click

from steward.backup import restoring, rows, saving
from steward.backup.archive import Manifest
from steward.backup.staging import staged
from steward.core import launching
from steward.core.calls import users
from steward.core.calls.caller import Caller
from steward.core.calls.files import MEGABYTE
from steward.core.errors import StewardError
from steward.core.folders import DATABASE_FILE
from steward.core.logs import start_logging
from steward.core.manifest import manifests
from steward.core.settings import Settings, load_settings
from steward.core.storage.database import Database
from steward.core.text import counted
from steward.serving.terminal import Bar, Json, json_option, note, show

_NOUNS = {
    **{table: noun for app in manifests().values() for table, noun in app.backup_nouns.items()},
    "limit_overrides": "hourly limit",
}


@contextmanager
def _interruptible(reassurance: str) -> Iterator[None]:
    start_logging("ERROR")
    # As an exception, a signal lets the drafts and the scratch database be removed.
    if threading.current_thread() is threading.main_thread():
        for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
            # Under nohup, a hang-up stays ignored.
            if signal.getsignal(number) is not signal.SIG_IGN:
                earlier = signal.signal(number, lambda number, frame: sys.exit(128 + number))
                click.get_current_context().call_on_close(partial(signal.signal, number, earlier))
    try:
        yield
    except KeyboardInterrupt:
        note(f"Interrupted. {reassurance}")
        raise


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@click.option("--user", "name", default="owner", show_default=True, help="Whose data to save.")
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
@json_option
@_interruptible("A backup is written whole or not at all.")
def backup(file: Path, name: str, replace: bool, as_json: bool) -> None:
    """Save all of one user's data, with uploads and photos, in one file. Servers can keep running.

    Example: steward backup steward.zip
    """
    settings = load_settings()
    if str(file) == "-":
        raise click.UsageError("A backup cannot go into a pipe. Name a file.")
    if file.resolve() == (settings.data_folder / DATABASE_FILE).resolve():
        raise StewardError("VALIDATION_ERROR", f"{file} is the database itself.", "Name another file.")
    if file.exists() and not replace:
        _ask(f"{file} exists.", "Overwrite it?", "Name another file, or add --replace.")
    with _opened(settings, name) as (database, user), database.as_user(user.id) as tx, Bar() as bar:
        if settings.url and not any(rows.counts(tx).values()):
            raise StewardError(
                "NOT_FOUND",
                f"{name} has no data on this computer, so nothing was saved.",
                _hosted(settings),
            )
        manifest = saving.save(tx, user, settings, file, bar.show)
    size = file.stat().st_size
    said = f"Saved {name}'s data in {file} ({max(size / MEGABYTE, 0.1):,.1f} MB): {_summary(manifest.rows)}."
    show(_described(file, manifest) | {"bytes": size}, as_json, said)
    if settings.url:
        note(f"That is only what this computer has. {_hosted(settings)}")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--user", "name", default="owner", show_default=True, help="Who gets the data.")
@click.option("--replace", is_flag=True, help="Replace that user's present data, after saving a copy of it.")
@click.option("--check", is_flag=True, help="Only check FILE.")
@json_option
@_interruptible("A restore takes effect whole or not at all.")
def restore(file: Path, name: str, replace: bool, check: bool, as_json: bool) -> None:
    """Check a backup, and make it a user's data. It may come from SQLite or PostgreSQL, and from any user.

    Example: steward restore steward.zip --check
    """
    settings = load_settings()
    if check:
        with Bar() as bar, staged(file, settings, bar.show) as checked:
            manifest = checked.manifest
        said = f"{file} is whole: {manifest.user}'s data of {manifest.created_at:%Y-%m-%d %H:%M} UTC, with "
        show(_described(file, manifest), as_json, f"{said}{_summary(manifest.rows)}.")
        return

    with (
        Bar() as bar,
        staged(file, settings, bar.show) as checked,
        _opened(settings, name) as (database, user),
    ):
        bar.hide()
        with database.as_user(user.id) as tx:
            present = rows.counts(tx)
        if any(present.values()) and not replace:
            remedy = "Add --replace to replace it, or name another --user."
            _ask(f"{name} has data here already: {_summary(present)}.", "Replace it?", remedy)
            replace = True
        counts, copy = restoring.restore(
            checked, database, user, settings, replace=replace, progress=bar.show
        )
    said = f"Restored for {name}: {_summary(counts)}."
    show(
        _described(file, checked.manifest) | {"restored_for": name, "replaced_data": copy and str(copy)},
        as_json,
        f"{said}\nWhat was there before is in {copy}" if copy else said,
    )
    if settings.url:
        local = launching.as_typed("auth", "logout", "--local")
        note(f"It is on this computer. {_hosted(settings)} To use this computer's instead: {local}")


def _hosted(settings: Settings) -> str:
    return f"The apps use the data on {settings.url}, whose Settings page has your backup."


@contextmanager
def _opened(settings: Settings, name: str) -> Iterator[tuple[Database, Caller]]:
    with closing(Database(settings)) as database:
        with database.as_system() as tx:
            user = users.by_name(tx, name)
        yield database, user


def _ask(fact: str, question: str, remedy: str) -> None:
    if not (sys.stdin.isatty() and click.confirm(f"{fact} {question}", err=True)):
        raise StewardError("CONFLICT", f"{fact} Nothing was changed.", remedy)


def _summary(counts: dict[str, int]) -> str:
    things = [counted(counts[table], noun) for table, noun in _NOUNS.items() if counts.get(table)]
    return ", ".join([*things, f"{counted(sum(counts.values()), 'row')} in all"])


def _described(file: Path, manifest: Manifest) -> Json:
    return {"file": str(file), **manifest.model_dump(mode="json", exclude={"kind", "user_id"})}
