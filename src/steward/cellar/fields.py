"""What a caller may say about a wine, and the rules that it must meet."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    WithJsonSchema,
    model_validator,
)

from steward.cellar import amounts
from steward.cellar.knowledge import vocabulary
from steward.cellar.names import size_text
from steward.core import clock
from steward.core.calls.models import Input
from steward.core.errors import InvalidField
from steward.core.i18n.messages import by_audience

FIRST_YEAR = 1900
MAX_BOTTLES = 100_000
WINDOW = ("drink_window_start", "drink_window_end")

TypeName = Literal["red", "white", "rose", "orange", "sparkling", "dessert", "fortified", "spirit"]
Status = Literal["in_stock", "on_order", "wished", "tasted"]
Confidence = Literal["high", "medium", "low"]


def today() -> date:
    return clock.now().astimezone().date()


def last_vintage() -> int:
    return max(2035, today().year + 1)


def window_fault(start: int, end: int) -> str:
    return by_audience(
        f"{end} must not be before drink_window_start ({start}).",
        terminal=(plain := f"The window cannot close in {end}, before it opens in {start}."),
        page=plain,
    )


def check_window(start: int | None, end: int | None) -> None:
    if start and end and end < start:
        raise InvalidField("drink_window_end", window_fault(start, end))


def _possible_vintage(year: int) -> int:
    if not FIRST_YEAR <= year <= last_vintage():
        raise ValueError(f"Give a year from {FIRST_YEAR} to {last_vintage()}.")
    return year


def _past(day: date) -> date:
    # The caller's today may be the server's tomorrow.
    if not date(FIRST_YEAR, 1, 1) <= day <= today() + timedelta(days=1):
        raise ValueError(f"Give a day from {FIRST_YEAR} to today.")
    return day


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Give a number, not true or false.")
    return value


def _price(text: str) -> tuple[Decimal, str | None]:
    try:
        return amounts.price(text)
    except amounts.AmbiguousNumberError as error:
        raise ValueError(f"{error}. Write the one that you mean.") from None


@contextmanager
def _checking(field: str) -> Iterator[None]:
    """For a validator of the whole model, whose errors would otherwise name no field."""
    try:
        yield
    except ValueError as error:
        raise InvalidField(field, error.args[0]) from None


def with_named_currency(given: Any, amount: str, currency: str) -> Any:
    """The arguments, with the currency that an amount such as "EUR 45" names."""
    if not (isinstance(given, dict) and isinstance(given.get(amount), str)):
        return given
    with _checking(amount):
        named = _price(given[amount])[1]
    with _checking(currency):
        if named and amounts.currency(str(given.get(currency) or named)) != named:
            raise ValueError(f"The price is in {named}, but the currency says otherwise.")
    return given | {currency: named} if named else given


def _amount(value: object) -> object:
    return _price(value)[0] if isinstance(value, str) else _not_a_flag(value)


def _real_currency(code: str) -> str:
    if code not in amounts.CURRENCIES.values():
        from babel.numbers import is_currency

        if not is_currency(code):
            raise ValueError(f"{code} is not a currency; use a code such as CHF or EUR")
    return code


def _type_name(value: object) -> object:
    if isinstance(value, str) and value not in get_args(TypeName):
        return vocabulary.type_named(value) or value
    return value


def _on_a_scale(rating: float) -> float:
    if not amounts.is_rating(rating):
        raise ValueError(amounts.RATING_SCALES)
    return rating


def rated(given: float | None) -> dict[str, float | None]:
    """A tasting's columns: stars, and the score as it was given. 90 of 100 and 17 of 20 are 4 stars."""
    if given is None or given <= 5:
        return {"rating": given, "score": None}
    return {"rating": round(max(1, (given - 50) / 10 if given > 20 else (given - 5) / 3), 2), "score": given}


def _on_one_line(name: str) -> str:
    """A wrapped cell or a pasted name brings line breaks, tabs and no-break spaces."""
    if not (words := name.split()):
        raise ValueError("Give at least one letter.")
    return " ".join(words)


