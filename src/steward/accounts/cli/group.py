"""The `admin` group, and what its commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

from steward.core.calls import users
from steward.core.logs import start_logging
from steward.core.settings import Settings, load_settings
from steward.core.storage.database import Database, Transaction
from steward.serving.terminal import note, show


@click.group()
def commands() -> None:
    """Manage users and tokens, on the machine that holds the data.

    Example: steward admin token owner
    """
    # `serve` gives the advice about roles. Here it would bury each command's own line.
    start_logging("ERROR")
    if server := load_settings().url:
        note(f"This is about the users on this computer. For those on {server}, run it there.")


def done(as_json: bool, message: str, **result: object) -> None:
    show(result, as_json, message)


@contextmanager
def as_system() -> Iterator[Transaction]:
    with closing(Database(load_settings())) as database, database.as_system(write=True) as tx:
        yield tx


@contextmanager
def as_user(name: str, settings: Settings | None = None, *, write: bool = True) -> Iterator[Transaction]:
    with closing(Database(settings or load_settings())) as database:
        with database.as_system() as tx:
            user = users.by_name(tx, name)
        with database.as_user(user.id, write=write) as tx:
            yield tx
