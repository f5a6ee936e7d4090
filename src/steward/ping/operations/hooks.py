"""What a coding agent's hooks do."""

from typing import Annotated, Literal

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.operation import SPREAD, Operation, RequestId
from steward.core.storage.database import Transaction
from steward.ping.arguments import Label, Question
from steward.ping.jobs import delivery
from steward.ping.operations.agent import LONGEST_LIFE, require_tier
from steward.ping.results import Kind, Opened, Removed
from steward.ping.storage import presence, questions, records
from steward.ping.storage.tables import pings


async def ping_if_away(
    call: Call,
    question: Annotated[Question, SPREAD],
    kind: Literal["permission", "stop", "notice", "idle"],
    expires_in_seconds: Annotated[float, Field(ge=0, le=LONGEST_LIFE)] | None = None,
    subject: Label | None = None,
    request_id: RequestId = None,
) -> Opened:
    """Send a hook's ping, unless the person is at their desk. `idle` is a notice that the agent waits."""
    require_tier(call)

    def open_if_away(tx: Transaction) -> str | None:
        latest = records.newest(tx, pings.c.asker == question.asker, limit=1) if kind == "idle" else []
        # The phone has buzzed for this pause already, when the agent stopped.
        if not presence.is_away(tx) or (latest and latest[0].kind == "stop"):
            return None
        stored_as: Kind = "notice" if kind == "idle" else kind
        return questions.open_ping(
            tx, question, stored_as, life=expires_in_seconds, subject=subject, request_id=request_id
        )

    if ping_id := await call.write(open_if_away):
        await delivery.deliver_due(call, ping_id)
    return Opened(notification_id=ping_id)


async def withdraw_prompts(call: Call, asker: Label, subject: Label | None = None) -> Removed:
    """Withdraw what a session's hooks asked, or only the permission for one tool call."""
    which = pings.c.subject == subject if subject else pings.c.kind.in_(["permission", "stop"])
    closed = await call.write(
        questions.close_all, "cancelled", pings.c.asker == asker, which, records.is_open()
    )
    await delivery.deliver_due(call)
    return Removed(removed=len(closed))


OPERATIONS = [Operation(ping_if_away, "adds"), Operation(withdraw_prompts, "changes")]
