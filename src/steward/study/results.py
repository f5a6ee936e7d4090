"""What the commands make, as it is stored and returned."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from steward.core.calls.models import Omissible, Remark, Result
from steward.core.errors import Code
from steward.core.i18n.messages import _, as_data, from_data
from steward.study.library.contents import Passage
from steward.study.line.commands import Name

RULES, ASSISTANT, USER, IMPORTED = "rules", "assistant", "user", "imported"
AUTHORS = {
    RULES: _("Made by rules, with no model"),
    ASSISTANT: _("Written by your assistant"),
    USER: _("Edited by you"),
    IMPORTED: _("Imported"),
}
"""What `generated_by` means, where it is no model's name."""

Gone = Literal["file", "quote"]
"""What a citation pointed at, and the materials no longer hold."""

Drawn = Literal["mock", "misses", "today"]
"""How a test was put together from questions that the user had."""

PictureIds = Annotated[list[str], Field(exclude_if=lambda ids: not ids)]


class Place(Result):
    file: str | None
    page: int | None
    page_label: str | None
    heading: str | None

    @property
    def citation(self) -> str:
        return _("{file}, p. {page}", file=self.file, page=self.page)


class Excerpt(Place):
    text: str
    has_figure: Omissible[bool] = None
    has_table: Omissible[bool] = None
    """Like `has_figure`, it is of the whole page."""


class Source(Place):
    category: str
    quote: str
    gone: Omissible[Gone] = None
    suggested: Omissible[bool] = None
    """Search found it for an item that came with no quote. It may not support the answer."""

    @classmethod
    def of(cls, passage: Passage, quote: str) -> "Source":
        return cls(**vars(passage), quote=quote)

    @classmethod
    def nowhere(cls, category: str) -> "Source":
        return cls(file=None, page=None, page_label=None, heading=None, category=category, quote="")

    @property
    def path(self) -> str:
        return f"{self.category}/{(self.file or '').rpartition('/')[2]}"


class Citation(Source):
    number: int
    """What the answer cites it as: [1]."""


class Evidence(Source):
    id: Omissible[str] = None
    """Of the question or card that it supports."""
    flags: list[Remark] = Field(default_factory=list)
    explanation: Omissible[str] = None
    pictures: PictureIds = Field(default_factory=list)
    answer_pictures: PictureIds = Field(default_factory=list)
    generated_by: Omissible[str] = None
    """In a drawn test, whose questions have several authors."""
    is_ordered: Omissible[bool] = None
    """Its author forbade shuffling the options."""


class Option(Result):
    option: str
    isCorrect: bool


class Meta(Result):
    course: str
    category: str


class QuestionData(Result):
    answers: list[Option]
    question: str

    @property
    def keys(self) -> list[str]:
        return [answer.option for answer in self.answers if answer.isCorrect]

    @property
    def key(self) -> str:
        return "; ".join(self.keys)


class Question(Result):
    """Exactly as Wolfmed stores one."""

    id: str
    meta: Meta
    data: QuestionData
    createdAt: str
    updatedAt: str | None = None


class Flashcard(Result):
    id: str
    questionText: str
    answerText: str


class Rejected(Result):
    question: str
    reason: Remark


class Usage(Result):
    input_tokens: int = 0
    output_tokens: int = 0


class Report(Result):
    """How a result was made, and what supports it."""

    id: str | None = None
    """None if nothing was saved."""
    command: Name
    title: str
    generated_by: str
    created_at: datetime
    pending: bool = False
    """A job is still adding to it."""
    stopped_early: Omissible[bool] = None
    """The model failed part of the way, and this is what it had finished."""
    drawn: Omissible[Drawn] = None
    minutes: Omissible[int] = None
    """The time allowed, from when it was drawn."""
    evidence: list[Evidence] = Field(default_factory=list)
    covers: Omissible[Remark] = None
    notes: list[Remark] = Field(default_factory=list)
    rejected: Omissible[list[Rejected]] = None
    usage: Omissible[Usage] = None
    instructions: Omissible[str] = None
    text: Omissible[str] = None
    """What an assistant is asked to translate."""


class PastScore(Result):
    correct: int
    total: int
    seconds: int | None
    """Of a timed test's first try."""
    created_at: datetime


class Generated(Report):
    scores: Omissible[list[PastScore]] = None
    """Latest first."""
    questions: Omissible[list[Question]] = None
    flashcards: Omissible[list[Flashcard]] = None
    summary: Omissible[str] = None
    translation: Omissible[str] = None
    passages: Omissible[list[Excerpt]] = None
    next_cursor: Omissible[str] = None

    @property
    def items(self) -> list[Question] | list[Flashcard]:
        return self.questions or self.flashcards or []

    @property
    def value(self) -> list[Question] | list[Flashcard] | str:
        return self.summary or self.translation or self.items

    def add_note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def as_data(self) -> dict[str, Any]:
        """As it is stored: the English in its fields, and under `remarks` what any reader's wording needs."""
        flags = (flag for each in self.evidence for flag in each.flags)
        remarks = [self.covers, *self.notes, *flags, *(each.reason for each in self.rejected or [])]
        return self.model_dump(mode="json") | {
            "remarks": {str(each): as_data(each) for each in remarks if each}
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Generated":
        def remark(english: str) -> str:
            return stored_remark(english, data.get("remarks", {}).get(english))

        generated = cls(**data)
        generated.covers = generated.covers and remark(generated.covers)
        generated.notes = list(map(remark, generated.notes))
        for evidence in generated.evidence:
            evidence.flags = list(map(remark, evidence.flags))
        for rejected in generated.rejected or []:
            rejected.reason = remark(rejected.reason)
        return generated


class Failure(Result):
    code: Code
    message: Remark
    field: Omissible[str] = None


class AskResult(Result):
    question: str
    resources: list[str]
    commands: list[str]
    answer: Remark
    found: bool
    is_cut: Omissible[bool] = None
    sources: list[Citation]
    toolResults: dict[str, Any] = Field(default_factory=dict)
    reports: dict[str, Report] = Field(default_factory=dict)
    errors: dict[str, Failure] = Field(default_factory=dict)
    generated_by: str
    usage: Omissible[Usage] = None
    instructions: Omissible[str] = None
    passages: Omissible[list[Excerpt]] = None


def stored_remark(english: str, data: Any) -> str:
    """The first release stored only the English, which is the catalogue's key where it has no values."""
    remark: str = from_data(data) if data else _(english.replace("{", "{{").replace("}", "}}"))
    return remark
