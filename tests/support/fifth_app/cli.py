import click

from steward.serving.terminal import say, with_terminal


@click.group()
def commands():
    """Count things."""


@commands.command()
@click.option("--by", type=int)
@with_terminal("tally")
async def up(terminal, by):
    terminal.show(
        await terminal.call("count_up", step_size=by), lambda result: say(f"Now {result['total']}.")
    )
