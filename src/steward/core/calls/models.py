"""How the models that go in and come out of operations are configured."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from steward.core.i18n.translation import Reader

T = TypeVar("T")

Omissible = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field that a result leaves out when it is None."""


def _kept_whole(text: object, as_plain_text: ValidatorFunctionWrapHandler) -> Any:
    return text if isinstance(text, str) else as_plain_text(text)


def _said(text: str, dump: SerializationInfo) -> str:
    return dump.context.say(text) if isinstance(dump.context, Reader) else str(text)


Remark = Annotated[str, WrapValidator(_kept_whole), PlainSerializer(_said, return_type=str)]
"""A result's own words, such as a warning. They reach each caller in that caller's wording and language."""


class Input(BaseModel):
    """An operation's arguments, or an object among them."""

    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        ser_json_bytes="base64",
        defer_build=True,
    )


class Result(BaseModel):
    """What an operation returns. Built on first use, so that a server starts quickly."""

    model_config = ConfigDict(defer_build=True, ser_json_bytes="base64")


class Completions(Result):
    """The result of an operation that completes a resource's or a prompt's argument."""

    values: list[str]
