"""The person's phones and browsers."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from steward.core import clock
from steward.core.calls import jobs
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.core.text import clip
from steward.ping.results import Channel, Device
from steward.ping.storage.outbox import LISTEN, start_listener
from steward.ping.storage.tables import devices

MAX_DEVICES = 10
_OLDEST_FIRST = select(devices).order_by(devices.c.created_at)


def add(tx: Transaction, channel: Channel, name: str, address: str, secrets: Mapping[str, str]) -> Row:
    """A device at an address that is already known takes the old one's place."""
    known = of(tx)
    device_id = next((row.id for row in known if (row.channel, row.address) == (channel, address)), None)
    if device_id is None and len(known) >= MAX_DEVICES:
        raise StewardError(
            "CONFLICT",
            f"There are {MAX_DEVICES} devices, the limit.",
            "Remove one: steward ping devices remove ID",
            page="Remove one first.",
        )
    device_id = device_id or new_id()
    # A listener would stay on the old topics, with the old login.
    if jobs.find_open(tx, LISTEN, device_id):
        jobs.cancel(tx, LISTEN, device_id)
        start_listener(tx, device_id)
    values = {"channel": channel, "name": name, "address": address, "secrets": dict(secrets)}
    tx.put(devices, id=device_id, created_at=clock.now(), **values)
    return next(row for row in of(tx) if row.id == device_id)


def of(tx: Transaction, channel: Channel | None = None) -> Sequence[Row]:
    return [row for row in tx.all(_OLDEST_FIRST) if channel in (None, row.channel)]


def listing(tx: Transaction) -> list[Device]:
    return [Device.model_validate(row._mapping) for row in of(tx)]


def forget(tx: Transaction, device_id: str) -> bool:
    jobs.cancel(tx, LISTEN, device_id)
    return bool(tx.execute(devices.delete().where(devices.c.id == device_id)).rowcount)


def remove(tx: Transaction, device_id: str) -> None:
    if not forget(tx, device_id):
        raise StewardError(
            "NOT_FOUND",
            by_audience(f"There is no device {clip(device_id, 40)!r}.", page="That device is already gone."),
            "See: steward ping devices",
            page="Reload this page.",
            field="id",
        )
