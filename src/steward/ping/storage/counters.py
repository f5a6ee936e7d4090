"""Running totals per user: pings, automatic answers, limits hit, and errors by type."""

from sqlalchemy import select

from steward.core.calls.runtime import Runtime
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.storage.database import Transaction
from steward.ping.storage.tables import counters


def count(tx: Transaction, name: str) -> None:
    if not tx.execute(
        counters.update().where(counters.c.name == name).values(total=counters.c.total + 1)
    ).rowcount:
        tx.insert(counters, [{"name": name, "total": 1}])


def totals(tx: Transaction) -> dict[str, int]:
    stored = {row.name: row.total for row in tx.all(select(counters).order_by(counters.c.name))}
    return dict.fromkeys(("pings", "automatic_answers", "limits_hit"), 0) | stored


async def count_error(runtime: Runtime, owner: str, error: StewardError) -> None:
    """In a transaction of its own, since the failed call's was rolled back."""

    def write(tx: Transaction) -> None:
        count(tx, f"errors.{error.code}")
        if HTTP_STATUS[error.code] == 429:
            count(tx, "limits_hit")

    await runtime.as_user(owner, write, write=True)
