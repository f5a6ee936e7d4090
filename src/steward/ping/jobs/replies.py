"""Hearing taps and typed answers on ntfy. One process listens for all, under a job's lease."""

import logging
from contextlib import suppress
from datetime import timedelta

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
from steward.ping.channels import ntfy
from steward.ping.channels.ntfy import Message, Phone
from steward.ping.channels.ntfy_layout import OURS
from steward.ping.channels.transport import Undelivered, in_time
from steward.ping.jobs import topic
from steward.ping.storage import agents, devices, outbox, presence, questions, quota, records
from steward.ping.storage.tables import heard_replies

log = logging.getLogger(__name__)

LATE_TAPS_ARE_TOLD_FOR = timedelta(hours=1)
SECONDS_OF_OVERLAP = 120
FIRST_RECHECK_SECONDS, RECHECK_SECONDS = 2, 45
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2, 60


async def catch_up(call: Call) -> None:
    """Fetch what was tapped or typed while nothing listened."""
    for device in await call.read(devices.of, "ntfy"):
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
            # A server for many users cannot hold a connection for each of them for ever.
            if call.settings.database_url and not await call.read(_may_be_written_to):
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
    is_current = current and current.secrets["topic"] == device.secrets["topic"]
    if not is_current or tx.first(select(heard_replies).filter_by(**key)):
        return None
    tx.insert(heard_replies, [key | {"time": message.time}])
    # It counts against the same quota if the phone is on this network.
    quota.spend(tx, device.address)
    note = None
    try:
        # Anyone may be able to write to the reply topic, so only a button's token counts there.
        if message.topic != device.secrets["reply_topic"]:
            note = topic.act_on(tx, device, message)
        elif tap := answers.tapped(tx, message.text):
            row, option = tap
            questions.answer(tx, row, option, None, "ntfy", message.given_at)
            outbox.note_tap(tx, row.id, device.id, row.options.index(option))
    except StewardError as refusal:
        return refusal.message
    # This process is busy listening, so the job withdraws the question.
    outbox.hurry(tx)
    return note


def _device(tx: Transaction, device_id: str) -> Row | None:
    return next((device for device in devices.of(tx) if device.id == device_id), None)


def _may_be_written_to(tx: Transaction) -> bool:
    asked_lately = records.was_open_after(clock.now() - LATE_TAPS_ARE_TOLD_FOR)
    return presence.is_away(tx) or agents.any_running(tx) or bool(records.newest(tx, asked_lately, limit=1))
