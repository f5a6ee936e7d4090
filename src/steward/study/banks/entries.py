"""What a bank's reader gives: entries, and for each thing that it cannot take, the reason."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from steward.core.errors import StewardError
from steward.core.i18n.messages import _

MOST_ENTRIES = 50_000
LONGEST_TEXT = 5_000
MOST_OPTIONS = 10
OWN_NOTE_TYPE, OWN_DECK = 1_733_920_411, "Steward"
"""In the Anki packages that Study exports."""


@dataclass
class Entry:
    """A question if it has options, and else a card."""

    question: str
    answer: str = ""
    options: list[tuple[str, bool]] = field(default_factory=list)
    explanation: str = ""
    category: str = ""
    pictures: list[str] = field(default_factory=list)
    """Their names in the file, and their ids once they are read."""
    answer_pictures: list[str] = field(default_factory=list)
    is_ordered: bool = False
    """Its author forbade shuffling the options."""
    problem: str | None = None


@dataclass
class Bank:
    entries: Iterator[Entry]
    picture: Callable[[str], bytes | None] = lambda name: None


def problem_of(entry: Entry) -> str | None:
    texts = [text for text, _is_key in entry.options]
    keys = {text for text, is_key in entry.options if is_key}
    if not (entry.question or entry.pictures):
        return _("It has no question.")
    if any(len(text) > LONGEST_TEXT for text in (entry.question, entry.answer, entry.explanation, *texts)):
        return _("A part of it has over {most} characters.", most=LONGEST_TEXT)
    if not texts:
        return None if entry.answer or entry.answer_pictures else _("It has no answer.")
    if not all(texts):
        return _("The question or an answer is empty.")
    if not 2 <= len(texts) <= MOST_OPTIONS:
        return _("It needs 2 to {most} options, and has {number}.", most=MOST_OPTIONS, number=len(texts))
    if not keys:
        return _("No answer is marked as right.")
    if any(text in keys and not is_key for text, is_key in entry.options):
        return _("The same answer is marked both right and wrong.")
    return None


def category_of_deck(name: str) -> str:
    """Anki's newer collections part a deck's levels with a control character."""
    path = name.replace("\x1f", "::").split("::")
    return "/".join(path[path[0] in (OWN_DECK, "Default") :])


def unreadable(cause: str) -> StewardError:
    return StewardError("VALIDATION_ERROR", cause, _("Export it again from the program that made it."))
