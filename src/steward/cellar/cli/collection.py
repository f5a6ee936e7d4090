"""Adding, listing and showing wines."""

from typing import Any

import click

from steward.cellar.cli.display import aside, how_to_undo, money, notes, window
from steward.cellar.names import field_title
from steward.core.text import counted
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal

_TYPE_HELP = "red, white, rose, orange, sparkling, dessert, fortified or spirit."
_STATUS_HELP = "on_order, wished or tasted; in_stock if left out."


@click.command()
@click.argument("name")
@click.option("--winery", help="The producer.")
@click.option("--vintage", type=int, help="The year.")
@click.option("--non-vintage", is_flag=True, default=None, help="It has no vintage.")
@click.option("--quantity", "-n", type=int, help="Bottles; 1 if left out.")
@click.option("--price", help="Per bottle, such as 45 or 'EUR 45,50'.")
@click.option("--currency", help="An ISO code.")
@click.option("--type", "wine_type", help=_TYPE_HELP)
@click.option("--grape", "grapes", multiple=True, help="Once for each grape.")
@click.option("--region", help="The appellation or region.")
@click.option("--country", help="A name or code.")
@click.option("--from", "drink_window_start", type=int, help="The first year to drink it.")
@click.option("--to", "drink_window_end", type=int, help="The last year.")
@click.option("--size", "bottle_size", help="Such as 75cl or magnum.")
@click.option("--notes", help="Anything else.")
@click.option("--status", help=_STATUS_HELP)
@click.option("--date", "purchase_date", help="Of the purchase, as YYYY-MM-DD; today if left out.")
@click.option("--merchant", help="The seller.")
@click.option("--expected", "expected_on", help="When an order should arrive, as YYYY-MM-DD.")
@with_terminal("cellar")
async def add(terminal: Terminal, **wine: Any) -> None:
    """Add bottles of a wine.

    Example: steward cellar add "Château Margaux" --vintage 2019 --quantity 6 --price 450
    """
    terminal.show(await terminal.call("add_wine", **wine), _show_added)


@click.command("list")
@click.argument("search", nargs=-1)
@click.option("--winery", "winery_id", help="A winery's name or id.")
@click.option("--region", help="A region, with its appellations.")
@click.option("--country", help="A name or code.")
@click.option("--grape", help="A grape, or a synonym.")
@click.option("--type", "wine_type", help=_TYPE_HELP)
@click.option("--min-vintage", type=int, help="From this year.")
@click.option("--max-vintage", type=int, help="Up to this year.")
@click.option("--min-price", help="Per bottle.")
@click.option("--max-price", help="Per bottle.")
@click.option("--currency", help="Of those prices.")
@click.option("--ready", is_flag=False, flag_value="ready", help="Alone, or too_young, past or unknown.")
@click.option("--min-rating", type=float, help="Your own, 1 to 5.")
@click.option("--cellar", help="A cellar's name.")
@click.option("--incomplete", is_flag=True, default=None, help="Only wines that lack details.")
@click.option("--status", help=_STATUS_HELP)
@click.option("--finished", is_flag=True, help="Only wines with no bottle left.")
@click.option("--sort", help="newest, name, vintage, price, rating, quantity or drink_by.")
@click.option("--limit", type=click.IntRange(1), help="At most this many; all if left out.")
@with_terminal("cellar")
async def list_(terminal: Terminal, search: tuple[str, ...], limit: int | None, **filters: Any) -> None:
    """List the wines in stock, or those that fit.

    Example: steward cellar list --region Bordeaux --max-price 100 --ready
    """
    wines: list[Json] = []
    page: Json = {"next_cursor": None}
    while not wines or (page["next_cursor"] and len(wines) != limit):
        wanted = min(100, limit - len(wines)) if limit else 100
        page = await terminal.call(
            "list_wines", search=" ".join(search), limit=wanted, cursor=page["next_cursor"], **filters
        )
        if not page["wines"]:
            break
        wines += page["wines"]
    terminal.show(page | {"wines": wines}, _show_list)


