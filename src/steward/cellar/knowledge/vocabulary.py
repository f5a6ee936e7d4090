"""Words on labels and lists that tell a wine's type, rank or sweetness."""

from functools import cache

from steward.cellar.knowledge.phrases import Phrases, listed, records

# A style says more than a colour: a "White - Sparkling" is sparkling.
TYPES_BY_PRECEDENCE = ("spirit", "fortified", "sparkling", "dessert", "rose", "orange", "white", "red")


def meanings_in(text: str) -> list[str]:
    return terms().values_in(text)


def type_in(name: str) -> str | None:
    """The type that a wine's name gives away."""
    meanings = meanings_in(name)
    return next((kind for kind in TYPES_BY_PRECEDENCE if kind in meanings), None)


def type_named(text: str) -> str | None:
    """The type that a column of types calls so. There, unlike in a name, "Sweet" or "Orange" is enough."""
    meanings = [meaning.removesuffix("?") for meaning in meanings_in(text)]
    return next((kind for kind in TYPES_BY_PRECEDENCE if kind in meanings), None)


def type_called(word: str) -> str | None:
    """The type that a word is a name of, as Rotwein is. Brut and Tawny only imply one."""
    kind = terms().get(word)
    is_a_name = kind in ("red", "white", "rose") or word.endswith("wein")
    return kind if is_a_name and kind in TYPES_BY_PRECEDENCE else None


@cache
def terms() -> Phrases[str]:
    return Phrases(
        (word, meaning) for _, (meaning, words) in records("terms.txt", 2) for word in listed(words)
    )
