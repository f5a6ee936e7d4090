"""Adding wines."""

from typing import Annotated

from pydantic import Field

from steward.cellar import amounts
from steward.cellar.collection import lookup, records, stock
from steward.cellar.collection.journal import Change
from steward.cellar.fields import NewWine, WineFields
from steward.cellar.names import key
from steward.cellar.results import Changed, SourcedWine, WineSummary, wine_fields
from steward.core.calls.call import Call
from steward.core.calls.models import Remark
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Transaction
from steward.core.text import counted

MAX_BULK = 500

_SUMMARIES = {
    "in_stock": "Added {bottles} of {name}.",
    "on_order": "Ordered {bottles} of {name}.",
    "wished": "Wished for {name}.",
    "tasted": "Noted {name} as tasted.",
}


class EditedWine(Changed, SourcedWine):
    warnings: list[Remark]


class AddedWine(EditedWine):
    restocked: bool
    similar: list[WineSummary]
    """Wines that may be the same one. They are never merged unasked."""


class AddedWines(Changed):
    added: int
    restocked: int
    bottles: int
    ids: list[str]
    warnings: list[Remark]


def add_wine(call: Call, wine: Annotated[NewWine, SPREAD]) -> AddedWine:
    """Add bottles. Give what the user said, and guess nothing. The same wine is restocked. If `similar`
    lists wines, ask whether one is the same."""
    change = Change(call.tx)
    wine_id, restocked = records.buy(change, wine, call.settings.currency)
    return finish_purchase(call, change, wine, wine_id, restocked)


def finish_purchase(call: Call, change: Change, new: NewWine, wine_id: str, restocked: bool) -> AddedWine:
    change_id = change.finish(
        _SUMMARIES[new.status].format(bottles=counted(new.quantity, "bottle"), name=new.name)
    )
    wine = change.wine(wine_id)
    similar = (
        [] if restocked else [WineSummary(**wine_fields(each)) for each in lookup.near_matches(call.tx, wine)]
    )
    return AddedWine(
        **wine_fields(wine),
        change_id=change_id,
        restocked=restocked,
        similar=similar,
        warnings=warnings_about(call.tx, new, call.settings.currency),
    )


def add_wines(
    call: Call,
    wines: Annotated[list[NewWine], Field(min_length=1, max_length=MAX_BULK, description="As in add_wine.")],
) -> AddedWines:
    """Add many wines, such as an order, as one change: all or none."""
    change, bought = Change(call.tx), []
    for done, wine in enumerate(wines, 1):
        try:
            bought.append(records.buy(change, wine, call.settings.currency))
        except StewardError as error:
            place = f"wines.{done - 1}"
            cause = joined(by_audience(f"{place}:", page=f"{wine.name}:"), error.cause, "Nothing was added.")
            field = f"{place}.{error.field}" if error.field else place
            raise StewardError(error.code, cause, error.next_step, field=field) from None
        call.progress(done, len(wines), wine.name)
    bottles = sum(wine.quantity for wine in wines if wine.status in ("in_stock", "on_order"))
    restocked = sum(again for _, again in bought)
    return AddedWines(
        change_id=change.finish(f"Added {counted(bottles, 'bottle')} of {counted(len(wines), 'wine')}."),
        added=len(bought) - restocked,
        restocked=restocked,
        bottles=bottles,
        ids=[wine_id for wine_id, _ in bought],
        warnings=[
            f"{wine.name}: {text}"
            for wine in wines
            for text in warnings_about(call.tx, wine, call.settings.currency)
        ][:20],
    )


def warnings_about(tx: Transaction, fields: WineFields, currency: str) -> list[str]:
    warnings = stock.price_warnings(tx, fields.price, fields.currency or currency)
    return [*warnings, amounts.JEROBOAM] if key(fields.bottle_size or "") == "jeroboam" else warnings


OPERATIONS = [
    Operation(add_wine, "adds", "Add a wine", replayable=True),
    Operation(add_wines, "adds", "Add many wines", replayable=True),
]
