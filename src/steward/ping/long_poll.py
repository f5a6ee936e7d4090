"""Waiting for an answer, and telling the agent where its question stands."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import anyio
from sqlalchemy import bindparam, select

from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import across_owners
from steward.core.text import clip, counted
from steward.ping.channels import transport
from steward.ping.jobs import replies
from steward.ping.results import Delivery, Ping, PingState
from steward.ping.storage import devices, outbox, records
from steward.ping.storage.tables import pings

SECONDS_BETWEEN_PROGRESS = 10
CANDIDATES_LISTED = 10

_all_pings = across_owners(pings).c
_PENDING = select(_all_pings.owner_id, _all_pings.id).where(
    _all_pings.owner_id.in_(bindparam("owners", expanding=True)), _all_pings.status == "pending"
)

_WORST_FIRST = ("pending", "dismissed", "expired", "cancelled", "sent", "answered")
_NO_APPROVAL = "This is not approval: do not go ahead with what you asked about."
_ENDINGS = {
    "dismissed": f"The person dismissed the question. {_NO_APPROVAL}",
    "expired": f"The question expired unanswered. {_NO_APPROVAL} Ask again if it still matters.",
    "cancelled": f"The question was withdrawn. {_NO_APPROVAL}",
    "sent": "This was a notice. No answer will come, and it is not approval of anything.",
}


@dataclass(frozen=True)
class _Look:
    """What one transaction saw of a ping. It stays true until a signal comes, or the ping expires."""

    asked: Sequence[Row]
    """The ping, and then those that were asked with it."""
    deciding: Row
    """Of those, the one that is furthest from an answer, which speaks for all."""
    deliveries: Sequence[Delivery]
    may_miss_a_tap: bool
    """It is open on a phone to which nothing listens."""

    @property
    def seconds_open(self) -> float:
        rest = (self.deciding.expires_at - clock.now()).total_seconds()
        return max(0, rest) if self.deciding.status == "pending" else 0


def state(tx: Transaction, ping_id: str) -> PingState:
    return _described(_look(tx, ping_id))


async def until_closed(call: Call, ping_id: str, deadline: float, *, catch_up: bool = False) -> PingState:
    """`deadline` is on the event loop's clock. `catch_up` is for a ping that may have been tapped already."""
    started = anyio.current_time()
    with call.watch(records.topic_of(ping_id), _no_longer_pending) as watch:
        seen = await call.read(_look, ping_id)
        # The start of an id is no topic.
        if (whole_id := seen.asked[0].id) != ping_id:
            return await until_closed(call, whole_id, deadline, catch_up=catch_up)
        if catch_up and seen.may_miss_a_tap:
            await replies.catch_up(call)
            seen = await call.read(_look, ping_id)
        while rest := min(call.seconds_until(deadline), seen.seconds_open):
            call.start_worker()
            waited = anyio.current_time() - started
            call.progress(waited, deadline - started, f"Waiting for an answer to {ping_id}")
            if await watch.changed(min(rest, SECONDS_BETWEEN_PROGRESS)):
                seen = await call.read(_look, ping_id)
    if records.status_of(seen.deciding) == "expired":
        # A tap that was made in time may not have been heard yet.
        await replies.catch_up(call)
        seen = await call.read(_look, ping_id)
    return _described(seen)


def _look(tx: Transaction, ping_id: str) -> _Look:
    asked = records.batch_of(tx, records.find(tx, ping_id))
    deciding = min(asked, key=lambda row: _WORST_FIRST.index(records.status_of(row)))
    deliveries = outbox.deliveries(tx, deciding.id)
    phones = [each.device_id for each in deliveries if each.channel == "ntfy"]
    return _Look(asked, deciding, deliveries, deciding.status == "pending" and _lacks_a_listener(tx, phones))


