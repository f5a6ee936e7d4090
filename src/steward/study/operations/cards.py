"""The deck: reviewing, listing, writing and correcting cards."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints
from sqlalchemy import func, select

from steward.core import clock
from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.storage.database import Row, Transaction
from steward.core.text import fold
from steward.study.banks.entries import LONGEST_TEXT
from steward.study.items.citations import Locator
from steward.study.library import catalogue
from steward.study.operations.arguments import CardId, Category, Limit, PlanId
from steward.study.operations.materials import Deleted
from steward.study.planning import plans
from steward.study.planning.day import Day
from steward.study.practice import attempts, deck, linking, pictures
from steward.study.results import Flashcard, PictureIds, Source
from steward.study.tables import cards

CARDS_ON_A_PAGE = 50

Which = Literal["due", "today", "misses", "drill"]
Side = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_TEXT)]
Front = Annotated[Side, Field(description="The front.")]
Back = Annotated[Side, Field(description="The back.")]


class DueCard(Flashcard):
    source: Source
    generated_by: str
    is_new: bool
    category: str
    showing: int
    """How often it has been graded."""
    due_at: datetime
    pictures: PictureIds
    answer_pictures: PictureIds


class Due(Result):
    cards: list[DueCard]
    due: int
    total: int
    next_due_at: datetime | None


class Cards(Result):
    cards: list[DueCard]
    total: int
    next_cursor: str | None


class Reviewed(Result):
    id: str
    questionText: str
    due_at: datetime


def due_cards(
    call: Call,
    category: Category = None,
    limit: Limit = 20,
    which: Annotated[Which, Field(description="`drill` takes any card, due or not.")] = "due",
    plan: PlanId = None,
) -> Due:
    """Get the due flashcards. Ask one, hear the user's answer, show the back, then call review_card."""
    chosen, is_due = deck.in_category(call.tx, category), cards.c.due_at <= clock.now()
    # What was learnt and is fading comes before what is new.
    order = cards.c.memory.is_(None), cards.c.due_at, cards.c.id
    listing = select(cards.c.id).where(chosen).order_by(*order)
    ids = list(call.tx.scalars(listing.where(is_due) if which == "due" else listing))
    if which == "today":
        allowed, work = set(ids), Day.of(call.tx, plans.get(call.tx, plan)).practice
        # A card that was missed a moment ago waits for the others.
        work = sorted(work, key=lambda each: each.is_missed and (each.due_at or clock.now()) > clock.now())
        ids = [each.id for each in work if each.id in allowed]
    elif which != "due":
        last = {card: tries[-1] for card, tries in attempts.by_item(call.tx).items()}
        tried = sorted((each for each in ids if each in last), key=lambda each: last[each].at)
        untried = [each for each in ids if each not in last]
        ids = [*untried, *tried] if which == "drill" else [each for each in tried if not last[each].correct]
    return Due(
        cards=paging.fitting(_shown(call.tx, ids[:limit])),
        due=len(ids),
        total=call.tx.scalar(select(func.count()).select_from(cards).where(chosen)),
        next_due_at=call.tx.scalar(select(func.min(cards.c.due_at)).where(chosen, ~is_due)),
    )


def review_card(
    call: Call,
    id: CardId,
    rating: Annotated[deck.Rating, Field(description="`again` if the user missed it.")],
    showing: Annotated[int | None, Field(ge=0, description="The card's, so it is graded once.")] = None,
) -> Reviewed:
    """Record how well the user recalled a card."""
    card = deck.get(call.tx, id)
    due_at = deck.review(call.tx, card, rating, showing, plans.latest_review(call.tx, card))
    return Reviewed(id=id, questionText=card.question, due_at=due_at)


def list_cards(
    call: Call,
    search: Annotated[str, Field(max_length=200, description="Words on either side.")] = "",
    category: Category = None,
    cursor: paging.Cursor = None,
) -> Cards:
    """List the deck, newest first."""
    sides = select(cards.c.id, cards.c.question, cards.c.answer).where(deck.in_category(call.tx, category))
    rows, wanted = call.tx.all(sides.order_by(cards.c.created_at.desc(), cards.c.id)), fold(search).split()
    ids = [row.id for row in rows if all(word in fold(f"{row.question} {row.answer}") for word in wanted)]
    offset = paging.offset_of(cursor)
    shown = _shown(call.tx, ids[offset : offset + CARDS_ON_A_PAGE + 1])
    page, next_cursor = paging.page_of(shown, offset, CARDS_ON_A_PAGE)
    return Cards(cards=page, total=len(ids), next_cursor=next_cursor)


def add_card(
    call: Call,
    questionText: Annotated[Front, Field(min_length=1)],
    answerText: Annotated[Back, Field(min_length=1)],
    category: Annotated[str, Field(max_length=200, description="Its subject.")] = "",
) -> Flashcard:
    """Add the user's own card, with no quote."""
    row = deck.write(call.tx, questionText, answerText, catalogue.category_path(category))
    linking.start(call.tx)
    return deck.flashcard(row)


def get_card(call: Call, id: CardId) -> Flashcard:
    """One card's two sides."""
    return deck.flashcard(deck.get(call.tx, id))


def edit_card(call: Call, id: CardId, questionText: Front = "", answerText: Back = "") -> Flashcard:
    """Correct a card as the user asks. Its schedule stays."""
    return deck.flashcard(deck.edit(call.tx, id, questionText, answerText))


def save_card(
    call: Call,
    id: CardId,
    questionText: Front = "",
    answerText: Back = "",
    shown_questionText: Side | None = None,
    shown_answerText: Side | None = None,
) -> Flashcard:
    """Correct the sides that differ from what a form showed. One that has changed since is refused."""
    stored = deck.get(call.tx, id)

    def change(field: str, now: str, shown: str | None, typed: str) -> str:
        if typed in ("", shown, now):
            return ""
        if shown not in (None, now):
            cause = _("Another tab has changed this to: {text}", text=now)
            raise StewardError(
                "CONFLICT", cause, _("To replace that, reload the page and save again."), field=field
            )
        return typed

    front = change("questionText", stored.question, shown_questionText, questionText)
    return edit_card(call, id, front, change("answerText", stored.answer, shown_answerText, answerText))


def delete_card(call: Call, id: CardId) -> Deleted:
    """Take a card out of the deck."""
    deck.remove(call.tx, [deck.get(call.tx, id).id])
    pictures.sweep(call.tx)
    return Deleted(deleted=id)


def _shown(tx: Transaction, ids: list[str]) -> list[DueCard]:
    locator = Locator(tx)

    def card(row: Row) -> DueCard:
        return DueCard(
            **vars(deck.flashcard(row)),
            source=locator.follow(Source(**row.source)),
            generated_by=row.generated_by,
            is_new=not row.memory,
            category=row.category,
            showing=row.reviews or 0,
            due_at=row.due_at,
            pictures=row.pictures or [],
            answer_pictures=row.answer_pictures or [],
        )

    rows = {row.id: row for row in tx.all(select(cards).where(cards.c.id.in_(ids)))}
    return [card(rows[each]) for each in ids]


OPERATIONS = [
    Operation(get_card, "reads"),
    Operation(due_cards, "reads", "Due cards"),
    Operation(review_card, "adds", "Review a card", replayable=True),
    Operation(list_cards, "reads", "List cards"),
    Operation(add_card, "adds", "Add a card", idempotent=True),
    Operation(edit_card, "changes", "Correct a card", idempotent=True),
    Operation(save_card, "changes", idempotent=True),
    Operation(delete_card, "changes", "Delete a card", idempotent=True),
]
