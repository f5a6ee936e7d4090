"""The sample data of `steward demo`: a store whose products, prices and labels are all made up."""

import csv
import json
from importlib import resources

from steward.core.calls.service import Invoke, Json
from steward.core.i18n.messages import _

STORE = "9999"
WARNING = _("This is a small made-up store. Its products, prices and labels are not real.")

_UNITS = {
    "Calories": "",
    "Total Fat": "g",
    "Sodium": "mg",
    "Total Carbohydrate": "g",
    "Total Sugars": "g",
    "Protein": "g",
}
_DAILY_VALUES = {"Total Fat": 78, "Sodium": 2300, "Total Carbohydrate": 275}


async def fill(call: Invoke) -> None:
    table = (resources.files(__package__) / "samples.csv").read_text(encoding="utf-8")
    hits = [
        _hit(number, row) for number, row in enumerate(csv.DictReader(table.splitlines(), delimiter="|"), 1)
    ]
    content = "\n".join(map(json.dumps, hits)).encode()
    await call(
        "load_store", storeNumber=STORE, file={"name": "hits.jsonl", "content": content}, warning=WARNING
    )
    await call("setStore", storeNumber=STORE)


def _hit(number: int, row: dict[str, str]) -> Json:
    hit: Json = {
        "productId": number,
        "storeNumber": STORE,
        "productName": f"{row['brand']} {row['name']}",
        "consumerBrandName": row["brand"],
        "packSize": row["size"],
        "price_inStore": {"amount": float(row["price"])},
        "planogram": {"aisle": row["aisle"]},
        "categories": {"lvl0": row["category"]},
        "ingredients": row["ingredients"],
        "allergensAndWarnings": row["statement"],
        "filterTags": row["tags"].split(",") if row["tags"] else [],
        "isAvailable": True,
    }
    if row["pounds"]:
        hit |= {
            "isSoldByWeight": True,
            "onlineSellByUnit": "Each",
            "onlineApproxUnitWeight": float(row["pounds"]),
        }
    if row["deal"]:
        hit["loyaltyInstoreDiscount"] = [{"name": row["deal"]}]
    if row["serving"]:
        lines = [
            _line(name, float(amount)) for name, amount in zip(_UNITS, row["nutrients"].split(), strict=True)
        ]
        hit["nutrition"] = {
            "serving": {"householdMeasurement": row["serving"]},
            "nutritions": [{"general": lines}],
        }
    return hit


def _line(name: str, quantity: float) -> Json:
    percent = round(100 * quantity / _DAILY_VALUES[name]) if name in _DAILY_VALUES else 0
    return {"name": name, "quantity": quantity, "unitOfMeasure": _UNITS[name], "percentOfDaily": percent}
