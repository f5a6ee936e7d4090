"""One material's part of the keyword index: three arrays, stored as they are."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from steward.core.storage.database import Row
from steward.study.documents.document import Chunk
from steward.study.documents.language import Language, detect, sentences, words
from steward.study.search.terms import terms_of

Array = NDArray[Any]

SENTENCE_BITS = 16
EVERY_SENTENCE = 2**SENTENCE_BITS - 1

TERM = np.dtype([("term", "<i8"), ("postings", "<u4")])
# `sentences` has a bit for each sentence of the passage that holds the term.
POSTING = np.dtype([("passage", "<u4"), ("count", "u1"), ("sentences", "<u2")])
PASSAGE = np.dtype([("page", "<u4"), ("words", "<u4"), ("polish", "?"), ("listing", "?")])


class Segment(NamedTuple):
    terms: bytes
    postings: bytes
    passages: bytes

    @classmethod
    def of(cls, row: Row) -> "Segment":
        return cls(row.terms, row.postings, row.passages)

    def fits(self, count: int) -> bool:
        """Whether the arrays fit together, and that many passages. Damage on the disk would end that."""
        try:
            terms, postings, passages = map(np.frombuffer, self, (TERM, POSTING, PASSAGE))
        except (TypeError, ValueError):
            return False
        is_whole = terms["postings"].sum() == len(postings) and (postings["passage"] < count).all()
        return bool(is_whole and len(passages) == count)


def build_segment(title: str, chunks: Sequence[Chunk], language: Language) -> Segment:
    """The title and the headings count as part of every sentence below them."""
    new_number = count().__next__
    vocabularies: dict[Language, dict[str, int]] = {
        "pl": defaultdict(new_number),
        "en": defaultdict(new_number),
    }
    # Four bytes a number, since there are two of each for every word of a book.
    tokens, runs = array("I"), array("I")
    passages = np.zeros(len(chunks), PASSAGE)
    for number, chunk in enumerate(chunks):
        own_language = detect(chunk.text) or language
        first = len(tokens)
        parts = [(1 << place % SENTENCE_BITS, each) for place, each in enumerate(sentences(chunk.text))]
        for bits, text in [(EVERY_SENTENCE, " ".join(dict.fromkeys((title, *chunk.headings)))), *parts]:
            found = words(text)
            tokens.extend(map(vocabularies[own_language].__getitem__, found))
            runs.extend((number, bits, len(found)))
        passages[number] = (chunk.page, len(tokens) - first, own_language == "pl", chunk.is_a_listing)

    terms_by_word = np.zeros((new_number(), 2), np.int64)
    for each, vocabulary in vocabularies.items():
        if vocabulary:
            terms_by_word[list(vocabulary.values())] = terms_of(list(vocabulary), each)
    distinct, ranks = np.unique(terms_by_word, return_inverse=True)
    numbers, bits_of_runs, lengths = np.frombuffer(runs, np.uint32).reshape(-1, 3).T
    terms, postings = _inverted(
        ranks.astype(np.uint32).reshape(-1, 2)[np.frombuffer(tokens, np.uint32)].ravel(),
        numbers.repeat(2 * lengths),
        bits_of_runs.astype(np.uint16).repeat(2 * lengths),
    )
    terms["term"] = distinct[terms["term"]]
    return Segment(terms.tobytes(), postings.tobytes(), passages.tobytes())


def _inverted(term: Array, passage: Array, bits: Array) -> tuple[Array, Array]:
    """From one entry per occurrence to one per term and passage, in order of term."""
    order = term.argsort(kind="stable")
    term, passage, bits = term[order], passage[order], bits[order]
    del order
    starts = np.flatnonzero(np.r_[True, (term[1:] != term[:-1]) | (passage[1:] != passage[:-1])])
    postings = np.zeros(len(starts), POSTING)
    postings["passage"] = passage[starts]
    postings["count"] = np.diff(starts, append=len(term)).clip(max=255)
    postings["sentences"] = np.bitwise_or.reduceat(bits, starts)
    distinct, sizes = np.unique(term[starts], return_counts=True)
    terms = np.zeros(len(distinct), TERM)
    terms["term"], terms["postings"] = distinct, sizes
    return terms, postings
