"""Results in a reader's words."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from steward.cellar.amounts import money_text
from steward.cellar.fields import WINDOW, today
from steward.cellar.names import STANDARD_ML, field_title, key
from steward.cellar.parsing.producers import PRODUCER_WORD
from steward.cellar.wine import FACTS
from steward.core.calls.service import Json
from steward.core.i18n.messages import _

_WORDS = {
    "rose": "Rosé",
    "past": "Past its window",
    "purchase": "Bought",
    "history": "Bought",
}
_ABSENCES = {"on_order": "On order", "wished": "Wished for", "tasted": "Only tasted"}
_GUESSERS = {"rule": "the wine tables", "label": "the label", "assistant": "your assistant"}


def word(code: str) -> str:
    return _WORDS.get(code) or code.replace("_", " ").capitalize()


def day(iso: str) -> str:
    moment = date.fromisoformat(iso)
    return f"{moment.day} {moment:%b %Y}"


def origin(wine: Json) -> str:
    """What the name leaves unsaid: the winery, the region and an unusual size."""
    winery = wine["winery"] and wine["winery"]["name"]
    parts = [part for part in (winery, wine["region"]) if part and key(part) not in key(wine["name"])]
    if wine["bottle_size_ml"] not in (None, STANDARD_ML):
        parts.append(wine["bottle_size"])
    return " · ".join(parts) or wine["country"] or ""


def initials(name: str) -> str:
    """What fits on a bottle in the rack: the start of the name's first telling word."""
    words = re.sub(rf"^(?:{PRODUCER_WORD}|saint)[ -]", "", name, flags=re.IGNORECASE).split()
    return next((each for each in words if len(each) > 3), name)[:3]


def timing(wine: Json) -> tuple[str, str]:
    """When to drink a wine, and the tone to say it in."""
    start, end = (wine[field] for field in WINDOW)

    def year(number: int) -> str:
        return f"{_estimate_mark(wine)}{number}"

    match wine["ready"]:
        case _ if wine["status"] in _ABSENCES:
            return _ABSENCES[wine["status"]], "plain"
        case _ if not wine["quantity"]:
            return _("Finished"), "plain"
        case "too_young":
            return _("Keep until {year}", year=year(start)), "plain"
        case "past":
            return _("Past since {year}", year=year(end + 1)), "bad"
        case "ready" if wine["may_be_fading"]:
            return _("May be fading"), "warn"
        case "ready" if end and end <= today().year + 1:
            return _("Drink by {year}", year=year(end)), "warn"
        case "ready":
            return _("Ready until {year}", year=year(end)) if end else _("Ready to drink"), "good"
    return _("No window"), "plain"


def timing_in_english(wine: Json) -> tuple[str, str]:
    """Only the card on the home page is translated."""
    text, tone = timing(wine)
    return str(text), tone


def window(wine: Json) -> str:
    start, end = (wine[field] for field in WINDOW)
    about = _estimate_mark(wine)
    if start and end:
        return f"{about}{start}–{end}"
    return f"from {about}{start}" if start else f"until {about}{end}" if end else ""


def guesser(source: Json | None) -> str:
    """Who guessed a field. Empty for a fact."""
    if not source or source["source"] in FACTS:
        return ""
    return str(_GUESSERS.get(source["source"]) or source.get("model") or "a model")


def problem(row: Json) -> str:
    return f"Line {row['line']} ({row['wine'] or 'no name'}): {row['reason']}"


def is_web_address(text: str | None) -> bool:
    return (text or "").lower().startswith(("http://", "https://"))


def _estimate_mark(wine: Json) -> str:
    return "~" if set(WINDOW) & set(wine["guessed"]) else ""


FILTERS: dict[str, Callable[..., Any]] = {
    "wine_word": word,
    "field_title": field_title,
    "wine_day": day,
    "wine_money": money_text,
    "wine_origin": origin,
    "wine_initials": initials,
    "wine_timing": timing_in_english,
    "wine_window": window,
    "wine_guesser": guesser,
    "wine_problem": problem,
    "is_web_address": is_web_address,
}
