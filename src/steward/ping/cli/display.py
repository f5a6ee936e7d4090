"""Pings as a person at a terminal reads them."""

from datetime import datetime
from itertools import zip_longest

from steward.core.text import clip
from steward.serving.terminal import Json, say


def local_time(moment: str) -> str:
    local = datetime.fromisoformat(moment).astimezone()
    return f"{local:%H:%M}" if local.date() == datetime.now().astimezone().date() else f"{local:%d %b %H:%M}"


def sender_of(ping: Json) -> str:
    from steward.ping.results import Ping

    return Ping.model_validate(ping).sender


def gist_of(ping: Json) -> str:
    from steward.ping.results import Ping

    return Ping.model_validate(ping).gist


def show_question(ping: Json) -> None:
    from steward.ping.answers import is_numbered

    facts = (ping["notification_id"][:4], sender_of(ping), f"open until {local_time(ping['expires_at'])}")
    say("  ".join(filter(None, facts)))
    for line in "\n".join(filter(None, (ping["title"], ping["message"]))).splitlines():
        say(f"    {line}")
    for number, (option, description) in enumerate(zip_longest(ping["options"], ping["descriptions"]), 1):
        mark = f"{number}." if is_numbered(ping["options"]) else "-"
        say(f"      {mark} {option}: {description}" if description else f"      {mark} {option}")
    if ping["multi_select"]:
        say("      Choose one or several, with commas between.")
    for number, name in enumerate(ping["attachments"], 1):
        say(f"    Attached: {name}. Save it with: steward ping attachment {facts[0]} {number}")
    say()


def outcome_of(ping: Json) -> str:
    from steward.ping.results import REFUSED_WITH_WORDS, Ping

    comment = f": {ping['comment']}" if ping["comment"] else ""
    if ping["status"] != "answered":
        return clip(ping["status"] + comment, 200)
    refused = f"{REFUSED_WITH_WORDS}: " if Ping.model_validate(ping).is_refused_with_words else ""
    return f"{refused}{clip(ping['response'] + comment, 200)} (via {ping['answered_via']})"


def show_outcome(ping: Json) -> None:
    say(f"{ping['notification_id'][:4]}  {gist_of(ping)}  →  {outcome_of(ping)}")
