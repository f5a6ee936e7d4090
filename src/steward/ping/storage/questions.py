"""A ping's life: it is opened, and it is closed once."""

import logging
import secrets
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, bindparam

from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.files import Upload
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.ping.arguments import Question
from steward.ping.results import Kind, Status
from steward.ping.storage import attachments, counters, outbox, presence, queue, records
from steward.ping.storage.tables import pings

log = logging.getLogger(__name__)

MAINTENANCE = "ping.upkeep"
"""The kind of job, as released databases name it."""
SHORTEST_LIFE, USUAL_LIFE, LIFE_WHEN_AWAY = 60, 3600, 12 * 3600
# How long a notice's delivery is worth retrying.
NOTICE_LIFE = 24 * 3600
REQUEST_ID_LASTS = timedelta(days=1)

_UPDATE = pings.update().where(pings.c.id == bindparam("ping_id"))
_CLOSE = _UPDATE.returning(pings)


def open_ping(
    tx: Transaction,
    question: Question,
    kind: Kind,
    *,
    life: float | None = None,
    use_queue: bool = False,
    request_id: str | None = None,
    subject: str | None = None,
    files: Sequence[Upload] = (),
) -> str:
    """Store a ping with its deliveries and, if the queue has one, its answer. Returns its id.

    Several questions become a ping each, so that every channel can answer them. The first stands for all.
    """
    first, *others = _one_by_one(question)
    first["attachments"] = [file.name for file in files]
    if request_id and (earlier := _repeated(tx, request_id, [first, *others], kind)):
        return earlier
    if life is None:
        life = NOTICE_LIFE if kind == "notice" else LIFE_WHEN_AWAY if presence.is_away(tx) else USUAL_LIFE
    life, now, ping_id = max(life, SHORTEST_LIFE), clock.now(), new_id()
    first |= {"id": ping_id, "request_id": request_id}
    queued = queue.take(tx, question) if use_queue and kind == "question" and not question.questions else None
    if queued:
        first |= {"status": "answered", "response": queued[1], "answered_via": "queue", "closed_at": now}
    elif kind == "notice":
        first |= {"status": "sent", "closed_at": now}
    for position, own in enumerate([first, *others]):
        row = {
            "id": new_id(),
            "kind": kind,
            "subject": subject,
            "batch_id": ping_id if question.questions else None,
            "button_key": secrets.token_hex(16),
            "status": "pending",
            "created_at": now + timedelta(microseconds=position),
            "expires_at": now + timedelta(seconds=life),
            **own,
        }
        tx.insert(pings, [row])
        outbox.add(tx, row["id"])
    attachments.add(tx, ping_id, files)
    if queued:
        queue.link(tx, queued[0], ping_id)
        counters.count(tx, "automatic_answers")
    counters.count(tx, "pings")
    jobs.start(tx, MAINTENANCE, {}, key=MAINTENANCE, delay=life)
    tx.signal(records.ANY_CHANGE)
    log.info("A %s of %d characters is ping %s", kind, len(question.message), ping_id)
    return ping_id


def answer(
    tx: Transaction, row: Row, response: str, comment: str | None, via: str, given_at: datetime | None = None
) -> Row:
    """The first answer wins. One that was given in time counts, however late it is heard of."""
    in_time = min(given_at or clock.now(), clock.now()) < row.expires_at
    if not (in_time and row.status in ("pending", "expired")):
        raise already_closed(row)
    return _close(tx, row, "answered", response=response, comment=comment, answered_via=via)


def close_all(tx: Transaction, status: Status, *conditions: ColumnElement[bool]) -> Sequence[str]:
    """Close the pings that are still pending and fit the conditions, and return their ids."""
    rows = records.newest(tx, pings.c.status == "pending", *conditions)
    for row in rows:
        _close(tx, row, status)
    return [row.id for row in rows]


def dismiss(tx: Transaction, row: Row, reason: str | None) -> None:
    """The questions that were asked with it go too. A notice leaves the inbox."""
    if row.kind == "notice":
        tx.execute(_UPDATE, {"ping_id": row.id, "expires_at": clock.now()})
        tx.signal(records.ANY_CHANGE)
    elif records.status_of(row) == "pending":
        _close(tx, row, "dismissed", comment=reason)
        close_all(tx, "cancelled", records.asked_as(row.batch_id or row.id))
    elif (row.status, row.comment) != ("dismissed", reason):
        raise already_closed(row)


def retract_notices(tx: Transaction, *conditions: ColumnElement[bool]) -> None:
    """Take notices that are no longer true out of the inbox, and off the phone."""
    for row in records.newest(tx, records.is_fresh_notice(), *conditions):
        dismiss(tx, row, None)
        outbox.withdraw(tx, row.id)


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


def _close(tx: Transaction, row: Row, status: Status, **answer: str | None) -> Row:
    (closed,) = tx.all(_CLOSE, {"ping_id": row.id, "status": status, "closed_at": clock.now(), **answer})
    outbox.withdraw(tx, row.id)
    for ping_id in {row.id, row.batch_id or row.id}:
        tx.signal(records.topic_of(ping_id))
    tx.signal(records.ANY_CHANGE)
    return closed


def _one_by_one(question: Question) -> list[dict[str, Any]]:
    shared, total = question.model_dump(exclude={"questions"}), len(question.questions)
    rows = [shared | each.model_dump() for each in question.questions]
    for number, row in enumerate(rows, 1):
        title = " · ".join(filter(None, (question.title, row["title"])))
        row["title"] = f"{title or 'Question'} ({number} of {total})" if total > 1 else title or None
        if number == 1:
            row["message"] = f"{question.message}\n\n{row['message']}".strip()
    return rows or [shared]


def _essence(asked: Mapping[Any, Any]) -> list[object]:
    names = (
        "title",
        "message",
        "options",
        "descriptions",
        "multi_select",
        "attachments",
        "project",
        "branch",
    )
    return [asked.get(name) or None for name in names]


def _repeated(tx: Transaction, request_id: str, asked: list[dict[str, Any]], kind: Kind) -> str | None:
    """Agents choose ids like "deploy-1", so another branch's or last week's answer must not count."""
    for row in records.newest(tx, pings.c.request_id == request_id):
        if (row.closed_at or row.expires_at) < clock.now() - REQUEST_ID_LASTS:
            tx.execute(_UPDATE, {"ping_id": row.id, "request_id": None})
            return None
        stored = [_essence(each._mapping) for each in records.batch_of(tx, row)]
        if row.kind != kind or stored != list(map(_essence, asked)):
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
