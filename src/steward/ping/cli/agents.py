"""Seeing the agents, and writing to one."""

import click

from steward.core.text import clip
from steward.ping.cli.display import local_time
from steward.serving.terminal import Json, Terminal, note, say, with_terminal


@click.command()
@with_terminal("ping")
async def agents(terminal: Terminal) -> None:
    """Show what each coding agent is doing, and whether it has your messages.

    Example: steward ping agents
    """
    terminal.show(await terminal.call("list_agents"), _show_agents)


@click.command()
@click.argument("project")
@click.argument("text", nargs=-1, required=True)
@with_terminal("ping")
async def tell(terminal: Terminal, project: str, text: tuple[str, ...]) -> None:
    """Send an agent a message. Where a project has several, give PROJECT/BRANCH or the agent's name.

    Example: steward ping tell shop "Open the pull request"
    """
    told = await terminal.call("tell", to=project, text=" ".join(text))
    terminal.show(told, lambda _: say(f"{told['note']} To see whether it has: steward ping agents"))


def _show_agents(result: Json) -> None:
    from steward.ping.results import Agent

    for shown in result["agents"]:
        agent = Agent.model_validate(shown)
        seen = local_time(shown["seen_at"])
        say(f"{agent.label}  {agent.doing}, as of {seen}. {agent.detail or ''}".strip())
        for message in agent.messages:
            say(f"    “{clip(message.text, 70)}”  {message.fate}")
    if not result["agents"]:
        note("No agent has reported in the last day. They do after: steward ping install-hooks")


COMMANDS = [agents, tell]
