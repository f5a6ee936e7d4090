"""Wrong answers of the same kind as the right one, taken from the same materials."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

from steward.core.text import fold
from steward.study.documents.language import FUNCTION_WORDS, roots, sentences, word_set, words
from steward.study.generation.rules.facts import Fact
from steward.study.library.contents import Passage

KIN, CLOSE_KIN = 2.3, 3
MOST_DISTRACTORS = 6
SHORT_NOTE = 6_000
FEWEST_CLUES = 5
SHARE_THAT_FITS = 1 / 3

_NO_MODIFIER = word_set(
    "adjacent adult entire first large larger main major next other remaining same second single small two"
)
_VAGUE_GENERA = word_set(
    "area form kind one part portion process region result structure term type proce rodza czesc"
)
_INCLUDES = (
    r"\b(?:classified|considered|includes?|including|such as|(?:types?|forms?|kinds?|examples?|sum) of"
    r"|dzieli się|należ[yą]|obejmuj[eą]|rodzaj\w*|zalicza\w*)\b"
)
_AS_A_CLASS = r"\b(?:classified as|(?:type|example) of) (?:an? )?"


@dataclass(frozen=True)
class Distractor:
    text: str
    kinship: float


class Vocabulary:
    """The terms of some materials. `passages` and the facts' positions are in the same order."""

    def __init__(self, facts: Sequence[Fact], passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._by_file: dict[str | None, list[Fact]] = defaultdict(list)
        for fact in (fact for fact in facts if not fact.distractors):
            self._by_file[fact.sentence.passage.file].append(fact)
        self._roots = cache(roots)
        self._mentions = cache(self._find_mentions)
        self.is_attested = cache(self._is_attested)

    def uses(self, fact: Fact) -> int:
        return self._texts[fact.sentence.passage.file].count(fact.answer.lower())

    def _is_attested(self, fact: Fact) -> bool:
        """A long text uses its terms again. A phrase that it has only once merely looked like one."""
        is_short = self._is_in_a_short_note(fact)
        return is_short or fact.form == "entry" or "**" in fact.sentence.quote or self.uses(fact) > 1

    def is_vague(self, fact: Fact) -> bool:
        """Among the many terms of a long text, a few words may fit more than one."""
        return not self._is_in_a_short_note(fact) and len(fact.clues) < FEWEST_CLUES

    def written(self, term: str, fact: Fact) -> str:
        """In lower case, unless the materials write it with a capital in mid-sentence."""
        if not term[1].islower():
            return term
        is_name = re.search(rf"[a-ząęółśżźćń,] {re.escape(term)}", self._cased[fact.sentence.passage.file])
        return term if is_name else term[0].lower() + term[1:]

    def distractors(self, fact: Fact) -> list[Distractor]:
        """Closest first."""
        nearby = self._by_file[fact.sentence.passage.file]
        scores = dict.fromkeys(self._with_the_same_head(fact), KIN + 1.5)
        is_short = self._is_in_a_short_note(fact)
        for other in chain(*self._by_file.values()) if is_short else nearby:
            same_form = (other.form, other.sentence.language) == (fact.form, fact.sentence.language)
            if (
                same_form
                and (score := self._kinship(fact, other, is_short)) >= KIN
                and self.is_attested(other)
            ):
                text = self.written(other.answer, other)
                scores[text] = max(score, scores.get(text, 0))
        chosen: list[Distractor] = []
        for text in sorted(scores, key=lambda text: -scores[text]):
            is_new = not any(_one_holds_the_other(text, distractor.text) for distractor in chosen)
            if len(chosen) < MOST_DISTRACTORS and is_new and not self._could_be_right(text, fact):
                chosen.append(Distractor(text, scores[text]))
        return chosen

    def _is_in_a_short_note(self, fact: Fact) -> bool:
        return len(self._texts[fact.sentence.passage.file]) < SHORT_NOTE

    def _kinship(self, fact: Fact, other: Fact, in_a_short_note: bool) -> float:
        here, there = fact.sentence, other.sentence
        if self._roots(fact.answer) <= self._roots(there.text) and fact.head != other.head:
            return 0  # What is defined through the answer may well include it.
        distance = (
            abs(here.position - there.position) if here.passage.file == there.passage.file else math.inf
        )
        score = 3 if fact.head == other.head else 0.7 * (fact.head[-4:] == other.head[-4:])
        if fact.genus and fact.genus == other.genus and fact.genus not in _VAGUE_GENERA:
            score += 1.5
        if fact.is_a_class != other.is_a_class:
            # One may be a case of the other, and so be right too.
            score -= 3.5 if fact.head == other.head else 0.3
        if fact.kind == other.kind and other.merit > 1:
            score += 1.1 if fact.kind == "structure" else 1.8
        elif fact.kind != other.kind:
            score -= 0.3
        # What a short note or one list defines side by side is what a student confuses.
        if (in_a_short_note or fact.form == "entry") and distance < 4:
            score += 1.5
        elif not in_a_short_note and not _are_alike(fact, other):
            return 0
        return (
            score
            + 0.5 * bool(self._roots(fact.answer) & self._roots(other.answer))
            + 1.5 / (1 + distance / 12)
        )

    def _with_the_same_head(self, fact: Fact) -> list[str]:
        """For "mitral valve": the other valves that the file keeps mentioning."""
        if fact.sentence.language != "en" or len(fact.answer.split()) != 2:
            return []
        head = re.escape(fact.answer.split()[1])
        article = "[Aa]n?" if fact.is_a_class else "[Tt]he"
        found = Counter(
            re.findall(rf"\b{article} ([\w-]+) ({head})\b", self._cased[fact.sentence.passage.file])
        )
        return [
            " ".join(phrase)
            for phrase, count in found.most_common()
            if count > 1 and phrase[0] not in FUNCTION_WORDS | _NO_MODIFIER
        ]

    def _could_be_right(self, text: str, fact: Fact) -> bool:
        """It is a wider or narrower term, or a synonym, or the sentence itself speaks of it."""
        if _one_holds_the_other(text, fact.answer) or self._roots(text) <= self._roots(fact.sentence.text):
            return True
        if not self._is_in_a_short_note(fact) and self._is_said_to_fit(text, fact):
            return True
        link = (
            r"(?: \w+)?,? (?:\(|or |lub |czyli |(?:is |are )?(?:also |often )?(?:called|known as) )(?:the "
            r"|an? )?"
        )
        link = f"(?:{link}|s? (?:is|are) (?:\\w+ ){{0,3}}an? (?:type of )?)"
        first, second = (
            re.escape(_distinctive(each, other)) for each, other in ((text, fact.answer), (fact.answer, text))
        )
        return bool(
            re.search(f"{first}{link}{second}|{second}{link}{first}", self._texts[fact.sentence.passage.file])
        )

    def _is_said_to_fit(self, text: str, fact: Fact) -> bool:
        """Elsewhere the file says much the same of it, or counts one of the two under the other."""
        file = fact.sentence.passage.file
        if self._is_a_class(text, file) and not self._is_a_class(fact.answer, file):
            return True
        one, other = re.escape(_start(text)), re.escape(_start(fact.answer))
        return any(
            re.search(f"{one}.*{_INCLUDES}.*{other}|{other}.*{_INCLUDES}.*{one}", sentence)
            if _start(fact.answer) in sentence
            else len(fact.clues & self._roots(sentence)) >= SHARE_THAT_FITS * len(fact.clues)
            for sentence in self._mentions(text, file)
        )

    def _is_a_class(self, term: str, file: str | None) -> bool:
        """Other terms are sorted under it, and the answer may be one of them."""
        pattern = re.compile(_AS_A_CLASS + re.escape(_start(term)))
        return any(map(pattern.search, self._mentions(term, file)))

    def _find_mentions(self, term: str, file: str | None) -> list[str]:
        start = _start(term)
        return [sentence for sentence in self._sentences[file] if start in sentence]

    @cached_property
    def _sentences(self) -> dict[str | None, list[str]]:
        return {file: [each.lower() for each in sentences(text)] for file, text in self._cased.items()}

    @cached_property
    def _cased(self) -> dict[str | None, str]:
        texts = defaultdict(list)
        for passage in self._passages:
            texts[passage.file].append(passage.text)
        return {file: " ".join(parts) for file, parts in texts.items()}

    @cached_property
    def _texts(self) -> dict[str | None, str]:
        return {file: text.lower() for file, text in self._cased.items()}


def _are_alike(one: Fact, other: Fact) -> bool:
    """By more than standing near each other. "Structure" is the kind of whatever has no other."""
    return (
        one.head[-4:] == other.head[-4:]
        or one.kind == other.kind != "structure"
        or (one.genus == other.genus != "" and one.genus not in _VAGUE_GENERA)
    )


def _start(term: str) -> str:
    """Without its ending, so that "catabolic" is a mention of "catabolism"."""
    return term.lower()[: max(len(term) - 2, 5)]


def _distinctive(term: str, other: str) -> str:
    """Without the head that both share: a text says "the mitral (bicuspid) valve"."""
    start, _, head = term.lower().rpartition(" ")
    return start if start and other.lower().endswith(head) else term.lower()


def _one_holds_the_other(first: str, second: str) -> bool:
    one, other = ({word.rstrip("s")[:7] for word in words(fold(text))} for text in (first, second))
    return one <= other or other <= one
