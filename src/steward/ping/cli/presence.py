"""Away, back, snooze, quiet hours and status."""

import click

from steward.ping.cli.display import local_time
from steward.serving.terminal import Json, Terminal, note, say, with_terminal


@click.command()
@with_terminal("ping")
async def away(terminal: Terminal) -> None:
    """From now on, hooks buzz your phone and wait, and questions stay open for twelve hours.

    Example: steward ping away
    """
    terminal.show(await terminal.call("away"), _show_presence)
    if not (await terminal.call("status"))["devices"]:
        note("No device is set up, so nothing will buzz. Add your phone with: steward ping setup")


@click.command()
@with_terminal("ping")
async def back(terminal: Terminal) -> None:
    """You are at your desk again: hooks stop waiting.

    Example: steward ping back
    """
    terminal.show(await terminal.call("back"), _show_presence)


@click.command()
@click.argument("minutes", type=int, default=30)
@with_terminal("ping")
async def snooze(terminal: Terminal, minutes: int) -> None:
    """Hold the buzz for some minutes (30 unless given; 0 ends it). Questions still arrive.

    Example: steward ping snooze 45
    """
    terminal.show(await terminal.call("snooze", minutes=minutes), _show_presence)


@click.command()
@click.argument("hours", metavar="HH:MM-HH:MM|off")
@click.option("--time-zone", help="Such as Europe/Zurich. By default, this machine's.")
@with_terminal("ping")
async def quiet(terminal: Terminal, hours: str, time_zone: str | None) -> None:
    """Hold the buzz between two times each day, such as 10pm-7am. Questions still arrive.

    Example: steward ping quiet 22:00-07:00
    """
    is_off = hours.casefold() == "off"
    span: Json = {} if is_off else {"hours": hours, "time_zone": time_zone or _local_time_zone()}
    terminal.show(await terminal.call("set_quiet_hours", **span), _show_presence)


@click.command()
@with_terminal("ping")
async def status(terminal: Terminal) -> None:
    """Show your devices, what is waiting, and the running totals.

    Example: steward ping status
    """

    def show(now: Json) -> None:
        from steward.ping.results import Quota

        _show_presence(now)
        names = [f"{device['name']} ({device['channel']})" for device in now["devices"]]
        say(f"Devices: {', '.join(names) or 'none. Add your phone with: steward ping setup'}")
        say(f"Open questions: {now['open_questions']}. Queued answers: {now['queued_answers']}.")
        for quota in map(Quota.model_validate, now["quotas"]):
            say(quota.warning or quota.summary)
        say("Totals: " + ", ".join(f"{name} {total}" for name, total in now["counters"].items()))

    terminal.show(await terminal.call("status"), show)


def _show_presence(now: Json) -> None:
    say("You are away: hooks buzz and wait." if now["away"] else "You are at your desk: hooks do not buzz.")
    if now["quiet_hours"]:
        say(f"Quiet hours: {now['quiet_hours']} ({now['time_zone']}).")
    if now["quiet_until"]:
        say(f"Nothing buzzes until {now['quiet_until_there'] or local_time(now['quiet_until'])}.")


def _local_time_zone() -> str:
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (KeyError, ValueError):
        raise click.UsageError("This machine's time zone is unknown. Give --time-zone.") from None


COMMANDS = [away, back, snooze, quiet, status]
