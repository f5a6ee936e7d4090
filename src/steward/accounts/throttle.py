"""Limits on guessing. They are counted in the database, so they hold across nodes."""

import math
from collections.abc import Mapping
from datetime import timedelta

from sqlalchemy import select

from steward.accounts.tables import attempts
from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, ngettext
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id

WINDOW = timedelta(minutes=15)


def attempt(tx: Transaction, limits: Mapping[str, int]) -> str:
    """Count an attempt under each key, or refuse it. Counting comes first, so a burst gains nothing."""
    now, attempt_id = clock.now(), new_id()
    tx.execute(attempts.delete().where(attempts.c.expires_at <= now))
    for key, allowed in limits.items():
        earlier = select(attempts.c.expires_at).where(attempts.c.key == key).order_by(attempts.c.expires_at)
        if len(endings := tx.scalars(earlier)) >= allowed:
            minutes = math.ceil((endings[0] - now).total_seconds() / 60)
            raise StewardError(
                "RATE_LIMIT_EXCEEDED",
                _("Too many attempts."),
                ngettext("Try again in {count} minute.", "Try again in {count} minutes.", minutes),
            )
    tx.insert(attempts, [{"key": key, "id": attempt_id, "expires_at": now + WINDOW} for key in limits])
    return attempt_id


def forgive(tx: Transaction, attempt_id: str) -> None:
    """Only this one, or a guesser could start afresh by getting something of their own right."""
    tx.execute(attempts.delete().where(attempts.c.id == attempt_id))


def clear(tx: Transaction, key_prefix: str) -> None:
    tx.execute(attempts.delete().where(attempts.c.key.startswith(key_prefix)))
