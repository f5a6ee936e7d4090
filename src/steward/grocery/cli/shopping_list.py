"""A shopping list at the terminal."""

from collections.abc import Iterator

import click

from steward.core.text import counted
from steward.grocery.cli.common import piped_text, show_cautions, store_option
from steward.grocery.products.prices import dollars
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal


@click.command()
@click.argument("items", nargs=-1, required=True)
@click.option("--avoid", multiple=True, help="An allergen to leave out, such as nuts or milk.")
@click.option("--diet", multiple=True, help='A tag that each product must have, such as "gluten free".')
@click.option("--cheapest", is_flag=True, help="Order the good matches by unit price.")
@click.option(
    "--rank",
    type=click.Choice(["protein_per_dollar", "protein_per_calorie"]),
    help="Order the matches by their protein.",
)
@click.option("--budget", type=float, help="Dollars. Also shows what cheaper choices would save.")
@click.option("--lift", multiple=True, help="An entry of the household to ignore this once.")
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
    rank: str | None,
    budget: float | None,
    lift: tuple[str, ...],
    compare: tuple[str, ...],
    limit: int | None,
    store: str | None,
) -> None:
    """Price a list or a recipe, in walking order. `-` reads its lines from stdin.

    Example: steward grocery search milk "greek yogurt" bananas --avoid nuts --cheapest
    """
    wanted = piped_text().splitlines() if items == ("-",) else list(items)
    result = await terminal.call(
        "find_products",
        items=wanted,
        avoid=avoid,
        diet=diet,
        cheapest=cheapest,
        rank=rank,
        budget=budget,
        lift=lift or None,
        compareWith=compare,
        limit=10 if limit is None and len(wanted) == 1 else limit,
        storeNumber=store,
    )
    terminal.show(result, _show)


def _show(result: Json) -> None:
    baskets = result.get("comparison", [])
    others = [basket["storeNumber"] for basket in baskets[1:]]
    prices = ["Price", "Unit price", *(f"At {store}" for store in others)]
    rows = [row for item in result["items"] for row in _rows(item, others, "allergy_notice" in result)]
    table(["Item", "Aisle", "Product", "Size", *prices, "Note"], rows, right=prices)
    _show_basket(result["basket"])
    if "skipped" in result:
        say(f"Not read as items: {'; '.join(result['skipped'])}")
    if baskets and not baskets[0]["items_compared"]:
        say("No item's first match is sold in each of these stores, so there are no totals.")
        baskets = []
    for basket in baskets:
        items = counted(basket["items_compared"], "item")
        say(f"Store {basket['storeNumber']}: {dollars(basket['total'])} for the {items} sold in each.")
    if avoided := result["avoid"] + result.get("avoid_ingredients", []):
        say(f"Avoiding {', '.join(avoided)}. {result['allergy_notice']}")
    for title, names in (("Diet", result["diet"]), ("Lifted for this list", result.get("lifted"))):
        if names:
            say(f"{title}: {', '.join(names)}.")
    if result["walking_order"] == "typical" and len(result["items"]) > 1:
        note("This store's own walking order is not known, so this is a typical one.")
    show_cautions(result)


def _show_basket(basket: Json) -> None:
    saved = basket["before_deals"] - basket["total"]
    deals = f", after {dollars(saved)} off with the card" if saved else ""
    say(f"Total: {dollars(basket['total'])} for {counted(basket['products'], 'product')}{deals}.")
    if left_out := [f"{each['item']} ({each['why']})" for each in basket["left_out"]]:
        say(f"It leaves out: {'; '.join(left_out)}.")
    if "budget" in basket:
        over = basket["over_budget"]
        standing = f"{dollars(over)} over" if over else "within"
        say(f"That is {standing} the budget of {dollars(basket['budget'])}.")
        for each in basket["cheaper"]:
            say(f"Save {dollars(each['saves'])} on {each['item']}: {each['name']}, {each['pack_size']}.")


def _rows(item: Json, others: list[str], avoiding: bool) -> Iterator[list[object]]:
    label, firsts = item["understood"], item["matches"][:1]
    matches = item["matches"] + [match for match in item.get("unknown", []) if match not in firsts]
    substitutes = item.get("substitutes", [])
    if "note" in item:
        yield [label, None, item["note"], None, None, None, *[None] * len(others), None]
        label = None
    for match in matches + substitutes:
        role = "substitute" if match in substitutes else _to_buy(item) if match in firsts else ""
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
            _notes(match, role, avoiding),
        ]
        label = None


def _to_buy(item: Json) -> str:
    if "counted_with" in item:
        return f"counted with {item['counted_with']}"
    if not (buy := item.get("buy")) or (buy.get("packs") == 1 and "assumed" not in buy):
        return "your usual" if "usual" in item else ""
    quantity = f"{buy['pounds']:g} lb" if "pounds" in buy else buy["packs"]
    return f"buy {quantity} for {dollars(buy['cost'])}{' (check the amount)' if 'assumed' in buy else ''}"


def _notes(match: Json, role: str, avoiding: bool) -> str:
    notes = [role] if role else []
    if "why_unknown" in match:
        notes.append(f"{'ALLERGENS' if avoiding else 'DIET'} UNKNOWN: {match['why_unknown'].lower()}")
    if "caution" in match:
        notes.append("judged by its ingredients alone")
    if protein := match.get("protein"):
        ratios = {"a dollar": protein["g_per_dollar"], "100 kcal": protein["g_per_100_kcal"]}
        notes += [f"{grams:g} g protein for {what}" for what, grams in ratios.items() if grams is not None]
    if "available" in match:
        notes.append("unavailable")
    if deal := match.get("deal"):
        notes.append(f"{deal['name']} with the card")
    return "; ".join(notes)


COMMANDS = [search]
