"""What the person does unasked, from any channel: coming, going, and writing to an agent."""

from steward.core.storage.database import Row, Transaction
from steward.ping.marks import Marks
from steward.ping.results import Told
from steward.ping.storage import agents, outbox, presence, questions, records
from steward.ping.storage.tables import pings


def set_away(tx: Transaction, away: bool) -> None:
    presence.set_away(tx, away)
    if away:
        outbox.listen(tx)
    else:
        questions.close_all(tx, "cancelled", records.is_prompt(), records.is_open())


def tell(tx: Transaction, name: str, text: str) -> Told:
    agent = agents.addressee(tx, name)
    message = agents.add_message(tx, agent, text)
    # The hook that waits for a reply takes the message instead.
    at_a_stop = (pings.c.asker == agent.id, pings.c.kind == "stop", records.is_open())
    was_waiting = bool(questions.close_all(tx, "cancelled", *at_a_stop))
    # A hook checks in with a write, which has its turn after this transaction.
    Marks(agent.id).ask_for_check_in()
    when = "now" if was_waiting else _when(agent)
    return Told(
        **vars(message), agent=agent.name, note=f"The message waits for {agent.name}, which gets it {when}."
    )


def _when(agent: Row) -> str:
    if agent.state == "working":
        return "at its next tool call"
    if agent.state == "waiting":
        return "once its prompt is answered"
    return (
        "now, by being woken"
        if agents.can_be_woken(agent)
        else "in its next turn: it cannot be woken from here"
    )
