"""Reading and answering pings at the terminal."""

import sys
from pathlib import Path
from typing import Any

import click

from steward.core.errors import StewardError
from steward.core.text import clip, counted
from steward.ping.cli.display import gist_of, local_time, outcome_of, sender_of, show_outcome, show_question
from steward.serving.terminal import TERMINAL, Json, Terminal, note, say, table, with_terminal


@click.command()
@with_terminal("ping")
async def inbox(terminal: Terminal) -> None:
    """Show the questions that wait for you.

    Example: steward ping inbox
    """

    def show(result: Json) -> None:
        for notice in reversed(result["notices"]):
            say(f"{local_time(notice['created_at'])}  {sender_of(notice)}  Notice: {gist_of(notice)}")
        for ping in result["pings"]:
            show_question(ping)
        note("Answer with: steward ping answer ID TEXT" if result["pings"] else "No question is waiting.")

    terminal.show(await terminal.call("inbox"), show)


@click.command()
@click.argument("ping_id", metavar="ID")
@click.argument("text", nargs=-1, required=True)
@click.option("--comment", help="A remark to go with the answer.")
@with_terminal("ping")
async def answer(terminal: Terminal, ping_id: str, text: tuple[str, ...], comment: str | None) -> None:
    """Answer with an option, its number (1,3 for several), or your own words. Four letters of the ID do.

    Example: steward ping answer k7f2 yes --comment "but not before noon"
    """
    terminal.show(await _answer(terminal, ping_id, " ".join(text), comment), show_outcome)


@click.command()
@click.argument("ping_id", metavar="ID")
@click.option("--comment", help="Your reason, which the agent is told.")
@with_terminal("ping")
async def dismiss(terminal: Terminal, ping_id: str, comment: str | None) -> None:
    """Close a question without answering it.

    Example: steward ping dismiss k7f2
    """
    terminal.show(await terminal.call("dismiss", notification_id=ping_id, comment=comment), show_outcome)


@click.command()
@click.argument("ping_id", metavar="ID")
@click.argument("number", type=int, default=1)
@click.option("--output", type=click.Path(path_type=Path), help="By default, its own name, in this folder.")
@with_terminal("ping")
async def attachment(terminal: Terminal, ping_id: str, number: int, output: Path | None) -> None:
    """Save a file that came with a ping.

    Example: steward ping attachment k7f2 1 --output tests.log
    """
    import base64

    from steward.serving.local_files import save

    file = await terminal.call("get_attachment", notification_id=ping_id, number=number)
    path = output or Path(Path(file["name"]).name)
    if output is None and path.exists():
        raise StewardError("CONFLICT", f"{path} is here already.", "Name another file with --output.")
    save(path, base64.b64decode(file["content"]))
    terminal.show({"file": str(path)}, lambda _: say(f"Saved {path}."))


@click.command()
@with_terminal("ping")
async def watch(terminal: Terminal) -> None:
    """Show questions as they come and go, until Ctrl-C. Type `ID TEXT` to answer one.

    Example: steward ping watch
    """
    from steward.core.tasks import background_tasks

    note("Watching. To answer, type a question's ID and your answer.")
    known: list[str] = []
    async with background_tasks() as tasks:
        tasks.start_soon(_answer_typed_lines, terminal)
        while True:
            now = {
                ping["notification_id"]: ping for ping in (await terminal.call("inbox", known=known))["pings"]
            }
            for ping_id in known:
                if ping_id not in now:
                    terminal.show(await terminal.call("get_ping", notification_id=ping_id), show_outcome)
            for ping_id, ping in now.items():
                if ping_id not in known:
                    terminal.show(ping, show_question)
            known = list(now)


@click.command()
@click.option("--last", default=20, show_default=True, help="How many pings to show.")
@click.option("--search", help="Only pings with this text in the question, the answer or the project.")
@click.option("--project", help="Only this project's pings.")
@click.option("--cursor", help="Go on where an earlier list ended.")
@with_terminal("ping")
async def history(terminal: Terminal, last: int, **filters: Any) -> None:
    """Show past pings and their answers.

    Example: steward ping history --search deploy
    """

    def show(result: Json) -> None:
        if not result["pings"]:
            note("No pings.")
            return
        rows = [
            [
                ping["notification_id"][:4],
                local_time(ping["created_at"]),
                sender_of(ping),
                clip("\n".join(filter(None, (ping["title"], ping["message"]))), 200),
                outcome_of(ping),
            ]
            for ping in result["pings"]
        ]
        table(["ID", "When", "From", "Message", "Outcome"], rows)
        if result["next_cursor"]:
            note(f"For older ones, add: --cursor {result['next_cursor']}")

    terminal.show(await terminal.call("history", limit=last, **filters), show)


@click.command()
@with_terminal("ping")
async def cleanup(terminal: Terminal) -> None:
    """Close expired questions and remove old history. A running server does this by itself.

    Example: steward ping cleanup
    """
    terminal.show(
        await terminal.call("cleanup"),
        lambda done: say(
            f"Expired {counted(done['expired_pings'], 'question')} and "
            f"{counted(done['expired_queue_items'], 'queued answer')}; "
            f"removed {counted(done['removed_pings'], 'old ping')}."
        ),
    )


async def _answer(terminal: Terminal, ping_id: str, text: str, comment: str | None = None) -> Json:
    return await terminal.call(
        "answer", notification_id=ping_id, response=text, comment=comment, via="terminal"
    )


async def _answer_typed_lines(terminal: Terminal) -> None:
    from steward.core.tasks import in_abandonable_thread

    # Unbuffered, since a thread that holds the buffer's lock would crash Python's exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        while line := await in_abandonable_thread(keyboard.readline):
            ping_id, _, text = line.decode(errors="replace").strip().partition(" ")
            try:
                if text:
                    await _answer(terminal, ping_id, text)
                elif ping_id:
                    note("Type the question's ID, a space, and your answer.")
            except StewardError as error:
                note(TERMINAL.say(error.message))


COMMANDS = [inbox, answer, dismiss, attachment, watch, history, cleanup]
