"""Bringing each device into line with its pings: showing the open ones, and withdrawing the closed."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import anyio

from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.storage.database import Transaction
from steward.core.tasks import task_group
from steward.ping.channels import ntfy, transport, webpush, wording
from steward.ping.channels.ntfy import Phone
from steward.ping.channels.transport import SECONDS_PER_PING, Undelivered, in_time
from steward.ping.results import Presence
from steward.ping.storage import counters, devices, outbox, presence, records
from steward.ping.storage.outbox import ClaimedDelivery

log = logging.getLogger(__name__)
T = TypeVar("T")

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 2, 600
MAX_FAILED_WITHDRAWALS = 8


async def deliver_due(call: Call, ping_id: str | None = None) -> None:
    if await call.read(outbox.is_anything_due):
        await send(call, await call.write(outbox.claim, claim_seconds(call), ping_id))


async def write_and_deliver(call: Call, change: Callable[[Transaction], T]) -> T:
    """A server leaves delivery to the job, so nobody waits. A command is about to end, and tries briefly."""

    def change_and_hurry(tx: Transaction) -> T:
        result = change(tx)
        outbox.hurry(tx)
        return result

    if call.origin.via != "cli":
        result = await call.write(change_and_hurry)
        call.start_worker()
        return result
    result = await call.write(change)
    with anyio.move_on_after(transport.SECONDS_OF_PATIENCE):
        await deliver_due(call)
        await call.until(
            outbox.SETTLED, outbox.is_anything_under_way, lambda busy: not busy, SECONDS_PER_PING
        )
    return result


def claim_seconds(call: Call) -> float:
    return max(call.settings.lease_seconds, 2 * SECONDS_PER_PING)


async def send(call: Call, claims: list[ClaimedDelivery]) -> None:
    if not claims:
        return
    now = await call.read(presence.describe)

    async def send_one(claimed: ClaimedDelivery) -> None:
        # If this process ends first, the next one takes over at once.
        changes: dict[str, Any] = {"in_doubt": True, "due_at": clock.now()}
        try:
            with in_time():
                changes = await _next_step(call, claimed, now)
        except Undelivered as failure:
            changes = await _after_failure(call, claimed, failure)
        except Exception:
            changes["due_at"] = clock.after(claim_seconds(call))
            raise
        finally:
            with anyio.CancelScope(shield=True):
                await call.write(outbox.settle, claimed, changes)

    async with task_group() as tasks:
        for claimed in claims:
            tasks.start_soon(send_one, claimed)


async def delivery_job(call: Call, job: jobs.Job) -> jobs.Again | None:
    await deliver_due(call)
    due_at = await call.read(outbox.next_due)
    return jobs.Again((due_at - clock.now()).total_seconds()) if due_at else None


async def _next_step(call: Call, claimed: ClaimedDelivery, now: Presence) -> dict[str, Any]:
    entry, row, device = claimed.entry, claimed.ping, claimed.device
    if device is None or not _is_worth_showing(claimed):
        if device and device.channel == "ntfy" and (entry.shown or entry.in_doubt):
            await ntfy.withdraw(call, Phone.of(device), row, entry.tapped_option)
        reason = "It closed before it went out." if device else "The device was removed."
        return {} if entry.shown else {"status": "not_sent", "detail": reason}
    sent = {"status": "sent", "shown": True, "detail": None, "failures": 0}
    held = {"detail": f"Quiet until {now.quiet_until_there or 'the snooze ends'}.", "due_at": now.quiet_until}
    if device.channel == "webpush":
        if now.quiet_until:
            return {"status": "held", **held}
        await webpush.show(call, device, row)
        return sent
    phone = Phone.of(device)
    buzz = not now.quiet_until and wording.buzzes(row)
    if not entry.shown:
        await ntfy.show(call, phone, row, buzz=buzz, maybe_shown=entry.in_doubt or entry.failures > 0)
    elif buzz:
        await ntfy.buzz_again(call, phone, row)
    if now.quiet_until:
        return {"status": "silent", "shown": True, **held} | (
            {} if row.status == "pending" else {"due_at": None}
        )
    with suppress(Undelivered), anyio.move_on_after(transport.SECONDS_OF_PATIENCE):
        sent["detail"] = await ntfy.mind_the_quota(call, phone)
    return sent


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
    # A test that was retried would buzz whenever the service came back.
    is_final = failure.outlook in ("gone", "refused") or claimed.ping.kind == "test"
    if not _is_worth_showing(claimed):
        return {} if is_final or entry.failures >= MAX_FAILED_WITHDRAWALS else retry
    if is_final:
        return {"status": "failed", "detail": failure.reason}
    return {"status": "retrying", "detail": failure.reason, **retry}
