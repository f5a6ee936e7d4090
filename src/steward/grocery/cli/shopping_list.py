"""A shopping list at the terminal."""

import sys
from collections.abc import Iterator

import click

from steward.core.text import counted
from steward.grocery.cli.common import show_cautions, store_option
from steward.grocery.products.prices import dollars
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal


@click.command()
@click.argument("items", nargs=-1, required=True)
@click.option("--avoid", multiple=True, help="An allergen to leave out, such as nuts or milk.")
@click.option("--diet", multiple=True, help='A tag that each product must have, such as "gluten free".')
@click.option("--cheapest", is_flag=True, help="Order the good matches by unit price.")
@click.option("--compare", multiple=True, help="Another store to show the prices of.")
@click.option("--limit", type=int, help="Matches for each item.  [default: 3, or 10 for a single item]")
@store_option
@with_terminal("grocery")
async def search(
    terminal: Terminal,
    items: tuple[str, ...],
    avoid: tuple[str, ...],
    diet: tuple[str, ...],
    cheapest: bool,
    compare: tuple[str, ...],
    limit: int | None,
    store: str | None,
) -> None:
    """Find a list of items, in walking order. `-` reads the list from stdin, one item a line.

    Example: steward grocery search milk "greek yogurt" bananas --avoid nuts --cheapest
    """
    wanted = sys.stdin.read().splitlines() if items == ("-",) else list(items)
    result = await terminal.call(
        "find_products",
        items=wanted,
        avoid=avoid,
        diet=diet,
        cheapest=cheapest,
        compareWith=compare,
        limit=10 if limit is None and len(wanted) == 1 else limit,
        storeNumber=store,
    )
    terminal.show(result, _show)


def _show(result: Json) -> None:
    baskets = result.get("comparison", [])
    others = [basket["storeNumber"] for basket in baskets[1:]]
    prices = ["Price", "Unit price", *(f"At {store}" for store in others)]
    rows = [row for item in result["items"] for row in _rows(item, others)]
    table(["Item", "Aisle", "Product", "Size", *prices, "Note"], rows, right=prices)
    if baskets and not baskets[0]["items_compared"]:
        say("No item's first match is sold in each of these stores, so there are no totals.")
        baskets = []
    for basket in baskets:
        items = counted(basket["items_compared"], "item")
        say(f"Store {basket['storeNumber']}: {dollars(basket['total'])} for the {items} sold in each.")
    if result["avoid"]:
        say(f"Avoiding {', '.join(result['avoid'])}. {result['allergy_notice']}")
    if result["walking_order"] == "typical" and len(result["items"]) > 1:
        note("This store's own walking order is not known, so this is a typical one.")
    show_cautions(result)


def _rows(item: Json, others: list[str]) -> Iterator[list[object]]:
    label, matches = item["item"], item["matches"] + item.get("unknown", [])
    if "note" in item:
        yield [label, None, item["note"], None, None, None, *[None] * len(others), None]
        label = None
    for match in matches:
        size = f"about {match['about_lb']:g} lb" if "about_lb" in match else match["pack_size"]
        unit_price = match["per"] and f"{dollars(match['unit_price'])}/{match['per']}"
        elsewhere = [dollars((match.get("elsewhere", {}).get(store) or {}).get("price")) for store in others]
        yield [
            label,
            match["aisle"],
            match["name"],
            size,
            dollars(match["price"]),
            unit_price,
            *elsewhere,
            _notes(match),
        ]
        label = None


def _notes(match: Json) -> str:
    notes = []
    if "why_unknown" in match:
        notes.append(f"ALLERGENS UNKNOWN: {match['why_unknown'].lower()}")
    if "available" in match:
        notes.append("unavailable")
    if deal := match.get("deal"):
        notes.append(f"{deal['name']} with the card")
    return "; ".join(notes)


COMMANDS = [search]
