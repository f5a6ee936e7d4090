"""Choosing a store, and looking at its data."""

import click

from steward.core.text import counted
from steward.grocery.cli.common import piped_text, show_cautions, show_state, store_option, until_ready
from steward.serving.terminal import Json, Terminal, note, table, with_terminal


@click.command()
@click.argument("place", nargs=-1)
@click.option("--on-disk", is_flag=True, help="Only the stores whose catalogue is here. Needs no network.")
@with_terminal("grocery")
async def stores(terminal: Terminal, place: tuple[str, ...], on_disk: bool) -> None:
    """List the stores, or those at a place. A star marks the chosen one.

    Example: steward grocery stores Rochester
    """

    def show(result: Json) -> None:
        fields = ("name", "city", "state", "street", "productCount", "fetchedAt")
        rows = [
            ["*" * store["chosen"] + store["storeNumber"], *(store[field] for field in fields)]
            for store in result["stores"]
        ]
        if rows:
            headers = ["Store", "Name", "City", "State", "Address", "Products", "Fetched"]
            table(headers, rows, right=["Store", "Products"])
        if result["warning"] or not rows:
            note(result["warning"] or "No store fits. See them all: steward grocery stores")

    terminal.show(await terminal.call("list_stores", place=" ".join(place) or None, on_disk=on_disk), show)


@click.command()
@click.argument("store", nargs=-1, required=True)
@with_terminal("grocery")
async def use(terminal: Terminal, store: tuple[str, ...]) -> None:
    """Choose a store by number or place. Its first use fetches the catalogue.

    Example: steward grocery use "Geneva, NY"
    """
    terminal.show(await until_ready(terminal, "setStore", " ".join(store)), show_state)


@click.command()
@click.argument("parent", required=False)
@click.option("--level", type=click.IntRange(0, 9), help="Only this depth. Departments are 0.")
@store_option
@with_terminal("grocery")
async def categories(terminal: Terminal, parent: str | None, level: int | None, store: str | None) -> None:
    """List the departments, or the categories in one.

    Example: steward grocery categories "Dairy > Yogurt"
    """

    def show(result: Json) -> None:
        rows = [(category["path"], category["product_count"]) for category in result["categories"]]
        table(["Category", "Products"], rows, right=["Products"])
        show_cautions(result)

    terminal.show(await terminal.call("list_categories", parent=parent, level=level, storeNumber=store), show)


@click.command()
@click.argument("sql")
@click.option("--database", type=click.Choice(["products", "stores"]), default="products", show_default=True)
@store_option
@with_terminal("grocery")
async def query(terminal: Terminal, sql: str, database: str, store: str | None) -> None:
    """Run one SELECT. `-` reads it from stdin, and `steward grocery schema` shows the tables.

    Example: steward grocery query "SELECT name, aisle FROM products WHERE name LIKE '%banana%'"
    """

    def show(result: Json) -> None:
        columns = zip(result["columns"], zip(*result["rows"], strict=True), strict=False)
        numeric = [name for name, values in columns if not any(isinstance(value, str) for value in values)]
        table(result["columns"], result["rows"], right=numeric)
        note(counted(result["row_count"], "row"))
        if "allergy_notice" in result:
            note(result["allergy_notice"])
        show_cautions(result)

    text = piped_text() if sql == "-" else sql
    terminal.show(await terminal.call("query", sql=text, database=database, storeNumber=store), show)


@click.command()
@with_terminal("grocery")
async def schema(terminal: Terminal) -> None:
    """Show the tables that `query` reads, with worked queries.

    Example: steward grocery schema
    """
    terminal.show(await terminal.call("get_schema"), lambda result: click.echo(result["text"]))


COMMANDS = [stores, use, categories, query, schema]