def _described(seen: _Look) -> PingState:
    first, ping = seen.asked[0], records.as_ping(seen.deciding)
    note = _note(ping, first.id, seen.deliveries)
    fields = vars(ping) | {"notification_id": first.id, "deliveries": seen.deliveries, "note": note}
    if first.batch_id == first.id:
        fields["answers"] = [vars(records.as_ping(row)) for row in seen.asked]
        if ping.status == "answered":
            fields |= {
                "response": "\n".join(row.response for row in seen.asked),
                "comment": None,
                "note": "The person answered each; see answers.",
            }
    return PingState.model_validate(fields)


def _no_longer_pending(tx: Transaction, signals: Collection[str]) -> set[str]:
    owners = list({signal.partition("/")[0] for signal in signals})
    pending = tx.all(_PENDING, {"owners": owners})
    return set(signals) - {f"{row.owner_id}/{records.topic_of(row.id)}" for row in pending}


async def hear_missed_answers(call: Call) -> None:
    """Unless a listener is at work, whose requests to ntfy are enough for all agents."""
    if await call.read(nobody_listens):
        with anyio.move_on_after(transport.SECONDS_OF_PATIENCE):
            await replies.catch_up(call)


def nobody_listens(tx: Transaction) -> bool:
    return _lacks_a_listener(tx, [phone.id for phone in devices.of(tx, "ntfy")])


def _lacks_a_listener(tx: Transaction, phone_ids: Collection[str]) -> bool:
    return not all(jobs.is_running(tx, outbox.LISTEN, phone_id) for phone_id in phone_ids)


def latest_question(tx: Transaction, asker: str | None) -> str:
    """The id of this asker's own. Never a guess."""
    is_question = pings.c.kind == "question"
    if asker and (own := records.newest(tx, is_question, pings.c.asker == asker, limit=1)):
        return str(own[0].batch_id or own[0].id)
    recent = [records.as_ping(row) for row in records.newest(tx, is_question, limit=CANDIDATES_LISTED)]
    if not recent:
        raise StewardError(
            "NOT_FOUND",
            "No question has been asked.",
            "Call ping first.",
            terminal="Ask one: steward ping ask MESSAGE",
            page="",
        )
    lines = [
        f"{each.notification_id} {each.status} {clip(each.message, 80)!r} {each.sender}" for each in recent
    ]
    raise StewardError(
        "VALIDATION_ERROR",
        "This server cannot tell which ping is yours.",
        "\n".join(["Send its notification_id. The latest:", *lines]),
        page="Choose one in the inbox.",
        field="notification_id",
    )


def _note(ping: Ping, ping_id: str, deliveries: Sequence[Delivery]) -> str:
    """`ping_id` is the one to wait for: of several questions, the first."""
    if ping.status == "answered":
        if ping.answered_via == "queue":
            return "The person queued this answer beforehand, and has not seen the question."
        is_own = ping.options and not ping.multi_select and ping.response not in ping.options
        return "The person typed an answer that is none of the options." if is_own else "The person answered."
    if ping.status == "pending":
        minutes = max(1, round((ping.expires_at - clock.now()).total_seconds() / 60))
        no_answer = (
            f"No answer yet. {_NO_APPROVAL} The question stays open for {counted(minutes, 'more minute')}"
        )
        note = by_audience(
            f"{no_answer}; call wait_for_response with notification_id {ping_id}.",
            terminal=f"{no_answer}.",
            page=f"{no_answer}.",
        )
        at_the_terminal = f"They can answer with: steward ping answer {ping.code} TEXT"
    else:
        note, at_the_terminal = _ENDINGS[ping.status], "They can read it with: steward ping history"
    if ping.status in ("pending", "sent"):
        if not deliveries:
            note = joined(
                note,
                by_audience(
                    f"The person has no device set up (steward ping setup). {at_the_terminal}", page=""
                ),
            )
        elif not any(delivery.status in ("sent", "silent") for delivery in deliveries):
            note = joined(
                note,
                by_audience(
                    f"It has reached none of the person's devices; see deliveries. {at_the_terminal}", page=""
                ),
            )
    return note
