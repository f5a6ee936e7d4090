"""Commands for saved results."""

import base64
from pathlib import Path

import click

from steward.serving.terminal import Json, Terminal, say, table, with_terminal
from steward.study.cli.display import every_page, local_time, show_generated

_FORMATS = ("wolfmed", "anki", "gift", "moodle-xml", "quizlet", "html")


@click.command()
@click.argument("id", required=False)
@click.option("--delete", is_flag=True, help="Delete that result, with the cards that only it holds.")
@with_terminal("study")
async def history(terminal: Terminal, id: str | None, delete: bool) -> None:
    """List your saved tests, card sets, summaries and translations, or show one.

    Example: steward study history
    """
    if delete:
        terminal.show(await terminal.call("delete_result", id=id), lambda _: say(f"Deleted {id}."))
    elif id:
        generated = await terminal.call("get_result", id=id)
        value = next(
            filter(None, map(generated.get, ("questions", "flashcards", "summary", "translation"))), ""
        )
        terminal.show(generated, lambda _: show_generated(generated, value))
    else:
        terminal.show(await every_page(terminal, "list_history", "results"), _show_history)


def _show_history(result: Json) -> None:
    rows = [
        (
            each["id"],
            local_time(each["created_at"]),
            each["command"],
            each["title"],
            each["items"] or None,
            each["generated_by"],
            ", ".join("{correct}/{total}".format(**score) for score in each["scores"][:3]),
        )
        for each in result["results"]
    ]
    if rows:
        table(["Id", "When", "Command", "Title", "Items", "By", "Scores"], rows, right=["Items"])
    else:
        say("Nothing is saved yet. Try: steward study ask '@FILE /utworz'")


@click.command()
@click.argument("id", required=False)
@click.option("--format", "-f", "kind", required=True, type=click.Choice(_FORMATS), help="What to write.")
@click.option("--category", "-c", help="Only this category of the deck.")
@click.option(
    "--output", "-o", type=click.Path(path_type=Path, allow_dash=True), help="The file, or - for stdout."
)
@with_terminal("study")
async def export(
    terminal: Terminal, id: str | None, kind: str, category: str | None, output: Path | None
) -> None:
    """Write a test or cards to a file. With no ID: all cards for anki and quizlet, else the latest test.

    Example: steward study export --format anki -o cards.apkg
    """
    from steward.serving import local_files

    file = await terminal.call("export_result", id=id, format=kind, category=category)
    content = base64.b64decode(file["content"])
    if output == Path("-"):
        click.echo(content, nl=False)
        return
    path = output if output and not output.is_dir() else _unused((output or Path()) / Path(file["name"]).name)
    local_files.save(path, content)
    terminal.show({"path": str(path), "size": len(content)}, lambda _: say(f"Wrote {path}."))


def _unused(path: Path) -> Path:
    """A name that the user did not choose must not overwrite a file of theirs."""
    stem, _, ending = path.name.partition(".")
    number = 1
    while path.exists():
        number += 1
        path = path.with_name(f"{stem}-{number}.{ending}")
    return path


@click.command()
@click.argument("id", required=False)
@click.option("--question", help="The new front.")
@click.option("--answer", help="The new back.")
@click.option("--category", "-c", help="Of a new card.")
@click.option("--delete", is_flag=True, help="Take the card out of the deck.")
@with_terminal("study")
async def card(
    terminal: Terminal,
    id: str | None,
    question: str | None,
    answer: str | None,
    category: str | None,
    delete: bool,
) -> None:
    """Correct or delete a flashcard, or with no ID write one. `cards` gives the ids.

    Example: steward study card ID --answer 'pH <7,35'
    """
    if delete:
        terminal.show(await terminal.call("delete_card", id=id), lambda _: say(f"Deleted {id}."))
        return
    sides: Json = {"questionText": question, "answerText": answer}
    saved = await (
        terminal.call("edit_card", id=id, **sides)
        if id
        else terminal.call("add_card", category=category, **sides)
    )
    terminal.show(saved, lambda _: say(f"{saved['questionText']}\n  {saved['answerText']}"))


@click.command()
@click.argument("words", nargs=-1)
@click.option("--category", "-c", help="Only this category.")
@with_terminal("study")
async def cards(terminal: Terminal, words: tuple[str, ...], category: str | None) -> None:
    """List the deck, or the cards that hold these words.

    Example: steward study cards valve
    """
    deck = await every_page(terminal, "list_cards", "cards", search=" ".join(words), category=category)
    rows = [(each["id"], each["questionText"], each["answerText"]) for each in deck["cards"]]
    terminal.show(
        deck, lambda _: table(["Id", "Front", "Back"], rows) if rows else say("There is no such card.")
    )


@click.command()
@with_terminal("study")
async def usage(terminal: Terminal) -> None:
    """See the latest executions, and the tokens that the model has used.

    Example: steward study usage
    """
    terminal.show(await terminal.call("list_executions"), _show_usage)


def _show_usage(result: Json) -> None:
    fields = ("command", "generated_by", "input_tokens", "output_tokens", "error")
    rows = [
        (local_time(each["created_at"]), *(each[field] for field in fields)) for each in result["executions"]
    ]
    table(
        ["When", "Command", "By", "Tokens in", "Tokens out", "Error"], rows, right=["Tokens in", "Tokens out"]
    )
    say("In all: {input_tokens:,} tokens in, {output_tokens:,} out.".format(**result["usage"]))


COMMANDS = [history, export, card, cards, usage]
