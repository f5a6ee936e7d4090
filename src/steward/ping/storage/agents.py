"""Coding agents, as their hooks report them, and the person's messages to them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.core.text import clip, fold
from steward.ping.arguments import MAX_TEXT, Session
from steward.ping.marks import SECONDS_BETWEEN_HEARTBEATS
from steward.ping.results import Agent, AgentMessage, AgentState, MessageStatus
from steward.ping.storage import records
from steward.ping.storage.tables import agents, messages

ANY_CHANGE = "agents"
MAX_WAITING_MESSAGES = 20
MESSAGES_LISTED = 5
LISTED_FOR = timedelta(days=1)
KEPT_FOR = timedelta(days=7)
WAKING_TAKES = timedelta(minutes=1)
LONGEST_WAIT_FOR_A_TOOL_CALL = timedelta(minutes=2)
HEARTBEAT_LASTS = timedelta(seconds=1.5 * SECONDS_BETWEEN_HEARTBEATS)
FELL_SILENT = "It was killed, or its computer is asleep or offline."

_LATEST_FIRST = select(agents).order_by(agents.c.seen_at.desc(), agents.c.id)


def by_id(tx: Transaction, agent_id: str) -> Row | None:
    return tx.first(select(agents).where(agents.c.id == agent_id))


def report(tx: Transaction, session: Session, state: AgentState | None, **more: Any) -> None:
    """With no state, it stays as it was."""
    known = by_id(tx, session.asker)
    values = {"name": session.agent, "project": session.project, "branch": session.branch, **more}
    values["state"] = state or (known.state if known else "idle")
    if state == "ended":
        values["alive_until"] = None
    if known:
        tx.execute(agents.update().where(agents.c.id == known.id).values(seen_at=clock.now(), **values))
    else:
        tx.insert(agents, [{"id": session.asker, "seen_at": clock.now(), **values}])
    if state == "ended":
        _move(tx, session.asker, ("waiting", "waking"), "undelivered")
    tx.signal(ANY_CHANGE)


def report_start(tx: Transaction, session: Session, **more: Any) -> None:
    """A session also starts when it is resumed after its end, or compacted in the middle of a turn."""
    known = by_id(tx, session.asker)
    report(tx, session, "idle" if known and known.state == "ended" else None, **more)


def note_heartbeat(tx: Transaction, agent_id: str, *, goes_on: bool) -> None:
    revive(tx, agent_id)
    running = agents.update().where(agents.c.id == agent_id, agents.c.state != "ended")
    tx.execute(running.values(alive_until=clock.now() + HEARTBEAT_LASTS if goes_on else None))


def revive(tx: Transaction, agent_id: str) -> None:
    """If its end was only presumed."""
    presumed = agents.update().where(
        agents.c.id == agent_id, agents.c.state == "ended", agents.c.alive_until.is_not(None)
    )
    if tx.execute(presumed.values(state="idle", detail=None, alive_until=None)).rowcount:
        tx.signal(ANY_CHANGE)


def watched(tx: Transaction) -> Sequence[Row]:
    """Those from which a heartbeat is expected, the soonest first."""
    expected = select(agents).where(agents.c.state != "ended", agents.c.alive_until.is_not(None))
    return tx.all(expected.order_by(agents.c.alive_until))


def presume_ended(tx: Transaction, agent_id: str) -> None:
    tx.execute(agents.update().where(agents.c.id == agent_id).values(state="ended", detail=FELL_SILENT))
    _move(tx, agent_id, ("waiting", "waking"), "undelivered")
    tx.signal(ANY_CHANGE)


def listing(tx: Transaction) -> list[Agent]:
    """By project and branch, so that each keeps its place. Those that have ended come last."""
    rows, open_pings = tx.all(_LATEST_FIRST.where(_is_recent())), records.newest(tx, records.is_open())
    asking = {ping.asker for ping in open_pings}
    # The ping tool does not know its session, so it counts where only one agent is at that place.
    for place in {(ping.project, ping.branch) for ping in open_pings if ping.kind == "question"}:
        there = [row.id for row in rows if (row.project, row.branch) == place and row.state == "working"]
        asking.update(there if len(there) == 1 else ())
    found = [_as_agent(tx, row, row.id in asking) for row in rows]
    return sorted(found, key=lambda agent: (agent.state == "ended", agent.label, agent.id))


def any_running(tx: Transaction) -> bool:
    return tx.first(select(agents.c.id).where(_is_recent(), agents.c.state != "ended").limit(1)) is not None


def called(tx: Transaction, name: str) -> list[Row]:
    """Those that go by this project, project/branch or name. An ended one counts only if no other does."""

    def names(row: Row) -> set[str]:
        return {fold(each) for each in (row.id, row.name, row.project, f"{row.project}/{row.branch}") if each}

    rows = [row for row in tx.all(_LATEST_FIRST.where(_is_recent())) if fold(name) in names(row)]
    return [row for row in rows if row.state != "ended"] or rows[:1]


def addressee(tx: Transaction, name: str) -> Row:
    """The one running agent of that name. Never a guess."""
    match called(tx, name):
        case []:
            running = ", ".join(agent.label for agent in listing(tx) if agent.state != "ended")
            raise StewardError(
                "NOT_FOUND",
                by_audience(f"No agent goes by {clip(name, 60)!r}.", page="That agent is gone."),
                f"These are running: {running}." if running else "None is running with Ping's hooks.",
                field="to",
            )
        case [row] if row.state == "ended":
            raise StewardError("CONFLICT", f"{row.name} has ended.", "Nothing was sent.")
        case [row]:
            return row
        case rows:
            choices = ", ".join(f"{row.name} (on {row.branch})" if row.branch else row.name for row in rows)
            raise StewardError("CONFLICT", "Several agents go by that.", f"Name one: {choices}.", field="to")


def add_message(tx: Transaction, agent: Row, text: str) -> AgentMessage:
    if len(waiting_for(tx, agent.id)) >= MAX_WAITING_MESSAGES:
        raise StewardError(
            "QUEUE_LIMIT_EXCEEDED",
            f"{MAX_WAITING_MESSAGES} messages wait for {agent.name} already.",
            "Send more once it has taken them.",
        )
    message = {"id": new_id(), "agent_id": agent.id, "text": text, "status": "waiting"}
    tx.insert(messages, [message | {"created_at": clock.now()}])
    tx.signal(ANY_CHANGE)
    return AgentMessage.model_validate(message | {"created_at": clock.now()})


def waiting_for(tx: Transaction, agent_id: str) -> Sequence[Row]:
    waiting = select(messages).where(messages.c.agent_id == agent_id, messages.c.status == "waiting")
    return tx.all(waiting.order_by(messages.c.created_at))


def is_about_to_go_on(tx: Transaction, agent_id: str) -> bool:
    is_waking = (messages.c.status == "waking") & (messages.c.taken_at > clock.now() - WAKING_TAKES)
    due = select(messages.c.id).where(messages.c.agent_id == agent_id)
    return tx.first(due.where(is_waking | (messages.c.status == "waiting"))) is not None


def take_messages(tx: Transaction, agent_id: str, status: MessageStatus) -> list[str]:
    """The oldest message, and as many more as make one text of the greatest length."""
    taken: list[str] = []
    room = MAX_TEXT
    for row in waiting_for(tx, agent_id):
        if (room := room - len(row.text)) < 0 and taken:
            break
        tx.execute(
            messages.update().where(messages.c.id == row.id).values(status=status, taken_at=clock.now())
        )
        tx.signal(ANY_CHANGE)
        taken.append(row.text)
    return taken


def needs_waking(tx: Transaction, agent: Row) -> bool:
    """One that was interrupted at the keyboard still seems to be working, since no hook tells of that."""
    overdue = clock.now() - LONGEST_WAIT_FOR_A_TOOL_CALL
    is_stalled = agent.state == "working" and any(
        row.created_at < overdue for row in waiting_for(tx, agent.id)
    )
    return bool(agent.state == "idle" or is_stalled)


def wake(tx: Transaction, agent_id: str) -> list[str]:
    """The messages to wake it with. The hook that does so ends."""
    if taken := take_messages(tx, agent_id, "waking"):
        tx.execute(agents.update().where(agents.c.id == agent_id).values(wakeable_until=None))
    return taken


def confirm_wake(tx: Transaction, agent_id: str) -> None:
    _move(tx, agent_id, ("waking",), "delivered")


def can_be_woken(agent: Row) -> bool:
    return agent.wakeable_until is not None and agent.wakeable_until > clock.now()


def remove_old(tx: Transaction) -> None:
    tx.execute(agents.delete().where(agents.c.seen_at < clock.now() - KEPT_FOR))
    tx.execute(messages.delete().where(messages.c.created_at < clock.now() - KEPT_FOR))


def _is_recent() -> ColumnElement[bool]:
    return agents.c.seen_at > clock.now() - LISTED_FOR


def _move(tx: Transaction, agent_id: str, statuses: Sequence[MessageStatus], to: MessageStatus) -> None:
    which = (messages.c.agent_id == agent_id) & messages.c.status.in_(statuses)
    tx.execute(messages.update().where(which).values(status=to))


def _as_agent(tx: Transaction, row: Row, is_asking: bool) -> Agent:
    latest = select(messages).where(messages.c.agent_id == row.id).order_by(messages.c.created_at.desc())
    now = {"state": "waiting" if is_asking and row.state != "ended" else row.state}
    # With every process killed, no job is there to notice.
    if row.alive_until and row.alive_until < clock.now() - HEARTBEAT_LASTS:
        now = {"state": "ended", "detail": FELL_SILENT}
    return Agent.model_validate(
        {
            **row._mapping,
            **now,
            "messages": [dict(each._mapping) for each in reversed(tx.all(latest.limit(MESSAGES_LISTED)))],
        }
    )
