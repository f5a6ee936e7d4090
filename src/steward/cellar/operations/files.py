"""Import and export. They are no tools: the terminal and the pages call them."""

from typing import Annotated

from anyio import to_thread
from pydantic import Field

from steward.cellar.advice import stats
from steward.cellar.amounts import DecimalMark
from steward.cellar.collection.journal import Change
from steward.cellar.fields import Currency, Name, today
from steward.cellar.results import Changed, Money
from steward.cellar.sheets import export, reader, reconciliation
from steward.cellar.sheets.cells import DateOrder
from steward.cellar.wine import described, identity_of
from steward.core.calls.call import Call
from steward.core.calls.files import Download, Upload
from steward.core.calls.models import Input, Remark
from steward.core.calls.operation import SPREAD, Operation
from steward.core.storage.database import Transaction


class Options(Input):
    dry_run: bool = Field(False, description="Report what would happen, and save nothing.")
    mode: reconciliation.Mode = Field(
        "reconcile",
        description="keep_missing leaves wines that the file no longer has; add takes it as a purchase.",
    )
    currency: Currency | None = Field(None, description="Of prices that name none.")
    sheet: Name | None = Field(
        None, description="A workbook's sheet or an archive's file; default: the first."
    )
    decimal: DecimalMark | None = Field(None, description="The decimal mark, where the file leaves it open.")
    dates: DateOrder | None = Field(None, description="The order in dates, where the file leaves it open.")
    encoding: Name | None = Field(
        None, description="Of a text file, such as windows-1250. Default: worked out."
    )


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


async def import_wines(
    call: Call,
    file: Annotated[Upload, Field(description="CSV or xlsx.")],
    options: Annotated[Options, SPREAD],
) -> Report:
    """Import a CellarTracker or Vivino export, or a spreadsheet, as one change."""
    currency = options.currency or call.settings.currency
    sheet = await to_thread.run_sync(
        reader.read, file.content, currency, options.sheet, options.decimal, options.dates, options.encoding
    )

    def apply(tx: Transaction) -> Report:
        # A preview is the import itself, rolled back, so the two cannot differ.
        with tx.connection.begin_nested() as attempt:
            change = Change(tx)
            run = reconciliation.Import(change, sheet, options.mode, currency)
            run.run(call.progress)
            change_id = change.finish(f"Imported {file.name}.")
            if options.dry_run:
                attempt.rollback()
        return _report(sheet, run, change_id, options.dry_run)

    return await call.commit(apply)


def export_wines(call: Call) -> Download:
    """The whole collection as CSV, which `import_wines` reads back."""
    return Download(name=f"cellar-{today()}.csv", media_type="text/csv", content=export.as_csv(call.tx))


def _report(sheet: reader.Sheet, run: reconciliation.Import, change_id: str | None, dry_run: bool) -> Report:
    held = [entry for entry in sheet.entries if entry.lot.quantity]
    return Report(
        change_id=None if dry_run else change_id,
        dry_run=dry_run,
        changes_anything=change_id is not None,
        format=sheet.format.name,
        rows=len(sheet.entries) + len(sheet.problems),
        bottles=sum(entry.lot.quantity for entry in held),
        wines=len({identity_of(described(entry.wine)) for entry in held}),
        value=stats.by_currency((entry.lot.currency, entry.lot.price, entry.lot.quantity) for entry in held),
        bottles_without_price=sum(entry.lot.quantity for entry in held if entry.lot.price is None),
        bottles_pending=sum(entry.bottles.pending for entry in sheet.entries),
        bottles_consumed=sum(entry.bottles.consumed for entry in sheet.entries),
        new_wines=run.new_wines,
        bottles_added=run.bottles_added,
        bottles_removed=run.bottles_removed,
        differences=run.differences,
        problems=sheet.problems,
        warnings=sheet.warnings,
        assumptions=sheet.assumptions,
        assumed_encoding=sheet.assumed_encoding,
    )


OPERATIONS = [Operation(import_wines, "changes", replayable=True), Operation(export_wines, "reads")]
