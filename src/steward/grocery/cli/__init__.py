"""`steward grocery`."""

import click

from steward.grocery.cli import catalogue, household, maintenance, shopping_list


@click.group(
    commands=[*catalogue.COMMANDS, *shopping_list.COMMANDS, *household.COMMANDS, *maintenance.COMMANDS]
)
def commands() -> None:
    """Look things up in a Wegmans store. The service that this reads is unofficial.

    Example: steward grocery use "Geneva, NY"
    """
