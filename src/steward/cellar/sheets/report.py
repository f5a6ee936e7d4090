"""What an import is told, and what it reports."""

from typing import Annotated, Literal

from pydantic import Field

from steward.cellar.amounts import DecimalMark
from steward.cellar.fields import Currency, Name
from steward.cellar.results import Changed, Money
from steward.core.calls.models import Input, Remark, Result

DateOrder = Literal["dmy", "mdy"]
Mode = Literal["reconcile", "keep_missing", "add"]


class Reading(Input):
    """What a file may leave open."""

    currency: Currency | None = Field(None, description="Of prices that name none.")
    sheet: Name | None = Field(
        None, description="A workbook's sheet or an archive's file; default: the first."
    )
    decimal: DecimalMark | None = Field(None, description="The decimal mark, where the file leaves it open.")
    dates: DateOrder | None = Field(None, description="The order in dates, where the file leaves it open.")
    encoding: Name | None = Field(
        None, description="Of a text file, such as windows-1250. Default: worked out."
    )
    columns: dict[Annotated[str, Field(max_length=1000)], Name] = Field(
        default_factory=dict,
        description="A field, or ignore, for a column's title. It is remembered for this header.",
    )


class Options(Reading):
    dry_run: bool = Field(False, description="Report what would happen, and save nothing.")
    mode: Mode = Field(
        "reconcile",
        description="keep_missing leaves wines that the file no longer has; add takes it as a purchase.",
    )
    again: bool = Field(False, description="Add a purchase although the same one was added before.")


class Column(Result):
    title: str
    field: str | None
    samples: list[str]


class Problem(Result):
    line: int
    wine: str
    reason: str


class Question(Result):
    title: str
    may_hold: str
    """name, quantity, quantity_bought, winery, cases, case_size or case_price."""


class Difference(Result):
    id: str
    wine: str
    before: int
    in_file: int | None
    after: int
    reason: str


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
    differences: list[Difference]
    problems: list[Problem]
    warnings: list[Remark]
    assumptions: list[Remark]
    assumed_encoding: str | None
    """What a text file was read as, if it is not Unicode and no encoding was named."""
    columns: list[Column]
    questions: list[Question]
    """Columns that must be assigned or ignored before the file is imported."""
    bottles_after: int
    """In the whole collection, as is `value_after`."""
    value_after: dict[str, Money]
