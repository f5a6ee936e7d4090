"""A ping as a notification reads."""

import json
from bisect import bisect_right

from steward.core.storage.database import Row
from steward.core.text import clip, printable
from steward.ping.results import Ping

TITLE_LETTERS = 70

_CUT = "…\n[Cut. Read all of it, and answer, in Ping's inbox: on its page, or with steward ping inbox]"
_BREAKS = ("\n", "; ", "&& ", ". ", " ")


def buzzes(row: Row) -> bool:
    """Not for a question that the queue has answered, and only once for several that were asked together."""
    return bool(row.answered_via != "queue" and row.batch_id in (None, row.id))


def heading(ping: Ping) -> str:
    parts = (clip(ping.title or "", TITLE_LETTERS), clip(ping.sender, 110))
    return printable(" · ".join(filter(None, parts)) or "Steward").replace("\n", " ")


def body(ping: Ping) -> str:
    """The message, and the title too if the heading cannot hold it."""
    title = f"{ping.title}\n" if len(ping.title or "") > TITLE_LETTERS else ""
    text = printable(title + ping.message)
    if ping.answered_via == "queue":
        return f"Your queued answer “{clip(printable(ping.response or ''), 100)}” was used for:\n{text}"
    return text


def shortened(text: str, size: int) -> str:
    return text if json_size(text) <= size else _start(text, size - json_size(_CUT)) + _CUT


def split(text: str, size: int) -> list[str]:
    """Pieces of at most `size` bytes that join to the text again. Each ends at a line's end, if it can."""
    pieces = []
    while (piece := _start(text, size)) != text:
        ends = (piece.rfind(mark) + len(mark) for mark in _BREAKS)
        end = next((end for end in ends if end > len(piece) // 2), len(piece))
        pieces.append(text[:end])
        text = text[end:]
    return [*pieces, text]


def json_size(value: object) -> int:
    """Bytes as JSON, which is how the services count. ntfy writes some characters as six."""
    text = json.dumps(value, ensure_ascii=False)
    return len(text.encode()) + 5 * sum(map(text.count, "<>&\u2028\u2029"))


def _start(text: str, size: int) -> str:
    lengths = range(1, min(len(text), size) + 1)
    return text[: max(1, bisect_right(lengths, size, key=lambda length: json_size(text[:length])))]
