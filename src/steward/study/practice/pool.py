"""Everything that the student can be asked: the deck, imported questions, and those of saved tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from steward.core.storage.database import Row, Transaction
from steward.study.items import checks
from steward.study.line.commands import TESTS
from steward.study.practice import attempts
from steward.study.practice.attempts import Try
from steward.study.results import IMPORTED, Evidence, Option, Question, QuestionData, Source
from steward.study.tables import cards, questions, results

Posed = tuple[Question, Evidence]


@dataclass(frozen=True)
class Item:
    id: str
    is_card: bool
    category: str
    bank: str | None
    source: Source
    tries: Sequence[Try]
    """Oldest first."""
    due_at: datetime | None = None

    @property
    def is_missed(self) -> bool:
        return bool(self.tries) and not self.tries[-1].correct


def items(tx: Transaction) -> list[Item]:
    """Each kind in the order in which it came."""
    tries, found = attempts.by_item(tx), []
    for table, extra in ((cards, [cards.c.due_at]), (questions, [])):
        listing = select(table.c.id, table.c.category, table.c.bank, table.c.source, *extra)
        for item_id, category, bank, source, *due_at in tx.all(
            listing.order_by(table.c.created_at, table.c.id)
        ):
            found.append(
                Item(item_id, table is cards, category, bank, Source(**source), tries[item_id], *due_at)
            )
    made = made_questions(tx)
    return found + [
        Item(each.id, False, source.category, None, source, tries[each.id]) for each, source in made
    ]


def made_questions(tx: Transaction) -> Iterator[Posed]:
    """Each once, though several tests may ask it."""
    tests = select(results.c.content).where(results.c.command.in_(TESTS), results.c.drawn.is_(None))
    seen = set()
    for content in tx.scalars(tests.order_by(results.c.created_at)):
        for question, evidence in zip(content["questions"], content["evidence"], strict=True):
            data = question["data"]
            keys = sorted(each["option"] for each in data["answers"] if each["isCorrect"])
            if (wording := (data["question"], *keys, *evidence.get("pictures", []))) not in seen:
                seen.add(wording)
                marked = evidence | {"id": question["id"], "generated_by": content["generated_by"]}
                yield Question(**question), Evidence(**marked)


def posed(tx: Transaction, ids: Sequence[str]) -> list[Posed]:
    found = {row.id: _imported(row) for row in tx.all(select(questions).where(questions.c.id.in_(ids)))}
    if len(found) < len(ids):
        found |= {question.id: (question, evidence) for question, evidence in made_questions(tx)}
    return [found[each] for each in ids]


def _imported(row: Row) -> Posed:
    options = [Option(option=text, isCorrect=is_key) for text, is_key in row.options]
    data = QuestionData(question=row.question, answers=options)
    evidence = Evidence(
        **row.source,
        id=row.id,
        generated_by=IMPORTED,
        explanation=row.explanation or None,
        pictures=row.pictures,
        is_ordered=row.is_ordered or None,
    )
    return checks.question_of(row.id, data, row.category, row.created_at), evidence
