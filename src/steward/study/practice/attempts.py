"""Every answer that the student gave, and the weak topics that they show."""

from collections import defaultdict

from sqlalchemy import select

from steward.core import clock
from steward.core.calls.models import Result
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.study.library.contents import page_ranges
from steward.study.results import Source
from steward.study.tables import attempts

RECENT_ATTEMPTS = 5_000
TRIES_THAT_COUNT = 2


class WeakTopic(Result):
    topic: str
    file: str | None
    category: str
    pages: str | None
    """To reread: where the missed items come from."""
    missed: int
    answered: int


def note(tx: Transaction, item_id: str, response: str, correct: bool, source: Source) -> None:
    place = Source(**vars(source)).model_dump(exclude={"quote"})
    row = {"id": new_id(), "item_id": item_id, "response": response, "correct": correct, "source": place}
    tx.insert(attempts, [row | {"created_at": clock.now()}])


def weak_topics(tx: Transaction) -> list[WeakTopic]:
    """Weakest first. Only an item's last two tries count, so a topic that is learnt drops out."""
    tries: dict[str, int] = defaultdict(int)
    by_topic = defaultdict(list)
    for row in tx.all(select(attempts).order_by(attempts.c.created_at.desc()).limit(RECENT_ATTEMPTS)):
        tries[row.item_id] += 1
        if tries[row.item_id] <= TRIES_THAT_COUNT:
            by_topic[row.source["heading"], row.source["file"], row.source["category"]].append(row)
    topics = [
        WeakTopic(
            topic=heading or file or category,
            file=file,
            category=category,
            pages=page_ranges(row.source["page"] for row in missed if row.source["page"]) or None,
            missed=len(missed),
            answered=len(rows),
        )
        for (heading, file, category), rows in by_topic.items()
        if (missed := [row for row in rows if not row.correct])
    ]
    # One slip in one try says less than four in five.
    return sorted(topics, key=lambda topic: -topic.missed / (topic.answered + 1))
