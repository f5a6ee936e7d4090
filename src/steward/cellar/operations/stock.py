"""Bottles in and out, and their places."""

from collections import Counter
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from steward.cellar.collection import lookup, orders, places, stock
from steward.cellar.collection.journal import Change
from steward.cellar.collection.places import Place
from steward.cellar.fields import Count, Day, Name, Priced, Prose, WineId
from steward.cellar.results import Changed, Location, WineSummary, wine_fields
from steward.cellar.wine import Wine
from steward.core.calls.call import Call
from steward.core.calls.models import Remark
from steward.core.calls.operation import SPREAD, Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.text import counted

MAX_PLACEMENTS = 1000


class Placement(Place):
    id: WineId
    quantity: Count | None = Field(None, description="Default: all; 1 in a slot.")
    next_free: bool = Field(False, description="Fill the next free slots.")
    from_location_id: Name | None = Field(None, description="Move them from here.")

    @property
    def is_given(self) -> bool:
        return self.next_free or super().is_given


class OptionalPlacement(Placement):
    id: WineId | None = Field(None, description="Wine id or name.")  # type: ignore[assignment]


class Moved(Changed, WineSummary):
    """The wine, with the `quantity` that it now has."""

    taken_from: list[Location]
    message: str
    warnings: list[Remark]


class Placed(Changed):
    bottles: int
    wine_locations: list[Location]
    """All places of the wine, if there was only one."""


def add_stock_movement(
    call: Call,
    id: WineId,
    movement_type: Annotated[Literal["in", "out"], Field(description="The direction.")],
    paid: Annotated[Priced, SPREAD],
    quantity: Annotated[Count, Field(description="Bottles.")] = 1,
    reason: Annotated[stock.Reason | None, Field(description="Default: purchase, or drunk.")] = None,
    movement_date: Annotated[Day | None, Field(description="Default: today.")] = None,
    notes: Annotated[Prose | None, Field(description="The occasion.")] = None,
    merchant: Annotated[Name | None, Field(description="The seller, or the buyer.")] = None,
    company: Annotated[Name | None, Field(description="Drunk with, or given to or by.")] = None,
    location_id: Annotated[Name | None, Field(description="For out: the place to take from.")] = None,
) -> Moved:
    """Book bottles in or out. Out frees their place and says where to find them. A sale takes a price."""
    wine, change = lookup.wine(call.tx, id), Change(call.tx)
    currency = paid.currency or call.settings.currency
    if movement_type == "in":
        _refuse_for("in", location_id=location_id, reason=reason in ("drunk", "sold", "broken") or None)
        taken = []
        stock.book_in(
            change,
            wine.id,
            quantity,
            paid.price,
            currency,
            reason=reason or "purchase",
            day=movement_date,
            notes=notes,
            merchant=merchant,
            company=company,
        )
    else:
        _refuse_for(
            "out", price=None if reason == "sold" else paid.price, reason=reason == "purchase" or None
        )
        taken = stock.book_out(
            change,
            wine,
            quantity,
            reason=reason or "drunk",
            day=movement_date,
            notes=notes,
            location_id=location_id,
            merchant=merchant,
            company=company,
            price=paid.price,
            currency=None if paid.price is None else currency,
        )
    summary = f"Booked {counted(quantity, 'bottle')} of {wine.label} {movement_type}."
    change_id = change.finish(summary)
    wine = lookup.wine(call.tx, wine.id)
    directions = "".join(f" Take {each.quantity} from {each.place}." for each in taken)
    return Moved(
        **wine_fields(wine),
        change_id=change_id,
        taken_from=taken,
        message=f"{summary}{directions} {wine.quantity} in stock.",
        warnings=stock.price_warnings(call.tx, paid.price, currency),
    )


