"""The household at the terminal."""

import click

from steward.serving.terminal import Json, Terminal, say, table, with_terminal


@click.command()
@click.option("--avoid", multiple=True, help="Add an allergen, such as nuts or milk.")
@click.option("--ingredient", multiple=True, help='Add another ingredient to avoid, such as "red 40".')
@click.option("--diet", multiple=True, help='Add a diet, such as "gluten free".')
@click.option(
    "--usual", nargs=2, multiple=True, metavar="NAME PRODUCT", help="Keep a product, by barcode or name."
)
@click.option("--remove", multiple=True, help='Drop an entry, such as peanut or "my milk".')
@with_terminal("grocery")
async def household(
    terminal: Terminal,
    avoid: tuple[str, ...],
    ingredient: tuple[str, ...],
    diet: tuple[str, ...],
    usual: tuple[tuple[str, str], ...],
    remove: tuple[str, ...],
) -> None:
    """Show or change what holds for every list: allergens, a diet and usual products.

    Example: steward grocery household --avoid nuts --ingredient mustard
    """
    changes: Json = {
        "avoid": avoid,
        "ingredients": ingredient,
        "diet": diet,
        "usual": dict(usual),
        "remove": remove,
    }
    if any(changes.values()):
        terminal.show(await terminal.call("set_household", **changes), _show)
    else:
        terminal.show(await terminal.call("get_household"), _show)


def _show(home: Json) -> None:
    kinds = {"avoid": "Allergens", "ingredients": "Also avoided", "diet": "Diet"}
    rows = [(title, ", ".join(home[kind])) for kind, title in kinds.items() if home[kind]]
    for name, product in home["usual"].items():
        rows.append((f"My {name}", ", ".join(filter(None, (product["name"], product["pack_size"])))))
    if rows:
        table(["Household", ""], rows)
    else:
        say("Nothing is kept for the household. Add an allergy: steward grocery household --avoid nuts")


COMMANDS = [household]
