"""Wrong answers: what the same author says of other things, in the same form. None is made up."""

import re
from collections import defaultdict
from collections.abc import Sequence

from steward.core.text import fold
from steward.study.documents.language import roots, words
from steward.study.generation.rules.facts import ENTRY, PLAINLY_MARKED, Fact
from steward.study.items.checks import comparable
from steward.study.library.contents import Passage

MOST_DISTRACTORS = 6
NEAREST = 30
SHORT_NOTE = 6_000
SHARE_THAT_FITS = 0.6

_ALSO = r"(?: \w+)?,? (?:\(|or |lub |czyli |(?:is |are )?(?:also |often )?(?:called|known as) )(?:the |an? )?"
_IS_A = r"(?: \w+)?s? (?:is|are) (?:\w+ ){0,3}(?:an?|type of|kind of) "


class Vocabulary:
    def __init__(self, facts: Sequence[Fact], passages: Sequence[Passage]) -> None:
        self._alike: dict[object, list[Fact]] = defaultdict(list)
        for fact in facts:
            self._alike[_kind(fact)].append(fact)
        by_file = defaultdict(list)
        for passage in passages:
            by_file[passage.file].append(passage.text.replace("*", ""))
        self._texts = {file: " ".join(texts) for file, texts in by_file.items()}
        self._lowered = {file: text.lower() for file, text in self._texts.items()}

    def uses(self, fact: Fact) -> int:
        return self._text(fact).count(fact.answer[1:])

    def written(self, fact: Fact) -> str:
        """A term is in lower case, unless its file writes it with a capital in mid-sentence."""
        term = fact.answer
        if (
            fact.is_a_value
            or not term[1:].islower()
            or re.search(rf"[a-ząęółśżźćń,] {term}", self._text(fact))
        ):
            return term
        return term[0].lower() + term[1:]

    def distractors(self, fact: Fact) -> list[Fact]:
        """Closest first: those that share a word with the answer, and then the nearest in the text."""
        here = fact.sentence.position
        near = sorted(self._alike[_kind(fact)], key=lambda other: abs(other.sentence.position - here))[
            :NEAREST
        ]
        if fact.form == ENTRY:
            # What only a dash marks may be a mere label, which is no rival outside its own list.
            near = [
                each
                for each in near
                if each.sentence.topic == fact.sentence.topic or min(each.merit, fact.merit) >= PLAINLY_MARKED
            ]
        chosen: list[Fact] = []
        for other in sorted(near, key=lambda other: not roots(other.answer) & roots(fact.answer)):
            is_new = not any(_one_holds_the_other(other.answer, each.answer) for each in (fact, *chosen))
            if (
                len(chosen) < MOST_DISTRACTORS
                and is_new
                and self._is_attested(other)
                and not self._could_be_right(other, fact)
            ):
                chosen.append(other)
        return chosen

    def _text(self, fact: Fact) -> str:
        return self._texts[fact.sentence.passage.file]

    def _is_attested(self, fact: Fact) -> bool:
        """A long text uses its terms again. A phrase that it has only once merely looked like one."""
        is_marked = fact.is_a_value or fact.form == ENTRY or fact.sentence.bold
        return bool(is_marked or len(self._text(fact)) < SHORT_NOTE or self.uses(fact) > 1)

    def _could_be_right(self, other: Fact, fact: Fact) -> bool:
        if fact.is_a_value:
            return bool(_listed(other.answer) & _listed(fact.answer))
        # One is defined through the other, or both in much the same words.
        if roots(other.answer) <= roots(fact.sentence.text) or roots(fact.answer) <= roots(
            other.sentence.text
        ):
            return True
        if len(fact.clues & other.clues) > SHARE_THAT_FITS * len(fact.clues) > 5:
            return True
        one, two = _distinctive(other.answer, fact.answer), _distinctive(fact.answer, other.answer)
        link = f"(?:{_ALSO}|{_IS_A})"
        text = self._lowered[fact.sentence.passage.file]
        return any(re.search(first + link + second, text) for first, second in ((one, two), (two, one)))


def _kind(fact: Fact) -> object:
    return fact.sentence.passage.file, fact.sentence.language, fact.form, fact.is_a_value


def _listed(value: str) -> set[str]:
    return set(map(comparable, re.split(r"[,;] | (?:and|or|i|lub|oraz) ", value)))


def _distinctive(term: str, other: str) -> str:
    """A pattern, without the head that both share: a text says "the mitral (bicuspid) valve"."""
    start, _, head = term.lower().rpartition(" ")
    return re.escape(start if start and other.lower().endswith(head) else term.lower())


def _one_holds_the_other(first: str, second: str) -> bool:
    one, other = ({word.rstrip("s")[:7] for word in words(fold(text))} for text in (first, second))
    return one <= other or other <= one
