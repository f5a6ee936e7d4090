"""A ping as ntfy notifications. Each holds three buttons, so more options take more of them."""

from collections.abc import Mapping
from string import ascii_lowercase
from urllib.parse import urlsplit

from steward.core.addresses import is_loopback
from steward.core.calls.service import Json
from steward.core.storage.database import Row
from steward.core.text import clip, printable
from steward.ping import answers
from steward.ping.channels import wording
from steward.ping.storage import records

OURS = "stw-"
"""Starts the sequence id of all that we publish, which tells it from what the person types."""
BUTTONS = 3
LETTERS_ON_A_BUTTON = 18
# Firebase takes 4,000 bytes for the whole message, with what ntfy adds.
MAX_BYTES = 3_600


def notifications(row: Row, server: str, topics: Mapping[str, str]) -> list[Json]:
    ping = records.as_ping(row)
    first: Json = {"title": wording.heading(ping)}
    if row.kind == "notice" or row.answered_via == "queue":
        parts, ending = [first], ""
    else:
        groups = _button_groups(row, f"{server}/{topics['reply_topic']}")
        (buttons, lines), *others = groups or [([], [])]
        if others:
            lines.append(f"{len(row.options) - BUTTONS} more to choose from below.")
        lines.append(f"To type an answer, send in this topic: #{ping.code} your answer")
        # A phone cannot open this machine's loopback.
        if len(buttons) < BUTTONS and not is_loopback(urlsplit(server).hostname or ""):
            buttons.append({"action": "view", "label": "Type", "url": f"{server}/{topics['topic']}"})
        first["actions"], ending = buttons, "\n\n" + "\n".join(lines)
        title = f"More options for #{ping.code}"
        parts = [first] + [
            {"title": title, "message": "\n".join(lines) or "Tap one.", "actions": buttons}
            for buttons, lines in others
        ]
    first["message"] = wording.body(ping, MAX_BYTES - wording.json_size([first, ending])) + ending
    return [part | {"sequence_id": f"{OURS}{row.id}-{number}"} for number, part in enumerate(parts)]


def _button_groups(row: Row, reply_url: str) -> list[tuple[list[Json], list[str]]]:
    """Each notification's buttons and, if their labels will not fit, the lines that spell them out."""
    labels = [printable(option) for option in row.options]
    is_long = any(len(label) > LETTERS_ON_A_BUTTON for label in labels)
    if (is_long or len(labels) > BUTTONS) and answers.is_numbered(row.options):
        labels = [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    elif is_long:
        labels = [f"({letter}) {label}" for letter, label in zip(ascii_lowercase, labels, strict=False)]
    buttons = [
        {"action": "http", "label": clip(label, 30), "url": reply_url, "body": token, "clear": True}
        for label, token in zip(labels, answers.button_tokens(row), strict=True)
    ]
    return [
        (buttons[at : at + BUTTONS], [clip(label, 100) for label in labels[at : at + BUTTONS] if is_long])
        for at in range(0, len(buttons), BUTTONS)
    ]
