"""What a product is, judged by its name, so that a search can tell milk from milk chocolate."""

import re
from functools import lru_cache

from steward.core.text import fold

_WORD = re.compile(r"[^\W_]+")
_END_OF_CLAUSE = re.compile(
    r"[,(]| (?<!bone )(?<!skin )(?<!shell )(?<!tail )(?<!steam )(?<!made )(?:with|in|for|on|-) ",
    re.IGNORECASE,
)
_PACKAGING = (
    "pack family pk ct count oz lb bag bagged bunch bulk each sold by the of and a loaf half value size"
)
_ORDINARY = """plain original regular classic traditional fresh organic natural pure whole large medium extra
    grade aa white vitamin d fat low lowfat reduced nonfat free skim milkfat lean boneless skinless sliced
    all purpose granulated unsalted salted creamy virgin seedless"""

_IRREGULAR = {"leaves": "leaf", "loaves": "loaf", "halves": "half"}


@lru_cache(32_768)
def singular(word: str) -> str:
    """A form that a noun shares with its plural. It need not be a word."""
    if len(word) < 4 or word.endswith(("ss", "us")):
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    stem = word.removesuffix("s").removesuffix("e")
    return stem[:-1] + "i" if stem.endswith("y") else stem


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def stems_of(text: str) -> list[str]:
    return list(map(singular, words_of(text)))


@lru_cache(8192)
def phrase_of(text: str) -> str:
    return " ".join(stems_of(text))


UNREMARKABLE = frozenset(stems_of(f"{_PACKAGING} {_ORDINARY}"))


def without_brand(name: str, brand: str) -> str:
    return name.removeprefix(brand).lstrip(" ,") or name


def telling_stems(title: str) -> list[list[str]]:
    """Clause by clause, the words that say more than that it is ordinary, or how it is packed."""
    clauses = (
        [stem for stem in stems_of(clause) if stem not in UNREMARKABLE and not stem[0].isdigit()]
        for clause in _END_OF_CLAUSE.split(title)
    )
    return [clause for clause in clauses if clause]


def noun_and_frills(name: str, brand: str) -> tuple[str, float]:
    """The word for what the thing is, and how far the other words take it from the plain kind."""
    title = without_brand(name, brand)
    clauses = telling_stems(title)
    # The noun ends the first clause that says anything: "Boneless, Skinless Chicken Breasts with Rib Meat".
    noun = clauses[0][-1] if clauses else ""
    # Organic is the same thing as the plain kind, but not what is meant unless it is asked for.
    leaning = 0.3 * ("Organic" in title) - 0.3 * ("Plain" in title)
    return noun, len(set().union(*clauses) - {noun}) + leaning + len(title) / 400
