"""Adding users, and what an operator may change about them. All of it runs `as_system`."""

import re
from typing import Any

from sqlalchemy import select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import across_owners, new_id
from steward.core.storage.tables import limit_overrides, users

NAME = re.compile(r"\w[\w.@+-]{0,99}")

_all_overrides = across_owners(limit_overrides)


def add(tx: Transaction, name: str, *, admin: bool = False, tier: str = "free") -> str:
    """Returns the new user's id."""
    if not NAME.fullmatch(name):
        raise StewardError(
            "VALIDATION_ERROR", "A user's name is up to 100 letters, digits and . _ @ + -.", "Choose another."
        )
    if exists(tx, name):
        raise StewardError("CONFLICT", f"There is a user {name} already.", "Choose another name.")
    user_id = new_id()
    tx.insert(users, [{"id": user_id, "name": name, "admin": admin, "tier": tier, "created_at": clock.now()}])
    return user_id


def exists(tx: Transaction, name: str) -> bool:
    return tx.first(select(users.c.id).where(users.c.name == name)) is not None


def change(tx: Transaction, user_id: str, **values: Any) -> None:
    tx.execute(users.update().where(users.c.id == user_id).values(values))


def set_subject(tx: Transaction, user_id: str, subject: str | None) -> None:
    if subject and (
        holder := tx.scalar(select(users.c.name).where(users.c.subject == subject, users.c.id != user_id))
    ):
        raise StewardError("CONFLICT", f"{holder} has that subject already.", "Take it from that user first.")
    change(tx, user_id, subject=subject or None)


def delete(tx: Transaction, user_id: str) -> None:
    """The user's rows in every table go too."""
    tx.execute(users.delete().where(users.c.id == user_id))


def listing(tx: Transaction) -> list[dict[str, Any]]:
    limits: dict[str, dict[str, int]] = {}
    for override in tx.all(select(_all_overrides)):
        limits.setdefault(override.owner_id, {})[override.name] = override.per_hour
    return [
        {
            "name": row.name,
            "admin": row.admin,
            "tier": row.tier,
            "disabled": row.disabled,
            "has_password": row.password_hash is not None,
            "subject": row.subject,
            "quota_mb": row.quota_mb,
            "limits": limits.get(row.id, {}),
            "created_at": row.created_at.isoformat(),
        }
        for row in tx.all(select(users).order_by(users.c.name))
    ]
