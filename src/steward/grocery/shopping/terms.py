"""A wish, as searches from the strictest to the loosest."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from steward.grocery.lists.wishes import Wish, is_restricted
from steward.grocery.lists.wording import (
    ADJECTIVES,
    FORMS,
    GENERA,
    MEATS,
    PREPARED,
    STORAGE,
    completed,
    other_names,
)
from steward.grocery.products.allergen_words import named_in
from steward.grocery.products.names import singular, words_of

_SIMILAR_ENOUGH = 80


class Search(NamedTuple):
    words: list[str]
    by_category: bool = False
    is_respelled: bool = False
    dropped: tuple[str, ...] = ()
    """Words of the wish that it does without."""

    @property
    def name(self) -> list[str]:
        return [word for word in self.words if word not in STORAGE] or self.words

    @property
    def expression(self) -> str:
        """For MATCH. A word holds only letters and digits, so the quotes are safe."""
        every_word = " ".join(f'"{word}"' for word in (self.words if self.by_category else self.name))
        # "Peanut free" must stand together, or it would find gluten-free peanut cookies.
        every_word = re.sub(r'" "(?=free")', " ", every_word)
        every_word = re.sub(r'("non?)" "', r"\1 ", every_word)
        every_word = every_word.replace('"half" "half"', '("half half" OR "half and half")')
        every_word = re.sub(r'"lea(?:f|ves)"', '("leaf" OR "leaves")', every_word.replace('" "', '" AND "'))
        every_word = re.sub(r'(?<=[")]) (?=[("])', " AND ", every_word)
        if self.by_category:
            return f"category_path: ({every_word})"
        # "Almond milk" is sold as almondmilk.
        joined = " AND ".join(f'"{word}"' for word in [*self.name[:-2], "".join(self.name[-2:])])
        stored = "".join(f' AND "{word}"' for word in self.words if word not in self.name)
        return f"{{name brand keywords}}: (({every_word}) OR ({joined})){stored}"


def barcodes_in(item: str) -> list[str]:
    """The 14-digit forms of a typed code, which may or may not end in its check digit."""
    digits = item.replace(" ", "").replace("-", "")
    if not re.fullmatch("[0-9]{4,14}", digits):
        return []
    check = -sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(digits))) % 10
    return [digits.zfill(14), f"{digits}{check}".zfill(14)]


def searches_for(database: sqlite3.Connection, wish: Wish) -> Iterator[Search]:
    for words in wish.names:
        yield from map(Search, wordings_of(words))
        if "canned" in words and (uncanned := [word for word in words if word != "canned"]):
            yield from (Search(wording, dropped=("canned",)) for wording in wordings_of(uncanned))
    for words in wish.names:
        yield Search(words, by_category=True)
    respelled = [[_respelled(database, word, wish) for word in words] for words in wish.names[-2:]]
    for words in respelled:
        if words not in wish.names:
            yield Search(words, is_respelled=True)
    for words in wish.names[-2:]:
        # Any bread is no answer to "gluten free bread", and half a loaf is none to "half and half".
        if not is_restricted(words) and len(set(words)) > 1:
            yield from _with_fewer_words(words)


def wordings_of(words: list[str]) -> list[list[str]]:
    """Ways to say the same thing."""
    wordings = [words, *other_names(words)]
    wordings += [*map(_bare, wordings), completed(words)]
    if words[1:] and words[-1] == "meat" and words[-2] in MEATS:
        wordings.append(words[:-1])
    if words[-2:] in (["lemon", "juice"], ["lime", "juice"]):
        wordings.append(words[-2:-1])
    # "Tuna fish" and "parmesan cheese" say it twice.
    if (
        words[1:]
        and singular(words[-1]) in GENERA
        and named_in(words[-1]) & named_in(words[-2])
        and words[-2] != "cream"
    ):
        wordings += [words[:-1], completed(words[:-1])]
    return [wording for place, wording in enumerate(wordings) if wording not in wordings[:place]]


def _bare(words: list[str]) -> list[str]:
    while words[1:] and singular(words[-1]) in FORMS and words[-2] not in PREPARED | STORAGE | ADJECTIVES:
        words = words[:-1]
    return words


def _with_fewer_words(words: list[str]) -> list[Search]:
    """The noun always stays, so that a stray word of the line finds nothing."""
    searches = []
    for *others, noun in dict.fromkeys(tuple(_bare(each)) for each in (words, *other_names(words)[-1:])):
        all_but_one = [others[:place] + others[place + 1 :] for place in range(len(others))]
        for kept in [*all_but_one[:4], *(others[start:] for start in range(2, len(others) + 1))]:
            searches.append(Search([*kept, noun], dropped=tuple(word for word in others if word not in kept)))
    return sorted(searches, key=lambda search: len(search.dropped))


def _respelled(database: sqlite3.Connection, word: str, wish: Wish) -> str:
    """A word that the store does not know may be the start of one, or a slip."""
    known = "SELECT 1 FROM products_fts WHERE products_fts MATCH ? LIMIT 1"
    if len(word) < 3 or database.execute(known, [f'"{word}"']).fetchone():
        return word
    if not wish.is_measured and (whole := _commonest_word(database, word)):
        return whole
    if len(word) < 5:
        return word
    from rapidfuzz import fuzz, process

    alike = database.execute(
        "SELECT term FROM _vocabulary WHERE term BETWEEN ? AND ?", [word[0], word[0] + "~"]
    )
    terms: list[str] = [term for (term,) in alike]
    nearest = process.extractOne(singular(word), terms, scorer=fuzz.ratio, score_cutoff=_SIMILAR_ENOUGH)
    # The index holds stems, which may be no words.
    return (_commonest_word(database, nearest[0].removesuffix("i")) or nearest[0]) if nearest else word


def _commonest_word(database: sqlite3.Connection, start: str) -> str | None:
    names = database.execute(
        "SELECT name FROM products_fts WHERE products_fts MATCH ? LIMIT 100", [f'name: "{start}"*']
    )
    words = Counter(word for (name,) in names for word in words_of(name) if word.startswith(start))
    return max(words, key=words.__getitem__, default=None)
