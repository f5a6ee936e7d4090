"""The job that suggests, for each imported or self-written item, the passage that best explains it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Table, bindparam, func, select

from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.runtime import Runtime
from steward.core.storage import preferences
from steward.core.storage.database import Row, Transaction
from steward.study.items import flaws
from steward.study.items.quotes import best_quote
from steward.study.library import catalogue
from steward.study.results import Source
from steward.study.tables import cards, questions

JOB = "study.link"
NOTHING_YET = ""
"""In `linked_to`, which otherwise has the version of the materials that were searched."""
ITEMS_PER_STEP = 100
LONGEST_QUERY = 600


def start(tx: Transaction) -> str | None:
    """None if every item has been looked up in the materials as they are."""
    return jobs.start(tx, JOB, {}, key="all") if _count_waiting(tx) else None


async def run_job(call: Call, job: jobs.Job) -> None:
    done, total = 0, await call.read(_count_waiting)
    while step := await call.read(_next_step, call.runtime):
        call.progress(done, max(done, total), "Linking questions to pages")
        await call.write(_store, *step)
        done += len(step[1])


def _waits(tx: Transaction, table: Table) -> ColumnElement[bool]:
    """A card that has a quote of its own has NULL there, and so never waits."""
    return table.c.linked_to != _version(tx)


def _version(tx: Transaction) -> str:
    return preferences.get(tx, catalogue.VERSION) or NOTHING_YET


def _count_waiting(tx: Transaction) -> int:
    counts = (select(func.count()).select_from(each).where(_waits(tx, each)) for each in (questions, cards))
    return sum(map(tx.scalar, counts))


def _next_step(tx: Transaction, runtime: Runtime) -> tuple[Table, list[dict[str, Any]]] | None:
    version = _version(tx)
    for table in (questions, cards):
        if rows := tx.all(select(table).where(_waits(tx, table)).limit(ITEMS_PER_STEP)):
            return table, [
                {"item": row.id, "source": _suggestion(tx, runtime, row).model_dump(), "linked_to": version}
                for row in rows
            ]
    return None


def _suggestion(tx: Transaction, runtime: Runtime, row: Row) -> Source:
    """By keywords: embedding thousands of questions would take many minutes."""
    from steward.study.search.retrieval import search

    claim = " ".join([row.question, *_right_answers(row)])[:LONGEST_QUERY]
    if passages := search(tx, runtime, claim, [], 1, by_meaning=False).relevant:
        return best_quote(claim, passages[0]).model_copy(update={"suggested": True})
    return Source.nowhere(row.category)


def _right_answers(row: Row) -> Sequence[str]:
    if not hasattr(row, "options"):
        return [row.answer]
    keys = [text for text, is_key in row.options if is_key]
    if any(map(flaws.is_catch_all, keys)):
        return [text for text, is_key in row.options if not is_key]
    return keys


def _store(tx: Transaction, table: Table, links: list[dict[str, Any]]) -> None:
    tx.execute(table.update().where(table.c.id == bindparam("item")), links)
