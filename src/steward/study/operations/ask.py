"""`ask`, and the five commands as tools."""

from typing import Annotated

import anyio
from pydantic import Field

from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.study import scope
from steward.study.ask import handover, notebook
from steward.study.ask.answer import MESSAGES_OF_CONTEXT, Message
from steward.study.ask.commands import run_command
from steward.study.ask.pipeline import AskResult, run_line
from steward.study.line.commands import Command
from steward.study.operations.arguments import CellId, Confirm, Context, Count, Difficulty, Label, Language
from steward.study.results import Generated


async def ask(
    call: Call,
    input: Annotated[str, Field(min_length=1, max_length=4000, description="The user's line, as typed.")],
    cell_id: CellId = notebook.MAIN_CELL,
    history: Annotated[
        list[Message] | None, Field(max_length=100, description="Earlier messages. The last three are used.")
    ] = None,
    confirm: Confirm = False,
) -> AskResult:
    """Run a line such as `@anatomy.pdf explain the cardiac cycle /utworz 10 hard + /flashcards`.

    @ names files or categories, with pages as `@anatomy.pdf:3-7`. The commands are /utworz (a test),
    /podsumuj, /flashcards, /quiz and /tlumacz. With a question they work on its answer and sources; with only
    files, on those; alone, on the last answer. `toolResults` has what each made, `reports` its id and
    evidence, and `errors` any that failed. If the result has `instructions`, follow them.
    """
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
    """Make and save a multiple-choice test, in Wolfmed's JSON. `evidence` has the pages and quotes."""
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
    subject = await call.read(lambda tx: scope.of_context(call.within(tx), context, literal=is_text))
    generated = await run_command(call, command, subject, confirmed=confirmed, deadline=deadline)
    if call.origin.via == "mcp":
        generated = generated.page(0, paging.PAGE_CHARACTERS - (6_000 if generated.instructions else 0))
        if generated.instructions and not is_text:
            room = min(paging.PAGE_CHARACTERS - len(generated.model_dump_json()), handover.PASSAGE_CHARACTERS)
            generated.passages = handover.excerpts(subject.passages, room)
    return generated


OPERATIONS = [
    Operation(ask, "adds", "Ask the materials", open_world=True),
    Operation(utworz_test, "adds", "Make a test", open_world=True),
    Operation(quiz, "adds", "Make a quiz", open_world=True),
    Operation(flashcards, "adds", "Make flashcards", open_world=True),
    Operation(podsumuj, "adds", "Summarise", open_world=True),
    Operation(tlumacz, "adds", "Translate", open_world=True),
]
