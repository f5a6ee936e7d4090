"""Pairing, statistics, the drinking plan and its alerts."""

from typing import Any

import click

from steward.cellar.cli.display import money, notes, window
from steward.core.text import counted
from steward.serving.terminal import Json, Terminal, say, table, with_terminal

_PLAN = {
    "entering": "Entering its window",
    "leaving": "Leaving its window",
    "past": "Past its window",
    "at_risk": "Not drunk in time",
}


@click.command()
@click.argument("dish", nargs=-1, required=True)
@click.option("--limit", type=int, help="How many wines; 5 if left out.")
@click.option("--then", "courses", multiple=True, help="A further course; once for each.")
@click.option("--style", "styles", multiple=True, help="A grape, place or type that you want with it.")
@click.option("--special", "occasion", flag_value="special", help="Favour the grand bottles.")
@click.option("--max-price", help="Per bottle.")
@click.option("--guests", type=int, help="How many drink.")
@with_terminal("cellar")
async def pair(terminal: Terminal, dish: tuple[str, ...], **meal: Any) -> None:
    """Find the bottles that go with a dish.

    Example: steward cellar pair grilled lamb
    """
    terminal.show(await terminal.call("find_food_pairing", dish=" ".join(dish), **meal), _show_pairings)


@click.command()
@with_terminal("cellar")
async def stats(terminal: Terminal) -> None:
    """Count the bottles, and what they cost.

    Example: steward cellar stats
    """
    terminal.show(await terminal.call("cellar_stats"), _show_stats)


@click.command()
@click.option("--years", type=int, help="How far beyond this year to look; 1 if left out.")
@click.option("--bottles-per-year", type=float, help="A pace other than the recorded one.")
@with_terminal("cellar")
async def plan(terminal: Terminal, **options: Any) -> None:
    """Show what enters and leaves its window, and what you will not drink in time.

    Example: steward cellar plan --years 3
    """
    terminal.show(await terminal.call("drink_plan", **options), _show_plan)


@click.command()
@click.option("--dry-run", is_flag=True, help="Show them, and send nothing.")
@click.option(
    "--daily", type=click.Choice(["on", "off"]), help="Whether `steward serve` sends them each day."
)
@with_terminal("cellar")
async def alerts(terminal: Terminal, dry_run: bool, daily: str | None) -> None:
    """Send the plan's news through Ping, each piece once.

    Example: steward cellar alerts --daily on
    """
    if daily and dry_run:
        raise click.UsageError("Give --daily or --dry-run, not both.")
    if daily:
        terminal.show(
            await terminal.call("set_daily_alerts", on=daily == "on"),
            lambda _: say(f"Daily alerts are {daily}."),
        )
    else:
        terminal.show(await terminal.call("preview_alerts" if dry_run else "send_alerts"), _show_alerts)


def _show_pairings(result: Json) -> None:
    for course in (result, *result["courses"]):
        if result["courses"]:
            say(course["dish"])
        _show_course(course)


def _show_course(result: Json) -> None:
    rows = [
        [wine["label"], f"{wine['score']:g}", " ".join(wine["reasons"]), "; ".join(wine["places"])]
        for wine in result["pairings"]
    ]
    if rows:
        table(["Wine", "Score", "Why", "Where"], rows, right=["Score"])
    notes([result["note"]])
    if result["classics"] and not rows:
        say(f"Classics: {', '.join(result['classics'])}.")


def _show_stats(stats: Json) -> None:
    say(f"{counted(stats['bottles'], 'bottle')} of {counted(stats['wines'], 'wine')}.")
    for heading, field in (("Paid", "value"), ("Estimated", "estimated_value")):
        for currency, amount in stats[field].items():
            say(f"{heading}: {money(amount, currency)}")
    if stats["bottles_without_price"]:
        say(f"Without a price: {counted(stats['bottles_without_price'], 'bottle')}")
    for name, groups in stats["breakdowns"].items():
        if groups:
            say()
            rows = [[group["name"], group["bottles"], group["wines"]] for group in groups]
            table([name.replace("_", " ").capitalize(), "Bottles", "Wines"], rows, right=["Bottles", "Wines"])


def _show_plan(plan: Json) -> None:
    if plan["bottles_per_year"]:
        say(
            f"At {plan['bottles_per_year']:g} bottles a year, "
            f"{plan['bottles_at_risk']} will be left when their window closes."
        )
    for part, heading in _PLAN.items():
        if rows := [
            [wine["label"], window(wine), wine.get("bottles_left_over", wine["quantity"])]
            for wine in plan[part]
        ]:
            table([heading, "Drink", "Bottles"], rows, right=["Bottles"])
            say()
    if not any(plan["totals"].values()):
        say("Nothing is pressing.")
    notes([plan["note"]])


def _show_alerts(result: Json) -> None:
    say(
        "\n\n".join(f"{alert['title']}\n{alert['message']}" for alert in result["alerts"])
        or "There is nothing new."
    )


COMMANDS = [pair, stats, plan, alerts]
