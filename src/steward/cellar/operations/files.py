"""Import and export. They are no tools: the terminal and the pages call them."""

from typing import Annotated

from pydantic import Field

from steward.cellar.fields import today
from steward.cellar.sheets.report import Options, Report
from steward.core.calls.call import Call
from steward.core.calls.files import Download, Upload
from steward.core.calls.operation import SPREAD, Operation


async def import_wines(
    call: Call,
    file: Annotated[Upload, Field(description="CSV or xlsx.")],
    options: Annotated[Options, SPREAD],
) -> Report:
    """Import a CellarTracker or Vivino export, or a spreadsheet, as one change."""
    # Loaded only when used, as is the export: a server's first call would wait for them.
    from steward.cellar.sheets import importing

    return await importing.run(call, file, options)


def export_wines(call: Call) -> Download:
    """The whole collection as CSV, which `import_wines` reads back."""
    from steward.cellar.sheets import export

    return Download.export(
        name=f"cellar-{today()}.csv", media_type="text/csv", content=export.as_csv(call.tx)
    )


OPERATIONS = [Operation(import_wines, "changes", replayable=True), Operation(export_wines, "reads")]
