"""Coming and going, and holding the buzz."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.storage.database import Transaction
from steward.ping.arguments import Label
from steward.ping.jobs import delivery
from steward.ping.results import Presence
from steward.ping.storage import outbox, presence, steering


def away(call: Call) -> Presence:
    steering.set_away(call.tx, True)
    return presence.describe(call.tx)


async def back(call: Call) -> Presence:
    """End `away`, and release the hooks that are waiting."""
    return await _changing_presence(call, lambda tx: steering.set_away(tx, False))


async def snooze(call: Call, minutes: Annotated[int, Field(ge=0, le=24 * 60)]) -> Presence:
    """Hold the buzz for a while. 0 ends a snooze."""
    return await _changing_presence(call, lambda tx: presence.snooze(tx, minutes))


async def set_quiet_hours(call: Call, hours: Label | None = None, time_zone: Label = "UTC") -> Presence:
    """Hold the buzz each day between two times, like 22:00-07:00 or 10pm-7am. With none or "off", never."""
    return await _changing_presence(call, lambda tx: presence.set_quiet_hours(tx, hours, time_zone))


async def _changing_presence(call: Call, change: Callable[[Transaction], None]) -> Presence:
    def change_and_release(tx: Transaction) -> Presence:
        change(tx)
        outbox.release_held(tx)
        return presence.describe(tx)

    return await delivery.write_and_deliver(call, change_and_release)


OPERATIONS = [Operation(function, "changes") for function in (away, back, snooze, set_quiet_hours)]
