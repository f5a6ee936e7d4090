"""The tools: what an agent does."""

from collections.abc import Sequence
from typing import Annotated

import anyio
from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.files import Upload
from steward.core.calls.operation import SPREAD, Operation, RequestId
from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.storage.database import Transaction
from steward.core.text import clip
from steward.ping import long_poll, workplace
from steward.ping.arguments import Asker, Label, PingId, Question
from steward.ping.channels import transport
from steward.ping.jobs import delivery, replies
from steward.ping.results import PingState, Removed
from steward.ping.settings import PingSettings
from steward.ping.storage import attachments, outbox, questions, records
from steward.ping.storage.tables import pings

LONGEST_LIFE = 7 * 24 * 3600

Timeout = Annotated[
    float | None,
    Field(
        ge=0, description="How long this call waits, up to the server's limit (50 s unless set otherwise)."
    ),
]


async def ping(
    call: Call,
    question: Annotated[Question, SPREAD],
    wait: Annotated[bool, Field(description="False returns at once; fetch the answer later.")] = True,
    timeout_seconds: Timeout = None,
    expires_in_seconds: Annotated[
        float | None,
        Field(
            ge=0,
            le=LONGEST_LIFE,
            description="How long it stays open: 60 at least; by default 1 hour, or 12 if they are away.",
        ),
    ] = None,
    notify_only: Annotated[bool, Field(description="Tell the person, and expect no answer.")] = False,
    use_queue: Annotated[bool, Field(description="Whether an answer queued beforehand will do.")] = True,
    files: Annotated[list[Upload] | None, Field(description="Attachments.")] = None,
    request_id: RequestId = None,
) -> PingState:
    """Ask the person a question on their phone and wait for the answer, or just tell them something.

    Only status "answered" carries their decision, in `response` and perhaps `comment`; it may be none of
    your options. Any other status (pending, dismissed, expired, cancelled, sent) is NOT approval.

    On "pending" the question is still open: call wait_for_response with its notification_id, as often as
    you need, and do not ask again. `deliveries` says which devices were reached. Never ask for a secret.

    Several `questions` are answered in `answers`. Attach up to 4 files of 2 MB: a screenshot, diff or log.
    """
    require_tier(call)
    refuse_options_of_a_notice(notify_only, question.options or question.questions)
    attached, empty = attachments.checked(files or [])
    deadline = _deadline(call, timeout_seconds if wait else 0)
    question.agent = question.agent or call.origin.client

    def open_and_claim(tx: Transaction) -> tuple[str, list[outbox.ClaimedDelivery]]:
        ping_id = questions.open_ping(
            tx,
            question,
            "notice" if notify_only else "question",
            life=expires_in_seconds,
            use_queue=use_queue,
            request_id=request_id,
            files=attached,
        )
        return ping_id, outbox.claim(tx, delivery.claim_seconds(call), ping_id)

    ping_id, claims = await call.write(open_and_claim)
    # A command may be about to end. A server leaves a slow delivery to the job.
    is_in_a_hurry = not wait and call.origin.via != "cli"
    with anyio.move_on_after(2 * transport.SECONDS_OF_PATIENCE if is_in_a_hurry else None) as patience:
        await delivery.send(call, claims)
    if patience.cancelled_caught:
        call.start_worker()
    if request_id and not claims:
        await long_poll.hear_missed_answers(call)
    state = await long_poll.until_closed(call, ping_id, deadline)
    if empty:
        state.note = joined(state.note, f"Empty, and so not attached: {clip(', '.join(empty), 200)}.")
    return state


async def wait_for_response(
    call: Call,
    notification_id: Annotated[
        PingId | None, Field(description="Which ping. Left out: your latest, if this server sent it.")
    ] = None,
    timeout_seconds: Timeout = None,
    asker: Asker = None,
) -> PingState:
    """Wait for the answer to an earlier ping, or fetch it again. It is kept, also across restarts.

    Call this again while the status is "pending". Any status but "answered" is NOT approval.
    """
    deadline = _deadline(call, timeout_seconds)
    ping_id = notification_id or await call.read(long_poll.latest_question, asker)
    return await long_poll.until_closed(call, ping_id, deadline, catch_up=True)


async def cancel_ping(call: Call, notification_id: PingId) -> PingState:
    """Withdraw a question that no longer needs an answer. If it was answered first, you get that answer."""
    ping_id = (await call.read(records.find, notification_id)).id
    # A listener may have been killed with its lease still running, and after this no tap would count.
    await replies.catch_up(call)
    await call.write(questions.close_all, "cancelled", records.asked_as(ping_id), records.is_open())
    await delivery.deliver_due(call, ping_id)
    return await call.read(long_poll.state, ping_id)


async def withdraw_request(call: Call, request_id: Label) -> Removed:
    """Withdraw the question with that request_id, if it ever arrived."""
    closed: list[str] = []
    for row in await call.read(records.newest, pings.c.request_id == request_id):
        closed += await call.write(
            questions.close_all, "cancelled", records.asked_as(row.id), records.is_open()
        )
    await delivery.deliver_due(call)
    return Removed(removed=len(closed))


def refuse_options_of_a_notice(notify_only: bool, options: Sequence[object]) -> None:
    if notify_only and options:
        raise StewardError(
            "VALIDATION_ERROR",
            "A notice takes no answer.",
            "Leave out options and questions, or notify_only.",
            page="Leave out the options.",
            field="options",
        )


def require_tier(call: Call) -> None:
    if call.settings.of(PingSettings).ping_requires_pro and call.caller.tier != "pro":
        raise StewardError("NOT_PRO", "On this server, Ping needs the pro tier.", "Ask its operator.")


def _deadline(call: Call, timeout: float | None) -> float:
    return anyio.current_time() + min(call.origin.seconds, float("inf") if timeout is None else timeout)


OPERATIONS = [
    Operation(
        ping, "adds", "Ask or tell the person", open_world=True, local_defaults=workplace.of_this_agent
    ),
    Operation(wait_for_response, "reads", "Wait for an answer", local_defaults=workplace.this_asker),
    Operation(cancel_ping, "changes", "Withdraw a question", idempotent=True, open_world=True),
    Operation(withdraw_request, "changes"),
]
