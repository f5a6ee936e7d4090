"""What the configured model is asked, and the shapes of its replies. They are short, for small contexts."""

from collections.abc import Iterator

from pydantic import BaseModel

from steward.core.i18n.messages import _
from steward.study.items.checks import Draft
from steward.study.line.commands import Command, Difficulty, Name
from steward.study.results import Generated

NO_ANSWER = "NO_ANSWER"
ANSWER = (
    "Answer the student's question in {language}, using only the numbered passages. After each claim, give "
    f"its passage's number, like [1]. If the passages do not hold the answer, reply only {NO_ANSWER}."
)
SUMMARISE = (
    "Summarise the material in {language}, in 50 to 100 words. Add nothing. Reply with the summary only."
)
TRANSLATE = (
    "Translate the material into {language}. Keep medical terms exact. Reply with the translation only."
)

CUT_SHORT = _("The model ran out of room, so this is cut short.")
ACTIVITIES: dict[Name, str] = {
    "utworz": _("Generating test questions"),
    "quiz": _("Generating quiz questions"),
    "flashcards": _("Generating flashcards"),
    "podsumuj": _("Summarising"),
    "tlumacz": _("Translating"),
}
DEMANDS: dict[Difficulty, str] = {
    "easy": "Ask for one plain fact.",
    "medium": "Ask for understanding of what matters most.",
    "hard": "Ask to apply or tell apart related ideas.",
}


class WrittenQuestion(BaseModel, defer_build=True):
    question: str
    correct: str
    wrong: list[str]
    quote: str


class Questions(BaseModel, defer_build=True):
    questions: list[WrittenQuestion]

    def drafts(self) -> Iterator[Draft]:
        return (Draft.of(each.question, each.correct, each.wrong, each.quote) for each in self.questions)


class WrittenCard(BaseModel, defer_build=True):
    question: str
    answer: str
    quote: str


class Cards(BaseModel, defer_build=True):
    flashcards: list[WrittenCard]

    def drafts(self) -> Iterator[Draft]:
        return (Draft.of(each.question, each.answer, [], each.quote) for each in self.flashcards)


def for_items(command: Command, count: int, language: str) -> str:
    if command.name == "flashcards":
        task = f"Write {count} flashcards in {language}, each with one question and a short answer."
    else:
        task = (
            f"Write {count} multiple-choice questions in {language}, each with one correct answer and three "
            "plausible wrong ones of the same kind and length."
        )
    return (
        f"{task} {DEMANDS[command.difficulty]} Each must make sense without the passages. "
        "As quote, copy the sentence that proves the answer, word for word and untranslated."
    )


def remarks(generated: Generated) -> str:
    """What went wrong last, and what not to ask again."""
    refused = [f"Refused: {each.question} ({each.reason})" for each in (generated.rejected or [])[-2:]]
    asked = [each.data.question for each in generated.questions or []]
    asked += [each.questionText for each in generated.flashcards or []]
    return "\n".join([*refused, *(f"Already asked: {question}" for question in reversed(asked))])
