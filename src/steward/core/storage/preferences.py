"""Small choices that are kept per user, as JSON. A name starts with its app's: `grocery.store`."""

from typing import Any

from sqlalchemy import bindparam, select

from steward.core.storage.database import Transaction
from steward.core.storage.tables import preferences

LANGUAGE = "pages.language"

_VALUE = select(preferences.c.value).where(preferences.c.name == bindparam("name"))


def get(tx: Transaction, name: str) -> Any:
    return tx.scalar(_VALUE, {"name": name})


def put(tx: Transaction, name: str, value: Any) -> None:
    """None forgets the choice."""
    if value is None:
        tx.execute(preferences.delete().where(preferences.c.name == name))
    else:
        tx.put(preferences, name=name, value=value)
