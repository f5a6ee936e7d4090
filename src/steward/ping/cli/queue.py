"""`steward ping queue`."""

from pathlib import Path

import click

from steward.core.text import clip, counted
from steward.ping.cli.display import local_time
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal


@click.group()
def queue() -> None:
    """Answer a question before it is asked.

    Example: steward ping queue add approved --match deploy
    """


@queue.command()
@click.argument("text")
@click.option("--match", help="Only for a question that holds these whole words.")
@click.option("--project", help="Only for this project. By default, the repository that you are in.")
@click.option("--any-project", is_flag=True, help="For a question from any project.")
@with_terminal("ping")
async def add(
    terminal: Terminal, text: str, match: str | None, project: str | None, any_project: bool
) -> None:
    """Queue an answer for the next question that fits. It expires after eight hours.

    Example: steward ping queue add approved --match deploy
    """
    from steward.ping.workplace import repository

    if project is not None and any_project:
        raise click.UsageError("Give --project or --any-project, not both.")
    if project is None and not any_project and (here := repository(Path())):
        project = here[0]
    terminal.show(
        await terminal.call("queue_add", text=text, match=match, project=project),
        lambda item: say(
            f"Queued {item['id']} for {item['project'] or 'any project'}, "
            f"until {local_time(item['expires_at'])}."
        ),
    )


@queue.command("list")
@with_terminal("ping")
async def list_items(terminal: Terminal) -> None:
    """Show the waiting answers, and which questions took the used ones.

    Example: steward ping queue list
    """

    def show(result: Json) -> None:
        rows = [
            [
                item["id"],
                clip(item["text"], 80),
                item["match"],
                item["project"] or "any",
                local_time(item["expires_at"]),
            ]
            for item in result["items"]
        ]
        if rows:
            table(["ID", "Answer", "Match", "Project", "Until"], rows)
        else:
            note("No answer is queued.")
        for item in result["used"]:
            say(f"Used: “{clip(item['text'], 40)}” answered “{item['question']}”")

    terminal.show(await terminal.call("queue_list"), show)


@queue.command()
@click.argument("item_id", metavar="ID")
@with_terminal("ping")
async def remove(terminal: Terminal, item_id: str) -> None:
    """Take an answer out of the queue.

    Example: steward ping queue remove m4kq7d2xw9abc
    """
    terminal.show(await terminal.call("queue_remove", id=item_id), _show_removed)


@queue.command()
@with_terminal("ping")
async def clear(terminal: Terminal) -> None:
    """Empty the queue.

    Example: steward ping queue clear
    """
    terminal.show(await terminal.call("queue_clear"), _show_removed)


def _show_removed(result: Json) -> None:
    say(f"Removed {counted(result['removed'], 'answer')}.")
