"""Import and export. They are no tools: the terminal and the pages call them."""

from shlex import quote
from typing import Annotated

from anyio import to_thread
from pydantic import Field

from steward.cellar.advice import stats
from steward.cellar.collection import lookup, stock
from steward.cellar.collection.journal import Change
from steward.cellar.fields import today
from steward.cellar.names import field_title
from steward.cellar.results import Changed, Money
from steward.cellar.sheets import export, reader, reconciliation, table
from steward.cellar.sheets.questions import Question
from steward.core.calls.call import Call
from steward.core.calls.files import Download, Upload
from steward.core.calls.models import Remark
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience
from steward.core.storage import preferences
from steward.core.storage.database import Transaction

CHOICES = "cellar.columns"
HEADERS_REMEMBERED = 50

_ADDED_BEFORE = by_audience(
    "This purchase was added before. To add it once more, set again.",
    terminal="This purchase was added before. To add it once more, give --again.",
    page="This purchase was added before. To add it once more, tick “Add it again” and preview it.",
)


class Options(reader.Reading):
    dry_run: bool = Field(False, description="Report what would happen, and save nothing.")
    mode: reconciliation.Mode = Field(
        "reconcile",
        description="keep_missing leaves wines that the file no longer has; add takes it as a purchase.",
    )
    again: bool = Field(False, description="Add a purchase although the same one was added before.")


class Report(Changed):
    dry_run: bool
    changes_anything: bool
    format: str
    rows: int
    bottles: int
    """In stock according to the file, as are `wines`, `value` and `bottles_without_price`."""
    wines: int
    value: dict[str, Money]
    bottles_without_price: int
    bottles_pending: int
    bottles_consumed: int
    new_wines: int
    bottles_added: int
    bottles_removed: int
    differences: list[reconciliation.Difference]
    problems: list[reader.Problem]
    warnings: list[Remark]
    assumptions: list[Remark]
    assumed_encoding: str | None
    """What a text file was read as, if it is not Unicode and no encoding was named."""
    columns: list[reader.Column]
    questions: list[Question]
    """Columns that must be assigned or ignored before the file is imported."""
    bottles_after: int
    """In the whole collection, as is `value_after`."""
    value_after: dict[str, Money]


async def import_wines(
    call: Call,
    file: Annotated[Upload, Field(description="CSV or xlsx.")],
    options: Annotated[Options, SPREAD],
) -> Report:
    """Import a CellarTracker or Vivino export, or a spreadsheet, as one change."""
    currency = options.currency or call.settings.currency
    remembered = await call.read(preferences.get, CHOICES) or {}
    sheet = await to_thread.run_sync(reader.read, file.content, options, currency, remembered)
    _refuse_if_undecided(sheet, options.dry_run)

    def apply(tx: Transaction) -> Report:
        # A preview is the import itself, rolled back, so the two cannot differ.
        with tx.connection.begin_nested() as attempt:
            change = Change(tx)
            run = reconciliation.Import(change, sheet, options.mode, currency, again=options.again)
            run.run(call.progress)
            report = _report(tx, sheet, run, change.finish(f"Imported {file.name}."), options.dry_run)
            if options.columns:
                _remember(tx, sheet.table)
            if options.dry_run:
                attempt.rollback()
        return report

    return await call.commit(apply)


def export_wines(call: Call) -> Download:
    """The whole collection as CSV, which `import_wines` reads back."""
    return Download.export(
        name=f"cellar-{today()}.csv", media_type="text/csv", content=export.as_csv(call.tx)
    )


def _refuse_if_undecided(sheet: reader.Sheet, is_preview: bool) -> None:
    """A preview goes on if it can, so that it can show the columns."""
    may_be_named = any(question.may_hold == "name" for question in sheet.questions)
    if not (may_be_named or sheet.table.columns.keys() & {"name", "winery"}):
        raise table.no_header()
    if sheet.questions and not is_preview:
        first = sheet.questions[0]
        asked = "; ".join(
            f"{each.title!r} may hold the {field_title(each.may_hold)}" for each in sheet.questions[:5]
        )
        raise StewardError(
            "VALIDATION_ERROR",
            f"A column's title is not known: {asked}. Nothing was imported.",
            "Give it a field, or ignore, in columns.",
            terminal=f"Say what it is: --column {quote(f'{first.title}={first.may_hold}')}, or else =ignore.",
            page="Say what it is, under “Columns”.",
            field="columns",
        )


def _remember(tx: Transaction, found: table.Table) -> None:
    known = preferences.get(tx, CHOICES) or {}
    known.pop(key := table.fingerprint(found.header), None)
    preferences.put(tx, CHOICES, dict([*known.items(), (key, dict(found.choices))][-HEADERS_REMEMBERED:]))


def _report(
    tx: Transaction, sheet: reader.Sheet, run: reconciliation.Import, change_id: str | None, dry_run: bool
) -> Report:
    held = [entry for entry in sheet.entries if entry.lot.quantity]
    after = [lot for lots in stock.lots(tx, lookup.in_stock(tx)).values() for lot in lots]
    return Report(
        change_id=None if dry_run else change_id,
        dry_run=dry_run,
        changes_anything=change_id is not None,
        format=sheet.format.name,
        rows=len(sheet.entries) + len(sheet.problems),
        bottles=sum(entry.lot.quantity for entry in held),
        wines=len({entry.identity for entry in held}),
        value=stats.by_currency((entry.lot.currency, entry.lot.price, entry.lot.quantity) for entry in held),
        bottles_without_price=sum(entry.lot.quantity for entry in held if entry.lot.price is None),
        bottles_pending=sum(entry.bottles.pending for entry in sheet.entries),
        bottles_consumed=sum(entry.bottles.consumed for entry in sheet.entries),
        new_wines=run.new_wines,
        bottles_added=run.bottles_added,
        bottles_removed=run.bottles_removed,
        differences=run.differences,
        problems=sheet.problems,
        warnings=[*sheet.warnings, _ADDED_BEFORE] if run.is_repeated else sheet.warnings,
        assumptions=sheet.assumptions,
        assumed_encoding=sheet.assumed_encoding,
        columns=sheet.columns(),
        questions=sheet.questions,
        bottles_after=sum(lot.quantity for lot in after),
        value_after=stats.by_currency((lot.currency, lot.price, lot.quantity) for lot in after),
    )


OPERATIONS = [Operation(import_wines, "changes", replayable=True), Operation(export_wines, "reads")]
