"""What goes into Ping's operations."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator
from pydantic.json_schema import SkipJsonSchema

from steward.core.calls.models import Input
from steward.core.errors import InvalidField
from steward.ping.prompts import MAX_REQUEST

MAX_TEXT = 8_000
MAX_QUESTIONS = 8

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
PingId = Annotated[Label, Field(description="The notification_id that ping returned.")]
Asker = SkipJsonSchema[Label | None]
"""Filled in by the asking process."""


def _distinct(options: list[str]) -> list[str]:
    if len({option.casefold() for option in options}) < len(options):
        raise ValueError("Two options are the same. Make each one different.")
    return options


class OneQuestion(Input):
    message: Words = Field(description="What to ask or tell. A lock screen shows about 100 characters.")
    options: Annotated[list[Label], AfterValidator(_distinct)] = Field(
        [], max_length=20, description="Choices to tap. The person may still type another answer."
    )
    descriptions: list[Annotated[str, StringConstraints(max_length=MAX_TEXT)]] = Field(
        [], max_length=20, description="What each option means, in the same order."
    )
    multi_select: bool = Field(False, description="Whether several options may be chosen.")
    title: Label | None = Field(None, description="A short heading.")

    @model_validator(mode="after")
    def _describes_only_options(self) -> Self:
        if len(self.descriptions) > len(self.options):
            raise InvalidField("descriptions", "There are more descriptions than options.")
        return self


class Question(OneQuestion):
    questions: list[OneQuestion] = Field(
        [], max_length=MAX_QUESTIONS, description="Several questions at once, which message introduces."
    )
    project: Label | None = Field(
        None, description="The project's name. Give it, unless this server runs on stdio."
    )
    branch: Label | None = Field(
        None, description="The git branch. Give it, unless this server runs on stdio."
    )
    agent: Label | None = Field(None, description="A short label that tells you from other agents.")
    asker: Asker = None

    @model_validator(mode="after")
    def _has_one_kind_of_options(self) -> Self:
        if self.questions and self.options:
            raise InvalidField("options", "Beside several questions, each has its own options.")
        return self


class Prompt(Question):
    """What a hook asks. It is as long as the agent made it, with room for a note that it was cut."""

    message: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_REQUEST + 100)]
    format: Literal["text", "code", "diff", "markdown"] | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.message or self.questions):
            raise InvalidField("message", "It is empty.")
        return self


class Session(Input):
    """A coding agent, as its hooks know it."""

    asker: Label
    agent: Label
    project: Label | None = None
    branch: Label | None = None
