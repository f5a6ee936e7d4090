"""What goes into Ping's operations."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from steward.core.calls.models import Input

MAX_TEXT = 8_000

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
PingId = Annotated[Label, Field(description="The notification_id that ping returned.")]
Asker = SkipJsonSchema[Label | None]
"""Filled in by the asking process."""


def _distinct(options: list[str]) -> list[str]:
    if len({option.casefold() for option in options}) < len(options):
        raise ValueError("Two options are the same. Make each one different.")
    return options


class Question(Input):
    message: Words = Field(description="What to ask or tell. A lock screen shows about 100 characters.")
    options: Annotated[list[Label], AfterValidator(_distinct)] = Field(
        [], max_length=20, description="Choices to tap. The person may still type another answer."
    )
    title: Label | None = Field(None, description="A short heading.")
    project: Label | None = Field(
        None, description="The project's name. Give it, unless this server runs on stdio."
    )
    branch: Label | None = Field(
        None, description="The git branch. Give it, unless this server runs on stdio."
    )
    agent: Label | None = Field(None, description="A short label that tells you from other agents.")
    asker: Asker = None
