"""Import and export."""

import base64
import os
import sys
from pathlib import Path
from typing import Any

import click

from steward.cellar.cli.display import how_to_undo, money
from steward.cellar.names import NOT_EXPORTED
from steward.core.errors import StewardError
from steward.core.text import counted
from steward.serving.terminal import Json, Terminal, note, say, table, with_terminal


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str] | None:
    if not all("=" in each for each in given):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return {
        name.strip(): value.strip() for name, _, value in (each.rpartition("=") for each in given)
    } or None


@click.command("import")
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Show the preview, and stop.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--add", "mode", flag_value="add", help="The file is a purchase, not the whole stock.")
@click.option(
    "--keep-missing", "mode", flag_value="keep_missing", help="Keep wines that the file no longer has."
)
@click.option("--currency", help="Of prices that name none.")
@click.option("--sheet", help="A workbook's sheet, or a file in Vivino's archive.")
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the file leaves it open."
)
@click.option(
    "--dates", type=click.Choice(["dmy", "mdy"]), help="The order in dates, if the file leaves it open."
)
@click.option("--encoding", help="Of a text file whose letters come out wrong, such as windows-1250.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_pairs,
    metavar="TITLE=FIELD",
    help="What a column holds, or ignore. It is remembered for this header.",
)
@click.option("--again", is_flag=True, help="With --add: add a purchase that was added before.")
@with_terminal("cellar")
async def import_(terminal: Terminal, file: str, dry_run: bool, yes: bool, **options: Any) -> None:
    """Import a CellarTracker or Vivino export, or your own CSV or xlsx sheet.

    Example: steward cellar import "My Cellar.csv" --dry-run
    """
    report = await terminal.call("import_wines", path=file, dry_run=dry_run or not yes, **options)
    if yes or dry_run or not (report["changes_anything"] or report["questions"]):
        terminal.show(report, _show_report)
        return
    if terminal.as_json:
        raise click.UsageError("With --json, give --yes or --dry-run.")
    _show_report(report)
    try:
        # With a column undecided, the import itself says what is needed.
        if not report["questions"]:
            click.confirm("Import it?", abort=True, err=True)
    except click.Abort:
        raise StewardError(
            "VALIDATION_ERROR", "Nothing was imported.", "To go ahead without asking, add --yes."
        ) from None
    _show_outcome(await terminal.call("import_wines", path=file, **options))


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@with_terminal("cellar")
async def export(terminal: Terminal, file: Path | None, force: bool) -> None:
    """Write the collection as CSV, to a file or to standard output.

    Example: steward cellar export cellar.csv
    """
    _write(terminal, await terminal.call("export_wines"), file, force)
    if not terminal.as_json:
        note(f"{NOT_EXPORTED} For everything, run steward backup.")


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--currency", help="Of the report; your usual one if left out.")
@click.option(
    "--rate",
    "rates",
    multiple=True,
    callback=_pairs,
    metavar="CODE=RATE",
    help="What one unit of another currency is worth, as EUR=0.94.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@with_terminal("cellar")
async def report(terminal: Terminal, file: Path | None, force: bool, **conversion: Any) -> None:
    """Write the insurance report as CSV: today's stock at cost and at value.

    Example: steward cellar report insurance.csv --rate EUR=0.94
    """
    _write(terminal, await terminal.call("export_insurance_report", **conversion), file, force)


def _write(terminal: Terminal, download: Json, file: Path | None, force: bool) -> None:
    from steward.serving import local_files

    content = base64.b64decode(download["content"])
    if file is None or str(file) == "-":
        terminal.show(download, lambda _: sys.stdout.buffer.write(content))
        return
    if os.path.lexists(file) and not force:
        raise StewardError("CONFLICT", f"{file} exists.", "Choose another name, or add --force.")
    local_files.save(file, content)
    terminal.show({"path": str(file)}, lambda _: note(f"Wrote {file}."))


def _show_report(report: Json) -> None:
    costs = [money(amount, currency) or "" for currency, amount in report["value"].items()]
    say(
        f"{report['format']}: {counted(report['rows'], 'row')}, "
        f"{counted(report['bottles'], 'bottle')} of {counted(report['wines'], 'wine')} in stock."
    )
    if costs:
        unpriced = report["bottles_without_price"]
        but = f", leaving out {counted(unpriced, 'bottle')} without a price" if unpriced else ""
        say(f"They cost {' and '.join(costs)}{but}.")
    if report["dry_run"] and report["columns"]:
        rows = [
            [each["title"], each["field"] or "not read", " | ".join(each["samples"])]
            for each in report["columns"]
        ]
        table(["Column", "Read as", "First rows"], rows)
    if report["bottles_consumed"]:
        say(f"History: {counted(report['bottles_consumed'], 'bottle')} consumed.")
    for heading, lines in (
        (
            "To decide, with --column TITLE=FIELD or TITLE=ignore",
            [f"{each['title']} may hold the {each['may_hold']}." for each in report["questions"]],
        ),
        ("Assumed", report["assumptions"]),
        ("Check", report["warnings"]),
        (
            "Not taken",
            [
                f"Line {each['line']} ({each['wine'] or 'no name'}): {each['reason']}"
                for each in report["problems"]
            ],
        ),
    ):
        if lines:
            say("\n  ".join([f"{heading}:", *lines]))
    if differences := report["differences"]:
        rows = [
            [each[part] for part in ("wine", "before", "in_file", "after", "reason")] for each in differences
        ]
        table(["Wine", "Here", "In the file", "After", "Why"], rows, right=["Here", "In the file", "After"])
    _show_outcome(report)


def _show_outcome(report: Json) -> None:
    if not report["changes_anything"]:
        say("There is nothing new to import.")
        return
    counts = (
        f"{counted(report['new_wines'], 'new wine')}, {counted(report['bottles_added'], 'bottle')} in, "
        f"{report['bottles_removed']} out"
    )
    say(f"{'Would import' if report['dry_run'] else 'Imported'}: {counts}.")
    costs = " and ".join(money(amount, currency) or "" for currency, amount in report["value_after"].items())
    say(f"In all: {counted(report['bottles_after'], 'bottle')}{f', at {costs}' if costs else ''}.")
    how_to_undo(report)


COMMANDS = [import_, export, report]
