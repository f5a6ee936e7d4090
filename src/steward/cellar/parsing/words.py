"""A sentence's words, and how much of each is recognised."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from steward.cellar.knowledge import grapes, regions, vocabulary
from steward.cellar.knowledge.phrases import Phrases, records
from steward.cellar.names import loose
from steward.cellar.parsing import numerals
from steward.cellar.parsing.sentence import BRIDGED, PRICED, TAKEN

KINDS = {kind: set(words.split()) for _, (kind, words) in records("small_words.txt", 2)}
ELIDED = re.compile(r"^(?:d|l|dell|dall|all|un)'")

_WORD = re.compile(
    r"(?:[A-Z]\.)+(?!\w)|(?:Ste?|Ch|Chât|Dom|Dr|Joh|Jos|Mt|No|Nr|Sta)\.|C[aà]'(?= )|\d+(?:[.,/]\d+)+|"
    rf"\w+(?:['’`.·-]\w+)*\*{{0,3}}|"
    rf"[{TAKEN}{BRIDGED}{PRICED}]|[^\s\"“”«»„'‘`]"
)
_SMALL_WORDS = set(numerals.ARTICLES).union(*KINDS.values())
_LIKE_A_VERB = re.compile(r"\w{3,}(?:ed|ing|é|at[aeio])|ge\w+(?:t|en)", re.IGNORECASE)


@dataclass
class Word:
    text: str
    opens_sentence: bool
    weight: int = 0
    """2 for a known estate, place or grape, 1 for another word of wine or of the collection."""
    in_name: bool = False

    @property
    def is_small(self) -> bool:
        return self.text.lower() in _SMALL_WORDS

    @property
    def is_capitalised(self) -> bool:
        return ELIDED.sub("", self.text)[:1].isupper()

    @property
    def is_like_a_verb(self) -> bool:
        return bool(_LIKE_A_VERB.fullmatch(self.text))

    @property
    def is_unknown(self) -> bool:
        return self.text[0].isalpha() and not (self.weight or self.is_small)


def split(text: str) -> list[Word]:
    tokens = _WORD.findall(text)
    return [Word(token, before in ".!?") for before, token in zip([".", *tokens], tokens, strict=False)]


def recognise(words: list[Word], wineries: Sequence[str], own_words: Container[str]) -> None:
    parts = [
        (word, part)
        for word in words
        if word.text not in ("&", "+", BRIDGED)
        for part in (loose(word.text).split() if word.text[0].isalnum() else ["0"])
    ]
    text = " ".join(part for _, part in parts)
    books: tuple[Phrases[Any], ...] = (
        regions.estates(),
        regions.places(in_names=True),
        grapes.varieties(),
        Phrases((name, name) for name in wineries),
    )
    for found in vocabulary.terms().find(text):
        for word, _ in parts[found.start : found.end]:
            is_generic = found.value.endswith("?") or (found.value == "wine" and not word.is_capitalised)
            word.weight = int(not is_generic)
    for word, part in parts:
        word.weight = word.weight or int(
            len(part) > 3 and part.isalpha() and part in own_words and not word.is_small
        )
    for book in books:
        for known in book.find(text):
            for word, _ in parts[known.start : known.end]:
                word.weight = 2


def text_of(words: list[Word], run: range) -> str:
    text = " ".join(words[at].text for at in run if words[at].text != BRIDGED)
    return ELIDED.sub("", text.replace("( ", "(").replace(" )", ")"))[:200]
