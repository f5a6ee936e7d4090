"""A line of a shopping list, as searches from the strictest to the loosest."""

import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from steward.core.text import fold
from steward.grocery.products.names import words_of

MAX_WORDS = 12

_HOLDERS = """lb|pound|oz|ounce|gal|gallon|quart|pint|dozen|bag|box|boxe|can|jar|bottle|bunch|bunche|carton
    |pack|package|loaf|loave|head|stick"""
_QUANTITY = re.compile(
    rf"""^\W*(?:\[.\]\W*)?(?:\d+[.)]\ )?  # a bullet, a box to tick or a number in the list
    (?:(?:[\d./]+\ ?x?|an?|some|one|two|three|four|six|half\ a)\ ?(?:(?:{_HOLDERS})s?\.?)?\ )?
    (?:(?:{_HOLDERS})s?\ of\ |dozen\ )?
    |[\ ,:(-]+(?:x\ ?\d+|\d+\ ?x|[\d./]+\ ?(?:{_HOLDERS}|ct|count|pk)s?\.?)\)?$  # or after it
    |(?:\ \(|\ -\ |[,:]\ )\d+\)?$""",
    re.VERBOSE,
)
_SMALL_WORDS = frozenset(("of", "and", "n", "the", "with", "for", "s"))
_RESTRICTING = frozenset(("free", "no", "non", "nondairy", "without", "vegan", "kosher", "halal"))
_HARMLESSLY_FREE = re.compile("(?:cage|fat).free|free.range")
_SIMILAR_ENOUGH = 80


class Search(NamedTuple):
    words: list[str]
    by_category: bool = False
    caveat: str | None = None

    @property
    def expression(self) -> str:
        """For MATCH. A word holds only letters and digits, so the quotes are safe."""
        every_word = " ".join(f'"{word}"' for word in self.words)
        # "Peanut free" must stand together, or it would find gluten-free peanut cookies.
        every_word = re.sub(r'" "(?=free")', " ", every_word)
        every_word = re.sub(r'("non?)" "', r"\1 ", every_word)
        every_word = every_word.replace('"half" "half"', '("half half" OR "half and half")')
        if self.by_category:
            return f"category_path: ({every_word})"
        # "Almond milk" is sold as almondmilk.
        joined = f' OR "{"".join(self.words)}"' if len(self.words) == 2 else ""
        return f"{{name brand keywords}}: (({every_word}){joined})"


def barcodes_in(item: str) -> list[str]:
    """The 14-digit forms of a typed code, which may or may not end in its check digit."""
    digits = item.replace(" ", "").replace("-", "")
    if not re.fullmatch("[0-9]{4,14}", digits):
        return []
    check = -sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(digits))) % 10
    return [digits.zfill(14), f"{digits}{check}".zfill(14)]


def is_restricted(item: str) -> bool:
    """Whether it says what the product must be without."""
    return not _RESTRICTING.isdisjoint(words_of(_HARMLESSLY_FREE.sub("", fold(item))))


def searches_for(database: sqlite3.Connection, item: str) -> Iterator[Search]:
    words = words_of(_QUANTITY.sub("", fold(item).strip())) or words_of(item)
    if not (words := [word for word in words if word not in _SMALL_WORDS][:MAX_WORDS]):
        return
    yield Search(words)
    yield Search(words, by_category=True)
    respelled = [_respelled(database, word) for word in words]
    if respelled != words:
        yield Search(respelled, caveat="Nothing is spelled that way. These are the nearest.")
    # Any bread is no answer to "gluten free bread", and half a loaf is none to "half and half".
    if is_restricted(item) or len(set(words)) == 1:
        return
    for start in range(1, len(words)):
        caveat = f"Nothing has all of these words. These match only: {' '.join(words[start:])}."
        yield Search(respelled[start:], caveat=caveat)


def _respelled(database: sqlite3.Connection, word: str) -> str:
    known = "SELECT 1 FROM products_fts WHERE products_fts MATCH ? LIMIT 1"
    if len(word) < 5 or database.execute(known, [f'"{word}"']).fetchone():
        return word
    from rapidfuzz import fuzz, process

    alike = database.execute(
        "SELECT term FROM _vocabulary WHERE term BETWEEN ? AND ?", [word[0], word[0] + "~"]
    )
    terms: list[str] = [term for (term,) in alike]
    nearest = process.extractOne(word, terms, scorer=fuzz.ratio, score_cutoff=_SIMILAR_ENOUGH)
    return nearest[0] if nearest else word
