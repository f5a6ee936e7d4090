"""One day's work. Nothing is laid out ahead: each day divides what is left by the days that are left."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import chain, zip_longest

from steward.core.calls.models import Remark, Result
from steward.core.i18n.messages import _, ngettext
from steward.core.storage.database import Transaction
from steward.study.planning import plans, sections
from steward.study.planning.plans import Plan
from steward.study.planning.sections import Section, Status
from steward.study.practice.pool import Item

CARD_MINUTES, QUESTION_MINUTES = 1 / 3, 1
SHARE_FOR_REVISION = 0.2
"""Of the days. They also take up what missed days leave over."""
TRIES_A_DAY = 2
FEWEST_NEW_ITEMS = 10
"""A day. A small deck is better met early and often than dealt out a card at a time."""
QUESTIONS_TO_REVISE = 20


class Assignment(Result):
    id: str
    file: str
    category: str
    pages: str
    heading: str | None
    items: int
    """The cards and questions that there are on it."""
    done: bool


class Exam(Result):
    id: str
    title: Remark
    date: str
    minutes: int

    @classmethod
    def of(cls, plan: Plan) -> "Exam":
        return cls(
            id=plan.id, title=plan.syllabus.title, date=plan.exam_date.isoformat(), minutes=plan.minutes
        )


class Today(Exam):
    days_left: int
    minutes_left: int
    read: list[Assignment]
    cards: int
    questions: int
    misses: int
    """Among those cards and questions."""
    coverage: dict[Status, int]
    notes: list[Remark]
    other_exams: list[Exam]


@dataclass
class Day:
    """Its shares are worked out from how things stood at midnight, so doing the work brings no more."""

    plan: Plan
    sections: Sequence[Section]

    def __post_init__(self) -> None:
        self._midnight = self.plan.start_of(self.plan.today)
        self._items = [item for section in self.sections for item in section.items]
        self._days_left = max(self.plan.days_left, 1)
        self._learning_days = max(self._days_left - round(SHARE_FOR_REVISION * self.plan.days), 1)
        self._unread = [
            each
            for each in self.sections
            if each.material and (each.read_at or self._midnight) >= self._midnight
        ]

    @classmethod
    def of(cls, tx: Transaction, plan: Plan) -> "Day":
        return cls(plan, sections.of(tx, plan.syllabus))

    @cached_property
    def reading(self) -> list[Section]:
        share = sum(each.minutes for each in self._unread) / self._learning_days
        chosen, minutes = list[Section](), 0.0
        for section in self._unread:
            if chosen and (minutes >= share or minutes + section.minutes > self.plan.minutes):
                break
            chosen.append(section)
            minutes += section.minutes
        return chosen

    @cached_property
    def practice(self) -> list[Item]:
        """Every miss. Then, while there is time: a first item of each section, fading cards, and the rest."""
        chosen = [each for each in self._items if each.is_missed and self._tries_today(each) < TRIES_A_DAY]
        spent = sum(self._tries_today(each) * _minutes(each) for each in self._items)
        left = self.plan.minutes - sum(each.minutes for each in self.reading) - spent
        left -= sum(map(_minutes, chosen))
        openers, others = self._new()
        for item in chain(openers, in_turns([self._fading(), others]), self._revision()):
            if (left := left - _minutes(item)) < 0:
                break
            chosen.append(item)
        return chosen

    def summary(self, tx: Transaction) -> Today:
        cards = sum(each.is_card for each in self.practice)
        to_read = sum(each.minutes for each in self.reading if not each.read_at)
        return Today(
            **vars(Exam.of(self.plan)),
            days_left=self.plan.days_left,
            minutes_left=math.ceil(to_read + sum(map(_minutes, self.practice))),
            read=[Assignment(**vars(each.standing), done=bool(each.read_at)) for each in self.reading],
            cards=cards,
            questions=len(self.practice) - cards,
            misses=sum(each.is_missed for each in self.practice),
            coverage=sections.counts(self.sections),
            notes=list(self._warnings()),
            other_exams=[Exam.of(each) for each in plans.upcoming(tx) if each.id != self.plan.id],
        )

    def _new(self) -> tuple[list[Item], list[Item]]:
        """From what is read by tonight: one item of each untested section, and a day's share of the rest."""
        ahead = {each.id for each in self._unread[len(self.reading) :] if not each.read_at}
        met = [each for each in self.sections if each.id not in ahead]
        unseen = {each.id: [item for item in each.items if not item.tries] for each in met}
        openers = [unseen[each.id].pop(0) for each in met if 0 < len(each.items) == len(unseen[each.id])]
        begun = [each for each in self._items if self._tries_today(each) == len(each.tries)]
        share = max(math.ceil(len(begun) / self._learning_days), FEWEST_NEW_ITEMS)
        share -= sum(bool(each.tries) for each in begun)
        # The sections that have been asked about least come first.
        met.sort(key=lambda each: len(each.items) - len(unseen[each.id]))
        return openers, list(in_turns(unseen[each.id] for each in met))[: max(share - len(openers), 0)]

    def _fading(self) -> list[Item]:
        tomorrow = self._midnight + timedelta(days=1)
        due = [each for each in self._learnt if each.due_at and each.due_at < tomorrow]
        return sorted(due, key=lambda each: each.due_at or tomorrow)

    def _revision(self) -> list[Item]:
        """Questions have no schedule. On the days with nothing to read, those asked longest ago come back."""
        if self.reading:
            return []
        asked = [each for each in self._items if not each.is_card]
        done = sum(0 < self._tries_today(each) < len(each.tries) for each in asked)
        oldest = sorted(
            (each for each in self._learnt if not each.is_card), key=lambda each: each.tries[-1].at
        )
        return oldest[: max(QUESTIONS_TO_REVISE - done, 0)]

    @property
    def _learnt(self) -> list[Item]:
        """Answered rightly, before today."""
        return [
            each for each in self._items if each.tries and not (each.is_missed or self._tries_today(each))
        ]

    def _tries_today(self, item: Item) -> int:
        return sum(each.at >= self._midnight for each in item.tries)

    def _warnings(self) -> Iterator[str]:
        reading = sum(each.minutes for each in self.sections if not each.read_at)
        work = reading + sum(_minutes(each) for each in self._items if not each.tries)
        if (needed := math.ceil(work / self._days_left)) > self.plan.minutes:
            yield _(
                "Not all of it fits: reading everything and trying each item once takes about {needed} "
                "minutes a day. Reading comes first, and then some items of every section.",
                needed=needed,
            )
        if bare := sum(not each.items for each in self.reading):
            yield ngettext(
                "{count} of today's sections has no card or question yet.",
                "{count} of today's sections have no card or question yet.",
                bare,
            )


def in_turns(groups: Iterable[Sequence[Item]]) -> Iterator[Item]:
    """The first of each, then the second of each."""
    return filter(None, chain.from_iterable(zip_longest(*groups)))


def _minutes(item: Item) -> float:
    return CARD_MINUTES if item.is_card else QUESTION_MINUTES
