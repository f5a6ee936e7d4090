"""Reading pings. One that has outlived its time reads as expired, whether or not maintenance has seen it."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.storage.database import Row, Transaction, prepared
from steward.core.text import clip
from steward.ping.results import Ping, Status
from steward.ping.storage.tables import pings

ANY_CHANGE = "pings"

_OPTIONAL = ("format", "descriptions", "multi_select", "attachments")
_BY_ID = prepared(select(pings).where(pings.c.id == bindparam("id")))
# The time lets an index find them.
_BATCH = (
    select(pings)
    .where(pings.c.created_at >= bindparam("since"), pings.c.batch_id == bindparam("id"))
    .order_by(pings.c.created_at)
)
_NEWEST_FIRST = select(pings).order_by(pings.c.created_at.desc(), pings.c.id)


def topic_of(ping_id: str) -> str:
    return f"ping/{ping_id}"


def status_of(row: Row) -> Status:
    stored: Status = row.status
    return "expired" if stored == "pending" and row.expires_at <= clock.now() else stored


def as_ping(row: Row) -> Ping:
    changes = {"status": "expired", "closed_at": row.expires_at} if status_of(row) != row.status else {}
    stored = {name: value for name, value in row._mapping.items() if value or name not in _OPTIONAL}
    usual = {"format": "code"} if row.kind == "permission" else {}
    return Ping.model_validate({**usual, **stored, "notification_id": row.id, **changes})


def by_id(tx: Transaction, ping_id: str) -> Row | None:
    return tx.first(_BY_ID, {"id": ping_id})


def find(tx: Transaction, wanted: str) -> Row:
    """By its id, or by the start of one."""
    if row := by_id(tx, wanted):
        return row
    start = wanted.lower().removeprefix("#")
    rows = newest(tx, pings.c.id.startswith(start, autoescape=True)) if len(start) >= 4 else []
    rows = [row for row in rows if status_of(row) == "pending"] or rows
    if not rows:
        raise StewardError(
            "NOT_FOUND",
            by_audience(f"There is no ping {clip(wanted, 40)!r}.", page="That question is gone."),
            "`steward ping history` lists the ids.",
            page="Past ones are under History.",
            field="notification_id",
        )
    if len(rows) > 1:
        raise StewardError(
            "CONFLICT",
            "Several pings start so.",
            f"Choose: {', '.join(row.id for row in rows)}.",
            page="Answer it in the inbox.",
            field="notification_id",
        )
    return rows[0]


def newest(tx: Transaction, *conditions: ColumnElement[bool], limit: int | None = None) -> Sequence[Row]:
    return tx.all(_NEWEST_FIRST.where(*conditions).limit(limit))


def batch_of(tx: Transaction, row: Row) -> Sequence[Row]:
    """The pings that this one stands for, in the order of asking. It is the first of them."""
    return tx.all(_BATCH, {"id": row.id, "since": row.created_at}) if row.batch_id == row.id else [row]


def is_open() -> ColumnElement[bool]:
    return (pings.c.status == "pending") & (pings.c.expires_at > clock.now())


def is_prompt() -> ColumnElement[bool]:
    """What a hook asked, and waits for."""
    return pings.c.kind.in_(["permission", "stop", "dialog"])


def is_fresh_notice() -> ColumnElement[bool]:
    return (pings.c.status == "sent") & (pings.c.expires_at > clock.now())


def asked_as(ping_id: str) -> ColumnElement[bool]:
    """That ping and, if it is the first of several questions, the others."""
    return (pings.c.id == ping_id) | (pings.c.batch_id == ping_id)


def was_open_after(moment: datetime) -> ColumnElement[bool]:
    """Questions that a person could have been answering at some time since then."""
    still_open = pings.c.closed_at.is_(None) & (pings.c.expires_at > moment)
    return still_open | (pings.c.closed_at > moment) & (pings.c.closed_at > pings.c.created_at)
