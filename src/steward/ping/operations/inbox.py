"""What the person does with pings. None of it is a tool, so that no agent answers itself."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.files import Download
from steward.core.calls.operation import Operation
from steward.core.calls.paging import Cursor, offset_of, page_of
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction
from steward.core.text import fold
from steward.ping import answers, long_poll
from steward.ping.arguments import Label, PingId, Words
from steward.ping.jobs import delivery, maintenance, replies
from steward.ping.results import Cleaned, Inbox, Overview, Ping, Pings, PingState
from steward.ping.storage import attachments, counters, devices, presence, questions, queue, quota, records
from steward.ping.storage.tables import pings

NOTICES_LISTED = 10

_IS_NO_TEST = pings.c.kind != "test"


class _MayMissATapError(Exception):
    """Nothing listens to a phone, and a tap that waits on ntfy came first."""


async def answer(
    call: Call,
    notification_id: PingId,
    response: Words,
    comment: Words | None = None,
    via: Literal["terminal", "page", "api"] = "api",
) -> Ping:
    """Answer a question with an option, an option's number, or any text."""

    def record(tx: Transaction) -> Row:
        row = records.find(tx, notification_id)
        choice, remark = answers.meant(row, response)
        remark = " ".join(filter(None, (remark, comment))) or None
        if via == "page" and _is_double_tap(row, choice, remark, via):
            return row
        return questions.answer(tx, row, choice, remark, via)

    return await _closing(call, record)


async def tap(call: Call, token: Label) -> Ping:
    """Answer with the token of a Web Push button."""

    def record(tx: Transaction) -> Row:
        if (found := answers.tapped(tx, token)) is None:
            raise StewardError(
                "NOT_FOUND", "That button belongs to no ping of yours.", "Answer in the inbox.", field="token"
            )
        row, option = found
        if _is_double_tap(row, option, None, "webpush"):
            return row
        return questions.answer(tx, row, option, None, "webpush")

    return await _closing(call, record)


async def dismiss(call: Call, notification_id: PingId, comment: Words | None = None) -> Ping:
    """Close a question without answering it, or take a notice out of the inbox. An agent gets the comment."""

    def record(tx: Transaction) -> Row:
        row = records.find(tx, notification_id)
        questions.dismiss(tx, row, comment)
        return records.find(tx, row.id)

    return await _closing(call, record)


async def inbox(
    call: Call, known: list[str] | None = None, catch_up: bool = True, known_notices: list[str] | None = None
) -> Inbox:
    """The open questions, oldest first. Given the ids that are `known`, it waits until they change."""

    def look(tx: Transaction) -> Inbox:
        asked = reversed(records.newest(tx, records.is_open(), _IS_NO_TEST))
        notices = records.newest(tx, records.is_fresh_notice(), limit=NOTICES_LISTED)
        return Inbox(pings=list(map(records.as_ping, asked)), notices=list(map(records.as_ping, notices)))

    def differs(seen: list[Ping], ids: list[str] | None) -> bool:
        return ids is not None and {ping.notification_id for ping in seen} != set(ids)

    if known is None:
        if catch_up:
            await replies.catch_up(call)
            await delivery.deliver_due(call)
        return await call.read(look)
    call.start_worker()
    return await call.until(
        records.ANY_CHANGE,
        look,
        lambda seen: differs(seen.pings, known) or differs(seen.notices, known_notices),
        call.origin.seconds,
    )


def get_state(call: Call, notification_id: PingId) -> PingState:
    """A ping with its deliveries, as it stands. No service is asked."""
    return long_poll.state(call.tx, notification_id)


def get_attachment(
    call: Call, notification_id: PingId, number: Annotated[int, Field(ge=1, le=100)] = 1
) -> Download:
    return attachments.get(call.tx, records.find(call.tx, notification_id), number)


def get_ping(call: Call, notification_id: PingId) -> Ping:
    return records.as_ping(records.find(call.tx, notification_id))


async def history(
    call: Call,
    search: Label | None = None,
    project: Label | None = None,
    limit: Annotated[int, Field(ge=1, le=200)] = 20,
    cursor: Cursor = None,
) -> Pings:
    """Past pings, newest first."""

    def look(tx: Transaction) -> Pings:
        of_project = [pings.c.project == project] if project else []
        rows = records.newest(tx, *of_project, limit=None if search else offset + limit + 1)
        found = [records.as_ping(row) for row in rows if not search or _mentions(row, search)]
        page, next_cursor = page_of(found[offset : offset + limit + 1], offset, limit)
        return Pings(pings=page, next_cursor=next_cursor)

    offset = offset_of(cursor)
    await long_poll.hear_missed_answers(call)
    return await call.read(look)


def status(call: Call) -> Overview:
    tx = call.tx
    return Overview(
        **vars(presence.describe(tx)),
        open_questions=len(records.newest(tx, records.is_open(), _IS_NO_TEST)),
        queued_answers=len(queue.listing(tx).items),
        devices=devices.listing(tx),
        counters=counters.totals(tx),
        quotas=[quota.of(tx, phone.address) for phone in devices.of(tx, "ntfy")],
    )


async def cleanup(call: Call) -> Cleaned:
    return await maintenance.clean_up(call)


def _mentions(row: Row, words: str) -> bool:
    texts = (row.title, row.message, row.response, row.comment, row.project, row.branch, row.agent)
    return fold(words) in fold("\n".join(filter(None, texts)))


def _is_double_tap(row: Row, response: str, comment: str | None, via: str) -> bool:
    return (row.response, row.comment, row.answered_via) == (response, comment, via)


async def _closing(call: Call, record: Callable[[Transaction], Row]) -> Ping:
    def record_if_up_to_date(tx: Transaction) -> Row:
        if long_poll.nobody_listens(tx):
            raise _MayMissATapError
        return record(tx)

    with suppress(_MayMissATapError):
        return records.as_ping(await delivery.write_and_deliver(call, record_if_up_to_date))
    await long_poll.hear_missed_answers(call)
    return records.as_ping(await delivery.write_and_deliver(call, record))


OPERATIONS = [
    *(Operation(function, "changes") for function in (answer, tap, dismiss, cleanup)),
    *(
        Operation(function, "reads")
        for function in (inbox, get_ping, get_state, get_attachment, history, status)
    ),
]
