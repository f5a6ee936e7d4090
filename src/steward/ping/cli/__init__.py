"""`steward ping`."""

import click

from steward.ping.cli import agents, devices, hook, hook_settings, inbox, presence, questions, queue


@click.group(
    commands=[
        *inbox.COMMANDS,
        *questions.COMMANDS,
        *agents.COMMANDS,
        *devices.COMMANDS,
        *presence.COMMANDS,
        queue.queue,
        hook.hook,
        hook_settings.install_hooks,
    ]
)
def commands() -> None:
    """Answer your agents, and set up your phone.

    Example: steward ping inbox
    """
