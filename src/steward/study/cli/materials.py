"""Commands for materials."""

import base64
from pathlib import Path

import click

from steward.core.errors import StewardError
from steward.core.text import clip, counted
from steward.serving.terminal import TERMINAL, Json, Terminal, note, say, table, with_terminal
from steward.study.cli.display import citation, every_page


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--category", "-c", help="The course or subject. Subfolders become categories below it.")
@click.option("--encoding", help="Of text files whose letters come out wrong, such as windows-1250.")
@with_terminal("study")
async def add(terminal: Terminal, paths: tuple[str, ...], category: str | None, encoding: str | None) -> int:
    """Add PDF, PowerPoint, Word, Markdown or text files, photos or folders. Exits with 1 if any is refused.

    Example: steward study add anatomy.pdf notes/ --category anatomy
    """
    files: list[Json] = []
    for path in paths:
        try:
            files += (await terminal.call("add_material", path=path, category=category, encoding=encoding))[
                "files"
            ]
        except StewardError as error:
            if len(paths) == 1:
                raise
            refused = {"file": path, "category": category or "", "status": "refused"}
            files.append(refused | {"pages": None, "note": TERMINAL.say(error.message)})
    statuses = [file["status"] for file in files]
    terminal.show({"counts": {each: statuses.count(each) for each in statuses}, "files": files}, _show_added)
    if {"added", "replaced"}.intersection(statuses) and _nothing_embeds_them(terminal):
        note("To search them by meaning too, across languages: steward study embed")
    return int("refused" in statuses)


def _nothing_embeds_them(terminal: Terminal) -> bool:
    """A server would, in the background, but this process is about to end."""
    from steward.study.search.embedding import is_on

    return not terminal.as_json and not terminal.settings.url and is_on(terminal.settings)


def _show_added(result: Json) -> None:
    for file in result["files"]:
        if file["status"] != "refused":
            pages = f", {counted(file['pages'], 'page')}" if file["pages"] else ""
            say(f"{file['status'].capitalize()}: {file['file']} ({file['category']}{pages})")
        if file["note"]:
            note(f"Refused: {file['note']}" if file["status"] == "refused" else f"  {file['note']}")


@click.command("list")
@click.option("--category", "-c", help="Only this category.")
@with_terminal("study")
async def list_command(terminal: Terminal, category: str | None) -> None:
    """List your materials.

    Example: steward study list
    """
    terminal.show(
        await every_page(terminal, "list_materials", "materials", category=category), _show_materials
    )


def _show_materials(result: Json) -> None:
    if result["materials"]:
        rows = [
            (each["file"], each["category"], each["pages"], each["language"]) for each in result["materials"]
        ]
        table(["File", "Category", "Pages", "Language"], rows, right=["Pages"])
    else:
        say("No materials yet. Add some: steward study add FILE_OR_FOLDER")
    for file in result["unread"]:
        note(file["note"] or f"{file['file']} is still being read. To finish that here, add it again.")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--file", "-f", "files", multiple=True, help="Only this file or category.")
@click.option("--limit", "-n", type=int, help="How many passages.  [default: 5]")
@with_terminal("study")
async def search(
    terminal: Terminal, query: tuple[str, ...], files: tuple[str, ...], limit: int | None
) -> None:
    """Find passages, with their pages.

    Example: steward study search zastawka mitralna
    """
    result = await terminal.call("search_materials", query=" ".join(query), files=files, limit=limit)
    terminal.show(result, _show_passages)


def _show_passages(result: Json) -> None:
    for passage in result["passages"]:
        say(" · ".join(filter(None, (citation(passage), passage["heading"]))))
        say(f"  {clip(' '.join(passage['text'].split()), 600)}\n")
    if not result["passages"]:
        say("Nothing matches. Try other words.")


@click.command()
@click.argument("filename")
@click.argument("pages", required=False)
@with_terminal("study")
async def read(terminal: Terminal, filename: str, pages: str | None) -> None:
    """Print a file's pages.

    Example: steward study read anatomy.pdf 3-7
    """
    result = await terminal.call("get_user_material", filename=filename, pages=pages)
    terminal.show(result, lambda reading: say(reading["text"]))
    if result["next_pages"]:
        note(f"There is more. Ask for pages {result['next_pages']}.")


@click.command()
@click.argument("filename")
@click.argument("page", type=int)
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="The JPEG to write.")
@with_terminal("study")
async def image(terminal: Terminal, filename: str, page: int, output: Path) -> None:
    """Save a PDF's page, or a slide's pictures, as a picture.

    Example: steward study image anatomy.pdf 3 -o heart.jpg
    """
    from steward.serving import local_files

    content = base64.b64decode(
        (await terminal.call("get_page_image", filename=filename, page=page))["content"]
    )
    local_files.save(output, content)
    terminal.show({"path": str(output), "size": len(content)}, lambda _: say(f"Wrote {output}."))


@click.command()
@click.argument("filename")
@with_terminal("study")
async def delete(terminal: Terminal, filename: str) -> None:
    """Delete a file. The tests and cards made from it stay.

    Example: steward study delete anatomy.pdf
    """
    result = await terminal.call("delete_material", filename=filename)
    terminal.show(result, lambda _: say(f"Deleted {result['deleted']}."))


@click.command()
@with_terminal("study")
async def embed(terminal: Terminal) -> None:
    """Prepare search by meaning now. A running server does this by itself, in the background.

    Example: steward study embed
    """
    result = await terminal.call("embed_materials")
    terminal.show(
        result, lambda _: say(f"Embedded {result['embedded']:,} of {counted(result['passages'], 'passage')}.")
    )


COMMANDS = [add, list_command, search, read, image, delete, embed]
