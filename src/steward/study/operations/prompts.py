"""The commands as prompts, which makes / work natively in an assistant."""

from typing import Annotated

from pydantic import Field

from steward.core.calls.app import Prompt
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.study import scope
from steward.study.ask import handover, notebook
from steward.study.library import catalogue
from steward.study.line.commands import OFFERED, PLAN, PURPOSES, Command
from steward.study.operations.arguments import Count, Difficulty, Language

Subject = Annotated[
    str, Field(max_length=200_000, description="@files, a topic, or a text. Empty: the last answer.")
]


class Message(Result):
    text: str


def utworz_prompt(
    call: Call, context: Subject = "", questionCount: Count = 5, difficulty: Difficulty = "medium"
) -> Message:
    """Write a multiple-choice test from your materials, and save it."""
    return _message(call, Command("utworz", questionCount, difficulty), context)


def quiz_prompt(call: Call, context: Subject = "", difficulty: Difficulty = "medium") -> Message:
    """Write three quick questions from your materials, and save them."""
    return _message(call, Command("quiz", difficulty=difficulty), context)


def flashcards_prompt(call: Call, context: Subject = "", cardCount: Count = 10) -> Message:
    """Write flashcards from your materials, and add them to your deck."""
    return _message(call, Command("flashcards", cardCount), context)


def podsumuj_prompt(call: Call, context: Subject = "") -> Message:
    """Summarise your materials in 50 to 100 words."""
    return _message(call, Command("podsumuj"), context)


def tlumacz_prompt(call: Call, context: Subject = "", language: Language = None) -> Message:
    """Translate a text or some pages, to English by default."""
    return _message(call, Command("tlumacz", language=language), context)


def planuj_prompt(
    call: Call,
    exam: Annotated[str, Field(max_length=2000, description="Its date, @files and the minutes a day.")] = "",
) -> Message:
    """Plan for an exam, and start on today's work."""
    first = (
        f"Plan with plan_exam, and ask for the date if it is missing: {exam}" if exam else "Call get_today."
    )
    return Message(text=f"{first}\n\n{handover.TODAY}")


def _message(call: Call, command: Command, context: str) -> Message:
    known = catalogue.load(call.tx)
    with catalogue.blaming("context"):
        if context.strip():
            subject = scope.of_context(
                call.tx, call.runtime, known, context, literal=command.name == "tlumacz"
            )
        else:
            subject = notebook.last_response(call.tx, known, notebook.MAIN_CELL)[0]
    return Message(text=handover.prompt(command, subject))


OPERATIONS = [
    Operation(function, "reads")
    for function in (
        utworz_prompt,
        quiz_prompt,
        flashcards_prompt,
        podsumuj_prompt,
        tlumacz_prompt,
        planuj_prompt,
    )
]
PROMPTS = [
    Prompt(name, title, f"{name}_prompt", {"context": "complete_line", "difficulty": "complete_difficulty"})
    for name, title in PURPOSES.items()
] + [Prompt(PLAN, OFFERED[PLAN], "planuj_prompt", {"exam": "complete_line"})]
