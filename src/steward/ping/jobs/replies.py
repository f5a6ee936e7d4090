"""Hearing taps and typed answers on ntfy. One process listens for all, under a job's lease."""

import logging
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import anyio
from sqlalchemy import func, select

from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.locks import backoff
from steward.core.storage.database import Row, Transaction
from steward.core.tasks import background_tasks
from steward.ping import answers
from steward.ping.arguments import MAX_TEXT
from steward.ping.channels import ntfy
from steward.ping.channels.ntfy import Message, Phone
from steward.ping.channels.ntfy_layout import OURS
from steward.ping.channels.transport import Undelivered, in_time
from steward.ping.storage import devices, outbox, questions, records
from steward.ping.storage.tables import heard_replies, pings

log = logging.getLogger(__name__)

KEPT_BY_NTFY = timedelta(hours=12)
LATE_TAPS_ARE_TOLD_FOR = timedelta(hours=1)
STILL_ON_SCREEN_FOR = timedelta(minutes=2)
SECONDS_OF_OVERLAP = 120
FIRST_RECHECK_SECONDS, RECHECK_SECONDS = 2, 45
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2, 60

_CODED = re.compile(r"#\s?(\w{4,13})\b[\s:,]*(.*)", re.DOTALL)


async def catch_up(call: Call) -> None:
    """Fetch what was answered while nothing listened."""
    for device in await call.read(_phones_that_may_hold_answers):
        with suppress(Undelivered), in_time():
            await _hear(call, device, follow=False)


async def listening_job(call: Call, job: jobs.Job) -> None:
    device = await call.read(_device, job.payload["device_id"])
    if device is None:
        return
    async with background_tasks() as tasks:
        tasks.start_soon(_follow, call, device)
        await anyio.sleep(FIRST_RECHECK_SECONDS)
        while True:
            # ntfy can miss a message that arrives just as a stream opens, so its cache is read as well.
            with suppress(Undelivered), in_time():
                await _hear(call, device, follow=False)
            if not await call.read(_asked_within, LATE_TAPS_ARE_TOLD_FOR):
                return
            await anyio.sleep(RECHECK_SECONDS)


async def _follow(call: Call, device: Row) -> None:
    while True:
        for pause in backoff(FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS):
            started = anyio.current_time()
            try:
                await _hear(call, device, follow=True)
            except (Undelivered, StewardError) as failure:
                log.debug("Not listening to ntfy: %r", failure)
            # After a connection that lasted, the back-off starts afresh.
            if anyio.current_time() - started > LONGEST_PAUSE_SECONDS:
                break
            await anyio.sleep(pause)


async def _hear(call: Call, device: Row, *, follow: bool) -> None:
    phone = Phone.of(device)
    latest = select(func.max(heard_replies.c.time)).where(heard_replies.c.device_id == device.id)
    since = (await call.read(lambda tx: tx.scalar(latest)) or 0) - SECONDS_OF_OVERLAP
    async with ntfy.messages(call, phone, since, follow=follow) as messages:
        async for message in messages:
            if message.sequence_id.startswith(OURS):
                continue
            if note := await call.write(_record, device, message):
                with suppress(Undelivered), in_time():
                    await ntfy.tell(call, phone, note)


def _record(tx: Transaction, device: Row, message: Message) -> str | None:
    """Act on a message once, however often it is replayed. Returns what to tell the person, if anything."""
    key = {"device_id": device.id, "id": message.id}
    current = _device(tx, device.id)
    if not current or current.secrets != device.secrets or tx.first(select(heard_replies).filter_by(**key)):
        return None
    tx.insert(heard_replies, [key | {"time": message.time}])
    given_at = datetime.fromtimestamp(message.time, UTC)
    try:
        # Anyone may be able to write to the reply topic, so only a button's token counts there.
        if message.topic != device.secrets["reply_topic"]:
            row, text = _addressed(tx, message.text, given_at)
            questions.answer(tx, row, *answers.typed(text[:MAX_TEXT], row.options), "ntfy", given_at)
        elif tap := answers.tapped(tx, message.text):
            questions.answer(tx, tap[0], tap[1], None, "ntfy", given_at)
    except StewardError as refusal:
        return refusal.message
    # This process is busy listening, so the job withdraws the question.
    outbox.hurry(tx)
    return None


def _addressed(tx: Transaction, text: str, given_at: datetime) -> tuple[Row, str]:
    """The ping that typed text is meant for. It needs no code only where there can be no doubt."""
    if (coded := _CODED.fullmatch(text)) and coded[2]:
        return records.find(tx, coded[1]), coded[2]
    was_there = pings.c.created_at < given_at + timedelta(seconds=1)
    rows = records.newest(tx, was_there, records.was_open_after(given_at - STILL_ON_SCREEN_FOR), limit=2)
    on_top = records.newest(tx, was_there, limit=1)
    is_alone = len(rows) == 1 and rows[0].id == on_top[0].id
    if is_alone and rows[0].kind != "permission" and not text.startswith("#"):
        return rows[0], text
    codes = [f"#{records.as_ping(row).code}" for row in records.newest(tx, records.is_open(), limit=10)]
    advice = (
        f"Start with the question's code, then your answer: {', '.join(codes)}." if codes else "None is open."
    )
    raise StewardError("VALIDATION_ERROR", "That answered no question.", advice)


def _device(tx: Transaction, device_id: str) -> Row | None:
    return next((device for device in devices.of(tx) if device.id == device_id), None)


def _asked_within(tx: Transaction, span: timedelta) -> bool:
    return bool(records.newest(tx, records.was_open_after(clock.now() - span), limit=1))


def _phones_that_may_hold_answers(tx: Transaction) -> list[Row]:
    unanswered = pings.c.status.in_(["pending", "expired"]) & (
        pings.c.expires_at > clock.now() - KEPT_BY_NTFY
    )
    # In no order, since asking for the newest would read the whole history at every wait.
    return list(devices.of(tx, "ntfy")) if tx.first(select(pings.c.id).where(unanswered).limit(1)) else []
