"""Arguments that several operations take."""

from typing import Annotated

from pydantic import AfterValidator, Field

from steward.core.errors import did_you_mean
from steward.core.i18n.messages import _, joined
from steward.core.text import fold
from steward.study.line import commands


def _language_name(language: str) -> str:
    """Only a known name, since it goes into the model's instructions."""
    if name := commands.LANGUAGES.get(fold(language).strip()):
        return name
    raise ValueError(
        joined(_("That language is not offered."), did_you_mean(language, commands.LANGUAGES.values()))
    )


Context = Annotated[
    str,
    Field(
        min_length=1,
        max_length=200_000,
        description="@a.pdf:3-7, a topic, both, or a text.",
    ),
]
Count = Annotated[int, Field(ge=1, le=commands.MAX_ITEMS, description="How many.")]
Difficulty = Annotated[commands.Difficulty, Field(description="How hard.")]
Language = Annotated[
    Annotated[str, Field(max_length=40), AfterValidator(_language_name)] | None,
    Field(description="To write in."),
]
Confirm = Annotated[bool, Field(description="User accepts the cost.")]
Label = Annotated[str | None, Field(min_length=1, max_length=200, description="For `meta`.")]
Category = Annotated[str | None, Field(max_length=1200, description="Only this one.")]
CellId = Annotated[str, Field(min_length=1, max_length=100, description="A notebook cell.")]
ResultId = Annotated[str, Field(min_length=1, max_length=100, description="From list_history.")]
Limit = Annotated[int, Field(ge=1, le=100, description="At most.")]
Encoding = Annotated[str | None, Field(max_length=40, description="If misread: cp1250.")]
PlanId = Annotated[str | None, Field(max_length=100, description="An exam's id.")]
CardId = Annotated[str, Field(min_length=1, max_length=100, description="Its id.")]
