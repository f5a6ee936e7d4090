"""Bringing each device into line with its pings: showing the open ones, and withdrawing the closed."""

import logging
from datetime import datetime
from typing import Any

from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.tasks import task_group
from steward.ping.channels import ntfy, webpush
from steward.ping.channels.ntfy import Phone
from steward.ping.channels.transport import SECONDS_PER_PING, Undelivered, in_time
from steward.ping.storage import counters, devices, outbox, presence, records
from steward.ping.storage.outbox import ClaimedDelivery

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 2, 600
MAX_FAILED_WITHDRAWALS = 8


async def deliver_due(call: Call, ping_id: str | None = None) -> None:
    if await call.read(outbox.is_anything_due):
        await send(call, await call.write(outbox.claim, claim_seconds(call), ping_id))


def claim_seconds(call: Call) -> float:
    return max(call.settings.lease_seconds, 2 * SECONDS_PER_PING)


async def send(call: Call, claims: list[ClaimedDelivery]) -> None:
    if not claims:
        return
    quiet_until = await call.read(presence.quiet_until)

    async def send_one(claimed: ClaimedDelivery) -> None:
        try:
            with in_time():
                changes = await _next_step(call, claimed, quiet_until)
        except Undelivered as failure:
            changes = await _after_failure(call, claimed, failure)
        await call.write(outbox.settle, claimed, changes)

    async with task_group() as tasks:
        for claimed in claims:
            tasks.start_soon(send_one, claimed)


async def delivery_job(call: Call, job: jobs.Job) -> jobs.Again | None:
    await deliver_due(call)
    due_at = await call.read(outbox.next_due)
    return jobs.Again((due_at - clock.now()).total_seconds()) if due_at else None


async def _next_step(call: Call, claimed: ClaimedDelivery, quiet_until: datetime | None) -> dict[str, Any]:
    entry, row, device = claimed.entry, claimed.ping, claimed.device
    if device is None or not _is_worth_showing(claimed):
        if device and device.channel == "ntfy" and (entry.shown or entry.in_doubt):
            await ntfy.withdraw(call, Phone.of(device), row)
        reason = "It closed before it went out." if device else "The device was removed."
        return {} if entry.shown else {"status": "not_sent", "detail": reason}
    is_open = row.status == "pending"
    waiting = (
        {"detail": f"Quiet until {quiet_until:%H:%M} UTC.", "due_at": quiet_until} if quiet_until else {}
    )
    if device.channel == "webpush":
        if quiet_until:
            return {"status": "held", **waiting}
        await webpush.show(call, device, row)
    elif quiet_until:
        if not entry.shown:
            await ntfy.show(call, Phone.of(device), row, buzz=False, maybe_shown=entry.in_doubt)
        return {"status": "silent", "shown": True, **waiting} | ({} if is_open else {"due_at": None})
    else:
        buzz = row.answered_via != "queue"
        await ntfy.show(
            call, Phone.of(device), row, buzz=buzz, maybe_shown=entry.in_doubt and not entry.shown
        )
    return {"status": "sent", "shown": True, "detail": None, "failures": 0}


def _is_worth_showing(claimed: ClaimedDelivery) -> bool:
    ping = records.as_ping(claimed.ping)
    is_news = ping.status == "sent" or ping.answered_via == "queue"
    return ping.status == "pending" or (is_news and ping.expires_at > clock.now())


async def _after_failure(call: Call, claimed: ClaimedDelivery, failure: Undelivered) -> dict[str, Any]:
    entry = claimed.entry
    log.warning("A delivery by %s failed: %s", entry.channel, failure.reason)
    await call.write(counters.count, f"errors.delivery.{entry.channel}")
    if failure.outlook == "gone":
        await call.write(devices.forget, entry.device_id)
    retry = {
        "failures": entry.failures + 1,
        "in_doubt": entry.in_doubt or failure.outlook == "unknown",
        "due_at": clock.after(min(FIRST_RETRY_SECONDS * 2 ** min(entry.failures, 20), LONGEST_RETRY_SECONDS)),
    }
    is_final = failure.outlook in ("gone", "refused")
    if not _is_worth_showing(claimed):
        return {} if is_final or entry.failures >= MAX_FAILED_WITHDRAWALS else retry
    if is_final:
        return {"status": "failed", "detail": failure.reason}
    return {"status": "retrying", "detail": failure.reason, **retry}
