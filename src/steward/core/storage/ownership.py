"""Tables that belong to a user, and the one place where queries are scoped to that user.

An owned table compiles to the caller's rows of it wherever it is read, changed or deleted from, so a query
cannot forget the owner.
"""

import secrets
from datetime import UTC, datetime
from importlib import import_module
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.schema import SchemaItem
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from steward.core.manifest import manifests

metadata = sa.MetaData()

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_AS_ID_LETTERS = (_ID_LETTERS.encode() * 9)[:256]


def new_id() -> str:
    """A random id that is easy to read out, and that never looks like a number or a flag."""
    drawn = secrets.token_bytes(12)
    return _ID_LETTERS[drawn[0] % 23] + drawn[1:].translate(_AS_ID_LETTERS).decode()


class Moment(sa.TypeDecorator[datetime]):
    """A point in time, which comes back in UTC from both databases."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class OwnedTable(sa.Table):
    inherit_cache = True


class CurrentOwner(FunctionElement[str]):
    """The user whose transaction this is."""

    type = sa.Text()
    inherit_cache = True


def owned_table(name: str, *items: SchemaItem) -> sa.Table:
    """A table with `owner_id` first in its primary key. Put `owner_id` first in its other keys too."""
    owner = sa.Column(
        "owner_id",
        sa.Text,
        sa.ForeignKey("users.id", ondelete="CASCADE"),
        primary_key=True,
        default=CurrentOwner(),
    )
    return OwnedTable(name, metadata, owner, *items)


def owned_tables(tables: sa.MetaData = metadata) -> list[sa.Table]:
    """Parents first. By default, those of every app of this release."""
    import_module("steward.core.storage.tables")
    for app in manifests().values():
        if app.tables:
            app.load(app.tables)
    return [table for table in tables.sorted_tables if "owner_id" in table.c]


def belongs_to(column: str, parent: str, ondelete: str | None = "CASCADE") -> sa.ForeignKeyConstraint:
    """A foreign key to a row of the same owner."""
    return sa.ForeignKeyConstraint(
        ["owner_id", column], [f"{parent}.owner_id", f"{parent}.id"], ondelete=ondelete
    )


def across_owners(table: sa.Table) -> sa.TableClause:
    """Everyone's rows of an owned table. Only for `as_system`: signing in and finding due work."""
    return sa.table(table.name, *(sa.column(column.name, column.type) for column in table.columns))


@compiles(CurrentOwner)
def _current_owner(element: CurrentOwner, compiler: SQLCompiler, **options: Any) -> str:
    return "current_setting('steward.owner')" if compiler.dialect.name == "postgresql" else "steward_owner()"


@compiles(OwnedTable)
def _own_rows(table: OwnedTable, compiler: SQLCompiler, **options: Any) -> str:
    name: str = compiler.visit_table(table, **options)  # type: ignore[no-untyped-call]
    alias = options.get("enclosing_alias")
    if options.get("iscrud") or not options.get("asfrom"):
        return name
    rows = f"(SELECT * FROM {name} WHERE owner_id = {compiler.process(CurrentOwner())})"
    return rows if alias is not None and alias.element is table else f"{rows} AS {name}"


@compiles(sa.Update)
@compiles(sa.Delete)
def _change_own_rows(statement: sa.Update | sa.Delete, compiler: SQLCompiler, **options: Any) -> str:
    if isinstance(statement.table, OwnedTable):
        statement = statement.where(statement.table.c.owner_id == CurrentOwner())
    visit: Any = compiler.visit_update if isinstance(statement, sa.Update) else compiler.visit_delete
    return str(visit(statement, **options))
