"""Every answer that the student gave, and the weak topics that they show."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from steward.core import clock
from steward.core.calls.models import Omissible, Result
from steward.core.storage.database import Transaction
from steward.core.storage.ownership import new_id
from steward.study.items.citations import Locator
from steward.study.library.contents import page_ranges
from steward.study.results import Gone, Source
from steward.study.tables import attempts

RECENT_ATTEMPTS = 5_000
TRIES_THAT_COUNT = 2


class WeakTopic(Result):
    id: str
    topic: str
    file: str | None
    category: str
    pages: str | None
    """To reread: where the missed items come from."""
    missed: int
    answered: int
    gone: Omissible[Gone] = None


class Try(NamedTuple):
    correct: bool
    at: datetime


@dataclass(frozen=True)
class _Answer:
    item_id: str
    correct: bool
    source: Source


def note(tx: Transaction, item_id: str, response: str, correct: bool, source: Source) -> None:
    place = Source(**vars(source)).model_dump()
    row = {"id": new_id(), "item_id": item_id, "response": response, "correct": correct, "source": place}
    tx.insert(attempts, [row | {"created_at": clock.now()}])


def by_item(tx: Transaction) -> defaultdict[str, list[Try]]:
    """Oldest first."""
    found = defaultdict(list)
    listing = select(attempts.c.item_id, attempts.c.correct, attempts.c.created_at)
    for item_id, correct, at in tx.all(listing.order_by(attempts.c.created_at)):
        found[item_id].append(Try(correct, at))
    return found


def weak_topics(tx: Transaction) -> list[WeakTopic]:
    """Weakest first. Only an item's last two tries count, so a topic that is learnt drops out."""
    locator, topics = Locator(tx), []
    for topic_id, tries in _by_topic(tx).items():
        if missed := [locator.follow(each.source) for each in tries if not each.correct]:
            latest = missed[0]
            topics.append(
                WeakTopic(
                    id=topic_id,
                    topic=latest.heading or latest.file or latest.category,
                    file=latest.file,
                    category=latest.category,
                    pages=page_ranges(each.page for each in missed if each.page) or None,
                    missed=len(missed),
                    answered=len(tries),
                    gone=latest.gone if all(each.gone for each in missed) else None,
                )
            )
    # One slip in one try says less than four in five.
    return sorted(topics, key=lambda topic: -topic.missed / (topic.answered + 1))


def clear(tx: Transaction, topic_id: str | None) -> int:
    """Forget the tries at one weak topic, or at all of them. Returns how many topics that was."""
    weak = [
        tries
        for each, tries in _by_topic(tx).items()
        if topic_id in (each, None) and not all(one.correct for one in tries)
    ]
    tx.execute(
        attempts.delete().where(attempts.c.item_id.in_({one.item_id for tries in weak for one in tries}))
    )
    return len(weak)


def _by_topic(tx: Transaction) -> dict[str, list[_Answer]]:
    """The tries that count, latest first."""
    seen: Counter[str] = Counter()
    by_topic = defaultdict(list)
    for row in tx.all(select(attempts).order_by(attempts.c.created_at.desc()).limit(RECENT_ATTEMPTS)):
        seen[row.item_id] += 1
        if seen[row.item_id] <= TRIES_THAT_COUNT:
            # The first release stored no quote.
            source = Source(**{"quote": ""} | row.source)
            topic = f"{source.path}#{source.heading}"
            by_topic[hashlib.sha256(topic.encode()).hexdigest()[:12]].append(
                _Answer(row.item_id, row.correct, source)
            )
    return by_topic
