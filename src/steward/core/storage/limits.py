"""Hourly limits per user. They are counted in the database, so they hold across processes."""

import math
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, joined, ngettext
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.core.storage.tables import limit_overrides, limit_uses

WINDOW = timedelta(hours=1)


@dataclass(frozen=True)
class RateLimit:
    name: str
    per_hour: int
    what: str
    """What is counted, in the plural."""
    advice: str = ""

    def spend(self, tx: Transaction) -> None:
        """Count one use, or refuse it with the time to wait. A rolled-back transaction spends nothing."""
        now = clock.now()
        mine = limit_uses.c.name == self.name
        tx.execute(limit_uses.delete().where(mine, limit_uses.c.used_at <= now - WINDOW))
        uses = tx.scalars(select(limit_uses.c.used_at).where(mine).order_by(limit_uses.c.used_at.desc()))
        override = tx.scalar(select(limit_overrides.c.per_hour).where(limit_overrides.c.name == self.name))
        allowed = self.per_hour if override is None else override
        if len(uses) >= allowed:
            if allowed:
                minutes = math.ceil((uses[allowed - 1] + WINDOW - now).total_seconds() / 60)
                next_step = ngettext("Try again in {count} minute.", "Try again in {count} minutes.", minutes)
            else:
                next_step = _("Ask the server's operator to raise it.")
            cause = _("The limit of {allowed} {what} an hour is reached.", allowed=allowed, what=self.what)
            raise StewardError("RATE_LIMIT_EXCEEDED", cause, joined(next_step, self.advice))
        tx.insert(limit_uses, [{"name": self.name, "id": new_id(), "used_at": now}])
