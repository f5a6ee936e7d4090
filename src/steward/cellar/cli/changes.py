"""Drinking, receiving, the diary, enriching and undoing."""

from typing import Any

import click

from steward.cellar.amounts import RATING_SCALES, is_rating
from steward.cellar.cli.display import aside, how_to_undo, notes
from steward.cellar.names import field_title
from steward.core.text import counted
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal


def _on_a_scale(context: click.Context, option: click.Parameter, rating: float | None) -> float | None:
    """Checked here, or the bottle would be booked out before the rating is refused."""
    if rating is not None and not is_rating(rating):
        raise click.BadParameter(RATING_SCALES)
    return rating


@click.command()
@click.argument("wine", nargs=-1, required=True)
@click.option("--quantity", "-n", type=int, help="Bottles; 1 if left out.")
@click.option(
    "--rating",
    type=float,
    callback=_on_a_scale,
    help="Also record 1 to 5 stars, or a score out of 20 or 100.",
)
@click.option("--notes", "words", help="A tasting note with --rating, and else the occasion.")
@click.option("--date", "day", help="As YYYY-MM-DD; today if left out.")
@click.option("--with", "company", help="Who shared it.")
@with_terminal("cellar")
async def drink(
    terminal: Terminal,
    wine: tuple[str, ...],
    quantity: int | None,
    rating: float | None,
    words: str | None,
    day: str | None,
    company: str | None,
) -> None:
    """Take a bottle out of stock, and learn where it lies.

    Example: steward cellar drink barolo 2015 --rating 4.5 --notes "Tar and roses"
    """
    moved = await terminal.call(
        "add_stock_movement",
        id=" ".join(wine),
        movement_type="out",
        quantity=quantity,
        movement_date=day,
        company=company,
        notes=None if rating else words,
    )
    if rating:
        moved["tasting_note"] = await terminal.call(
            "add_tasting_note", id=moved["id"], rating=rating, notes=words, tasted_at=day, company=company
        )
    terminal.show(moved, _show_moved)


@click.command()
@click.argument("wine", nargs=-1, required=True)
@click.option("--quantity", "-n", type=int, help="Bottles; all if left out.")
@click.option("--date", "day", help="As YYYY-MM-DD; today if left out.")
@click.option("--order", "order_id", help="Its id, if the wine has several.")
@with_terminal("cellar")
async def receive(terminal: Terminal, wine: tuple[str, ...], **options: Any) -> None:
    """Take bottles that were on order into stock.

    Example: steward cellar receive barolo 2015
    """
    terminal.show(
        await terminal.call("update_order", id=" ".join(wine), action="receive", **options), _show_moved
    )


@click.command()
@click.argument("search", nargs=-1)
@click.option("--kind", help="ordered, bought, received, drunk, given, sold, broken or tasted.")
@click.option("--since", help="The first day, as YYYY-MM-DD.")
@click.option("--until", help="The last day.")
@with_terminal("cellar")
async def diary(terminal: Terminal, search: tuple[str, ...], **filters: Any) -> None:
    """List what was bought, drunk, given and tasted, or search it.

    Example: steward cellar diary --kind drunk
    """
    filters["search"] = " ".join(search) or None
    page = await terminal.call("get_diary", **filters)
    while page["next_cursor"]:
        older = await terminal.call("get_diary", cursor=page["next_cursor"], **filters)
        page = older | {"entries": page["entries"] + older["entries"]}
    terminal.show(page, _show_diary)


@click.command()
@click.argument("wine", nargs=-1)
@click.option("--preview", is_flag=True, help="Save nothing.")
@click.option("--min-confidence", type=click.Choice(["high", "medium", "low"]), help="medium if left out.")
@click.option("--no-model", is_flag=True, help="Use the tables alone, even if a model is set.")
@click.option("--cursor", help="Where an earlier run with a model stopped.")
@with_terminal("cellar")
async def enrich(terminal: Terminal, wine: tuple[str, ...], no_model: bool, **options: Any) -> None:
    """Fill the empty fields of one wine, or of all incomplete ones, with marked guesses.

    Example: steward cellar enrich --preview
    """
    result = await terminal.call("enrich_wine", id=" ".join(wine) or None, use_model=not no_model, **options)
    while result["state"] == "running":
        result = await terminal.call("enrich_wine", job_id=result["job_id"])
    terminal.show(result, _show_enriched)


@click.command()
@click.argument("change_id", required=False)
@with_terminal("cellar")
async def undo(terminal: Terminal, change_id: str | None) -> None:
    """Take back a change: the last one, if none is named.

    Example: steward cellar undo
    """
    terminal.show(
        await terminal.call("undo_change", change_id=change_id),
        lambda done: say(" ".join([f"Undid: {done['summary']}", *done.get("warnings", [])])),
    )


@click.command()
@with_terminal("cellar")
async def history(terminal: Terminal) -> None:
    """List the last changes.

    Example: steward cellar history
    """
    terminal.show(await terminal.call("list_changes"), _show_changes)


def _show_diary(diary: Json) -> None:
    rows = [
        [
            each["day"],
            each["kind"],
            each["quantity"],
            each["wine"],
            each["score"] or each["rating"],
            aside(each),
        ]
        for each in diary["entries"]
    ]
    if rows:
        table(["Date", "What", "Bottles", "Wine", "Rating", "Notes"], rows, right=["Bottles"])
    else:
        say("Nothing in the diary fits.")


def _show_moved(moved: Json) -> None:
    say(moved["message"])
    notes(moved["warnings"])
    how_to_undo(moved)
    if noted := moved.get("tasting_note"):
        note(f"And the rating: steward cellar undo {noted['change_id']}")


def _show_enriched(result: Json) -> None:
    rows = [
        [
            wine["label"],
            field_title(field),
            _plain(filled["value"]),
            filled.get("model", filled["source"]),
            filled["confidence"],
        ]
        for wine in result["wines"]
        for field, filled in wine["filled"].items()
    ]
    if rows:
        table(["Wine", "Field", "Value", "Source", "Confidence"], rows)
    say(
        f"{'Would fill' if result['preview'] else 'Filled'} fields of {result['enriched']} of "
        f"{counted(result['examined'], 'wine')}."
    )
    notes(
        [
            *result["failures"],
            result["note"],
            result["next_cursor"] and f"To go on: steward cellar enrich --cursor {result['next_cursor']}",
        ]
    )
    how_to_undo(result)


def _plain(value: object) -> object:
    return ", ".join(value) if isinstance(value, list) else value


def _show_changes(page: Json) -> None:
    rows = [
        [each["created_at"][:10], each["summary"], "undone" if each["undone"] else None, each["change_id"]]
        for each in page["changes"]
    ]
    table(["Date", "Change", "State", "Id"], rows)


COMMANDS = [drink, receive, diary, enrich, undo, history]
