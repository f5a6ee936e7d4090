"""The commands, and the words that people type for them."""

from dataclasses import dataclass
from typing import Literal

from steward.core.i18n.messages import _

Name = Literal["utworz", "podsumuj", "flashcards", "quiz", "tlumacz"]
Difficulty = Literal["easy", "medium", "hard"]

TESTS: tuple[Name, ...] = ("utworz", "quiz")
MAX_ITEMS = 50
FEWEST_WORDS, MOST_WORDS = 50, 100
"""Of a summary."""
PURPOSES: dict[Name, str] = {
    "utworz": _("Make a test"),
    "podsumuj": _("Summarise"),
    "flashcards": _("Make flashcards"),
    "quiz": _("Quick quiz"),
    "tlumacz": _("Translate"),
}
PLAN, PLAN_SPELLINGS = "planuj", ("planuj", "plan")
"""It makes no result, and takes the rest of its line for the date."""
OFFERED: dict[str, str] = {
    **{str(name): each for name, each in PURPOSES.items()},
    PLAN: _("Plan for an exam"),
    "fiszka": PURPOSES["flashcards"],
}
# The keys are folded.
SPELLINGS: dict[str, Name] = {
    **{name: name for name in PURPOSES},
    **dict.fromkeys(("fiszka", "fiszki", "flashcard"), "flashcards"),
    "test": "utworz",
    "summary": "podsumuj",
    "translate": "tlumacz",
}
DIFFICULTIES: dict[str, Difficulty] = {
    **dict.fromkeys(("easy", "latwy", "latwe", "latwych"), "easy"),
    **dict.fromkeys(("medium", "sredni", "srednie", "srednich"), "medium"),
    **dict.fromkeys(("hard", "trudny", "trudne", "trudnych"), "hard"),
}
LANGUAGES = {
    spelling: name
    for name, spellings in {
        "English": "en english angielski",
        "Polish": "pl polish polski",
        "German": "de german niemiecki",
        "French": "fr french francuski",
        "Spanish": "es spanish hiszpanski",
        "Ukrainian": "uk ukrainian ukrainski",
    }.items()
    for spelling in spellings.split()
}
USUAL_COUNTS: dict[Name, int] = {"utworz": 5, "flashcards": 10, "quiz": 3}


@dataclass(frozen=True)
class Command:
    name: Name
    count: int | None = None
    difficulty: Difficulty = "medium"
    language: str | None = None
    """Of the output, by its English name."""
    course: str | None = None
    category: str | None = None

    @property
    def wanted(self) -> int:
        return self.count or USUAL_COUNTS[self.name]
