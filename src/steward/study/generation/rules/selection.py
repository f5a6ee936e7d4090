"""Choosing which facts become questions and cards."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from steward.study.documents.language import GAP, Language, detect, roots, sentences
from steward.study.documents.tables import subject_of
from steward.study.generation.rules.definitions import definition
from steward.study.generation.rules.distractors import Vocabulary
from steward.study.generation.rules.entries import cells, entries
from steward.study.generation.rules.facts import LONGEST_SENTENCE, Fact, Sentence
from steward.study.generation.rules.terms import NOT_TO_LEARN
from steward.study.items.checks import Draft, comparable
from steward.study.items.flaws import flaws
from steward.study.library.contents import Passage
from steward.study.line.commands import Command

MOST_FACTS_WEIGHED = 400
DISTRACTORS = 3


@dataclass(frozen=True)
class Candidate:
    fact: Fact
    draft: Draft
    merit: float


def sentences_of(passages: Sequence[Passage], language: Language) -> Iterator[Sentence]:
    """A table's row counts as one."""
    for position, passage in enumerate(passages):
        quotes = [passage.text] if subject_of(passage.text) else sentences(passage.text)
        own_language = detect(passage.text) or language
        yield from (Sentence(quote, passage, position, own_language) for quote in quotes)


def drafts(
    command: Command,
    asked: Sequence[Passage],
    around: Sequence[Passage],
    language: Language,
    used: Collection[str],
    topic: str,
) -> list[tuple[Draft, Passage]]:
    """Items on the `asked` passages, with wrong answers from those `around` too. `used` quotes come last."""
    passages, wanted = list(dict.fromkeys([*around, *asked])), set(asked)
    files = groupby(sentences_of(passages, language), lambda each: each.passage.file)
    facts = _unambiguous([fact for _, its_own in files for fact in _facts(list(its_own))])
    vocabulary = Vocabulary(facts, passages)
    facts = [fact for fact in facts if fact.sentence.passage in wanted]
    facts.sort(key=lambda fact: (fact.sentence.quote in used, -fact.merit))
    candidates = [
        Candidate(fact, draft, _merit(fact, draft, vocabulary, topic))
        for fact in facts[:MOST_FACTS_WEIGHED]
        if (draft := _card(fact) if command.name == "flashcards" else _question(fact, vocabulary, command))
    ]
    chosen = sorted(_varied(candidates, command.wanted, used), key=lambda each: each.fact.sentence.position)
    return [(each.draft, each.fact.sentence.passage) for each in chosen]


def _facts(sentences: Sequence[Sentence]) -> Iterator[Fact]:
    rows, prose = [], []
    for each in (each for each in sentences if not NOT_TO_LEARN.search(each.topic)):
        if subject_of(each.quote):
            rows.append(each)
        elif len(each.text) <= LONGEST_SENTENCE:
            prose.append(each)
    yield from cells(rows)
    yield from (listed := list(entries(prose)))
    taken = {fact.sentence for fact in listed}
    yield from filter(None, (definition(each) for each in prose if each.stands_alone and each not in taken))


def _unambiguous(facts: list[Fact]) -> list[Fact]:
    """A label with two values has no one right answer."""
    answers = defaultdict(set)
    for fact in facts:
        answers[fact.stem].add(comparable(fact.answer))
    return [fact for fact in facts if len(answers[fact.stem]) == 1]


def _merit(fact: Fact, draft: Draft, vocabulary: Vocabulary, topic: str) -> float:
    """The term that the user asked about comes first, and then those that recur and are explained fully."""
    named = roots(fact.stem if fact.is_a_value else fact.answer)
    is_asked_about = len(named & roots(topic)) > 1 if fact.is_a_value else named <= roots(topic)
    weight = 8 if fact.is_a_value else min(vocabulary.uses(fact), 5) + min(len(fact.clues), 7)
    return fact.merit + 3 * is_asked_about + 0.2 * weight + 0.5 * len(draft.options)


def _card(fact: Fact) -> Draft:
    front, back = fact.card or (fact.stem, fact.answer)
    if not (fact.card or fact.is_a_value):
        front = fact.sentence.in_context(front, back)
    return Draft.of(front, back, [], fact.sentence.quote)


def _question(fact: Fact, vocabulary: Vocabulary, command: Command) -> Draft | None:
    others = vocabulary.distractors(fact)
    others = others[-DISTRACTORS:] if command.difficulty == "easy" else others[:DISTRACTORS]
    key, *wrong = map(vocabulary.written, (fact, *others))
    if fact.stem.startswith(GAP):
        key, *wrong = (text[0].upper() + text[1:] for text in (key, *wrong))
    if len(wrong) < DISTRACTORS - 1 or any(flaws(fact.stem, key, wrong)):
        return None
    return Draft.of(fact.stem, key, wrong, fact.sentence.quote)


def _varied(candidates: list[Candidate], count: int, used: Collection[str]) -> list[Candidate]:
    """The best, spread over the files, sections and rows, each on another term."""
    chosen: list[Candidate] = []
    taken: Counter[object] = Counter()

    def worth(candidate: Candidate) -> float:
        sentence, file = candidate.fact.sentence, candidate.fact.sentence.passage.file
        crowding = 0.15 * taken[file] + taken[file, sentence.topic] + taken[sentence]
        return candidate.merit - crowding - 10 * (sentence.quote in used)

    while candidates and len(chosen) < count:
        chosen.append(best := max(candidates, key=worth))
        sentence = best.fact.sentence
        taken.update([sentence.passage.file, (sentence.passage.file, sentence.topic), sentence])
        candidates = [each for each in candidates if _asks_for(each.fact) != _asks_for(best.fact)]
    return chosen


def _asks_for(fact: Fact) -> str:
    return comparable(fact.stem if fact.is_a_value else fact.answer).rstrip("s")