def _listed(value: object) -> object:
    return [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(_on_one_line),
]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=5000)]
Vintage = Annotated[int, AfterValidator(_possible_vintage)]
Year = Annotated[int, Field(ge=FIRST_YEAR, le=2300), WithJsonSchema({"type": "integer"})]
Count = Annotated[
    int,
    Field(ge=1, le=MAX_BOTTLES),
    BeforeValidator(_not_a_flag),
    WithJsonSchema({"type": "integer", "minimum": 1}),
]
Rating = Annotated[float, Field(ge=1, le=5), BeforeValidator(_not_a_flag)]
Score = Annotated[
    float,
    Field(ge=1, le=100),
    BeforeValidator(_not_a_flag),
    AfterValidator(_on_a_scale),
]
Day = Annotated[date, AfterValidator(_past)]
Price = Annotated[
    Decimal,
    Field(ge=0, le=amounts.MAX_PRICE),
    BeforeValidator(_amount),
    AfterValidator(lambda amount: amount.quantize(Decimal("0.0001"), ROUND_HALF_UP)),
    WithJsonSchema({"type": "number", "minimum": 0}),
]
Millilitres = Annotated[int, Field(gt=0, le=amounts.MAX_BOTTLE_ML), WithJsonSchema({"type": "integer"})]
StoredCurrency = Annotated[str, AfterValidator(amounts.currency)]
"""Any three letters, as the first release let those be stored."""
Currency = Annotated[StoredCurrency, AfterValidator(_real_currency)]
WineType = Annotated[TypeName, BeforeValidator(_type_name)]
Grapes = Annotated[
    list[Name],
    Field(max_length=30),
    BeforeValidator(_listed),
    WithJsonSchema({"type": "array", "items": {"type": "string"}}),
]
WineId = Annotated[str, Field(min_length=1, max_length=500, description="Wine id or name.")]
Limit = Annotated[int, Field(ge=1, le=100, description="How many.")]


class Priced(Input):
    price: Price | None = Field(None, description="Paid per bottle; 0 for a gift.")
    currency: Currency | None = Field(None, description="Default: the user's.")

    @model_validator(mode="before")
    @classmethod
    def _take_currency_from_price(cls, given: Any) -> Any:
        return with_named_currency(given, "price", "currency")


class WineFields(Priced):
    name: Name | None = Field(None, description="As on the label.")
    winery: Name | None = Field(None, description="Created if new.")
    winery_id: Name | None = Field(None, description="Or a known winery.")
    vintage: Vintage | None = Field(None, description="The year.")
    non_vintage: bool | None = Field(None, description="True for NV.")
    wine_type: WineType | None = Field(None, description="Colour or style.")
    grapes: Grapes | None = Field(None, description="Main one first.")
    region: Name | None = Field(None, description="Or appellation.")
    country: Name | None = Field(None, description="Name or code.")
    drink_window_start: Year | None = Field(None, description="First year.")
    drink_window_end: Year | None = Field(None, description="Last year.")
    bottle_size: Name | None = Field(None, description="Like 75cl or magnum.")
    bottle_size_ml: Millilitres | None = Field(None, description="Or in ml.")
    food_pairings: Prose | None = Field(None, description="Free text.")
    photo_url: str | None = Field(None, max_length=2000, description="A link.")
    notes: Prose | None = Field(None, description="Free text.")

    @model_validator(mode="after")
    def _agree(self) -> Self:
        check_window(self.drink_window_start, self.drink_window_end)
        if self.vintage and self.non_vintage:
            raise InvalidField("vintage", "A non-vintage wine has no vintage. Give one or the other.")
        with _checking("bottle_size"):
            if self.bottle_size and self.bottle_size_ml not in (None, amounts.bottle_ml(self.bottle_size)):
                raise ValueError(f"It and the size in ml ({self.bottle_size_ml}) disagree. Give one of them.")
        return self

    def stated(self) -> dict[str, Any]:
        """The fields that were given, with the two forms of the size in step."""
        values = {name: getattr(self, name) for name in WineFields.model_fields}
        values["non_vintage"] = False if self.vintage else self.non_vintage
        if self.bottle_size:
            values["bottle_size_ml"] = amounts.bottle_ml(self.bottle_size)
        elif self.bottle_size_ml:
            values["bottle_size"] = size_text(self.bottle_size_ml)
        return {name: value for name, value in values.items() if value not in (None, "", [])}


class NewWine(WineFields):
    name: Name = Field(description="As on the label.")
    quantity: Count = Field(1, description="Bottles.")
    status: Status = Field("in_stock", description="Only in_stock is stock.")
    purchase_date: Day | None = Field(None, description="Default: today.")
    merchant: Name | None = Field(None, description="The seller.")
    expected_on: date | None = Field(None, description="Of an order.")

    @model_validator(mode="after")
    def _is_expected_only_if_ordered(self) -> Self:
        if self.expected_on and self.status != "on_order":
            cause = by_audience(
                "It needs the status on_order.",
                terminal="It needs --status on_order.",
                page="Only an order has one.",
            )
            raise InvalidField("expected_on", cause)
        return self
