"""A summary out of the text's own sentences: the most central ones, from all its parts."""

import math
from collections import Counter
from collections.abc import Sequence

from steward.study.documents.language import Language, roots
from steward.study.generation.rules.definitions import definition
from steward.study.generation.rules.facts import ENTRY, Sentence
from steward.study.generation.rules.selection import sentences_of
from steward.study.library.contents import Passage
from steward.study.line.commands import FEWEST_WORDS, MOST_WORDS

PARTS = 4


def summarise(passages: Sequence[Passage], language: Language) -> list[Sentence]:
    every = list({each.text: each for each in sentences_of(passages, language) if each.text}.values())
    meanings = [roots(each.text) for each in every]
    weights = Counter(root for each in meanings for root in each if len(root) > 3)
    weights.update(root for each in passages for root in roots(each.heading or ""))
    lengths = [len(wording(each).split()) for each in every]
    chosen: list[int] = []
    said: set[str] = set()
    room = MOST_WORDS

    def worth(place: int) -> tuple[bool, float]:
        sentence, new = every[place], meanings[place] - said
        centrality = sum(math.log1p(weights[root]) for root in sorted(new)) / (len(meanings[place]) + 6)
        opens = sentence.passage.text.startswith(sentence.quote)
        signs = opens + bool(meanings[place] & roots(sentence.topic)) + bool(definition(sentence))
        return sentence.is_whole and sentence.stands_alone, centrality * (1 + 0.3 * signs)

    def take_best(places: range, longest: int) -> bool:
        nonlocal room
        fitting = [place for place in places if place not in chosen and lengths[place] <= longest]
        if fitting:
            chosen.append(max(fitting, key=worth))
            said.update(meanings[chosen[-1]])
            room -= lengths[chosen[-1]]
        return bool(fitting)

    for part in range(PARTS):
        take_best(
            range(len(every) * part // PARTS, len(every) * (part + 1) // PARTS),
            room // (PARTS - part) + 5 * (part < PARTS - 1),
        )
    while MOST_WORDS - room < FEWEST_WORDS + 15 and take_best(range(len(every)), room):
        pass
    return [every[place] for place in sorted(chosen)]


def wording(sentence: Sentence) -> str:
    """As a sentence of the summary. What defines its heading needs that before it."""
    fact, text = definition(sentence), sentence.text
    text = f"{fact.answer}: {text}" if fact and fact.form == ENTRY else text
    return text if text[-1] in ".!?…" else f"{text.rstrip(':;,')}."
