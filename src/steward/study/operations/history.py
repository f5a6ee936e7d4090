"""The history of results, their export, and the record of executions."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select

from steward.core.calls import jobs, paging
from steward.core.calls.call import Call
from steward.core.calls.files import Download
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.i18n.messages import _
from steward.study.ask import sizing
from steward.study.ask.commands import outcome_of
from steward.study.generation.llm import author
from steward.study.line.commands import Name
from steward.study.operations.arguments import Category, ResultId
from steward.study.operations.materials import Deleted
from steward.study.practice import deck, exports, history, pictures, scoring
from steward.study.results import Generated, PastScore, Usage
from steward.study.tables import executions, results

PAGE = 50


class Entry(Result):
    id: str
    command: Name
    title: str
    items: int
    generated_by: str
    pending: bool
    created_at: datetime
    scores: list[PastScore]
    """Latest first."""


class History(Result):
    results: list[Entry]
    next_cursor: str | None


class Execution(Result):
    command: str
    files: list[str]
    generated_by: str
    result_id: str | None
    error: str | None
    input_tokens: int
    output_tokens: int
    created_at: datetime


class Executions(Result):
    executions: list[Execution]
    usage: Usage
    next_cursor: str | None


def list_history(call: Call, cursor: paging.Cursor = None) -> History:
    """List the saved results, with each test's scores."""
    offset = paging.offset_of(cursor)
    newest = (
        select(results).order_by(results.c.created_at.desc(), results.c.id).offset(offset).limit(PAGE + 1)
    )
    entries = [
        Entry(
            **row._asdict(), items=len(Generated(**row.content).items), scores=scoring.past(call.tx, row.id)
        )
        for row in call.tx.all(newest)
    ]
    page, next_cursor = paging.page_of(entries, offset, PAGE)
    return History(results=page, next_cursor=next_cursor)


async def get_result(call: Call, id: ResultId, cursor: paging.Cursor = None) -> Generated:
    """Get a saved result with its answers and evidence, or wait for a pending one."""
    job = await call.read(jobs.find_open, author.JOB, id)
    if job:
        generated = await outcome_of(call, job.payload["plan"]["command"]["name"], job.id, id)
    else:
        generated = await call.read(history.get, id)
    generated.scores = await call.read(scoring.past, id) or None
    return sizing.fitted(generated, call.origin.room, offset=paging.offset_of(cursor))


def delete_result(call: Call, id: ResultId) -> Deleted:
    """Delete a saved result, with the cards that no other result holds."""
    history.delete(call.tx, id)
    jobs.cancel(call.tx, author.JOB, id)
    return Deleted(deleted=id)


def export_result(
    call: Call,
    format: exports.Format,
    id: Annotated[str | None, Field(max_length=100)] = None,
    category: Category = None,
) -> Download:
    """A result as a file. With no id: the whole deck for Anki and Quizlet, else the latest test."""
    reader = call.origin.reader
    deck_title = category or reader.say(_("flashcards"))
    if id:
        generated = history.get(call.tx, id)
    elif format in exports.FOR_CARDS and (whole := deck.as_a_result(call.tx, category, deck_title)).items:
        generated = whole
    else:
        generated = history.latest_test(call.tx)
    carried = [picture for each in generated.evidence for picture in (*each.pictures, *each.answer_pictures)]
    return exports.export(generated, format, reader, pictures.load(call.tx, carried))


def list_executions(call: Call, cursor: paging.Cursor = None) -> Executions:
    """Every question and command that was run, newest first, and the tokens that all of them used."""
    newest = select(executions).order_by(executions.c.created_at.desc(), executions.c.id)
    page, next_cursor = paging.page_of_rows(call.tx, newest, Execution, cursor, PAGE)
    sent, received = call.tx.all(
        select(func.sum(executions.c.input_tokens), func.sum(executions.c.output_tokens))
    )[0]
    usage = Usage(input_tokens=sent or 0, output_tokens=received or 0)
    return Executions(executions=page, usage=usage, next_cursor=next_cursor)


OPERATIONS = [
    Operation(list_history, "reads", "List history"),
    Operation(get_result, "reads", "Get a result"),
    Operation(delete_result, "changes", idempotent=True),
    Operation(export_result, "reads"),
    Operation(list_executions, "reads"),
]