@click.command()
@click.argument("wine", nargs=-1, required=True)
@with_terminal("cellar")
async def show(terminal: Terminal, wine: tuple[str, ...]) -> None:
    """Show a wine, by name or id, with its places, notes and history.

    Example: steward cellar show margaux 2019
    """
    details = await terminal.call("get_wine", id=" ".join(wine))
    while details["next_cursor"]:
        older = await terminal.call("get_wine", id=details["id"], cursor=details["next_cursor"])
        details = older | {part: details[part] + older[part] for part in ("tasting_notes", "stock_movements")}
    terminal.show(details, _show_wine)


def _show_added(wine: Json) -> None:
    verb = "Restocked" if wine["restocked"] else "Added"
    ordered = (
        f", {wine['on_order']} on order" if wine["on_order"] else ", wished for" if wine["wished"] else ""
    )
    say(f"{verb} {wine['label']}: {counted(wine['quantity'], 'bottle')} in stock{ordered} (id {wine['id']}).")
    notes(wine["warnings"])
    notes(f"You also have {other['label']} (id {other['id']})." for other in wine["similar"])
    how_to_undo(wine)


def _show_list(page: Json) -> None:
    rows = [
        [
            wine["label"],
            wine["wine_type"],
            wine["region"],
            f"{wine['quantity']} (+{wine['on_order']})" if wine["on_order"] else wine["quantity"],
            money(wine["price"], wine["currency"]),
            window(wine),
            wine["rating"],
            wine["id"],
        ]
        for wine in page["wines"]
    ]
    if rows:
        table(
            ["Wine", "Type", "Region", "Bottles", "Price", "Drink", "Rating", "Id"],
            rows,
            right=["Bottles", "Price"],
        )
    note(f"{len(rows):,} of {counted(page['total'], 'wine')}." if rows else "No wines found.")
    notes([page["note"]])


def _show_wine(wine: Json) -> None:
    facts = {
        "id": wine["id"],
        "winery": wine["winery"] and wine["winery"]["name"],
        "quantity": wine["quantity"],
        "price": money(wine["price"], wine["currency"]),
        "estimated_value": money(wine["estimated_value"], wine["estimated_value_currency"]),
        "grapes": ", ".join(wine["grapes"]) or None,
        **{
            field: wine[field]
            for field in (
                "wine_type",
                "region",
                "country",
                "drink_window_start",
                "drink_window_end",
                "bottle_size",
                "food_pairings",
                "rating",
                "valued_on",
                "notes",
            )
        },
    }
    say(wine["label"])
    rows = [
        [field_title(field), value, ", ".join(wine["sources"].get(field, {}).values())]
        for field, value in facts.items()
        if value is not None
    ]
    _section(["Field", "Value", "Source"], rows)
    _section(
        ["Ordered", "Bottles", "Merchant", "Expected", "Id"],
        [
            [each[part] for part in ("ordered_on", "quantity", "merchant", "expected_on", "id")]
            for each in wine["orders"]
        ],
    )
    _section(["Place", "Bottles"], [[each["place"], each["quantity"]] for each in wine["wine_locations"]])
    _section(
        ["Tasted", "Rating", "Notes"],
        [
            [each["tasted_at"], each["score"] or each["rating"], each["notes"]]
            for each in wine["tasting_notes"]
        ],
    )
    history = [
        [
            each["movement_date"],
            f"{each['quantity']} {each['movement_type']}",
            each["reason"],
            money(each["price"], each["currency"]),
            aside(each),
        ]
        for each in wine["stock_movements"]
    ]
    _section(["Date", "Bottles", "Reason", "Price", "Notes"], history)


def _section(headers: list[str], rows: list[list[Any]]) -> None:
    if rows:
        say()
        table(headers, rows)


COMMANDS = [add, list_, show]
