"""Editing, merging and deleting wines."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, model_validator

from steward.cellar.collection import lookup, records
from steward.cellar.collection.journal import Change
from steward.cellar.fields import (
    Currency,
    Day,
    Price,
    WineFields,
    WineId,
    with_named_currency,
)
from steward.cellar.names import field_title
from steward.cellar.operations.purchases import EditedWine, warnings_about
from steward.cellar.results import Changed, WineSummary, wine_fields
from steward.cellar.wine import Wine
from steward.core.calls.call import Call
from steward.core.calls.models import Input
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError

Clearable = Literal[
    "winery", "vintage", "wine_type", "grapes", "region", "country", "price", "estimated_value",
    "drink_window_start", "drink_window_end", "bottle_size", "food_pairings", "photo_url", "notes",
]  # fmt: skip
_CLEARED_WITH = {"winery_id": "winery", "bottle_size_ml": "bottle_size"}


class Removed(Changed):
    deleted: WineSummary


class Standing(Input):
    estimated_value: Price | None = Field(None, description="What a bottle is worth.")
    estimated_value_currency: Currency | None = Field(None, description="Its ISO code.")
    valued_on: Day | None = Field(None, description="Default: today.")
    wished: bool | None = Field(None, description="On the wish list.")

    @model_validator(mode="before")
    @classmethod
    def _take_currency_from_value(cls, given: Any) -> Any:
        return with_named_currency(given, "estimated_value", "estimated_value_currency")

    def stated(self, wine: Wine, currency: str) -> dict[str, Any]:
        values = self.model_dump(exclude_none=True)
        if "estimated_value" in values:
            is_own = wine.estimated_value_currency and not wine.is_guessed("estimated_value")
            values.setdefault(
                "estimated_value_currency", wine.estimated_value_currency if is_own else currency
            )
        return values


def update_wine(
    call: Call,
    id: WineId,
    fields: Annotated[WineFields, SPREAD],
    standing: Annotated[Standing, SPREAD],
    clear: Annotated[list[Clearable], Field(description="Fields to empty.")] = [],  # noqa: B006
) -> EditedWine:
    """Correct a wine. A new price corrects its last purchase. For the quantity, use add_stock_movement."""
    wine = lookup.wine(call.tx, id)
    cleared = {*clear, *_nulled(fields)}
    stated = fields.stated() | standing.stated(wine, call.settings.currency)
    if not cleared and not stated:
        raise StewardError(
            "VALIDATION_ERROR",
            "There is nothing to change.",
            "Give a field, or name one in clear.",
            page="Change a field first.",
        )
    change = Change(call.tx)
    records.edit(change, wine, stated, cleared)
    change_id = change.finish(f"Edited {wine.label}.")
    return EditedWine(
        **wine_fields(lookup.wine(call.tx, wine.id)),
        change_id=change_id,
        warnings=warnings_about(call.tx, fields, wine.currency),
    )


def delete_wine(call: Call, id: WineId) -> Removed:
    """Delete a wine with its notes and history. For bottles that were drunk, use add_stock_movement."""
    wine = lookup.wine(call.tx, id)
    change = Change(call.tx)
    records.delete(change, wine.id)
    return Removed(
        change_id=change.finish(f"Deleted {wine.label}."), deleted=WineSummary(**wine_fields(wine))
    )


def merge_wines(
    call: Call, id: WineId, into: Annotated[str, Field(max_length=500, description="The wine to keep.")]
) -> EditedWine:
    """Merge a duplicate's bottles, notes and places into another wine, once the user agrees."""
    duplicate, kept = lookup.wine(call.tx, id), lookup.wine(call.tx, into, "into")
    change = Change(call.tx)
    records.merge(change, duplicate, kept)
    change_id = change.finish(f"Merged {duplicate.label} into {kept.label}.")
    differing = [
        name
        for name in ("vintage", "bottle_size_ml", "wine_type")
        if getattr(duplicate, name) not in (None, getattr(kept, name))
        and (name != "wine_type" or kept.wine_type)
    ]
    warnings = [
        f"The two differed in {field_title(name)}; that of the kept wine stands." for name in differing
    ]
    return EditedWine(**wine_fields(lookup.wine(call.tx, kept.id)), change_id=change_id, warnings=warnings)


def _nulled(fields: WineFields) -> set[str]:
    """A null clears its field, unless the name is null too: some clients send one for all they leave out."""
    nulls = {name for name in fields.model_fields_set if getattr(fields, name) in (None, "", [])}
    named = {_CLEARED_WITH.get(name, name) for name in nulls} & set(get_args(Clearable))
    kept = {_CLEARED_WITH.get(name, name) for name in fields.stated()}
    return set() if "name" in nulls else named - kept


OPERATIONS = [
    Operation(update_wine, "changes", "Edit a wine", idempotent=True),
    Operation(delete_wine, "changes", "Delete a wine", replayable=True),
    Operation(merge_wines, "changes", "Merge two wines", replayable=True),
]
