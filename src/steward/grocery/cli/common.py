"""What several commands share."""

import sys

import click

from steward.core.decoding import decode
from steward.core.text import counted
from steward.serving.terminal import Json, Terminal, note, say

store_option = click.option("--store", help="A number or a place, instead of the chosen store.")


def piped_text() -> str:
    return decode(sys.stdin.buffer.read()).text


async def until_ready(terminal: Terminal, operation: str, store: str | None) -> Json:
    """A server answers "loading" when its time for one call is up."""
    state = await terminal.call(operation, storeNumber=store)
    while state["status"] == "loading":
        state = await terminal.call("follow_store", storeNumber=state["storeNumber"])
    return state


def show_state(state: Json) -> None:
    store = f"Store {state['storeNumber']}" + (f" ({state['storeName']})" if state["storeName"] else "")
    say(f"{store}: {counted(state['productCount'], 'product')}, as of {state['fetchedAt']}.")
    show_cautions(state)


def show_cautions(result: Json) -> None:
    if result["warning"]:
        note(result["warning"])
    if result["storeNumber"] and result["ageHours"] > 24 and not result["refreshing"]:
        age = counted(int(result["ageHours"] / 24), "day")
        note(f"This data is {age} old. Renew it: steward grocery refresh {result['storeNumber']}")
