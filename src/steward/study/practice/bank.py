"""Imported questions and cards: adding those that are new, listing their files, and removing one."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import func, select

from steward.core import clock
from steward.core.calls.models import Remark, Result
from steward.core.errors import StewardError, did_you_mean
from steward.core.i18n.messages import _
from steward.core.storage.database import Transaction
from steward.core.text import clip
from steward.study.banks.entries import Entry
from steward.study.practice import deck, linking, pictures, pool
from steward.study.results import IMPORTED, Source
from steward.study.tables import cards, questions

KNOWN = _("You have it already.")


class Skip(Result):
    number: int
    """Its place in the file."""
    question: str
    reason: Remark


class Bank(Result):
    name: str
    questions: int
    cards: int


@dataclass(frozen=True)
class Arrival:
    """An entry as its row, made before the transaction that may write it."""

    number: int
    entry: Entry
    row: dict[str, Any]

    def skipped(self, reason: str) -> Skip:
        return Skip(number=self.number, question=clip(self.entry.question, 120), reason=reason)


def arrivals(name: str, entries: Sequence[Entry]) -> list[Arrival]:
    now, found = clock.now(), []
    sources = {each: Source.nowhere(each).model_dump() for each in {entry.category for entry in entries}}
    for number, entry in enumerate(entries, 1):
        # The moments keep the file's order.
        moment = now - timedelta(microseconds=len(entries) - number)
        row: dict[str, Any] = {
            "id": str(uuid.uuid4()),
            "key": _key(entry.question, entry.options or [(entry.answer, True)], entry.pictures),
            "bank": name,
            "category": entry.category,
            "question": entry.question,
            "pictures": entry.pictures,
            "source": sources[entry.category],
            "linked_to": linking.NOTHING_YET,
            "created_at": moment,
        }
        if entry.options:
            row |= {
                "options": entry.options,
                "explanation": entry.explanation,
                "is_ordered": entry.is_ordered,
            }
        else:
            row |= {"answer": entry.answer, "answer_pictures": entry.answer_pictures}
            row |= {"generated_by": IMPORTED, "due_at": moment}
        found.append(Arrival(number, entry, row))
    return found


def add(tx: Transaction, offered: Sequence[Arrival], images: Mapping[str, bytes]) -> list[Skip]:
    """Returns what was left out. An item that was corrected since its import is known by its stored key."""
    known, fronts = _known_keys(tx), deck.fronts(tx)
    new, skips = [], []
    for each in offered:
        entry = each.entry
        if entry.problem:
            skips.append(each.skipped(entry.problem))
        elif each.row["key"] in known:
            skips.append(each.skipped(KNOWN))
        elif fronts and not entry.options and deck.key_of(entry.question, entry.category) in fronts:
            skips.append(each.skipped(_("A card of yours asks this already, with another answer.")))
        else:
            known.add(each.row["key"])
            new.append(each)
    tx.insert(questions, [each.row for each in new if each.entry.options])
    tx.insert(cards, [each.row for each in new if not each.entry.options])
    carried = {picture for each in new for picture in (*each.entry.pictures, *each.entry.answer_pictures)}
    pictures.keep(tx, {each: images[each] for each in carried})
    if new:
        linking.start(tx)
    return skips


def listed(tx: Transaction) -> list[Bank]:
    asked, carded = (
        Counter(dict(tuple(row) for row in tx.all(select(column, func.count()).group_by(column)) if row[0]))
        for column in (questions.c.bank, cards.c.bank)
    )
    return [Bank(name=name, questions=asked[name], cards=carded[name]) for name in sorted(asked + carded)]


def remove(tx: Transaction, name: str) -> None:
    """Cards that the user corrected are theirs, and stay."""
    if name not in (names := [each.name for each in listed(tx)]):
        raise StewardError(
            "NOT_FOUND", _("Nothing was imported from that file."), did_you_mean(name, names), field="name"
        )
    tx.execute(questions.delete().where(questions.c.bank == name))
    tx.execute(cards.delete().where(cards.c.bank == name, cards.c.generated_by == IMPORTED))
    tx.execute(cards.update().where(cards.c.bank == name).values(bank=None))
    pictures.sweep(tx)


def _known_keys(tx: Transaction) -> set[str]:
    known = {*tx.scalars(select(questions.c.key)), *tx.scalars(select(cards.c.key))}
    for row in tx.all(select(cards).where(cards.c.generated_by != IMPORTED)):
        known.add(_key(row.question, [(row.answer, True)], row.pictures or []))
    for made, evidence in pool.made_questions(tx):
        options = [(each.option, each.isCorrect) for each in made.data.answers]
        known.add(_key(made.data.question, options, evidence.pictures))
    return known


def _key(question: str, options: Iterable[tuple[str, bool]], shown: Sequence[str]) -> str:
    """Spacing and the options' order do not matter. Case and accents do: Co is not CO."""
    parts = [question, *sorted(f"{is_key:d}{text}" for text, is_key in options), *shown]
    return hashlib.sha256(" ".join("\0".join(parts).split()).encode()).hexdigest()
