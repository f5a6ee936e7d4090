"""What every app's commands share. Its imports are light, so that `--help` stays quick."""

import functools
import json
import sys
import threading
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any, TextIO

import click

from steward.core.errors import StewardError
from steward.core.i18n.messages import joined
from steward.core.i18n.translation import Reader
from steward.core.text import printable, printable_json

if TYPE_CHECKING:
    from steward.core.calls.events import Event
    from steward.core.calls.service import Service
    from steward.core.settings import Settings

Json = dict[str, Any]
Connect = Callable[[str, "Settings"], AbstractAsyncContextManager["Service"]]

PATIENCE_SECONDS = 3600
TERMINAL = Reader("terminal")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class Terminal:
    """An app, as one command sees it."""

    def __init__(
        self, service: "Service", settings: "Settings", as_json: bool, saved: threading.Event
    ) -> None:
        self.service = service
        self.settings = settings
        self.as_json = as_json
        self._saved = saved

    async def call(self, name: str, /, *, on_text: Callable[[str], None] | None = None, **given: Any) -> Json:
        """Run an operation, with a bar if it reports progress. None and () mean that a flag was not given."""
        from steward.core.calls.caller import OWNER, Origin
        from steward.core.calls.events import Text
        from steward.serving import local_files

        arguments = {key: value for key, value in given.items() if value is not None and value != ()}
        operation = self.service.app.operation(name)
        arguments = local_files.resolve_local_arguments(operation, arguments, None, self.settings)
        bar = Bar()

        def listen(event: "Event") -> None:
            if not isinstance(event, Text):
                bar.show(event.done, event.total, event.message)
            elif on_text and not self.as_json:
                bar.hide()
                on_text(event.text)

        try:
            origin = Origin(
                OWNER, "cli", PATIENCE_SECONDS, listen, reader=TERMINAL, on_commit=self._saved.set
            )
            return await self.service.invoke(origin, name, arguments)
        finally:
            bar.hide()

    def show(self, result: Json, for_people: Callable[[Json], object]) -> None:
        show(result, self.as_json, for_people)


def show(result: Json, as_json: bool, for_people: str | Callable[[Json], object]) -> None:
    if as_json:
        click.echo(printable_json(json.dumps(result, ensure_ascii=False)))
    elif isinstance(for_people, str):
        say(for_people)
    else:
        for_people(result)


def with_terminal(app: str) -> Callable[[Callable[..., Awaitable[int | None]]], Callable[..., None]]:
    """Make a command, with `--json`, of `async def command(terminal, ...)`. It may return an exit code."""

    def decorate(command: Callable[..., Awaitable[int | None]]) -> Callable[..., None]:
        @json_option
        @functools.wraps(command)
        def run(as_json: bool, **arguments: Any) -> None:
            if code := run_in_terminal(app, lambda terminal: command(terminal, **arguments), as_json=as_json):
                sys.exit(code)

        return run

    return decorate


def run_in_terminal(
    app: str, command: Callable[[Terminal], Awaitable[int | None]], *, as_json: bool = False
) -> int | None:
    import anyio

    from steward.core.logs import start_logging
    from steward.core.settings import load_settings

    connect: Connect = click.get_current_context().obj
    settings = load_settings()
    start_logging("DEBUG" if settings.log_level == "DEBUG" else "ERROR")
    saved = threading.Event()

    async def connected() -> int | None:
        async with connect(app, settings) as service:
            return await command(Terminal(service, settings, as_json, saved))

    try:
        return anyio.run(connected)
    except KeyboardInterrupt:
        is_untouched = not (saved.is_set() or settings.url)
        note(
            f"Interrupted. {'Nothing was changed.' if is_untouched else 'What was finished before is saved.'}"
        )
        raise
    except StewardError as error:
        if error.code == "VALIDATION_ERROR":
            error.next_step = joined(error.next_step, _flag_advice(error))
        raise


def _flag_advice(error: StewardError) -> str:
    """A refused value is named as the operation's argument, which a command may have under another flag."""
    for option in click.get_current_context().command.params:
        flag = max(option.opts, key=len)
        if option.name == error.field and flag.startswith("--") and flag[2:].replace("-", "_") != error.field:
            return "" if flag in TERMINAL.say(error.next_step) else f"That is {flag}."
    return ""


def say(text: str = "", *, end: str = "\n") -> None:
    click.echo(printable(text) + end, nl=False)


def note(text: str) -> None:
    """Advice and warnings go to stderr, so that a pipe gets only the result."""
    click.echo(printable(text), err=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, right: Iterable[str] = ()) -> None:
    """`right` names the columns of numbers. Cells are shown as plain text, and None as nothing."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    numbers = set(right)
    for header in headers:
        grid.add_column(
            Text(printable(header)), justify="right" if header in numbers else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(grid)


def qr_code(text: str, *, stream: TextIO | None = None) -> None:
    import segno

    segno.make(text, micro=False).terminal(stream, compact=True)


class Bar:
    """A progress bar on stderr, if that is a terminal."""

    def __init__(self) -> None:
        self._progress: Any = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *failure: object) -> None:
        self.hide()

    def show(self, done: float, total: float | None, message: str | None) -> None:
        if not sys.stderr.isatty():
            return
        if self._progress is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
            self._progress = Progress(*columns, console=Console(stderr=True), transient=True)
            self._progress.add_task("", total=None)
            self._progress.start()
        self._progress.update(0, completed=done, total=total, description=printable(message or ""))

    def hide(self) -> None:
        if self._progress is not None:
            self._progress.stop()
            self._progress = None
