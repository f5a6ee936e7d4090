"""A user's flashcards, scheduled by FSRS."""

import hashlib
import uuid
from collections.abc import Collection
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, select, true

from steward.core import clock
from steward.core.errors import StewardError, did_you_mean
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Row, Transaction
from steward.core.text import clip, fold
from steward.study.items.checks import comparable
from steward.study.items.citations import Locator
from steward.study.library.catalogue import DEFAULT_CATEGORY
from steward.study.practice import attempts, linking
from steward.study.results import RULES, USER, Evidence, Flashcard, Generated, Source
from steward.study.tables import cards

Rating = Literal["again", "hard", "good", "easy"]


def key_of(question: str, category: str) -> str:
    return hashlib.sha256(f"{category}\n{comparable(question)}".encode()).hexdigest()


def add_cards(tx: Transaction, generated: Generated) -> None:
    """A question that the category already has stays one card, with its id and schedule."""
    corrected = _corrected(tx) if generated.flashcards else {}
    for card, evidence in zip(generated.flashcards or [], generated.evidence, strict=False):
        key = key_of(" ".join([card.questionText, *evidence.pictures]), evidence.category)
        values = {
            "question": card.questionText,
            "answer": card.answerText,
            "source": Source(**vars(evidence)).model_dump(),
            "generated_by": generated.generated_by,
            "pictures": evidence.pictures,
        }
        same = select(cards).where((cards.c.key == key) | (cards.c.id == card.id))
        if (known := corrected.get(key) or tx.first(same)) is None:
            new = {"id": card.id, "key": key, "category": evidence.category}
            tx.insert(cards, [values | new | {"due_at": clock.now(), "created_at": clock.now()}])
            continue
        if known.generated_by == USER:
            generated.add_note(_("Cards that you corrected are kept as you wrote them."))
        if known.generated_by == USER or generated.generated_by == RULES:
            card.questionText, card.answerText = known.question, known.answer
        elif known.id != card.id:
            tx.execute(cards.update().where(cards.c.id == known.id).values(values))
        card.id = evidence.id = known.id


def _corrected(tx: Transaction) -> dict[str, Row]:
    """By the key of the front as it is now. The stored key stays that of the front as it was made."""
    rows = tx.all(select(cards).where(cards.c.generated_by == USER))
    return {key_of(row.question, row.category): row for row in rows}


def fronts(tx: Transaction) -> set[str]:
    """The keys of what the cards ask that were made, written or corrected here."""
    return {*tx.scalars(select(cards.c.key).where(cards.c.bank.is_(None))), *_corrected(tx)}


def as_edited(tx: Transaction, generated: Generated) -> Generated:
    """The result with its cards as they are now."""
    if generated.flashcards:
        rows = {
            row.id: row
            for row in tx.all(select(cards).where(cards.c.id.in_([each.id for each in generated.flashcards])))
        }
        generated.flashcards = [flashcard(rows[each.id]) for each in generated.flashcards if each.id in rows]
        generated.evidence = [each for each in generated.evidence if each.id in rows]
    return generated


def in_category(tx: Transaction, category: str | None) -> ColumnElement[bool]:
    """With those below it."""
    if not category:
        return true()
    known = sorted(tx.scalars(select(cards.c.category).distinct()))
    if chosen := [each for each in known if f"/{fold(category).strip('/')}/" in f"/{fold(each)}/"]:
        return cards.c.category.in_(chosen)
    hint = did_you_mean(category, (each for each in known if each != DEFAULT_CATEGORY))
    raise StewardError("NOT_FOUND", _("No card has that category."), hint, field="category")


def as_a_result(tx: Transaction, category: str | None, title: str) -> Generated:
    rows = tx.all(select(cards).where(in_category(tx, category)).order_by(cards.c.created_at, cards.c.id))
    locator = Locator(tx)
    return Generated(
        command="flashcards",
        title=title,
        generated_by=", ".join(sorted({row.generated_by for row in rows})),
        created_at=clock.now(),
        flashcards=[flashcard(row) for row in rows],
        evidence=[locator.follow(_evidence(row)) for row in rows],
    )


