"""How many of the day's messages have been spent on each ntfy server. Its day ends at midnight UTC."""

from typing import Any

from steward.core import clock
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.ping.results import Quota

_TODAY = "ping.quota"


def today(tx: Transaction) -> dict[str, Quota]:
    """By server."""
    quotas = map(Quota.model_validate, preferences.get(tx, _TODAY) or [])
    return {quota.server: quota for quota in quotas if quota.resets_at > clock.now()}


def of(tx: Transaction, server: str) -> Quota:
    midnight = clock.after(24 * 3600).replace(hour=0, minute=0, second=0, microsecond=0)
    return today(tx).get(server) or Quota(server=server, resets_at=midnight)


def update(tx: Transaction, /, server: str, **changes: Any) -> None:
    quotas = today(tx) | {server: of(tx, server).model_copy(update=changes)}
    preferences.put(tx, _TODAY, [quota.model_dump(mode="json") for quota in quotas.values()])


def spend(tx: Transaction, /, server: str, **changes: Any) -> None:
    update(tx, server, used=of(tx, server).used + 1, **changes)


def claim_warning(tx: Transaction, server: str) -> str | None:
    """The warning, for the first to ask on a day when it is due."""
    quota = of(tx, server)
    if quota.warned or not quota.warning:
        return None
    update(tx, server, warned=True)
    return quota.warning
