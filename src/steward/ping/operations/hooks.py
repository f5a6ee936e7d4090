"""What a coding agent's hooks do."""

from typing import Annotated, Literal

from pydantic import Field

from steward.core import clock
from steward.core.calls.call import Call
from steward.core.calls.operation import SPREAD, Operation, RequestId
from steward.core.storage.database import Row, Transaction
from steward.ping import long_poll
from steward.ping.arguments import Label, Prompt, Session
from steward.ping.jobs import delivery, watchdog
from steward.ping.operations.agent import LONGEST_LIFE, require_tier
from steward.ping.prompts import HALTED
from steward.ping.results import AgentState, Kind, Mail, Opened, Presence, Removed
from steward.ping.storage import agents, outbox, presence, questions, records
from steward.ping.storage.tables import pings

Seconds = Annotated[float, Field(ge=0, le=LONGEST_LIFE)]


async def ping_if_away(
    call: Call,
    question: Annotated[Prompt, SPREAD],
    kind: Literal["permission", "stop", "notice", "idle", "dialog"],
    expires_in_seconds: Seconds | None = None,
    subject: Label | None = None,
    request_id: RequestId = None,
) -> Opened:
    """Send a hook's ping, unless the person is at their desk. `idle` is a notice that the agent waits."""
    require_tier(call)

    def open_if_away(tx: Transaction) -> str | None:
        if not presence.is_away(tx) or (kind == "idle" and _has_buzzed(tx, question.asker, subject)):
            return None
        if kind == "stop" and agents.is_about_to_go_on(tx, question.asker or ""):
            return None
        stored_as: Kind = "notice" if kind == "idle" else kind
        return questions.open_ping(
            tx, question, stored_as, life=expires_in_seconds, subject=subject, request_id=request_id
        )

    if ping_id := await call.write(open_if_away):
        await delivery.deliver_due(call, ping_id)
    return Opened(notification_id=ping_id)


async def wait_until_away(call: Call, timeout_seconds: Seconds) -> Presence:
    call.start_worker()
    seconds = min(timeout_seconds, call.origin.seconds)
    return await call.until(presence.ANY_CHANGE, presence.describe, lambda now: now.away, seconds)


async def withdraw_prompts(call: Call, asker: Label, subject: Label | None = None) -> Removed:
    """Withdraw what a session's hooks asked, or only the permission for one tool call."""
    which = pings.c.subject == subject if subject else records.is_prompt()
    closed = await delivery.write_and_deliver(
        call,
        lambda tx: questions.close_all(tx, "cancelled", pings.c.asker == asker, which, records.is_open()),
    )
    return Removed(removed=len(closed))


async def check_in(
    call: Call,
    session: Annotated[Session, SPREAD],
    state: AgentState | None = None,
    detail: Label | None = None,
    turn: Label | None = None,
    begins: Literal["session", "turn"] | None = None,
    take_messages: bool = False,
) -> Mail:
    """Say what an agent is doing. A hook that can pass messages on takes those that wait."""

    def is_news(known: Row) -> bool:
        """Hooks run side by side, so one can be overtaken by a later event of its turn, or by the end."""
        if begins == "turn":
            return turn is None or turn != known.turn
        is_same = known.state == state and turn in (None, known.turn) and not detail
        return not (state is None or is_same or known.state == "ended")

    def record(tx: Transaction) -> Mail:
        agents.revive(tx, session.asker)
        known = agents.by_id(tx, session.asker)
        if begins == "session":
            agents.report_start(tx, session)
        elif known and not is_news(known):
            agents.report(tx, session, None)
        else:
            agents.report(tx, session, state, detail=detail, turn=turn or (known and known.turn))
            if begins == "turn":
                questions.retract_notices(tx, pings.c.asker == session.asker, pings.c.subject == HALTED)
        if state == "working":
            agents.confirm_wake(tx, session.asker)
        outbox.listen(tx)
        taken = agents.take_messages(tx, session.asker, "delivered") if take_messages else []
        return Mail(messages=taken, more_waiting=bool(agents.waiting_for(tx, session.asker)))

    if state != "ended":
        await long_poll.hear_missed_answers(call)
    return await (delivery.write_and_deliver(call, record) if begins == "turn" else call.write(record))


def heartbeat(call: Call, asker: Label, goes_on: bool = True) -> Mail:
    """From a hook that waits. If the next one fails to come, the agent is taken to have been killed."""
    agents.note_heartbeat(call.tx, asker, goes_on=goes_on)
    if goes_on:
        watchdog.start(call.tx)
    return Mail()


def become_waker(
    call: Call, session: Annotated[Session, SPREAD], waker: Label, timeout_seconds: Seconds
) -> Mail:
    """From now on, this hook is the one that wakes the agent. An earlier one is released."""
    agents.report_start(call.tx, session, waker=waker, wakeable_until=clock.after(timeout_seconds))
    outbox.listen(call.tx)
    return Mail()


async def wait_for_messages(call: Call, asker: Label, waker: Label, timeout_seconds: Seconds) -> Mail:
    """Wait until there is a message. It is taken only if the agent needs waking."""

    def look(tx: Transaction) -> Mail:
        agent = agents.by_id(tx, asker)
        is_released = (
            agent is None or agent.waker != waker or (agent.state == "ended" and not agent.alive_until)
        )
        return Mail(released=is_released, more_waiting=bool(agents.waiting_for(tx, asker)))

    def take(tx: Transaction) -> Mail:
        agent = agents.by_id(tx, asker)
        if agent and agents.needs_waking(tx, agent) and not look(tx).released:
            return Mail(messages=agents.wake(tx, asker))
        return look(tx)

    call.start_worker()
    seconds = min(timeout_seconds, call.origin.seconds)
    mail = await call.until(agents.ANY_CHANGE, look, lambda seen: seen.released or seen.more_waiting, seconds)
    return await call.write(take) if mail.more_waiting else mail


def _has_buzzed(tx: Transaction, asker: str | None, subject: str | None) -> bool:
    """Whether the person knows of this pause already. A notice has a subject if it tells of one."""
    for latest in records.newest(tx, pings.c.asker == asker, limit=1):
        if subject:
            return bool(latest.subject == subject)
        return bool(latest.kind == "stop" or (latest.kind == "notice" and latest.subject))
    return False


OPERATIONS = [
    Operation(ping_if_away, "adds"),
    Operation(wait_until_away, "reads"),
    *(
        Operation(each, "changes")
        for each in (withdraw_prompts, check_in, heartbeat, become_waker, wait_for_messages)
    ),
]
