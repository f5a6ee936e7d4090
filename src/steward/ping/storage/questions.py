"""A ping's life: it is opened, and it is closed once."""

import logging
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam

from steward.core import clock
from steward.core.calls import jobs
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.ping.arguments import Question
from steward.ping.results import Kind, Status
from steward.ping.storage import counters, outbox, presence, queue, records
from steward.ping.storage.tables import pings

log = logging.getLogger(__name__)

MAINTENANCE = "ping.upkeep"
SHORTEST_LIFE, USUAL_LIFE, LIFE_WHEN_AWAY = 60, 3600, 12 * 3600
# How long a notice's delivery is worth retrying.
NOTICE_LIFE = 24 * 3600
REQUEST_ID_LASTS = timedelta(days=1)

_UPDATE = pings.update().where(pings.c.id == bindparam("ping_id"))


def open_ping(
    tx: Transaction,
    question: Question,
    kind: Kind,
    *,
    life: float | None = None,
    use_queue: bool = False,
    request_id: str | None = None,
    subject: str | None = None,
) -> str:
    """Store a ping with its deliveries and, if the queue has one, its answer. Returns its id."""
    if request_id and (earlier := _repeated(tx, request_id, question, kind)):
        return earlier
    if life is None:
        life = NOTICE_LIFE if kind == "notice" else LIFE_WHEN_AWAY if presence.is_away(tx) else USUAL_LIFE
    life, now, ping_id = max(life, SHORTEST_LIFE), clock.now(), new_id()
    row = question.model_dump() | {
        "id": ping_id,
        "kind": kind,
        "subject": subject,
        "request_id": request_id,
        "button_key": secrets.token_hex(16),
        "status": "pending",
        "created_at": now,
        "expires_at": now + timedelta(seconds=life),
    }
    queued = queue.take(tx, question) if use_queue and kind == "question" else None
    if queued:
        row |= {"status": "answered", "response": queued[1], "answered_via": "queue", "closed_at": now}
    elif kind == "notice":
        row |= {"status": "sent", "closed_at": now}
    tx.insert(pings, [row])
    if queued:
        queue.link(tx, queued[0], ping_id)
        counters.count(tx, "automatic_answers")
    counters.count(tx, "pings")
    outbox.add(tx, ping_id)
    jobs.start(tx, MAINTENANCE, {}, key=MAINTENANCE, delay=life)
    tx.signal(records.ANY_CHANGE)
    log.info("A %s of %d characters is ping %s", kind, len(question.message), ping_id)
    return ping_id


def answer(
    tx: Transaction, row: Row, response: str, comment: str | None, via: str, given_at: datetime | None = None
) -> None:
    """The first answer wins. One that was given in time counts, however late it is heard of."""
    in_time = min(given_at or clock.now(), clock.now()) < row.expires_at
    if not (in_time and row.status in ("pending", "expired")):
        raise already_closed(row)
    _close(tx, row.id, "answered", response=response, comment=comment, answered_via=via)


def close_all(tx: Transaction, status: Status, *conditions: ColumnElement[bool]) -> Sequence[str]:
    """Close the pings that are still pending and fit the conditions, and return their ids."""
    ids = [row.id for row in records.newest(tx, pings.c.status == "pending", *conditions)]
    for ping_id in ids:
        _close(tx, ping_id, status)
    return ids


def already_closed(row: Row) -> StewardError:
    ping = records.as_ping(row)
    if ping.status == "answered":
        what = f"was already answered (via {ping.answered_via}): {ping.response!r}"
    else:
        what = {"sent": "is a notice, which takes no answer", "expired": "has expired"}.get(
            ping.status, f"was {ping.status}"
        )
    return StewardError(
        "CONFLICT",
        joined(by_audience(f"#{ping.code}", page="This question"), f"{what}."),
        "Nothing was changed.",
    )


def _close(tx: Transaction, ping_id: str, status: Status, **answer: str | None) -> None:
    tx.execute(_UPDATE, {"ping_id": ping_id, "status": status, "closed_at": clock.now(), **answer})
    outbox.withdraw(tx, ping_id)
    tx.signal(records.topic_of(ping_id))
    tx.signal(records.ANY_CHANGE)


def _repeated(tx: Transaction, request_id: str, question: Question, kind: Kind) -> str | None:
    """Agents choose ids like "deploy-1", so another branch's or last week's answer must not count."""
    for row in records.newest(tx, pings.c.request_id == request_id):
        if (row.closed_at or row.expires_at) < clock.now() - REQUEST_ID_LASTS:
            tx.execute(_UPDATE, {"ping_id": row.id, "request_id": None})
            return None
        asked = question.model_dump(exclude={"agent", "asker"}) | {"kind": kind}
        if any(row._mapping[name] != value for name, value in asked.items()):
            raise StewardError(
                "CONFLICT",
                by_audience(
                    f"The request_id {request_id!r} was used for another ping.", page="That was sent already."
                ),
                "Send a new one.",
                field="request_id",
            )
        return str(row.id)
    return None
