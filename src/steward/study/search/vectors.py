"""A user's passage vectors in memory, and how their scores join the keywords'."""

from collections.abc import Mapping

import numpy as np

from steward.study.search.embedding import STORED_AS
from steward.study.search.segment import Array

KEYWORD_SHARE = 0.5
# Between languages only names and numbers match, and short words do by accident.
KEYWORD_SHARE_ACROSS_LANGUAGES = 0.1


class VectorIndex:
    def __init__(self, windows: Mapping[int, bytes], dimensions: int) -> None:
        """`windows` is by the passage's number in the keyword index."""
        self._passages = np.array(list(windows))
        self._vectors = np.frombuffer(b"".join(windows.values()), STORED_AS).reshape(-1, dimensions)
        self._vectors = self._vectors.astype(np.float32)
        window_bytes = dimensions * np.dtype(STORED_AS).itemsize
        self._starts = np.cumsum([0, *(len(each) // window_bytes for each in windows.values())])[:-1]
        self.size = self._vectors.nbytes

    def similarities(self, query: Array, passages: int) -> Array:
        """The cosine of each passage's best window, or NaN where it is not embedded yet."""
        found = np.full(passages, np.nan, np.float32)
        found[self._passages] = np.maximum.reduceat(self._vectors @ query, self._starts)
        return found


def fused(keywords: Array, similarities: Array, foreign: Array) -> Array:
    """Both scaled to 0..1 and averaged. Fusing by rank instead is worse than keywords alone."""
    keywords = keywords / (keywords.max() or 1)
    if np.isnan(similarities).all():
        return keywords
    # With a handful of passages, their own range would blow noise up into a perfect match.
    lowest, highest = min(np.nanmin(similarities), 0), max(np.nanmax(similarities), 0.5)
    meanings = np.where(np.isnan(similarities), keywords, (similarities - lowest) / (highest - lowest))
    share = np.where(foreign, KEYWORD_SHARE_ACROSS_LANGUAGES, KEYWORD_SHARE)
    scores: Array = share * keywords + (1 - share) * meanings
    return scores
