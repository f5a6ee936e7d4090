"""The pictures that cards and questions carry. Each is a JPEG, stored once under its digest."""

from collections.abc import Collection, Mapping

from sqlalchemy import select

from steward.core.storage.database import Transaction
from steward.study.tables import cards, pictures, questions, results


def keep(tx: Transaction, by_id: Mapping[str, bytes]) -> None:
    stored = set(tx.scalars(select(pictures.c.id))) if by_id else set()
    tx.insert(pictures, [{"id": each, "content": by_id[each]} for each in by_id.keys() - stored])


def load(tx: Transaction, ids: Collection[str]) -> dict[str, bytes]:
    found = ((each, tx.scalar(select(pictures.c.content).where(pictures.c.id == each))) for each in set(ids))
    return {each: content for each, content in found if content}


def sweep(tx: Transaction) -> None:
    """Delete those that nothing carries any more."""
    if not (unused := set(tx.scalars(select(pictures.c.id)))):
        return
    for column in (cards.c.pictures, cards.c.answer_pictures, questions.c.pictures):
        unused.difference_update(*filter(None, tx.scalars(select(column))))
    for content in tx.scalars(select(results.c.content)):
        unused.difference_update(*(each.get("pictures", []) for each in content["evidence"]))
    for each in unused:
        tx.execute(pictures.delete().where(pictures.c.id == each))
