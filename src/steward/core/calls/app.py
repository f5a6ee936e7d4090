"""An app: its operations, and what is built on top of them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

from steward.core.calls.jobs import JobHandler
from steward.core.calls.operation import Operation
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError, did_you_mean
from steward.core.i18n.messages import _, by_audience
from steward.core.text import clip


@dataclass(frozen=True)
class Resource:
    """An operation's result at a URI. The variables of the URI template are its arguments."""

    uri: str
    name: str
    description: str
    operation: str
    _: KW_ONLY
    arguments: Mapping[str, Any] = field(default_factory=dict)
    text_field: str | None = None
    """The field of the result to serve as plain text, in place of all of it as JSON."""
    completions: Mapping[str, str] = field(default_factory=dict)
    """For a variable, the operation that takes `prefix` and returns `Completions`."""
    listing: str | None = None
    """The operation whose `resources`, each with `uri`, `name` and `description`, fit this template."""
    listing_version: str | None = None
    """The preference that changes whenever that listing does."""


@dataclass(frozen=True)
class Prompt:
    """The `text` of an operation's result, as a message from the user. It has that operation's arguments."""

    name: str
    title: str
    operation: str
    completions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class App:
    name: str
    title: str
    instructions: str
    operations: Sequence[Operation]
    resources: Sequence[Resource] = ()
    prompts: Sequence[Prompt] = ()
    jobs: Mapping[str, JobHandler] = field(default_factory=dict)
    """By kind. A kind starts with the app's name: `study.embed`."""
    background: Callable[[Runtime], Awaitable[None]] | None = None
    """Runs beside the job worker for as long as the process does."""
    on_error: Callable[[Runtime, str, StewardError], Awaitable[None]] | None = None
    """Hears of each failed call, with the caller's id."""

    def operation(self, name: str) -> Operation:
        if name not in self._by_name:
            hint = did_you_mean(name, self._by_name)
            raise StewardError(
                "NOT_FOUND",
                by_audience(
                    f"{self.title} has no tool {clip(name, 60)!a}.", page=_("This page is out of date.")
                ),
                hint,
                page=_("Open the page again."),
            )
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Operation]:
        return {operation.name: operation for operation in self.operations}