def _evidence(row: Row) -> Evidence:
    return Evidence(
        **row.source, id=row.id, pictures=row.pictures or [], answer_pictures=row.answer_pictures or []
    )


def touched(tx: Transaction) -> set[str]:
    """The cards that the user has reviewed or corrected."""
    is_touched = cards.c.memory.is_not(None) | (cards.c.generated_by == USER)
    return set(tx.scalars(select(cards.c.id).where(is_touched)))


def flashcard(row: Row) -> Flashcard:
    return Flashcard(id=row.id, questionText=row.question, answerText=row.answer)


def get(tx: Transaction, card_id: str) -> Row:
    if row := tx.first(select(cards).where(cards.c.id == card_id)):
        return row
    raise StewardError(
        "NOT_FOUND",
        by_audience(f"There is no card {clip(card_id, 40)!r}.", page=_("That card is gone.")),
        "due_cards gives their ids.",
        terminal="steward study review --json gives their ids.",
        page=_("Open the page again."),
        field="id",
    )


def write(tx: Transaction, question: str, answer: str, category: str) -> Row:
    """A card of the user's own. The very same card again is the first one."""
    if (twin := _asking(tx, question, category)) and twin.answer == answer:
        return twin
    if twin:
        raise _asked_already()
    card_id = str(uuid.uuid4())
    row = {"id": card_id, "key": card_id, "question": question, "answer": answer, "category": category}
    made = {
        "generated_by": USER,
        "source": Source.nowhere(category).model_dump(),
        "linked_to": linking.NOTHING_YET,
    }
    tx.insert(cards, [row | made | {"due_at": clock.now(), "created_at": clock.now()}])
    return get(tx, card_id)


def _asking(tx: Transaction, question: str, category: str) -> Row | None:
    key = key_of(question, category)
    return _corrected(tx).get(key) or tx.first(
        select(cards).where(cards.c.key == key, cards.c.generated_by != USER)
    )


def _asked_already() -> StewardError:
    return StewardError(
        "CONFLICT", _("Another card asks that already."), _("Edit or delete that one."), field="questionText"
    )


def edit(tx: Transaction, card_id: str, question: str, answer: str) -> Row:
    """An empty side stays as it is."""
    row = get(tx, card_id)
    twin = _asking(tx, question, row.category) if question and question != row.question else None
    if twin and twin.id != card_id:
        raise _asked_already()
    changes = {"question": question or row.question, "answer": answer or row.answer}
    if changes != {"question": row.question, "answer": row.answer}:
        tx.execute(cards.update().where(cards.c.id == card_id).values(**changes, generated_by=USER))
    return get(tx, card_id)


def remove(tx: Transaction, card_ids: Collection[str]) -> None:
    tx.execute(cards.delete().where(cards.c.id.in_(card_ids)))


def review(
    tx: Transaction, card: Row, rating: Rating, showing: int | None, latest: datetime | None
) -> datetime:
    """Returns when the card is next due, which is not after `latest`."""
    import fsrs

    reviews = card.reviews or 0
    if showing not in (None, reviews):
        raise StewardError(
            "CONFLICT",
            _("This card has been graded since it was shown. The first grade stands."),
            "Get the cards again.",
            page=_("Go on to the next card."),
            field="showing",
        )
    memory = fsrs.Card.from_dict(card.memory) if card.memory else fsrs.Card(card_id=0, due=card.due_at)
    memory = fsrs.Scheduler().review_card(memory, fsrs.Rating[rating.capitalize()], clock.now())[0]
    due_at = min(memory.due, latest or memory.due)
    changes = {"memory": memory.to_dict(), "due_at": due_at, "reviews": reviews + 1}
    tx.execute(cards.update().where(cards.c.id == card.id).values(changes))
    attempts.note(tx, card.id, rating, rating != "again", Source(**card.source))
    return due_at
