"""Why a query failed, in words that let a model correct it."""

import re
from difflib import get_close_matches

from steward.core.calls.paging import PAGE_CHARACTERS
from steward.core.errors import Code, StewardError
from steward.core.i18n.messages import by_audience
from steward.grocery.catalogue.reader import damaged, is_damage
from steward.grocery.sql.child import MAX_HEAP_BYTES, MAX_VALUE_BYTES
from steward.grocery.sql.guide import DatabaseName, tables_of

_NARROW = "Narrow it with WHERE or LIMIT, and give each join its ON."
_UNKNOWN_NAME = re.compile(r"no such (column|table): (?:\w+\.)*(.+)")
_WRITING = ("not authorized", "authorization denied", "may not be modified", "cannot modify", "readonly")


def refusal(
    error: str, message: str, database: DatabaseName, store: str | None, seconds: float
) -> StewardError:
    return (
        damaged(store)
        if is_damage(error)
        else StewardError(*_fault(error, message, database, seconds), field="sql")
    )


def _fault(error: str, message: str, database: DatabaseName, seconds: float) -> tuple[Code, str, str]:
    """With its cause and next step. `message` is SQLite's, which has no finer codes for these."""
    if error == "SQLITE_INTERRUPT":
        return "TIMEOUT", f"The query ran past its {seconds:g} s and was stopped.", _NARROW
    if error == "SQLITE_NOMEM":
        return "TOO_LARGE", f"The query needs over {MAX_HEAP_BYTES // 10**6} MB of memory.", _NARROW
    if error == "SQLITE_TOOBIG":
        return "TOO_LARGE", f"The query makes a value of over {MAX_VALUE_BYTES:,} bytes.", _NARROW
    if error == "ROW_TOO_LONG":
        return (
            "TOO_LARGE",
            f"One row has over {PAGE_CHARACTERS:,} characters.",
            "Select fewer columns, or use substr().",
        )
    if error == "SQLITE_AUTH" or any(words in message for words in _WRITING):
        return (
            "FORBIDDEN",
            f"SQLite says: {message}. A query may only read this one database.",
            "Send a single SELECT.",
        )
    if "one statement at a time" in message:
        return "VALIDATION_ERROR", "That is several statements.", "Send one SELECT at a time."
    return "VALIDATION_ERROR", f"SQLite says: {message.rstrip('.')}.", _hint(message, database)


def _hint(message: str, database: DatabaseName) -> str:
    if "fts5" in message:
        return """In MATCH, put double quotes around words with punctuation: MATCH '"2%" milk'."""
    if not (unknown := _UNKNOWN_NAME.match(message)):
        return by_audience(
            "Correct the SQL. grocery://schema has worked queries.",
            terminal="Correct the SQL. For worked queries, run: steward grocery schema",
            page="Correct the SQL. There are worked queries under Examples.",
        )
    kind, name = unknown[1], unknown[2].lower()
    tables = tables_of(database)
    if kind == "table":
        other: DatabaseName = "stores" if database == "products" else "products"
        if name in tables_of(other):
            return by_audience(
                f'That table is in the other database: send database="{other}".',
                terminal=f"That table is in the other database: give --database {other}",
                page="That table is in the other database. Choose that one under Database.",
            )
        return f"The tables are: {', '.join(tables)}."
    homes: dict[str, str] = {}
    for table, columns in tables.items():
        homes |= {column: table for column in columns if column not in homes}
    containing = [column for column in homes if name in column]
    nearest = dict.fromkeys([*containing[:3], *get_close_matches(name[:100], homes, n=3, cutoff=0.4)])
    if not nearest:
        return by_audience(
            "The tool's description lists the columns.",
            terminal="To list the columns, run: steward grocery schema",
            page="See “Tables and columns” below.",
        )
    return f"Nearest columns: {', '.join(f'{homes[column]}.{column}' for column in list(nearest)[:5])}."
