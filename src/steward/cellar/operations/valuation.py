"""The insurance report. It is no tool: the terminal and the pages call it."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from steward.cellar.advice import valuation
from steward.cellar.fields import Currency, StoredCurrency
from steward.core.calls.call import Call
from steward.core.calls.files import Download
from steward.core.calls.models import Input
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError


class Conversion(Input):
    currency: Currency | None = Field(None, description="Of the report. Default: the user's.")
    rates: dict[StoredCurrency, Annotated[Decimal, Field(gt=0, le=1_000_000)]] = Field(
        default_factory=dict, description="What one unit of each other currency is worth in it."
    )


def insurance_report(call: Call, conversion: Annotated[Conversion, SPREAD]) -> valuation.Valuation:
    """Today's stock at cost and at value, in one currency."""
    return valuation.make(call.tx, conversion.currency or call.settings.currency, conversion.rates)


def export_insurance_report(call: Call, conversion: Annotated[Conversion, SPREAD]) -> Download:
    """The insurance report as CSV."""
    from steward.cellar.sheets import export

    report = insurance_report(call, conversion)
    if missing := report.missing_rates:
        raise StewardError(
            "VALIDATION_ERROR",
            f"There is no rate from {' or '.join(missing)} to {report.currency}.",
            "Give it in rates.",
            terminal=f"Give it as --rate {missing[0]}=NUMBER.",
            page="Give it on the report's page.",
            field="rates",
        )
    return Download.export(
        name=f"cellar-insurance-{report.day}.csv",
        media_type="text/csv",
        content=export.written(valuation.as_rows(report)),
    )


OPERATIONS = [Operation(insurance_report, "reads"), Operation(export_insurance_report, "reads")]
