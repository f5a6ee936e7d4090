"""Running a whole input line: the question first, then each command."""

from typing import Any

import anyio
from pydantic import Field

from steward.core import clock
from steward.core.ai import language_model
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Omissible, Result
from steward.core.errors import Code, StewardError
from steward.core.storage.database import Transaction
from steward.core.text import clip
from steward.study import answering, basis, handover, history, line, notebook, running
from steward.study.answering import Answer, Message
from steward.study.basis import Basis
from steward.study.commands import Command
from steward.study.items.shapes import RULES, Citation, Excerpt, Made, Report, Source, Usage
from steward.study.language import detect
from steward.study.library import catalogue
from steward.study.line import Line
from steward.study.writing import budget

MOST_SOURCES = 10


class Failure(Result):
    code: Code
    message: str


class Asked(Result):
    question: str
    resources: list[str]
    commands: list[str]
    answer: str
    found: bool
    sources: list[Citation]
    toolResults: dict[str, Any] = Field(default_factory=dict)
    reports: dict[str, Report] = Field(default_factory=dict)
    errors: dict[str, Failure] = Field(default_factory=dict)
    generated_by: str
    usage: Omissible[Usage] = None
    instructions: Omissible[str] = None
    passages: Omissible[list[Excerpt]] = None


async def run_line(call: Call, text: str, cell_id: str, earlier: list[Message], confirmed: bool) -> Asked:
    deadline = anyio.current_time() + call.origin.seconds
    parsed = await call.read(lambda tx: line.parse(text, catalogue.load(tx)))
    if parsed.resources:
        call.progress(0, message=f"Using {clip(', '.join(f'@{file}' for file in parsed.resources), 200)}")
    asked, subject = await _answer(call, parsed, cell_id, earlier)
    for command in parsed.commands:
        try:
            if subject is None:
                raise StewardError("NOT_FOUND", f"/{command.name} has no answer to work on. Try other words.")
            _add(asked, await running.run(call, command, subject, confirmed=confirmed, deadline=deadline))
        except StewardError as error:
            asked.errors[command.name] = Failure(code=error.code, message=error.message)
    await call.write(_keep, cell_id, text, asked, subject)
    if call.origin.via == "mcp":
        _fit_for_an_assistant(asked, subject)
    return asked


async def _answer(
    call: Call, parsed: Line, cell_id: str, earlier: list[Message]
) -> tuple[Asked, Basis | None]:
    """The answer, and what the commands are to work on."""
    model = language_model.configured(call.settings)
    author, passages = model.name if model else RULES, None
    subject: Basis | None
    if (
        parsed.selections
        and basis.asks_for_an_overview(parsed.question)
        and not (earlier and parsed.question)
    ):
        parsed.commands = parsed.commands or [Command("podsumuj")]
        subject = await call.read(
            lambda tx: basis.of_files(call.within(tx), parsed.selections, detect(parsed.question))
        )
        answer = Answer("")
    elif parsed.question:
        answer, subject, passages = await _answer_question(call, parsed, earlier)
    elif parsed.commands:
        subject, last = await call.read(lambda tx: notebook.last_response(call.within(tx), cell_id))
        answer, author = Answer(last.answer, last.citations), last.generated_by
    else:
        raise StewardError(
            "VALIDATION_ERROR", "The line is empty. Ask a question, or name an @file or a /command."
        )
    asked = Asked(
        question=parsed.question,
        resources=parsed.resources,
        commands=[command.name for command in parsed.commands],
        answer=answer.text,
        found=subject is not None,
        sources=answer.sources,
        generated_by=author,
        usage=answer.usage,
        passages=passages,
    )
    return asked, subject


async def _answer_question(
    call: Call, parsed: Line, earlier: list[Message]
) -> tuple[Answer, Basis | None, list[Excerpt] | None]:
    question, model = parsed.question, language_model.configured(call.settings)
    found = await call.read(
        lambda tx: answering.retrieve(call.within(tx), question, parsed.selections, earlier)
    )
    nearest = [*found.relevant, *found.others]
    language = detect(question) or (detect(nearest[0].text) if nearest else None) or "en"
    if model and nearest:
        await call.write(budget.spend, call.caller, "ask")
        try:
            answer = await answering.by_model(call, model, question, found, earlier, language)
        except StewardError as error:
            await call.write(history.record, "ask", parsed.resources, model.name, error=error.code)
            raise
    else:
        most_sources = answering.MOST_PASSAGES if parsed.commands else answering.PASSAGES_SHOWN
        answer = answering.by_rules(question, found, most_sources, language)
    tokens = (answer.usage or Usage()).model_dump()
    await call.write(
        history.record, "ask", parsed.resources, model.name if model and nearest else RULES, **tokens
    )
    subject = Basis(clip(question, basis.LONGEST_TITLE), language, answer.passages, answer.text)
    shown = nearest if call.origin.via == "mcp" else found.relevant
    passages = None if model else [Excerpt(**vars(each)) for each in shown[: answering.MOST_PASSAGES]]
    return answer, subject if answer.passages else None, passages


def _add(asked: Asked, made: Made) -> None:
    asked.toolResults[made.command] = made.text or made.value
    asked.reports[made.command] = Report(**vars(made) | {"text": None})
    asked.answer = asked.answer or made.summary or ""
    if not asked.sources:
        cited = enumerate(made.evidence[:MOST_SOURCES], 1)
        asked.sources = [Citation(**vars(Source(**vars(each))), number=number) for number, each in cited]


def _keep(tx: Transaction, cell_id: str, content: str, asked: Asked, subject: Basis | None) -> None:
    saved = {name: report.id for name, report in asked.reports.items() if report.id}
    response = notebook.Response(
        answer=asked.answer,
        sources=list(dict.fromkeys(each.citation for each in asked.sources)),
        citations=asked.sources,
        timestamp=clock.now(),
        toolResults={name: asked.toolResults[name] for name in saved},
        resultIds=saved,
        generated_by=asked.generated_by,
    )
    values = {"response": response.model_dump(mode="json"), "basis": notebook.remembered(subject)}
    notebook.save(tx, cell_id, type="rag", content=content, resources=asked.resources, **values)


def _fit_for_an_assistant(asked: Asked, subject: Basis | None) -> None:
    """Items come first, then their evidence, which get_result has too, and then passages."""
    tasks = [handover.ANSWER] if asked.passages is not None else []
    tasks += [
        f"For /{name}: {each.instructions}" for name, each in asked.reports.items() if each.instructions
    ]
    asked.instructions = "\n".join(tasks) or None
    passages, asked.passages = asked.passages, None
    for report in asked.reports.values():
        report.instructions = None
    for report in sorted(asked.reports.values(), key=lambda report: -len(report.evidence)):
        if _room(asked) < (4_000 if tasks else 0) and report.evidence:
            report.evidence = []
            report.notes.append(f"The evidence did not fit here: get_result has it, under id {report.id}.")
    room = min(_room(asked), handover.PASSAGE_CHARACTERS)
    if passages is not None:
        asked.passages = paging.fitting(passages, room)
    elif tasks and subject and asked.commands != ["tlumacz"]:
        asked.passages = handover.excerpts(subject.passages, room)


def _room(asked: Asked) -> int:
    return paging.PAGE_CHARACTERS - len(asked.model_dump_json())
