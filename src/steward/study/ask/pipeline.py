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
from steward.study import scope
from steward.study.ask import handover, notebook
from steward.study.ask.answer import (
    MOST_PASSAGES,
    PASSAGES_SHOWN,
    Answer,
    Message,
    by_model,
    by_rules,
    retrieve,
)
from steward.study.ask.commands import run_command
from steward.study.documents.language import detect
from steward.study.generation.llm import budget
from steward.study.library import catalogue
from steward.study.line import parser
from steward.study.line.commands import Command
from steward.study.line.parser import Line
from steward.study.practice import history
from steward.study.results import RULES, Citation, Excerpt, Generated, Report, Source, Usage
from steward.study.scope import Scope

MOST_SOURCES = 10


class Failure(Result):
    code: Code
    message: str


class AskResult(Result):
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


async def run_line(call: Call, text: str, cell_id: str, earlier: list[Message], confirmed: bool) -> AskResult:
    deadline = anyio.current_time() + call.origin.seconds
    parsed = await call.read(lambda tx: parser.parse(text, catalogue.load(tx)))
    if parsed.resources:
        call.progress(0, message=f"Using {clip(', '.join(f'@{file}' for file in parsed.resources), 200)}")
    result, subject = await _answer(call, parsed, cell_id, earlier)
    for command in parsed.commands:
        try:
            if subject is None:
                raise StewardError("NOT_FOUND", f"/{command.name} has no answer to work on. Try other words.")
            _add(result, await run_command(call, command, subject, confirmed=confirmed, deadline=deadline))
        except StewardError as error:
            result.errors[command.name] = Failure(code=error.code, message=error.message)
    await call.write(_save_cell, cell_id, text, result, subject)
    if call.origin.via == "mcp":
        _fit_for_an_assistant(result, subject)
    return result


async def _answer(
    call: Call, parsed: Line, cell_id: str, earlier: list[Message]
) -> tuple[AskResult, Scope | None]:
    """The answer, and what the commands are to work on."""
    model = language_model.configured(call.settings)
    author, passages = model.name if model else RULES, None
    subject: Scope | None
    if (
        parsed.selections
        and scope.asks_for_an_overview(parsed.question)
        and not (earlier and parsed.question)
    ):
        parsed.commands = parsed.commands or [Command("podsumuj")]
        subject = await call.read(
            lambda tx: scope.of_files(call.within(tx), parsed.selections, detect(parsed.question))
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
    result = AskResult(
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
    return result, subject


async def _answer_question(
    call: Call, parsed: Line, earlier: list[Message]
) -> tuple[Answer, Scope | None, list[Excerpt] | None]:
    question, model = parsed.question, language_model.configured(call.settings)
    found = await call.read(lambda tx: retrieve(call.within(tx), question, parsed.selections, earlier))
    nearest = [*found.relevant, *found.others]
    language = detect(question) or (detect(nearest[0].text) if nearest else None) or "en"
    if model and nearest:
        await call.write(budget.spend, call.caller, "ask")
        try:
            answer = await by_model(call, model, question, found, earlier, language)
        except StewardError as error:
            await call.write(history.record, "ask", parsed.resources, model.name, error=error.code)
            raise
    else:
        most_sources = MOST_PASSAGES if parsed.commands else PASSAGES_SHOWN
        answer = by_rules(question, found, most_sources, language)
    tokens = (answer.usage or Usage()).model_dump()
    await call.write(
        history.record, "ask", parsed.resources, model.name if model and nearest else RULES, **tokens
    )
    subject = Scope(clip(question, scope.LONGEST_TITLE), language, answer.passages, answer.text)
    shown = nearest if call.origin.via == "mcp" else found.relevant
    passages = None if model else [Excerpt(**vars(each)) for each in shown[:MOST_PASSAGES]]
    return answer, subject if answer.passages else None, passages


def _add(result: AskResult, generated: Generated) -> None:
    result.toolResults[generated.command] = generated.text or generated.value
    result.reports[generated.command] = Report(**vars(generated) | {"text": None})
    result.answer = result.answer or generated.summary or ""
    if not result.sources:
        cited = enumerate(generated.evidence[:MOST_SOURCES], 1)
        result.sources = [Citation(**vars(Source(**vars(each))), number=number) for number, each in cited]


def _save_cell(tx: Transaction, cell_id: str, content: str, result: AskResult, subject: Scope | None) -> None:
    saved = {name: report.id for name, report in result.reports.items() if report.id}
    response = notebook.Response(
        answer=result.answer,
        sources=list(dict.fromkeys(each.citation for each in result.sources)),
        citations=result.sources,
        timestamp=clock.now(),
        toolResults={name: result.toolResults[name] for name in saved},
        resultIds=saved,
        generated_by=result.generated_by,
    )
    values = {"response": response.model_dump(mode="json"), "basis": notebook.scope_as_data(subject)}
    notebook.save(tx, cell_id, type="rag", content=content, resources=result.resources, **values)


def _fit_for_an_assistant(result: AskResult, subject: Scope | None) -> None:
    """Items come first, then their evidence, which get_result has too, and then passages."""
    tasks = [handover.ANSWER] if result.passages is not None else []
    tasks += [
        f"For /{name}: {each.instructions}" for name, each in result.reports.items() if each.instructions
    ]
    result.instructions = "\n".join(tasks) or None
    passages, result.passages = result.passages, None
    for report in result.reports.values():
        report.instructions = None
    for report in sorted(result.reports.values(), key=lambda report: -len(report.evidence)):
        if _room(result) < (4_000 if tasks else 0) and report.evidence:
            report.evidence = []
            report.notes.append(f"The evidence did not fit here: get_result has it, under id {report.id}.")
    room = min(_room(result), handover.PASSAGE_CHARACTERS)
    if passages is not None:
        result.passages = paging.fitting(passages, room)
    elif tasks and subject and result.commands != ["tlumacz"]:
        result.passages = handover.excerpts(subject.passages, room)


def _room(result: AskResult) -> int:
    return paging.PAGE_CHARACTERS - len(result.model_dump_json())
