"""Search: the best passages for a query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steward.core.calls.runtime import Runtime
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.study.documents.language import ASKING_WORDS, FUNCTION_WORDS, detect
from steward.study.library import contents
from steward.study.library.catalogue import Selection
from steward.study.library.contents import Passage
from steward.study.search import embedding
from steward.study.search.indexes import Indexes, UserIndex
from steward.study.search.keywords import top
from steward.study.search.segment import Array
from steward.study.search.terms import query_terms
from steward.study.search.vectors import fused

ENOUGH_COVERAGE = 0.45
ENOUGH_SIMILARITY = 0.6
# The same meaning in another language comes out less alike, and has no words to speak for it.
FOREIGN_ALLOWANCE = 0.1
UNRELATED = 0.25

_NOT_THE_SUBJECT = FUNCTION_WORDS | ASKING_WORDS


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    coverage: float
    similarity: float

    @property
    def is_relevant(self) -> bool:
        """It is about the query, and not merely the least bad."""
        return self.coverage >= ENOUGH_COVERAGE or self.similarity >= ENOUGH_SIMILARITY


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    by_meaning: bool = False

    @property
    def relevant(self) -> list[Passage]:
        return [hit.passage for hit in self.hits if hit.is_relevant]


def search(
    tx: Transaction,
    runtime: Runtime,
    query: str,
    within: Sequence[Selection],
    limit: int,
    *,
    by_meaning: bool = True,
) -> SearchResult:
    """With nothing `within`, all materials are searched."""
    indexes = runtime.singleton(Indexes)
    index, terms = indexes.of(tx), query_terms(query)
    if index is None or not terms:
        return SearchResult([])
    allowed = _allowed(index, within) if within else None
    scores = index.keywords.scores(terms, allowed)
    similarities = None
    if by_meaning and indexes.by_meaning:
        similarities = _similarities(tx, runtime.singleton(embedding.Embedder), index, query)
    if similarities is not None:
        if allowed is not None:
            similarities[~allowed] = np.nan
        language = detect(query)
        foreign = (index.keywords.passages["polish"] != (language == "pl")) & (language is not None)
        scores = fused(scores, similarities, foreign) * ((scores > 0) | (similarities > UNRELATED))
        similarities += FOREIGN_ALLOWANCE * foreign
    best, subject = top(scores, limit), query_terms(query, _NOT_THE_SUBJECT)
    closeness = np.zeros(len(best)) if similarities is None else similarities[best]
    figures = np.array([scores[best], index.keywords.coverage(subject, best), closeness]).tolist()
    owners = index.keywords.firsts.searchsorted(best, side="right") - 1
    places = [
        (index.catalogue.materials[owner], int(number - index.keywords.firsts[owner]))
        for owner, number in zip(owners, best, strict=True)
    ]
    found = zip(contents.passages_at(tx, places), *figures, strict=True)
    return SearchResult([Hit(*each) for each in found], similarities is not None)


def _allowed(index: UserIndex, within: Sequence[Selection]) -> Array:
    allowed = np.zeros(len(index.keywords.passages), bool)
    for selection in within:
        if (first := index.firsts.get(selection.material.id)) is not None:
            span = slice(first, first + selection.material.passages)
            pages = index.keywords.passages["page"][span]
            allowed[span] |= (pages >= selection.first) & (pages <= selection.last)
    return allowed


def _similarities(
    tx: Transaction, embedder: embedding.Embedder, index: UserIndex, query: str
) -> Array | None:
    version = preferences.get(tx, embedding.VERSION)
    model = embedder.cached() if version else None
    vector_index = model and index.vector_index(tx, version, embedder.name, model.dimensions)
    if not model or not vector_index:
        return None
    return vector_index.similarities(model.embed(query[:600])[0], len(index.keywords.passages))
