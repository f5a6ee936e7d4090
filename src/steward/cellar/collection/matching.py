"""Which wines of the collection a text may be about, when it is misread and its spaces are lost."""

import math
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select

from steward.cellar.collection import lookup
from steward.cellar.collection.derived import GRAPE_MARK, PLACE_MARK
from steward.cellar.knowledge import vocabulary
from steward.cellar.names import loose
from steward.cellar.tables import wines
from steward.cellar.wine import Wine
from steward.core.storage.database import Transaction

MAX_MATCHES = 5
LOWEST_SCORE = 0.3
LEGIBLE = 80
PLACE_WEIGHT = 0.3
OTHER_VINTAGE = 0.9


def best(tx: Transaction, text: str, vintage: int | None) -> list[tuple[Wine, float]]:
    """Wines with a score up to 1. Rare words count most, and a name should be there whole."""
    rows = tx.all(select(wines.c.id, wines.c.name_words, wines.c.search_words, wines.c.vintage))
    own_words = [set(row.name_words.split()) - {str(row.vintage), "nv"} for row in rows]
    other_words = [
        set(row.search_words.split()) - set(row.name_words.split()) - {PLACE_MARK, GRAPE_MARK} for row in rows
    ]
    spread = Counter(word for words in (*own_words, *other_words) for word in words)
    weight = {word: math.log(1 + len(rows) / count) * min(len(word), 5) / 5 for word, count in spread.items()}
    seen = _legibility(list(spread), loose(text))
    # That both are a Château makes no two wines alike.
    generic = {word for word, meaning in vocabulary.terms().by_name.items() if meaning == "wine"}
    ranked = []
    for row, own, other in zip(rows, own_words, other_words, strict=True):
        found = sum(weight[word] * seen[word] for word in own)
        share = found / sum(weight[word] for word in own) if found else 0
        if share >= LOWEST_SCORE and any(seen[word] for word in (own - generic or own)):
            evidence = found + PLACE_WEIGHT * sum(weight[word] * seen[word] for word in other)
            fit = OTHER_VINTAGE if vintage and row.vintage != vintage else 1
            ranked.append((evidence * math.sqrt(share) * fit, round(share * fit, 2), row.id))
    top = sorted(ranked, reverse=True)[:MAX_MATCHES]
    return list(
        zip(lookup.several(tx, [wine_id for *_, wine_id in top]), [score for _, score, _ in top], strict=True)
    )


def _legibility(words: Sequence[str], text: str) -> dict[str, float]:
    """How surely each word is in the text, from 0 to 1."""
    from rapidfuzz import fuzz

    whole, run_together = set(text.split()), text.replace(" ", "")

    def of(word: str) -> float:
        if word in whole:
            return 1
        if len(word) < 4 or word.isdigit() or len(word) > len(run_together) + 1:
            return 0
        likeness = fuzz.partial_ratio(word, run_together, score_cutoff=LEGIBLE) / 100
        # A short word turns up inside others by chance.
        return likeness**2 * min(1, len(word) / 7)

    return {word: of(word) for word in words}
