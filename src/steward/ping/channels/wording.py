"""A ping as a notification reads."""

import json

from steward.core.text import clip, printable
from steward.ping.results import Ping

_CUT = "…\n[Cut. See all of it with: steward ping inbox]"


def heading(ping: Ping) -> str:
    parts = (clip(ping.title or "", 70), clip(ping.sender, 110))
    return printable(" · ".join(filter(None, parts)) or "Steward").replace("\n", " ")


def body(ping: Ping, size: int) -> str:
    """At most `size` bytes as JSON, which is how the services count."""
    text = printable(ping.message)
    if ping.answered_via == "queue":
        text = f"Your queued answer “{clip(printable(ping.response or ''), 100)}” was used for:\n{text}"
    if json_size(text) <= size:
        return text
    while text and (excess := json_size(text + _CUT) - size) > 0:
        text = text[: -max(1, excess // 6)]
    return text + _CUT


def json_size(value: object) -> int:
    # ntfy writes each of <, > and & as six bytes.
    text = json.dumps(value, ensure_ascii=False)
    return len(text.encode()) + 5 * sum(map(text.count, "<>&"))
