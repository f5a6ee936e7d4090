"""A line editor that completes @files and /commands."""

from collections.abc import Awaitable, Callable, Iterator, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from steward.study.line.commands import OFFERED
from steward.study.line.completion import endings


class LineCompleter(Completer):
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        start, found = endings(typed, self._names)
        for ending in found:
            purpose = OFFERED[ending[1:]] if ending.startswith("/") else ""
            yield Completion(ending, start - len(typed), display_meta=purpose)


def prompt_for(names: Sequence[str]) -> Callable[[], Awaitable[str]]:
    session: PromptSession[str] = PromptSession(
        "study> ", completer=LineCompleter(names), complete_while_typing=True
    )

    async def read_line() -> str:
        try:
            return await session.prompt_async()
        except KeyboardInterrupt:
            return ""

    return read_line
