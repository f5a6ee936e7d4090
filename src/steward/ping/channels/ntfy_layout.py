"""A ping as ntfy notifications: its text, in parts if need be, and only then its buttons, three to each."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from steward.core.calls.service import Json
from steward.core.storage.database import Row
from steward.core.text import clip, printable
from steward.ping import answers
from steward.ping.channels import wording
from steward.ping.prompts import REFUSALS
from steward.ping.results import Ping
from steward.ping.storage import records

OURS = "stw-"
"""Starts the sequence id of all that we publish, which tells it from what the person types."""
BUTTONS = 3
LETTERS_ON_A_BUTTON = 18
# Firebase takes 4,000 bytes for the whole message, with what ntfy adds.
MAX_BYTES = 3_600
MAX_PARTS = 20
# The room for a link is kept free, so that every process splits a text alike, whichever link it knows.
MAX_LINK, BYTES_FOR_LINK, BYTES_FOR_NUMBERING = 130, 380, 100


@dataclass(frozen=True)
class Layout:
    earlier_parts: list[Json]
    main: Json
    """The end of the text, with the first buttons. It is the one that buzzes."""
    more_buttons: list[Json]
    is_whole: bool

    @property
    def notifications(self) -> list[Json]:
        """In the order in which they are published."""
        return [*self.earlier_parts, self.main, *self.more_buttons]


def lay_out(row: Row, server: str, topics: Mapping[str, str], link: str | None = None) -> Layout:
    """`link` leads to a page on which the question can be answered."""
    ping = records.as_ping(row)
    is_question = ping.kind != "notice" and ping.answered_via != "queue"
    labels = _labels(ping) if is_question else []
    reply_url = f"{server}/{topics['reply_topic']}"
    buttons = [
        {"action": "http", "label": clip(label, 30), "url": reply_url, "body": token, "clear": True}
        for label, token in zip(labels, answers.button_tokens(row), strict=False)
    ]
    text = wording.body(ping) + (_choices(ping, labels) if is_question else "")
    common: Json = {"title": wording.heading(ping)} | (
        {"markdown": True} if ping.format == "markdown" else {}
    )
    room = MAX_BYTES - BYTES_FOR_NUMBERING - wording.json_size(common)
    room_beside_buttons = room - BYTES_FOR_LINK - wording.json_size(buttons[:BUTTONS])
    *pieces, end = wording.split(text, room)
    pieces += wording.split(end, room_beside_buttons)
    if not (is_whole := len(pieces) <= MAX_PARTS):
        pieces = [wording.shortened(text, room_beside_buttons)]
        offered = zip(ping.options, buttons, strict=False)
        buttons = [button for option, button in offered if ping.kind == "permission" and option in REFUSALS]

    *earlier, main = _numbered(pieces, common)
    if is_question:
        main["actions"] = buttons[:BUTTONS]
        if link and len(link) <= MAX_LINK:
            main["click"] = link
            main["actions"] = [*buttons, {"action": "view", "label": "Type", "url": link}][:BUTTONS]
    more = [
        {
            "title": f"More options for #{ping.code}",
            "message": "\n".join(clip(label, 100) for label in labels[at : at + BUTTONS]),
            "actions": buttons[at : at + BUTTONS],
            "sequence_id": sequence_id(row, at // BUTTONS),
        }
        for at in range(BUTTONS, len(buttons), BUTTONS)
    ]
    return Layout(
        [part | {"sequence_id": sequence_id(row, f"p{number}")} for number, part in enumerate(earlier, 1)],
        main | {"sequence_id": sequence_id(row, 0)},
        more,
        is_whole,
    )


def sequence_id(row: Row, part: int | str) -> str:
    return f"{OURS}{row.id}-{part}"


def _numbered(pieces: list[str], common: Json) -> list[Json]:
    """The dots keep ntfy from trimming the spaces at a part's edge."""
    if (total := len(pieces)) == 1:
        return [common | {"message": pieces[0]}]
    return [
        common
        | {
            "title": f"Part {number} of {total} · {common['title']}",
            "message": ("…\n" if number > 1 else "") + piece + ("…" if number < total else ""),
        }
        for number, piece in enumerate(pieces, 1)
    ]


def _labels(ping: Ping) -> list[str]:
    labels = [printable(option) for option in ping.options]
    if not _needs_list(ping):
        return labels
    if answers.is_numbered(ping.options):
        return [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    return [f"({letter}) {label}" for letter, label in zip(ascii_lowercase, labels, strict=False)]


def _needs_list(ping: Ping) -> bool:
    is_long = any(len(option) > LETTERS_ON_A_BUTTON for option in ping.options)
    return is_long or len(ping.options) > BUTTONS or any(ping.descriptions) or ping.multi_select


def _choices(ping: Ping, labels: list[str]) -> str:
    """What follows the message: the options in full, where buttons cannot say it all, and how to type."""
    listed = [
        f"{label}: {printable(description)}" if description else label
        for label, (_, description) in zip(labels, ping.described_options, strict=True)
    ]
    how = f"To type an answer, send in this topic: #{ping.code} your answer"
    if ping.multi_select:
        several = "1,2" if answers.is_numbered(ping.options) else "their words, with commas"
        how = f"A button chooses one. For several, send in this topic: #{ping.code} {several}"
    return "\n\n" + "\n\n".join(["\n".join(listed), how] if _needs_list(ping) else [how])
