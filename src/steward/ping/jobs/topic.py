"""What the person types in the ntfy topic: an answer, a message to an agent, or a command."""

import re
from datetime import datetime, timedelta

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.storage.database import Row, Transaction
from steward.core.text import counted
from steward.ping import answers
from steward.ping.arguments import MAX_TEXT
from steward.ping.channels.ntfy import Message
from steward.ping.channels.ntfy_layout import lay_out
from steward.ping.prompts import APPROVALS, REFUSALS
from steward.ping.results import REFUSED_WITH_WORDS
from steward.ping.storage import agents, outbox, presence, questions, quota, records, steering
from steward.ping.storage.tables import pings

STILL_ON_SCREEN_FOR = timedelta(minutes=2)
COMMANDS_COUNT_FOR = timedelta(minutes=15)

_CODED = re.compile(r"#\s?(\w{4,13})\b[\s:,]*(.*)", re.DOTALL)
_APP_TEST = re.compile("this is a test notification from (the )?ntfy", re.IGNORECASE)


def act_on(tx: Transaction, device: Row, message: Message) -> str | None:
    """Returns what to tell the person, if anything."""
    if _APP_TEST.search(message.text):
        return None
    if message.has_attachment:
        return (
            "No agent got that, nor any words with it: Ping passes on no pictures or files. Send text alone."
        )
    text, given_at = message.text[:MAX_TEXT], message.given_at
    if (coded := _CODED.fullmatch(text)) and coded[2]:
        return _answer(tx, device, records.find(tx, coded[1]), coded[2], given_at)
    # The apps' tests are translated, and the web app's has many texts.
    if message.is_decorated:
        return "That has a title or tags, as the app's test does, so no agent got it. Send plain text."
    question = None if text.startswith("#") else _the_only_question(tx, given_at)
    if not (question and answers.meant(question, text)[0] in question.options):
        if (word := text.rstrip(".!?").casefold()) in ("away", "back", "status"):
            return _obey(tx, device, word) if clock.now() - given_at < COMMANDS_COUNT_FOR else None
        name, _, words = (part.strip() for part in text.partition(":"))
        if words and agents.called(tx, name):
            return steering.tell(tx, name, words).note
    if question is None:
        raise StewardError("VALIDATION_ERROR", "That answered no question.", _advice(tx))
    return _answer(tx, device, question, text, given_at)


def _answer(tx: Transaction, device: Row, row: Row, text: str, given_at: datetime) -> str | None:
    response, comment = answers.meant(row, text)
    is_refusal = row.kind == "permission" and response not in APPROVALS
    if row.status == "pending" and not is_refusal and not _was_shown_whole(tx, device, row):
        raise StewardError(
            "CONFLICT",
            f"This phone has not shown all of #{records.as_ping(row).code}, so that did not count.",
            "Read it and answer in Ping's inbox.",
        )
    ping = records.as_ping(questions.answer(tx, row, response, comment, "ntfy", given_at))
    if ping.is_refused_with_words and response not in REFUSALS:
        return f"#{ping.code}: {REFUSED_WITH_WORDS}. Only a button or a plain yes approves."
    return None


def _was_shown_whole(tx: Transaction, device: Row, row: Row) -> bool:
    layout = lay_out(row, device.address, device.secrets)
    return layout.is_whole and not (layout.earlier_parts and outbox.has_missed(tx, row.id, device.id))


def _the_only_question(tx: Transaction, given_at: datetime) -> Row | None:
    """The ping that text without a code is meant for, where there can be no doubt."""
    was_there, lately = pings.c.created_at < given_at + timedelta(seconds=1), given_at - STILL_ON_SCREEN_FOR
    rows = records.newest(tx, was_there, records.was_open_after(lately), limit=2)
    on_top, *below = [*records.newest(tx, was_there, limit=2), None]
    if len(rows) != 1 or on_top is None or rows[0].id != on_top.id:
        return None
    # A yes to a notice must not allow the command that arrived while it was being typed.
    if on_top.kind == "permission" and below[0] and below[0].created_at > lately:
        return None
    return on_top


def _obey(tx: Transaction, device: Row, command: str) -> str:
    if command != "status":
        steering.set_away(tx, command == "away")
    lines = ["You are away: agents buzz and wait." if presence.is_away(tx) else "You are at your desk."]
    if command == "status":
        lines += [f"{agent.label}: {agent.doing}" for agent in agents.listing(tx) if agent.state != "ended"]
        lines += [f"{counted(len(_open_codes(tx)), 'open question')}. {' '.join(_open_codes(tx))}".strip()]
        lines += [quota.of(tx, device.address).summary]
    return "\n".join(lines)


def _advice(tx: Transaction) -> str:
    codes = ", ".join(_open_codes(tx)[:10])
    advice = f"Start with the question's code, then your answer: {codes}." if codes else "None is open."
    running = [agent.project or agent.name for agent in agents.listing(tx) if agent.state != "ended"]
    return f"{advice} To write to an agent, start like this: “{running[0]}: …”" if running else advice


def _open_codes(tx: Transaction) -> list[str]:
    return [f"#{records.as_ping(row).code}" for row in records.newest(tx, records.is_open())]