def update_order(
    call: Call,
    id: WineId,
    action: Annotated[Literal["receive", "cancel", "reschedule"], Field(description="What to do.")],
    quantity: Annotated[Count | None, Field(description="Default: all.")] = None,
    day: Annotated[date | None, Field(description="Of arrival, past or expected.")] = None,
    order_id: Annotated[Name | None, Field(description="If it has several.")] = None,
) -> Moved:
    """Receive bottles on order into stock, or change the order."""
    wine, change = lookup.wine(call.tx, id), Change(call.tx)
    order = orders.one_of(call.tx, wine, order_id)
    quantity = quantity or order.quantity
    if action == "reschedule":
        orders.reschedule(change, order, day)
        summary = f"Rescheduled the order of {wine.label}."
    elif action == "cancel":
        orders.reduce(change, order, quantity)
        summary = f"Cancelled {counted(quantity, 'bottle')} of {wine.label}."
    else:
        orders.receive(change, wine.id, order, quantity, day)
        summary = f"Received {counted(quantity, 'bottle')} of {wine.label}."
    change_id = change.finish(summary)
    wine = lookup.wine(call.tx, wine.id)
    message = f"{summary} {wine.quantity} in stock, {wine.on_order or 0} on order."
    is_early = day and day < order.ordered_on
    warnings = [f"{day} is before the day of the order, {order.ordered_on}. Check it."] if is_early else []
    return Moved(**wine_fields(wine), change_id=change_id, taken_from=[], message=message, warnings=warnings)


def update_wine_location(
    call: Call,
    one: Annotated[OptionalPlacement, SPREAD],
    placements: Annotated[
        list[Placement], Field(max_length=MAX_PLACEMENTS, description="Or a whole rack at once.")
    ] = [],  # noqa: B006
) -> Placed:
    """Give unplaced bottles a place, or move placed ones: from_location_id (see get_wine) with no new place
    takes them off the rack. A slot (shelf, row and column) holds one wine."""
    if bool(placements) == bool(one.id) or (placements and one.is_given):
        raise StewardError(
            "VALIDATION_ERROR",
            "It is not clear which bottles to place.",
            "Give either id and a place, or placements.",
            page="Open the wine, and place them there.",
        )
    change = Change(call.tx)
    moves = [(lookup.wine(call.tx, each.id), each) for each in placements or [one]]
    # All are lifted before any is put down, so that two wines can swap slots.
    in_hand: Counter[str] = Counter()
    counts = [_lift(change, wine, each, in_hand) for wine, each in moves]
    for (wine, each), count in zip(moves, counts, strict=True):
        if each.next_free:
            places.put_in_free_slots(change, wine.id, each, count)
        elif each.is_given:
            places.put(change, wine.id, each, count)
    first = moves[0][0]
    is_one_wine = all(wine.id == first.id for wine, _ in moves)
    change_id = change.finish(
        f"Moved {counted(sum(counts), 'bottle')}{f' of {first.label}' if is_one_wine else ''}."
    )
    return Placed(
        change_id=change_id,
        bottles=sum(counts),
        wine_locations=places.of_wine(call.tx, first.id) if is_one_wine else [],
    )


def _refuse_for(direction: str, **unfitting: object) -> None:
    for name, value in unfitting.items():
        if value is not None:
            raise StewardError(
                "VALIDATION_ERROR",
                by_audience(
                    f"That {name} does not go with {direction!r}.",
                    page=f"That does not apply to bottles that go {direction}.",
                ),
                "Leave it out.",
                field=name,
            )


def _lift(change: Change, wine: Wine, placement: Placement, in_hand: Counter[str]) -> int:
    """Take up the bottles that a placement is about, and return how many they are."""
    wanted = placement.quantity or (1 if placement.is_slot else None)
    if placement.from_location_id:
        held_there = places.at(change, wine, placement.from_location_id, 1, "from_location_id").quantity
        wanted = wanted or held_there
        places.free(change, wine, wanted, placement.from_location_id)
    elif not placement.is_given:
        raise StewardError(
            "VALIDATION_ERROR",
            "The bottles have no place to go.",
            "Give a place: a cellar, with shelf, row and column, or a bin.",
            page="Give a place: a rack, with shelf, row and column, or a bin.",
            field="cellar",
        )
    else:
        held = places.of_wine(change.tx, wine.id)
        unplaced = wine.quantity - sum(each.quantity for each in held) - in_hand[wine.id]
        if (wanted := wanted or unplaced or 1) > unplaced:
            raise StewardError(
                "CONFLICT",
                f"{wine.label} has {counted(unplaced, 'bottle')} left to place, of {wine.quantity} in stock.",
                joined("To move a placed one, give from_location_id.", places.offered(held)),
                page="To move a placed one, choose it under “Take from”.",
                field="quantity",
            )
    in_hand[wine.id] += wanted if placement.is_given else 0
    return wanted


OPERATIONS = [
    Operation(add_stock_movement, "adds", "Book bottles in or out", replayable=True),
    Operation(update_order, "changes", "Receive or change an order", replayable=True),
    Operation(update_wine_location, "changes", "Place or move bottles", replayable=True),
]
