"""From a tap, or from what a person typed, to the answer that they mean."""

import hmac
import re

from steward.core.storage.database import Row, Transaction
from steward.ping.storage import records

_TOKEN = re.compile(r"(\w{1,40})\.([0-9]{1,2})\.[0-9a-f]{32}", re.ASCII)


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


def typed(text: str, options: list[str]) -> tuple[str, str | None]:
    """The answer and its comment. An option goes by its words or its number, and `: comment` may follow."""
    known = {option.casefold(): option for option in options}
    if is_numbered(options):
        known |= {str(number): option for number, option in enumerate(options, 1)}
    if text.casefold() in known:
        return known[text.casefold()], None
    choice, _, comment = text.partition(": ")
    is_a_list = choice.isdecimal() and re.search(r"\s\d+: ", comment)
    if choice.strip().casefold() in known and not is_a_list:
        return known[choice.strip().casefold()], comment.strip()
    return text, None
