"""Pings as a person at a terminal reads them."""

from datetime import datetime

from steward.core.text import clip
from steward.serving.terminal import Json, say


def local_time(moment: str) -> str:
    local = datetime.fromisoformat(moment).astimezone()
    return f"{local:%H:%M}" if local.date() == datetime.now().astimezone().date() else f"{local:%d %b %H:%M}"


def sender_of(ping: Json) -> str:
    from steward.ping.results import Ping

    return Ping.model_validate(ping).sender


def show_question(ping: Json) -> None:
    from steward.ping.answers import is_numbered

    facts = (ping["notification_id"][:4], sender_of(ping), f"open until {local_time(ping['expires_at'])}")
    say("  ".join(filter(None, facts)))
    for line in "\n".join(filter(None, (ping["title"], ping["message"]))).splitlines():
        say(f"    {line}")
    for number, option in enumerate(ping["options"], 1):
        say(f"      {f'{number}.' if is_numbered(ping['options']) else '-'} {option}")
    say()


def outcome_of(ping: Json) -> str:
    if ping["status"] != "answered":
        return str(ping["status"])
    comment = f": {ping['comment']}" if ping["comment"] else ""
    return f"{clip(ping['response'] + comment, 200)} (via {ping['answered_via']})"


def show_outcome(ping: Json) -> None:
    say(f"{ping['notification_id'][:4]}  {clip(ping['message'].splitlines()[0], 60)}  →  {outcome_of(ping)}")
