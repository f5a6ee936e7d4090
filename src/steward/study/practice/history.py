"""Saved results, and the record of each execution."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.core.text import clip
from steward.study.items.citations import Locator
from steward.study.line.commands import TESTS, Name
from steward.study.practice import deck, pictures
from steward.study.results import Generated, Usage
from steward.study.tables import executions, results

RECENT_RESULTS = 30


def blank(command: Name, title: str, generated_by: str) -> Generated:
    return Generated(
        command=command,
        title=title,
        generated_by=generated_by,
        created_at=clock.now(),
        questions=[] if command in TESTS else None,
        flashcards=[] if command == "flashcards" else None,
    )


def save(tx: Transaction, generated: Generated, finished_parts: Sequence[str] = ()) -> None:
    """Gives the result its id, and its cards the ids that they have in the deck."""
    generated.id = generated.id or new_id()
    deck.add_cards(tx, generated)
    columns = generated.model_dump(
        include={"id", "command", "title", "generated_by", "pending", "created_at", "drawn"}
    )
    tx.put(results, **columns, content=generated.as_data(), finished_parts=list(finished_parts))


def find(tx: Transaction, result_id: str) -> Generated | None:
    content = tx.scalar(select(results.c.content).where(results.c.id == result_id))
    if not content:
        return None
    generated = deck.as_edited(tx, Generated.from_data(content))
    generated.evidence = list(map(Locator(tx).follow, generated.evidence))
    return generated


def get(tx: Transaction, result_id: str) -> Generated:
    if generated := find(tx, result_id):
        return generated
    raise StewardError(
        "NOT_FOUND",
        by_audience(f"There is no result {clip(result_id, 40)!r}.", page=_("That result is gone.")),
        "The history lists their ids.",
        terminal="steward study history lists their ids.",
        page=_("Choose another in History."),
        field="id",
    )


def latest_test(tx: Transaction) -> Generated:
    newest = select(results.c.id).where(results.c.command.in_(TESTS)).order_by(results.c.created_at.desc())
    if result_id := tx.scalar(newest.limit(1)):
        return get(tx, result_id)
    raise StewardError("NOT_FOUND", _("No test is saved yet."), _("Make one with /utworz."))


def delete(tx: Transaction, result_id: str, *, keep_touched: bool = False) -> None:
    """A card goes with the last result that holds it."""
    mine = {card.id for card in get(tx, result_id).flashcards or []}
    tx.execute(results.delete().where(results.c.id == result_id))
    if mine:
        others = tx.scalars(select(results.c.content).where(results.c.command == "flashcards"))
        mine -= {card["id"] for content in others for card in content["flashcards"]}
        deck.remove(tx, mine - (deck.touched(tx) if keep_touched else set()))
    pictures.sweep(tx)


def quotes_used(tx: Transaction, command: Name) -> set[str]:
    """So that asking again brings new items."""
    recent = (
        select(results.c.content).where(results.c.command == command).order_by(results.c.created_at.desc())
    )
    return {
        each["quote"] for content in tx.scalars(recent.limit(RECENT_RESULTS)) for each in content["evidence"]
    }


def record(tx: Transaction, /, command: str, files: Sequence[str], generated_by: str, **outcome: Any) -> str:
    """The question is left out: a cell keeps only its last one."""
    execution_id = new_id()
    tx.execute(
        executions.insert().values(
            id=execution_id,
            command=command,
            files=files,
            generated_by=generated_by,
            created_at=clock.now(),
            **outcome,
        )
    )
    return execution_id


def amend(tx: Transaction, execution_id: str, usage: Usage | None, **outcome: Any) -> None:
    tokens = (usage or Usage()).model_dump()
    tx.execute(executions.update().where(executions.c.id == execution_id).values(**tokens, **outcome))
