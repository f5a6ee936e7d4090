"""Questions and cards in the one form that the exports need."""

import html
from dataclasses import dataclass

from steward.core.i18n.translation import Reader
from steward.study.items import flaws
from steward.study.practice.scoring import LETTERS
from steward.study.results import Evidence, Generated, Option


@dataclass(frozen=True)
class Entry:
    question: str
    answer: str
    options: list[Option]
    evidence: Evidence
    source: str
    """The quote, with its file and page."""

    @property
    def front(self) -> str:
        """As a card: with the options, since a question may make no sense without them."""
        lettered = (f"{letter}. {each.option}" for letter, each in zip(LETTERS, self.options, strict=False))
        return "\n".join([self.question, *lettered])

    @property
    def keeps_its_order(self) -> bool:
        return any(
            flaws.is_catch_all(each.option) or flaws.names_other_options(each.option) for each in self.options
        )


def entries_of(generated: Generated, reader: Reader) -> list[Entry]:
    sides = [(each.data.question, each.data.key, each.data.answers) for each in generated.questions or []]
    sides += [(each.questionText, each.answerText, []) for each in generated.flashcards or []]
    return [
        Entry(*side, evidence, _source(evidence, reader))
        for side, evidence in zip(sides, generated.evidence, strict=True)
    ]


def _source(evidence: Evidence, reader: Reader) -> str:
    place = f" ({reader.say(evidence.citation)})" if evidence.file else ""
    return f"“{evidence.quote}”{place}"


def as_html(text: str) -> str:
    return html.escape(text, quote=False).replace("\r", "").replace("\n", "<br>")
