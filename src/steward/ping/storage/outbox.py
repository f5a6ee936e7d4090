"""The outbox: for each ping and device, what has been delivered and when more is due."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, func, select

from steward.core import clock
from steward.core.calls import jobs
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Row, Transaction, prepared
from steward.ping.results import Delivery
from steward.ping.storage import quota, records
from steward.ping.storage.tables import devices, outbox, pings

DELIVER, LISTEN = "ping.deliver", "ping.listen"
SETTLED = "outbox"
# Whoever makes a row due sends it at once. The job is for when that process dies, and can take its time.
SECONDS_BEFORE_THE_JOB_STEPS_IN = 30
MAX_CLAIMED = 20

_OF_PING = prepared(select(outbox).where(outbox.c.ping_id == bindparam("id")).order_by(outbox.c.device_id))
_NEXT_DUE = select(func.min(outbox.c.due_at))
_WITHDRAW = outbox.update().where(outbox.c.ping_id == bindparam("id"), outbox.c.shown, ~outbox.c.in_doubt)


@dataclass(frozen=True)
class ClaimedDelivery:
    """An outbox row that one process has claimed, as it was before the claim."""

    entry: Row
    ping: Row
    device: Row | None


def add(tx: Transaction, ping_id: str) -> None:
    fresh = {"status": "sending", "shown": False, "in_doubt": False, "failures": 0, "due_at": clock.now()}
    for device in tx.all(select(devices)):
        tx.insert(outbox, [{"ping_id": ping_id, "device_id": device.id, "channel": device.channel, **fresh}])
        _start_job(tx, SECONDS_BEFORE_THE_JOB_STEPS_IN)
        if device.channel == "ntfy":
            start_listener(tx, device.id)


def listen(tx: Transaction) -> None:
    """The person may write in the topic although nothing has been asked."""
    for device in tx.all(select(devices).where(devices.c.channel == "ntfy")):
        if not jobs.find_open(tx, LISTEN, device.id):
            start_listener(tx, device.id)


def start_listener(tx: Transaction, device_id: str) -> None:
    jobs.start(tx, LISTEN, {"device_id": device_id}, key=device_id)


def note_tap(tx: Transaction, ping_id: str, device_id: str, option: int) -> None:
    tx.execute(outbox.update().filter_by(ping_id=ping_id, device_id=device_id).values(tapped_option=option))


def has_missed(tx: Transaction, ping_id: str, device_id: str) -> bool:
    """Whether the device has not got all of the ping, and is not just getting it."""
    entry = tx.first(select(outbox).filter_by(ping_id=ping_id, device_id=device_id))
    return not (entry and (entry.shown or (entry.status == "sending" and entry.in_doubt)))


def still_on(tx: Transaction, device_id: str) -> Sequence[Row]:
    """The open questions that a device may be showing."""
    shown = select(outbox.c.ping_id).where(
        outbox.c.device_id == device_id, outbox.c.shown | outbox.c.in_doubt
    )
    return records.newest(tx, pings.c.status == "pending", pings.c.id.in_(shown))


def withdraw(tx: Transaction, ping_id: str) -> None:
    """A send that is under way finds the ping closed when it ends, and a failed one when it is retried."""
    if tx.execute(_WITHDRAW, {"id": ping_id, "due_at": clock.now()}).rowcount:
        _start_job(tx, SECONDS_BEFORE_THE_JOB_STEPS_IN)


def release_held(tx: Transaction) -> None:
    held = outbox.c.status.in_(["held", "silent"]) & outbox.c.due_at.is_not(None) & ~outbox.c.in_doubt
    if tx.execute(outbox.update().where(held).values(due_at=clock.now())).rowcount:
        _start_job(tx, SECONDS_BEFORE_THE_JOB_STEPS_IN)


def hurry(tx: Transaction) -> None:
    """Have the job send what is due, at once."""
    if is_anything_due(tx):
        _start_job(tx, 0)


def is_anything_under_way(tx: Transaction) -> bool:
    claimed = select(outbox.c.ping_id).where(outbox.c.due_at > clock.now(), outbox.c.in_doubt)
    return tx.first(claimed.where(outbox.c.failures == 0)) is not None


def is_anything_due(tx: Transaction) -> bool:
    due_at = next_due(tx)
    return due_at is not None and due_at <= clock.now()


def next_due(tx: Transaction) -> datetime | None:
    due_at: datetime | None = tx.scalar(_NEXT_DUE)
    return due_at


def claim(tx: Transaction, seconds: float, ping_id: str | None = None) -> list[ClaimedDelivery]:
    due = select(outbox).where(outbox.c.due_at <= clock.now()).order_by(outbox.c.due_at).limit(MAX_CLAIMED)
    if ping_id:
        due = due.where(
            outbox.c.ping_id.in_([row.id for row in records.batch_of(tx, records.find(tx, ping_id))])
        )
    claims = []
    for entry in tx.all(due):
        _update(tx, entry, {"due_at": clock.after(seconds), "in_doubt": True})
        device = tx.first(select(devices).where(devices.c.id == entry.device_id))
        claims.append(ClaimedDelivery(entry, records.find(tx, entry.ping_id), device))
    return claims


def settle(tx: Transaction, claimed: ClaimedDelivery, changes: dict[str, Any]) -> None:
    changes = {"in_doubt": False, "due_at": None} | changes
    now = records.by_id(tx, claimed.ping.id)
    if now and now.status != claimed.ping.status:
        changes["due_at"] = clock.now()
    _update(tx, claimed.entry, changes)
    if changes["due_at"]:
        _start_job(tx, (changes["due_at"] - clock.now()).total_seconds())
    tx.signal(records.topic_of(claimed.ping.id))
    tx.signal(SETTLED)


def deliveries(tx: Transaction, ping_id: str) -> Sequence[Delivery]:
    found = [Delivery.model_validate(row._mapping) for row in tx.all(_OF_PING, {"id": ping_id})]
    for delivery in found:
        if delivery.channel != "ntfy" or delivery.status != "failed":
            continue
        if not any(each.used_up for each in quota.today(tx).values()):
            delivery.detail = joined(delivery.detail or "", by_audience("Run: steward ping setup", page=""))
    return found


def _update(tx: Transaction, entry: Row, changes: dict[str, Any]) -> None:
    same = (outbox.c.ping_id == entry.ping_id) & (outbox.c.device_id == entry.device_id)
    tx.execute(outbox.update().where(same).values(changes))


def _start_job(tx: Transaction, delay: float) -> None:
    jobs.start(tx, DELIVER, {}, key=DELIVER, delay=delay)
