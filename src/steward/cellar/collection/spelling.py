"""Forgiving typos: the collection's own words that a searched word may stand for."""

from collections.abc import Sequence

from sqlalchemy import select

from steward.cellar.amounts import SIZE_NAMES
from steward.cellar.collection import journal
from steward.cellar.knowledge import grapes, regions
from steward.cellar.knowledge.vocabulary import type_called
from steward.cellar.tables import wines
from steward.core.settings import Settings
from steward.core.storage.database import Transaction

MAX_CACHED = 32


class Vocabularies:
    """Each collection's words. They are cached by owner and last change, so an entry is never out of date."""

    def __init__(self, settings: Settings) -> None:
        self._cached: dict[tuple[str, str | None], str] = {}

    def has(self, tx: Transaction) -> bool:
        """Whether `of` would answer without reading every wine."""
        return _version(tx) in self._cached

    def of(self, tx: Transaction) -> str:
        version = _version(tx)
        if (vocabulary := self._cached.get(version)) is None:
            words = set(" ".join(tx.scalars(select(wines.c.search_words))).split())
            vocabulary = " ".join(sorted(word for word in words if not word.isdigit()))
            if len(self._cached) >= MAX_CACHED:
                self._cached.clear()
            self._cached[version] = vocabulary
        return vocabulary


def corrections(vocabulary: str, words: Sequence[str]) -> dict[str, list[str]]:
    """For each word that is nowhere in the collection, the nearest ones that are."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    corrected = {}
    for word in words:
        is_known = (
            grapes.named(word)
            or regions.named(word)
            or type_called(word)
            or word.removesuffix("s") in SIZE_NAMES
        )
        # One digit off is another vintage, not a typo.
        if len(word) < 4 or word.isdigit() or word in vocabulary or is_known:
            continue
        slips = 1 + (len(word) > 6)
        if near := process.extract(word, vocabulary.split(), scorer=OSA.distance, score_cutoff=slips):
            corrected[word] = [known for known, distance, _ in near if distance == near[0][1]]
    return corrected


def _version(tx: Transaction) -> tuple[str, str | None]:
    return tx.owner, journal.version(tx)
