"""From a tap, or from what a person typed, to the answer that they mean."""

import hmac
import re

from steward.core.storage.database import Row, Transaction
from steward.ping.prompts import APPROVALS
from steward.ping.storage import records

_TOKEN = re.compile(r"(\w{1,40})\.([0-9]{1,2})\.[0-9a-f]{32}", re.ASCII)
_YES = re.compile(r"(yes|y|allow|approve)[.!]*", re.IGNORECASE)


def button_tokens(row: Row) -> list[str]:
    """One for each option, so that whoever sees a tap cannot make another choice of it."""
    choices = [f"{row.id}.{number}" for number in range(len(row.options))]
    key = row.button_key.encode()
    return [f"{choice}.{hmac.digest(key, choice.encode(), 'sha256').hex()[:32]}" for choice in choices]


def tapped(tx: Transaction, token: str) -> tuple[Row, str] | None:
    """The ping and the option that a token stands for. None if it is not one of ours."""
    if (parts := _TOKEN.fullmatch(token)) and (row := records.by_id(tx, parts[1])):
        for option, ours in zip(row.options, button_tokens(row), strict=True):
            if hmac.compare_digest(token, ours):
                return row, option
    return None


def is_numbered(options: list[str]) -> bool:
    """Among "5", "10" and "20", a typed 2 means two, and not the second."""
    return not any(re.match(r"\W*\d", option) for option in options)


def meant(row: Row, text: str) -> tuple[str, str | None]:
    """As `typed`, but to a request for permission, a yes that stands alone is the narrowest approval."""
    if row.kind == "permission" and row.options and row.options[0] in APPROVALS and _YES.fullmatch(text):
        return row.options[0], None
    return typed(text, row.options, multi_select=bool(row.multi_select))


def typed(text: str, options: list[str], *, multi_select: bool = False) -> tuple[str, str | None]:
    """The answer and its comment. An option goes by its words or its number, and `: comment` may follow."""
    known = {option.casefold(): option for option in options}
    if is_numbered(options):
        known |= {str(number): option for number, option in enumerate(options, 1)}

    def chosen(words: str) -> str | None:
        words = words.strip().casefold()
        if words in known or not multi_select:
            return known.get(words)
        several = re.split(r"\s*[,;]\s*|\s+and\s+|(?<=\d)\s+(?=\d)", words.strip(",."))
        if not set(several) <= known.keys():
            return None
        return ", ".join(option for option in options if option in map(known.get, several))

    if choice := chosen(text):
        return choice, None
    start, _, comment = text.partition(": ")
    is_a_list = start.isdecimal() and re.search(r"\s\d+: ", comment)
    if (choice := chosen(start)) and not is_a_list:
        return choice, comment.strip()
    return text, None
