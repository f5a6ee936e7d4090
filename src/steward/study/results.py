"""What the commands make, as it is stored and returned."""

from datetime import datetime

from pydantic import Field

from steward.core.calls.models import Omissible, Result
from steward.core.calls.paging import encode_cursor
from steward.study.library.contents import Passage
from steward.study.line.commands import Name

RULES, ASSISTANT = "rules", "assistant"


class Place(Result):
    file: str | None
    page: int | None
    page_label: str | None
    heading: str | None

    @property
    def citation(self) -> str:
        return f"{self.file}, p. {self.page}"


class Excerpt(Place):
    text: str


class Source(Place):
    category: str
    quote: str

    @classmethod
    def of(cls, passage: Passage, quote: str) -> "Source":
        return cls(**vars(passage), quote=quote)


class Citation(Source):
    number: int
    """What the answer cites it as: [1]."""


class Evidence(Source):
    id: Omissible[str] = None
    """Of the question or card that it supports."""
    flags: list[str] = Field(default_factory=list)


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
    def key(self) -> str:
        return next(answer.option for answer in self.answers if answer.isCorrect)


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
    reason: str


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
    evidence: list[Evidence] = Field(default_factory=list)
    covers: Omissible[str] = None
    notes: list[str] = Field(default_factory=list)
    rejected: Omissible[list[Rejected]] = None
    usage: Omissible[Usage] = None
    instructions: Omissible[str] = None
    text: Omissible[str] = None
    """What an assistant is asked to translate."""


class Generated(Report):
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

    def page(self, offset: int, characters: int) -> "Generated":
        """As many items, each with its evidence, as fit; or that much of a translation."""
        if self.translation:
            end = offset + characters * 3 // 4
            rest = encode_cursor(end) if end < len(self.translation) else None
            return self.model_copy(update={"translation": self.translation[offset:end], "next_cursor": rest})
        field = "flashcards" if self.flashcards else "questions"
        page = self
        for end in range(len(self.items), offset, -1):
            rest = encode_cursor(end) if end < len(self.items) else None
            part = {field: self.items[offset:end], "evidence": self.evidence[offset:end], "next_cursor": rest}
            notes = [*self.notes, "There are more: call get_result with next_cursor."] if rest else self.notes
            page = self.model_copy(update=part | {"notes": notes})
            if len(page.model_dump_json()) <= characters:
                break
        return page
