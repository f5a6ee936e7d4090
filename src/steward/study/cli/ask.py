"""`ask`, and the interactive prompt."""

import sys
from collections.abc import Awaitable, Callable

import click

from steward.core.errors import StewardError
from steward.serving.terminal import TERMINAL, Json, Terminal, note, say, with_terminal
from steward.study.cli.display import citation, quoted, show_generated, show_today


@click.command()
@click.argument("line", nargs=-1)
@click.option("--cell", help="The notebook cell to keep the answer in.  [default: main]")
@click.option("--yes", "-y", is_flag=True, help="Go ahead with a costly request.")
@with_terminal("study")
async def ask(terminal: Terminal, line: tuple[str, ...], cell: str | None, yes: bool) -> int:
    """Ask a question, with @files and /commands. Exits with 1 if a command fails.

    The commands are /utworz (a test), /podsumuj, /flashcards, /quiz, /tlumacz and /planuj.

    Example: steward study ask '@anatomy.pdf explain the cardiac cycle /utworz 10 hard'
    """
    if not line:
        return await converse(terminal, cell)
    return int(bool((await _run(terminal, " ".join(line), cell, [], yes))["errors"]))


async def converse(terminal: Terminal, cell: str | None = None) -> int:
    """Earlier messages are context for the next, and live only here."""
    terminal.service.start_background()
    read_line = await _line_reader(terminal)
    messages: list[Json] = []
    while True:
        try:
            if line := (await read_line()).strip():
                asked = await _run(terminal, line, cell, messages[-3:], False)
                if asked["question"]:
                    said = {"user": asked["question"], "assistant": asked["answer"][:20_000]}
                    messages += [{"role": role, "content": content} for role, content in said.items()]
                say()
        except StewardError as error:
            note(f"{error.code}: {TERMINAL.say(error.message)}")
        except EOFError:
            return 0


async def _line_reader(terminal: Terminal) -> Callable[[], Awaitable[str]]:
    if sys.stdin.isatty():
        from steward.study.cli.prompt import prompt_for

        note("Type @ for your files and / for commands. Ctrl-D leaves.")
        return prompt_for((await terminal.call("material_names"))["values"])

    async def from_a_pipe() -> str:
        return input()

    return from_a_pipe


async def _run(terminal: Terminal, line: str, cell: str | None, messages: list[Json], confirm: bool) -> Json:
    streamed: list[str] = []

    def on_text(piece: str) -> None:
        streamed.append(piece)
        say(piece, end="")

    asked = await terminal.call(
        "ask", on_text=on_text, input=line, cell_id=cell, history=messages, confirm=confirm
    )
    terminal.show(asked, lambda _: _show(asked, bool(streamed)))
    is_costly = any(error["code"] == "TOO_LARGE" for error in asked["errors"].values())
    if is_costly and not confirm and not terminal.as_json:
        if sys.stdin.isatty() and not asked["toolResults"] and click.confirm("Go ahead?", err=True):
            return await _run(terminal, line, cell, messages, True)
        note("To confirm: steward study ask --yes …")
    return asked


def _show(asked: Json, was_streamed: bool) -> None:
    if asked["question"] and asked["answer"] and asked["answer"] != asked["toolResults"].get("podsumuj"):
        by_rules = asked["generated_by"] == "rules"
        if by_rules and asked["found"]:
            note("No model is set, so these are the best passages.")
        say("" if was_streamed else asked["answer"])
        if was_streamed and asked.get("is_cut"):
            note("The model ran out of room, so this is cut short.")
        if asked["sources"]:
            say()
        for source in asked["sources"]:
            say(f"[{source['number']}] {citation(source) if by_rules else quoted(source)}")
        if asked["found"] and not asked["sources"]:
            note("Nothing in your materials was found to support this answer. Do not rely on it.")
        if asked["reports"]:
            say()
    if "planuj" in asked["toolResults"]:
        show_today(asked["toolResults"]["planuj"])
    for place, (name, report) in enumerate(asked["reports"].items()):
        if place:
            say()
        show_generated(report, asked["toolResults"][name])
    for name, error in asked["errors"].items():
        note(f"/{name} failed. {error['code']}: {error['message']}")
