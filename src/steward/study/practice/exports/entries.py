"""Questions and cards in the one form that the exports need."""

import base64
import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from steward.core.i18n.translation import Reader
from steward.core.text import printable
from steward.study.items import flaws
from steward.study.practice.scoring import LETTERS
from steward.study.results import Evidence, Generated, Option

Pictures = Mapping[str, bytes]


@dataclass(frozen=True)
class Entry:
    question: str
    answer: str
    options: list[Option]
    evidence: Evidence
    source: str
    """The explanation, and the quote with its file and page."""

    @property
    def front(self) -> str:
        """As a card: with the options, since a question may make no sense without them."""
        lettered = (f"{letter}. {each.option}" for letter, each in zip(LETTERS, self.options, strict=False))
        return "\n".join([self.question, *lettered])

    @property
    def keeps_its_order(self) -> bool:
        texts = [each.option for each in self.options]
        is_pointed_at = flaws.depends_on_order(texts, self.evidence.explanation or "")
        return bool(self.evidence.is_ordered) or is_pointed_at or any(map(flaws.is_catch_all, texts))

    @property
    def keys(self) -> int:
        return sum(each.isCorrect for each in self.options)

    def weight(self, option: Option) -> str:
        """As Moodle wants it. With several keys, a wrong tick costs all, or ticking every box would pay."""
        return f"{100 / self.keys:.7g}" if option.isCorrect else "-100" if self.keys > 1 else "0"


def entries_of(generated: Generated, reader: Reader) -> list[Entry]:
    sides = [(each.data.question, each.data.key, each.data.answers) for each in generated.questions or []]
    sides += [(each.questionText, each.answerText, []) for each in generated.flashcards or []]
    return [
        Entry(*side, evidence, _source(evidence, reader))
        for side, evidence in zip(sides, generated.evidence, strict=True)
    ]


def _source(evidence: Evidence, reader: Reader) -> str:
    place = f" ({reader.say(evidence.citation)})" if evidence.file else ""
    quote = f"“{evidence.quote}”{place}" if evidence.quote and not evidence.suggested else ""
    return "\n".join(filter(None, (evidence.explanation, quote)))


def with_pictures(text: str, pictures: list[str], address: Callable[[str], str]) -> str:
    return as_html(text) + "".join(f'<br><img src="{address(each)}" alt="">' for each in pictures)


def inline(content: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"


def as_html(text: str) -> str:
    return html.escape(printable(text), quote=False).replace("\r", "").replace("\n", "<br>")
