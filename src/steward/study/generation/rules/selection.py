"""Choosing which facts become questions and cards."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from steward.core.text import fold
from steward.study.documents.language import Language, detect, roots, sentences
from steward.study.generation.rules.definitions import definitions
from steward.study.generation.rules.distractors import CLOSE_KIN, Vocabulary
from steward.study.generation.rules.facts import GAP, Fact, Sentence
from steward.study.generation.rules.measurements import measurements
from steward.study.generation.rules.years import years
from steward.study.items.checks import Draft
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
    for position, passage in enumerate(passages):
        own_language = detect(passage.text) or language
        yield from (Sentence(quote, passage, position, own_language) for quote in sentences(passage.text))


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
    facts = [
        fact
        for each in sentences_of(passages, language)
        for fact in (*definitions(each), *measurements(each), *years(each))
    ]
    vocabulary = Vocabulary(facts, passages)
    # A label that opens many lines, such as "Symptoms:", has no single meaning.
    labels = Counter(fold(fact.answer) for fact in facts if fact.form == "entry")
    facts = [fact for fact in facts if fact.sentence.passage in wanted and fact.sentence.stands_alone]
    facts = [fact for fact in facts if fact.form != "entry" or labels[fold(fact.answer)] < 3]
    facts.sort(key=lambda fact: (fact.sentence.quote in used, -fact.merit))
    weighed = (
        _card(fact, vocabulary) if command.name == "flashcards" else _question(fact, vocabulary, command)
        for fact in facts[:MOST_FACTS_WEIGHED]
    )
    chosen = _varied([_favoured(each, topic) for each in weighed if each], command.wanted, used)
    chosen.sort(key=lambda each: each.fact.sentence.position)
    return [(each.draft, each.fact.sentence.passage) for each in chosen]


def _favoured(candidate: Candidate, topic: str) -> Candidate:
    """The term that the user asked about comes before its neighbours."""
    term = roots(candidate.fact.answer)
    return replace(candidate, merit=candidate.merit + 3) if term and term <= roots(topic) else candidate


def _importance(fact: Fact, vocabulary: Vocabulary) -> float:
    """A term that the text keeps coming back to is worth knowing."""
    return fact.merit + (0.6 if fact.distractors else 0.2 * min(vocabulary.uses(fact), 5))


def _card(fact: Fact, vocabulary: Vocabulary) -> Candidate | None:
    if not fact.distractors and not vocabulary.is_attested(fact):
        return None
    front, back = fact.card or (fact.stem, fact.answer)
    return Candidate(fact, Draft.of(front, back, [], fact.sentence.quote), _importance(fact, vocabulary))


def _question(fact: Fact, vocabulary: Vocabulary, command: Command) -> Candidate | None:
    if fact.distractors:
        key, wrong, kinship = fact.answer, list(fact.distractors[:DISTRACTORS]), 3.0
    elif fact.form.startswith("value") or vocabulary.is_vague(fact) or not vocabulary.is_attested(fact):
        return None
    else:
        distractors = vocabulary.distractors(fact)
        if not distractors or distractors[0].kinship < CLOSE_KIN:
            return None
        distractors = (
            distractors[-DISTRACTORS:] if command.difficulty == "easy" else distractors[:DISTRACTORS]
        )
        key, wrong = vocabulary.written(fact.answer, fact), [distractor.text for distractor in distractors]
        kinship = min((distractor.kinship for distractor in distractors), default=0)
        if fact.stem.startswith(GAP):
            key, *wrong = (text[0].upper() + text[1:] for text in (key, *wrong))
    if len(wrong) < DISTRACTORS - 1 or any(flaws(fact.stem, key, wrong)):
        return None
    # A stem with little in it may fit a wrong answer too.
    vagueness = 0 if fact.distractors else 0.2 * max(7 - len(roots(fact.stem)), 0)
    closeness = {"easy": 0.3, "medium": 0.6, "hard": 0.9}[command.difficulty] * min(kinship, 5)
    merit = _importance(fact, vocabulary) + closeness - vagueness - 2 * (DISTRACTORS - len(wrong))
    return Candidate(fact, Draft.of(fact.stem, key, wrong, fact.sentence.quote), merit)


def _varied(candidates: list[Candidate], count: int, used: Collection[str]) -> list[Candidate]:
    """The best, spread over the sections, each on another answer."""
    chosen: list[Candidate] = []
    taken: Counter[object] = Counter()

    def worth(candidate: Candidate) -> float:
        sentence = candidate.fact.sentence
        crowding = taken[sentence.passage.file, sentence.topic] + 0.05 * taken[candidate.fact.form]
        crowding += 0.15 * taken[sentence.passage.file]
        return candidate.merit - crowding - 10 * (sentence.quote in used)

    while candidates and len(chosen) < count:
        best = max(candidates, key=worth)
        chosen.append(best)
        file = best.fact.sentence.passage.file
        taken.update([file, (file, best.fact.sentence.topic), best.fact.form])
        candidates = [each for each in candidates if not _clash(each, best)]
    return chosen


def _clash(one: Candidate, other: Candidate) -> bool:
    same_term = not one.fact.distractors and fold(one.fact.answer).rstrip("s") == fold(
        other.fact.answer
    ).rstrip("s")
    return (
        same_term or one.fact.sentence.quote == other.fact.sentence.quote or one.fact.stem == other.fact.stem
    )
