"""Commands for importing questions and preparing for an exam."""

import click

from steward.core import clock
from steward.core.text import counted
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal
from steward.study.cli.display import every_page, show_today
from steward.study.cli.practice import sit
from steward.study.line import exam

_files = click.option("--file", "-f", "files", multiple=True, help="Only this file, category or bank.")
_plan = click.option("--plan", help="The id of an exam, from `today --json`.")


@click.command("import")
@click.argument("file", required=False)
@click.option("--category", "-c", help="The course or subject. The file's own categories go below it.")
@click.option("--encoding", help="Of a text file whose letters come out wrong, such as windows-1250.")
@click.option("--delete", is_flag=True, help="Delete what was imported from a file of that name.")
@with_terminal("study")
async def import_command(
    terminal: Terminal, file: str | None, category: str | None, encoding: str | None, delete: bool
) -> None:
    """Import questions and cards: Wolfmed JSON, Anki, GIFT, Moodle XML, Quizlet or CSV. Alone, list imports.

    Example: steward study import past-papers.json
    """
    if delete:
        terminal.show(await terminal.call("delete_bank", name=file), lambda _: say(f"Deleted {file}."))
    elif file:
        result = await terminal.call("import_questions", path=file, category=category, encoding=encoding)
        terminal.show(result, _show_imported)
    else:
        terminal.show(await terminal.call("list_banks"), _show_banks)


def _show_imported(result: Json) -> None:
    had = f" You had {result['already_had']:,} already." if result["already_had"] else ""
    say(f"Imported {counted(result['questions'], 'question')} and {counted(result['cards'], 'card')}.{had}")
    for skip in result["skipped"][: result["total_skipped"] - result["already_had"]]:
        note(f"Skipped {skip['number']}, “{skip['question']}”: {skip['reason']}")
    for remark in result["notes"]:
        note(remark)


def _show_banks(result: Json) -> None:
    if rows := [(each["name"], each["questions"], each["cards"]) for each in result["banks"]]:
        table(["File", "Questions", "Cards"], rows, right=["Questions", "Cards"])
    else:
        say("Nothing is imported yet. Try: steward study import FILE")


@click.command()
@click.argument("date", required=False)
@_files
@click.option("--minutes", "-m", type=int, help="A day.  [default: 60]")
@click.option("--delete", is_flag=True, help="Give up the plan of the nearest exam, or of --plan.")
@_plan
@with_terminal("study")
async def plan(
    terminal: Terminal,
    date: str | None,
    files: tuple[str, ...],
    minutes: int | None,
    delete: bool,
    plan: str | None,
) -> None:
    """Plan for an exam on DATE: 2027-06-14, 14.06 or "in 10 days". The same files again change that plan.

    Example: steward study plan "in 10 days" --file anatomy --minutes 45
    """
    if delete:
        terminal.show(await terminal.call("delete_plan", plan=plan), lambda _: say("The plan is deleted."))
        return
    day, said = exam.parse(date, clock.now().astimezone().date()) if date else (None, None)
    wanted: Json = {"date": day and day.isoformat(), "minutes": said if minutes is None else minutes}
    await _link(terminal)
    terminal.show(await terminal.call("plan_exam", files=files, plan=plan, **wanted), show_today)


@click.command()
@click.option("--read", is_flag=True, help="Record that you have read today's pages.")
@_plan
@with_terminal("study")
async def today(terminal: Terminal, read: bool, plan: str | None) -> None:
    """See today's pages, cards and questions for the nearest exam.

    Example: steward study today
    """
    await _link(terminal)
    if read and (ids := [each["id"] for each in (await terminal.call("get_today", plan=plan))["read"]]):
        await terminal.call("mark_read", ids=ids)
    terminal.show(await terminal.call("get_today", plan=plan), show_today)


@click.command()
@click.argument("kind", type=click.Choice(["mock", "misses", "today"]), default="mock")
@_files
@click.option("--count", "-n", type=int, help="How many questions.  [default: 20]")
@click.option("--minutes", "-m", type=int, help="The time allowed.  [default: one a question]")
@_plan
@with_terminal("study")
async def draw(
    terminal: Terminal,
    kind: str,
    files: tuple[str, ...],
    count: int | None,
    minutes: int | None,
    plan: str | None,
) -> int:
    """Draw a test and take it: a timed mock exam, your misses, or today's. With --json, only draw it.

    Example: steward study draw mock --count 40
    """
    await _link(terminal)
    paper = await terminal.call("draw_test", kind=kind, files=files, count=count, minutes=minutes, plan=plan)
    return await sit(terminal, paper, None)


@click.command()
@_files
@_plan
@with_terminal("study")
async def coverage(terminal: Terminal, files: tuple[str, ...], plan: str | None) -> None:
    """See each section as unread, untested, weak or known.

    Example: steward study coverage --file anatomy
    """
    await _link(terminal)
    terminal.show(
        await every_page(terminal, "get_coverage", "sections", files=files, plan=plan), _show_coverage
    )


def _show_coverage(result: Json) -> None:
    rows = [
        (
            each["heading"],
            each["file"] or each["category"],
            each["pages"],
            each["status"],
            "{answered} of {items}".format(**each),
        )
        for each in result["sections"]
    ]
    table(["Section", "File", "Pages", "Status", "Tried"], rows)
    say(", ".join(f"{count} {status}" for status, count in result["counts"].items()))


async def _link(terminal: Terminal) -> None:
    """A server does this in the background, but none may have run since the import."""
    if not terminal.settings.url:
        await terminal.call("link_items")


COMMANDS = [import_command, plan, today, draw, coverage]
