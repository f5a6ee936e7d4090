"""`ask`, and the five commands as tools."""

from typing import Annotated

import anyio
from pydantic import Field

from steward.core.ai import language_model
from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.storage.database import Transaction
from steward.study import scope
from steward.study.ask import notebook, sizing
from steward.study.ask.answer import MESSAGES_OF_CONTEXT, Message
from steward.study.ask.commands import RuleInputs, rule_inputs, run_command, save_draft
from steward.study.library import catalogue
from steward.study.line.commands import Command
from steward.study.operations.arguments import CellId, Confirm, Context, Count, Difficulty, Label, Language
from steward.study.results import AskResult, Generated


async def ask(
    call: Call,
    input: Annotated[str, Field(min_length=1, max_length=4000, description="The user's line, as typed.")],
    cell_id: CellId = notebook.MAIN_CELL,
    history: Annotated[
        list[Message] | None, Field(max_length=100, description="The last three messages.")
    ] = None,
    confirm: Confirm = False,
) -> AskResult:
    """Run a line such as `@a.pdf:3-7 explain the cardiac cycle /utworz 10 hard + /flashcards`.

    @ names files or categories. The commands are /utworz (a test),
    /podsumuj, /flashcards, /quiz, /tlumacz and /planuj. With a question they work on its answer; with only
    files, on those; alone, on the last answer. `toolResults` has what each made, `reports` its id and
    evidence, and `errors` any that failed. Follow any `instructions`.
    """
    from steward.study.ask.pipeline import run_line

    return await run_line(call, input, cell_id, (history or [])[-MESSAGES_OF_CONTEXT:], confirm)


async def utworz_test(
    call: Call,
    context: Context,
    questionCount: Count = 5,
    difficulty: Difficulty = "medium",
    language: Language = None,
    course: Label = None,
    category: Label = None,
    confirm: Confirm = False,
) -> Generated:
    """Make and save a multiple-choice test. `evidence` has the pages and quotes."""
    return await _run(
        call, Command("utworz", questionCount, difficulty, language, course, category), context, confirm
    )


async def quiz(
    call: Call,
    context: Context,
    difficulty: Difficulty = "medium",
    language: Language = None,
    confirm: Confirm = False,
) -> Generated:
    """Make and save a quiz of three questions."""
    return await _run(call, Command("quiz", None, difficulty, language), context, confirm)


async def flashcards(
    call: Call, context: Context, cardCount: Count = 10, language: Language = None, confirm: Confirm = False
) -> Generated:
    """Make flashcards and add them to the user's deck."""
    return await _run(call, Command("flashcards", cardCount, language=language), context, confirm)


async def podsumuj(
    call: Call, context: Context, language: Language = None, confirm: Confirm = False
) -> Generated:
    """Summarise in 50 to 100 words. `covers` says which pages were read."""
    return await _run(call, Command("podsumuj", language=language), context, confirm)


async def tlumacz(
    call: Call, context: Context, language: Language = None, confirm: Confirm = False
) -> Generated:
    """Translate a text or @pages, to English by default. If `text` comes back, translate that yourself."""
    return await _run(call, Command("tlumacz", language=language), context, confirm)


async def _run(call: Call, command: Command, context: str, confirmed: bool) -> Generated:
    deadline = anyio.current_time() + call.origin.seconds
    is_text = command.name == "tlumacz"
    by_rules = language_model.configured(call.settings) is None

    def look_up(tx: Transaction) -> tuple[scope.Scope, RuleInputs | None]:
        known = catalogue.load(tx)
        subject = scope.of_context(tx, call.runtime, known, context, literal=is_text)
        return subject, rule_inputs(tx, known, [command], subject) if by_rules else None

    with catalogue.blaming("context"):
        subject, inputs = await call.read(look_up)
    generated = await run_command(call, command, subject, inputs, confirmed, deadline)
    if by_rules:
        await call.write(save_draft, call, command, subject, generated)
    return sizing.fitted(generated, call.origin.room, [] if is_text else subject.passages)


OPERATIONS = [
    Operation(ask, "adds", "Ask the materials", open_world=True),
    Operation(utworz_test, "adds", "Make a test", open_world=True),
    Operation(quiz, "adds", "Make a quiz", open_world=True),
    Operation(flashcards, "adds", "Make flashcards", open_world=True),
    Operation(podsumuj, "adds", "Summarise", open_world=True),
    Operation(tlumacz, "adds", "Translate", open_world=True),
]
