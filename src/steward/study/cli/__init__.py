"""`steward study`."""

import click

from steward.serving.terminal import run_in_terminal
from steward.study.cli import ask, history, materials, planning, practice


@click.group(
    commands=[*materials.COMMANDS, ask.ask, *practice.COMMANDS, *planning.COMMANDS, *history.COMMANDS],
    invoke_without_command=True,
)
@click.pass_context
def commands(context: click.Context) -> None:
    """Ask your own materials, make tests and flashcards from them, and practise.

    With no command, it opens a prompt that completes @files and /commands.

    Example: steward study add ~/lectures
    """
    if context.invoked_subcommand is None:
        run_in_terminal("study", ask.converse)
