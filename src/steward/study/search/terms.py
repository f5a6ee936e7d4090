"""The terms that a word is indexed and looked up under.

Segments store these, so a change here needs a migration that rebuilds them.
"""

from collections.abc import Sequence
from hashlib import blake2b

import Stemmer

from steward.core.text import fold
from steward.study.documents.language import FUNCTION_WORDS, NAMES, PREFIX_LETTERS, Language, words

MAX_QUERY_WORDS = 64


def terms_of(vocabulary: Sequence[str], language: Language) -> list[tuple[int, int]]:
    """Each word's stem and its first letters. The latter catch what the stemmer misses, and lost accents."""
    # A stemmer must not be shared between threads, and is cheap to make.
    stems = Stemmer.Stemmer(NAMES[language].lower(), 0).stemWords(vocabulary)
    return [
        (_number(f"{language} {fold(stem)}"), _number(fold(word)[:PREFIX_LETTERS]))
        for word, stem in zip(vocabulary, stems, strict=True)
    ]


def query_terms(query: str, ignored: frozenset[str] = FUNCTION_WORDS) -> list[set[int]]:
    """For each word that carries meaning, its terms in both languages."""
    every = list(dict.fromkeys(words(query)))
    asked = ([word for word in every if fold(word) not in ignored] or every)[:MAX_QUERY_WORDS]
    return [{*pl, *en} for pl, en in zip(terms_of(asked, "pl"), terms_of(asked, "en"), strict=True)]


def _number(term: str) -> int:
    return int.from_bytes(blake2b(term.encode(), digest_size=7).digest())
