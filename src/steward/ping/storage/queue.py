"""Answers given ahead of their questions."""

import re
from datetime import timedelta

from sqlalchemy import ColumnElement, func, select

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.storage.database import Row, Transaction
from steward.core.storage.limits import RateLimit
from steward.core.storage.ownership import new_id
from steward.core.text import clip, fold
from steward.ping.arguments import Question
from steward.ping.results import Queue, QueuedAnswer
from steward.ping.storage.tables import pings
from steward.ping.storage.tables import queued_answers as items

MAX_ITEMS = 100
LIFE = timedelta(hours=8)
USED_ITEMS_LISTED = 20
AUTOMATIC_ANSWERS = RateLimit(
    "ping.automatic",
    10,
    "automatic answers",
    by_audience(
        "The queued answer is kept. To ask the person instead, call ping again with use_queue=false.",
        terminal="The queued answer is kept. To ask the person instead, add --no-queue.",
        page="The queued answer is kept.",
    ),
)

_OLDEST_FIRST = select(items).order_by(items.c.created_at, items.c.id)


def add(tx: Transaction, text: str, match: str | None, project: str | None) -> QueuedAnswer:
    if tx.scalar(select(func.count()).select_from(items).where(_waiting())) >= MAX_ITEMS:
        raise StewardError(
            "QUEUE_LIMIT_EXCEEDED",
            f"The queue is full at {MAX_ITEMS} answers.",
            "Remove one: steward ping queue remove ID",
            page="Remove one first.",
        )
    now, project = clock.now(), None if (project or "").casefold() == "any" else project
    item = {"id": new_id(), "text": text, "match": match, "project": project, "expires_at": now + LIFE}
    tx.insert(items, [item | {"created_at": now}])
    return QueuedAnswer.model_validate(item)


def listing(tx: Transaction) -> Queue:
    used = (
        select(
            items, pings.c.id.label("notification_id"), func.substr(pings.c.message, 1, 200).label("question")
        )
        .join(pings, pings.c.id == items.c.ping_id)
        .order_by(pings.c.created_at.desc())
        .limit(USED_ITEMS_LISTED)
    )
    return Queue(
        items=[QueuedAnswer.model_validate(row._mapping) for row in tx.all(_OLDEST_FIRST.where(_waiting()))],
        used=[QueuedAnswer.model_validate(row._mapping) for row in tx.all(used)],
    )


def remove(tx: Transaction, item_id: str) -> None:
    if not tx.execute(items.delete().where(items.c.id == item_id, _waiting())).rowcount:
        raise StewardError(
            "NOT_FOUND",
            by_audience(
                f"No answer {clip(item_id, 40)!r} is waiting.",
                page="That answer was used, removed or has expired.",
            ),
            "See: steward ping queue list",
            page="Reload this page.",
            field="id",
        )


def clear(tx: Transaction) -> int:
    return tx.execute(items.delete().where(_waiting())).rowcount


def remove_expired(tx: Transaction) -> int:
    return tx.execute(items.delete().where(items.c.ping_id.is_(None), ~_waiting())).rowcount


def take(tx: Transaction, question: Question) -> tuple[str, str] | None:
    """The id of the oldest item that fits, and the answer that it gives. `link` it in this transaction."""
    for item in tx.all(_OLDEST_FIRST.where(_waiting()).with_for_update(skip_locked=True)):
        if (answer := _answer_to(question, item)) is not None:
            AUTOMATIC_ANSWERS.spend(tx)
            return item.id, answer
    return None


def link(tx: Transaction, item_id: str, ping_id: str) -> None:
    tx.execute(items.update().where(items.c.id == item_id).values(ping_id=ping_id))


def _waiting() -> ColumnElement[bool]:
    return items.c.ping_id.is_(None) & (items.c.expires_at > clock.now())


def _answer_to(question: Question, item: Row) -> str | None:
    if item.project and item.project.casefold() != (question.project or "").casefold():
        return None
    if item.match and not _holds_words(f"{question.title or ''}\n{question.message}", item.match):
        return None
    if not question.options:
        return str(item.text)
    return next((option for option in question.options if option.casefold() == item.text.casefold()), None)


def _holds_words(text: str, words: str) -> bool:
    """Whole words only: "test" is not in "latest", nor "push" in "force-push", nor "prod" in "prod.env"."""
    phrase = r"\s+".join(map(re.escape, fold(words).split()))
    return bool(phrase and re.search(rf"(?<![\w/\\])(?<!\w[-'.]){phrase}(?![/\\]|[-'.]?\w)", fold(text)))
