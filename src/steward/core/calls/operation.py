"""An operation: a typed, documented function, and the facts about it that every way in needs."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, get_args, get_type_hints

from pydantic import BaseModel, Field, create_model

from steward.core.calls.models import Input
from steward.core.settings import Settings

SPREAD = object()
"""In `wine: Annotated[NewWine, SPREAD]`, the model's fields become arguments of their own."""

RequestId = Annotated[
    str | None,
    Field(min_length=1, max_length=200, description="Unique text: a retry acts once."),
]


@dataclass(frozen=True)
class Operation:
    """A `def` runs in a thread, inside one transaction. An `async def` opens its own, and may wait."""

    function: Callable[..., BaseModel | Awaitable[BaseModel]]
    effect: Literal["reads", "adds", "changes"]
    """`changes` may overwrite or delete, which MCP calls destructive."""
    title: str | None = None
    """An operation with a title is an MCP tool."""
    _: KW_ONLY
    alias: str | None = None
    """Its public name, where that is not the function's."""
    idempotent: bool = False
    open_world: bool = False
    replayable: bool = False
    """It takes a `request_id`. If async, it must make its result with `call.commit`."""
    admin_only: bool = False
    gives_image: bool = False
    """Its result is a `Download` of a picture, which an assistant is shown and not sent as text."""
    local_defaults: Callable[[str | None, Settings], Mapping[str, Any]] | None = None
    """Arguments that only the caller's own machine knows, given the MCP client's name and its settings."""

    @property
    def name(self) -> str:
        return self.alias or self.function.__name__

    @property
    def description(self) -> str:
        paragraphs = inspect.cleandoc(self.function.__doc__ or "").split("\n\n")
        return "\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs)

    @property
    def writes(self) -> bool:
        return self.effect != "reads"

    @cached_property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    @cached_property
    def arguments(self) -> type[Input]:
        """The function's parameters as a model."""
        fields: dict[str, Any] = {
            name: (annotation, ... if default is inspect.Parameter.empty else default)
            for name, (annotation, default) in self._parameters.items()
            if name not in self._spread
        }
        if self.replayable:
            fields["request_id"] = (RequestId, None)
        return create_model(self.name, __base__=tuple(self._spread.values()) or Input, **fields)

    def keywords(self, arguments: Input) -> dict[str, Any]:
        """Validated arguments, in the shape that the function takes."""
        values = vars(arguments)
        keywords = {name: values[name] for name in self._parameters if name not in self._spread}
        for name, model in self._spread.items():
            given = arguments.model_fields_set & model.model_fields.keys()
            keywords[name] = model.model_construct(
                given, **{field: values[field] for field in model.model_fields}
            )
        return keywords

    @cached_property
    def _parameters(self) -> dict[str, tuple[Any, Any]]:
        hints = get_type_hints(self.function, include_extras=True)
        _call, *parameters = inspect.signature(self.function).parameters.values()
        return {parameter.name: (hints[parameter.name], parameter.default) for parameter in parameters}

    @cached_property
    def _spread(self) -> dict[str, type[Input]]:
        parts = {name: get_args(annotation) for name, (annotation, _) in self._parameters.items()}
        return {name: part[0] for name, part in parts.items() if any(mark is SPREAD for mark in part)}
