"""Running a whole input line: the question first, then each command.

With no model, that is one read, the rules' work outside any transaction, and one write.
"""

from dataclasses import dataclass, field
from uuid import uuid4

import anyio

from steward.core import clock
from steward.core.ai import language_model
from steward.core.ai.language_model import LanguageModel
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Transaction
from steward.core.text import clip
from steward.study.ask import handover, notebook, planning, sizing
from steward.study.ask.answer import (
    MOST_PASSAGES,
    PASSAGES_SHOWN,
    Answer,
    Message,
    Retrieved,
    by_model,
    by_rules,
    retrieve,
)
from steward.study.ask.commands import RuleInputs, rule_inputs, run_command, save_draft
from steward.study.documents.language import detect
from steward.study.generation.llm import budget
from steward.study.library import catalogue
from steward.study.line import parser
from steward.study.line.commands import PLAN, Command
from steward.study.line.parser import Line
from steward.study.practice import history
from steward.study.results import (
    RULES,
    AskResult,
    Citation,
    Excerpt,
    Failure,
    Generated,
    Report,
    Source,
    Usage,
)
from steward.study.scope import LONGEST_TITLE, Scope, asks_for_an_overview, of_files, of_text

MOST_SOURCES = 10


@dataclass
class _Run:
    line: Line
    author: str
    answer: Answer = field(default_factory=lambda: Answer(""))
    scope: Scope | None = None
    """What the commands work on."""
    found: Retrieved | None = None
    """Set where the line asks a question."""
    inputs: RuleInputs | None = None

    def set_answer(self, answer: Answer, found: Retrieved) -> None:
        self.answer, self.found = answer, found
        title = clip(self.line.question, LONGEST_TITLE)
        self.scope = Scope(title, found.language, answer.passages, answer.text) if answer.passages else None


async def run_line(call: Call, text: str, cell_id: str, earlier: list[Message], confirmed: bool) -> AskResult:
    deadline = anyio.current_time() + call.origin.seconds
    model = language_model.configured(call.settings)
    with catalogue.blaming("input"):
        run = await call.read(_look_up, call, model, text, cell_id, earlier)
    if model and run.found and run.found.nearest:
        run.set_answer(await _answer_by_model(call, model, run.line, run.found, earlier), run.found)
    result = _answered(run)
    if run.line.exam is not None:
        with catalogue.blaming("input"):
            today = await call.write(planning.run, run.line)
        result.answer, result.found, result.toolResults[PLAN] = planning.in_words(today), True, today
    if run.found and not model:
        shown = run.found.nearest if call.origin.can_write_prose else run.found.relevant
        result.passages = [Excerpt(**vars(each)) for each in shown[:MOST_PASSAGES]]
    if model and run.line.commands:
        # The caller may leave while the model works.
        await call.write(_save_cell, cell_id, text, result, run)

    outputs: dict[Command, Generated] = {}
    for command in run.line.commands:
        try:
            if run.scope is None:
                raise _nothing_to_work_on(command)
            outputs[command] = await run_command(
                call, command, run.scope, run.inputs, confirmed, deadline, cell_id
            )
        except StewardError as error:
            result.errors[command.name] = Failure(code=error.code, message=error.message, field=error.field)

    def save(tx: Transaction) -> None:
        if run.found and not run.answer.usage:
            history.record(tx, "ask", run.line.resources, RULES)
        for command, generated in outputs.items():
            if run.scope and not model:
                save_draft(tx, call, command, run.scope, generated)
            _add(result, generated)
        _save_cell(tx, cell_id, text, result, run)

    await call.write(save)
    if call.origin.can_write_prose:
        _gather_instructions(result)
    sources = run.scope.passages if run.scope and result.commands != ["tlumacz"] else []
    return sizing.fitted(result, call.origin.room, sources)


