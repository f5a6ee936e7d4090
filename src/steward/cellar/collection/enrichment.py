"""Completing a wine with guesses that say whose they are."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self, get_args

from pydantic import Field, model_validator

from steward.cellar.collection import guesses, lookup, records
from steward.cellar.collection.guesses import Offer
from steward.cellar.collection.journal import Change
from steward.cellar.fields import (
    WINDOW,
    Confidence,
    Currency,
    Grapes,
    Name,
    Price,
    Prose,
    WineType,
    Year,
    check_window,
)
from steward.cellar.results import Source
from steward.cellar.wine import Wine
from steward.core.ai.language_model import LanguageModel, UnusableReply
from steward.core.calls.models import Input, Result
from steward.core.errors import InvalidField

_INSTRUCTIONS = (
    "You are a wine reference. Complete the record of this wine. Use null for whatever you do not know. "
    "estimated_value is today's shop price of one bottle, in {currency} if you can, "
    "with the currency it is in. "
    "confidence is high if you know this very wine, medium if you go by its region, and else low."
)


class Proposal(Input):
    """What a model or the assistant may propose. The vintage and the price paid are not among it."""

    winery: Name | None = Field(None, description="The producer.")
    wine_type: WineType | None = Field(None, description="Colour or style.")
    grapes: Grapes | None = Field(None, description="Main one first.")
    region: Name | None = Field(None, description="The appellation.")
    country: Name | None = Field(None, description="In English.")
    drink_window_start: Year | None = Field(None, description="First year.")
    drink_window_end: Year | None = Field(None, description="Last year.")
    food_pairings: Prose | None = Field(None, description="A few dishes.")
    estimated_value: Price | None = Field(None, description="Per bottle, today.")
    estimated_value_currency: Currency | None = Field(None, description="Its ISO code.")
    confidence: Confidence = Field("medium", description="High only for a wine you know.")

    @model_validator(mode="after")
    def _agree(self) -> Self:
        check_window(self.drink_window_start, self.drink_window_end)
        if self.estimated_value is not None and not self.estimated_value_currency:
            raise InvalidField("estimated_value_currency", "An estimated value needs its currency.")
        return self


FILLABLE = [
    field for field in Proposal.model_fields if field not in ("confidence", "estimated_value_currency")
]


class Filled(Source):
    value: Any


class Enriched(Result):
    id: str
    label: str
    filled: dict[str, Filled]
    skipped: dict[str, str]
    """Why an offered value was not taken."""


def offers(proposal: Proposal, origin: Source) -> dict[str, Offer]:
    given = proposal.model_dump(exclude={"confidence"}, exclude_none=True)
    return {field: Offer(value, origin) for field, value in given.items() if value not in ("", [])}


async def by_model(model: LanguageModel, wine: Wine, currency: str) -> dict[str, Offer]:
    """The model's offers, with those of the rules where it is silent or does not know the wine."""
    known = {
        field: None if field in FILLABLE[1:] and wine.is_guessed(field) else getattr(wine, field)
        for field in ("name", "vintage", "non_vintage", "bottle_size", *FILLABLE[:7])
    }
    reply = (
        await model.fill(
            Proposal, _INSTRUCTIONS.format(currency=currency), json.dumps(known, ensure_ascii=False)
        )
    ).value
    if _is_before_vintage(wine, reply.model_dump()):
        raise UnusableReply(model.name, "its drinking window lies before the vintage.")
    from_model = offers(reply, Source(source="model", confidence=reply.confidence, model=model.name))
    rest = {
        field: offer
        for field, offer in guesses.by_rules(wine).items()
        if field not in from_model or reply.confidence == "low"
    }
    return from_model | rest


def apply(
    change: Change, wine: Wine, offered: Mapping[str, Offer], at_least: Confidence, preview: bool
) -> Enriched:
    offered = {field: offer for field, offer in offered.items() if not _is_on_record(wine, field, offer)}
    skipped = {
        field: reason
        for field in offered.keys() & FILLABLE
        if (reason := _reason_to_skip(wine, field, offered[field], at_least))
    }
    values = {field: offered[field].value for field in FILLABLE if field in offered and field not in skipped}
    if not records.window_holds(guesses.without_rules(wine), values) or _is_before_vintage(wine, values):
        skipped |= {
            field: "It contradicts the wine's other years." for field in WINDOW if values.pop(field, None)
        }
    for field in ("winery", "wine_type", "region"):
        if field in values and (
            twin := lookup.duplicate_of(change.tx, replace(wine, **{field: values[field]}))
        ):
            skipped[field] = f"With {values.pop(field)} it would be the same as the wine {twin.id}."
    if "estimated_value" in values:
        values["estimated_value_currency"] = offered["estimated_value_currency"].value
    if values and not preview:
        records.write(change, wine, values, {field: offer.origin for field, offer in offered.items()})
    filled = {
        field: Filled(
            **dict(offered[field].origin), value=float(value) if field == "estimated_value" else value
        )
        for field, value in values.items()
    }
    return Enriched(id=wine.id, label=wine.label, filled=filled, skipped=dict(sorted(skipped.items())))


def _is_on_record(wine: Wine, field: str, offer: Offer) -> bool:
    is_same = getattr(wine, field) == offer.value and wine.sources.get(field) == offer.origin.model_dump()
    return is_same and field != "estimated_value"


def _reason_to_skip(wine: Wine, field: str, offer: Offer, at_least: Confidence) -> str | None:
    if not guesses.gives_way(wine, field, offer.origin):
        if wine.is_guessed(field):
            return "A better source has estimated it."
        return "The user stated it. If they agree that it is wrong, use update_wine."
    if _rank(offer.origin.confidence) < _rank(at_least):
        return f"Only {offer.origin.confidence} confidence in {offer.value}."
    return None


def _is_before_vintage(wine: Wine, values: Mapping[str, Any]) -> bool:
    return any(values.get(field) and values[field] < (wine.vintage or 0) for field in WINDOW)


def _rank(confidence: Confidence | None) -> int:
    return -get_args(Confidence).index(confidence)
