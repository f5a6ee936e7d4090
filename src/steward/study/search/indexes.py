"""Each user's index, kept in memory for as long as their materials stay the same."""

import threading
from dataclasses import dataclass

from sqlalchemy import select

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings import Settings
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.study.library import catalogue
from steward.study.library.catalogue import Catalogue
from steward.study.search import embedding
from steward.study.search.keywords import KeywordIndex
from steward.study.search.segment import Segment
from steward.study.search.vectors import VectorIndex
from steward.study.tables import segments, vectors

MEMORY_BYTES = 500_000_000


@dataclass
class UserIndex:
    version: str
    catalogue: Catalogue
    keywords: KeywordIndex
    firsts: dict[str, int]
    """By material, the number of its first passage."""
    _vectors: tuple[str, VectorIndex | None] = ("", None)

    @property
    def size(self) -> int:
        return self.keywords.size + (self._vectors[1].size if self._vectors[1] else 0)

    def vector_index(self, tx: Transaction, version: str, model: str, dimensions: int) -> VectorIndex | None:
        known_version, vector_index = self._vectors
        if known_version != version:
            rows = tx.all(select(vectors).where(vectors.c.model == model))
            windows = {self.firsts[row.material_id] + row.number: row.windows for row in rows}
            vector_index = VectorIndex(windows, dimensions) if windows else None
            self._vectors = version, vector_index
        return vector_index


class Indexes:
    def __init__(self, settings: Settings) -> None:
        self.by_meaning = embedding.is_on(settings)
        self._by_owner: dict[str, UserIndex] = {}
        self._lock = threading.Lock()

    def of(self, tx: Transaction) -> UserIndex | None:
        """None for a user with no materials."""
        version = preferences.get(tx, catalogue.VERSION)
        index = self._by_owner.get(tx.owner)
        if index is None or index.version != version:
            index = _load(tx, version)
        with self._lock:
            self._by_owner.pop(tx.owner, None)
            if index:
                # The least recently used come first, and go first.
                while self._by_owner and sum(each.size for each in self._by_owner.values()) > MEMORY_BYTES:
                    del self._by_owner[next(iter(self._by_owner))]
                self._by_owner[tx.owner] = index
        return index


def _load(tx: Transaction, version: str) -> UserIndex | None:
    known = catalogue.load(tx)
    if not known.materials:
        return None
    stored = {row.material_id: Segment.of(row) for row in tx.all(select(segments))}
    for material in known.materials:
        if material.id not in stored or not stored[material.id].fits(material.passages):
            raise StewardError(
                "SERVICE_UNAVAILABLE",
                _("The index of {file} is damaged.", file=material.file),
                _("Delete that material, and add it again."),
            )
    ids = [material.id for material in known.materials]
    keywords = KeywordIndex([stored[each] for each in ids])
    return UserIndex(version, known, keywords, dict(zip(ids, keywords.firsts.tolist(), strict=False)))