def _look_up(
    tx: Transaction, call: Call, model: LanguageModel | None, text: str, cell_id: str, earlier: list[Message]
) -> _Run:
    """All that the line needs of the user's data. A model, if set, then replaces the rules' answer."""
    known = catalogue.load(tx)
    line = parser.parse(text, known)
    if line.resources:
        files = clip(", ".join(f"@{file}" for file in line.resources), 200)
        call.progress(0, message=_("Using {files}", files=files))
    run = _Run(line, model.name if model else RULES)
    if line.exam is not None and not line.commands:
        run.author = RULES
    elif line.text:
        run.scope = of_text(line.text)
    elif line.selections and asks_for_an_overview(line.question) and not (earlier and line.question):
        line.commands = line.commands or [Command("podsumuj")]
        run.scope = of_files(tx, line.selections, detect(line.question))
    elif line.question:
        found = retrieve(tx, call.runtime, line.question, line.selections, earlier)
        most_sources = MOST_PASSAGES if line.commands else PASSAGES_SHOWN
        run.set_answer(by_rules(line.question, found, most_sources), found)
    elif line.commands:
        run.scope, last = notebook.last_response(tx, known, cell_id)
        run.answer, run.author = Answer(last.answer, last.citations), last.generated_by
    else:
        raise StewardError(
            "VALIDATION_ERROR", _("The line is empty."), _("Ask a question, or name an @file or a /command.")
        )
    if run.scope and not model:
        run.inputs = rule_inputs(tx, known, line.commands, run.scope)
    return run


async def _answer_by_model(
    call: Call, model: LanguageModel, line: Line, found: Retrieved, earlier: list[Message]
) -> Answer:
    """Its tokens are recorded at once, since the caller may leave while the commands run."""
    await call.write(budget.spend, call.caller, "ask")
    try:
        answer = await by_model(call, model, line.question, found, earlier)
    except StewardError as error:
        await call.write(history.record, "ask", line.resources, model.name, error=error.code)
        raise
    await call.write(
        history.record, "ask", line.resources, model.name, **(answer.usage or Usage()).model_dump()
    )
    return answer


def _answered(run: _Run) -> AskResult:
    return AskResult(
        question=run.line.question,
        resources=run.line.resources,
        commands=run.line.command_names,
        answer=run.answer.text,
        found=run.scope is not None,
        sources=run.answer.sources,
        generated_by=run.author,
        usage=run.answer.usage,
        is_cut=run.answer.is_cut or None,
    )


def _nothing_to_work_on(command: Command) -> StewardError:
    cause = by_audience(
        f"/{command.name} has no answer to work on.", page=_("There is no answer to work on.")
    )
    return StewardError("NOT_FOUND", cause, _("Try other words."), field="input")


def _add(result: AskResult, generated: Generated) -> None:
    result.toolResults[generated.command] = generated.text or generated.value
    result.reports[generated.command] = Report(**vars(generated) | {"text": None})
    result.answer = result.answer or generated.summary or ""
    if not result.sources:
        cited = enumerate(generated.evidence[:MOST_SOURCES], 1)
        result.sources = [Citation(**vars(Source(**vars(each))), number=number) for number, each in cited]


def _save_cell(tx: Transaction, cell_id: str, content: str, result: AskResult, run: _Run) -> None:
    """A line that has made nothing leaves the cell's response as it is. A note moves to a new cell."""
    reports = result.reports.values()
    has_made_something = (
        run.found or PLAN in result.toolResults or any(each.id or each.instructions for each in reports)
    )
    cell = notebook.find(tx, cell_id)
    if cell and cell.type == "note" and cell.content:
        notebook.save(tx, str(uuid4()), type="note", content=cell.content)
    elif cell and cell.response and not has_made_something:
        return
    saved = {name: report.id for name, report in result.reports.items() if report.id}
    response = notebook.Response(
        answer=result.answer,
        sources=list(dict.fromkeys(each.citation for each in result.sources)),
        citations=result.sources,
        timestamp=clock.now(),
        toolResults={name: result.toolResults[name] for name in (*saved, PLAN) if name in result.toolResults},
        resultIds=saved,
        generated_by=result.generated_by,
    )
    values = {"response": response.as_data(), "basis": notebook.scope_as_data(run.scope)}
    notebook.save(tx, cell_id, type="rag", content=content, resources=result.resources, **values)


def _gather_instructions(result: AskResult) -> None:
    """An assistant finds them all in one place."""
    tasks = [handover.ANSWER] if result.passages is not None else []
    for name, report in result.reports.items():
        if report.instructions:
            tasks.append(f"For /{name}: {report.instructions}")
            report.instructions = None
    result.instructions = "\n".join(tasks) or None
