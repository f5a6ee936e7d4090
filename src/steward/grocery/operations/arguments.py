"""Arguments that several operations take."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

StoreName = Annotated[str, Field(max_length=100, description='A store number, or a place: "Geneva, NY".')]
AnotherStore = Annotated[
    str | None, Field(max_length=100, description="A store to use instead of the chosen one.")
]


def one_a_line(value: object) -> object:
    lines = str(value).splitlines() if isinstance(value, str | int) else value
    return [line for line in lines if str(line).strip()] if isinstance(lines, list | tuple) else lines


Word = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]
Words = Annotated[list[Word], BeforeValidator(one_a_line)]
Lift = Annotated[
    Words, Field(max_length=20, description="Household entries to ignore this once, if the user says so.")
]
