"""The fields of a search hit that a catalogue uses. A field of the wrong type is dropped, not the record."""

from datetime import UTC, datetime
from functools import cache
from typing import Annotated, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, with_config
from pydantic import OnErrorOmit as Lenient
from typing_extensions import TypedDict

T = TypeVar("T")

Items = Lenient[list[Lenient[T]]]
ByName = Lenient[dict[str, Lenient[T]]]
Text = Lenient[str]
Flag = Lenient[bool]
Number = Lenient[Annotated[float, Field(gt=-1e12, lt=1e12)]]


class Price(TypedDict, total=False):
    amount: Number
    unitPrice: Text


class Discount(TypedDict, total=False):
    name: Text
    expiryDate: Text


class PriceV2(TypedDict, total=False):
    amt: Number
    utp: Text


class DiscountV2(TypedDict, total=False):
    nm: Text
    exp: Number


class Nutrient(TypedDict, total=False):
    name: Text
    quantity: Number
    unitOfMeasure: Text
    percentOfDaily: Number


class Panel(TypedDict, total=False):
    general: Items[Nutrient]
    vitamins: Items[Nutrient]
    contains: Text


class ServingText(TypedDict, total=False):
    servingSize: Text
    servingSizeUom: Text
    servingsPerContainer: Text
    householdMeasurement: Text


class Nutrition(TypedDict, total=False):
    serving: Lenient[ServingText]
    nutritions: Items[Panel]


@with_config(ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True))
class Hit(TypedDict, total=False):
    productId: Text
    productID: Text
    storeNumber: Text
    productName: Text
    webProductDescription: Text
    productDescription: Text
    consumerBrandName: Text
    packSize: Text
    images: Items[str]
    upc: Items[str]
    keywords: Items[str]
    categories: ByName[str]
    planogram: ByName[str | dict[str, Lenient[str]]]
    filterTags: Items[str]
    popularTags: Items[str]
    ingredients: Text
    allergensAndWarnings: Text
    nutrition: Lenient[Nutrition]
    price_inStore: Lenient[Price]
    price_inStoreLoyalty: Lenient[Price]
    price_delivery: Lenient[Price]
    price_deliveryLoyalty: Lenient[Price]
    loyaltyInstoreDiscount: Items[Discount]
    loyaltyDeliveryDiscount: Items[Discount]
    isSoldByWeight: Flag
    onlineSellByUnit: Text
    onlineApproxUnitWeight: Number
    isAlcoholItem: Flag
    isAvailable: Flag
    isSoldAtStore: Flag
    lastUpdated: Text
    # In `products_v2`, one record serves every store.
    soldAtStores: Items[str]
    availableStores: Items[str]
    priceInStore: ByName[PriceV2]
    priceInStoreLoyalty: ByName[PriceV2]
    priceDelivery: ByName[PriceV2]
    loyaltyDiscountInStore: ByName[list[DiscountV2]]


FIELDS = list(Hit.__annotations__)


@cache
def hit_reader() -> TypeAdapter[Hit]:
    return TypeAdapter(Hit)


def read_hit(record: object) -> Hit:
    """What is no object at all reads as a hit with no fields."""
    return hit_reader().validate_python(record) if isinstance(record, dict) else {}


def at_store(hit: Hit, store: str) -> Hit | None:
    """The hit as the `products` index has it for that store. None if it is another store's."""
    if "storeNumber" in hit:
        return _placed(hit, store) if hit["storeNumber"] == store else None
    if store not in hit.get("soldAtStores", hit.get("priceInStore", ())):
        return None
    local = hit.copy()
    local["isSoldAtStore"] = True
    if "availableStores" in hit:
        local["isAvailable"] = store in hit["availableStores"]
    local["price_inStore"] = _price(hit.get("priceInStore", {}).get(store, {}))
    local["price_inStoreLoyalty"] = _price(hit.get("priceInStoreLoyalty", {}).get(store, {}))
    local["price_delivery"] = _price(hit.get("priceDelivery", {}).get(store, {}))
    discounts = hit.get("loyaltyDiscountInStore", {}).get(store, [])
    local["loyaltyInstoreDiscount"] = [_discount(discount) for discount in discounts]
    return _placed(local, store)


def _placed(hit: Hit, store: str) -> Hit:
    """A planogram may be keyed by store: above its aisle and shelf, below them, or with the aisle alone."""
    planogram = hit.get("planogram", {})
    if isinstance(planogram.get("aisle"), str) and not isinstance(planogram.get("shelf"), dict):
        return hit
    here = planogram.get(store, planogram)
    parts = {"aisle": here} if isinstance(here, str) else here
    placed = hit.copy()
    placed["planogram"] = {
        name: part.get(store, "") if isinstance(part, dict) else part for name, part in parts.items()
    }
    return placed


def moment_of(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _price(price: PriceV2) -> Price:
    return {"amount": price.get("amt", 0), "unitPrice": price.get("utp", "")}


def _discount(discount: DiscountV2) -> Discount:
    seconds = discount.get("exp", 0)
    ends = datetime.fromtimestamp(seconds, UTC).isoformat() if 0 < seconds < 2**32 else ""
    return {"name": discount.get("nm", ""), "expiryDate": ends}
