"""Wishes, orders, sales, notes, values and slots."""

import base64

import pytest

from steward.cellar import amounts
from steward.core.errors import StewardError

pytestmark = pytest.mark.both_databases


async def test_a_wish_becomes_an_order_and_the_order_stock(cellar, names):
    assert (await cellar.call("add_wine", name="Barolo", status="wished"))["status"] == "wished"
    assert (await names(status="wished"), await names(), await names(finished=True)) == (["Barolo"], [], [])
    order = {
        "status": "on_order",
        "quantity": 6,
        "price": 50,
        "merchant": "Enoteca",
        "expected_on": "2099-03-01",
    }
    wine = await cellar.call("add_wine", name="Barolo", **order)
    assert (wine["quantity"], wine["on_order"], wine["wished"]) == (0, 6, False)
    assert (await cellar.call("cellar_stats"))["bottles"] == 0
    assert "only 6 bottles" in await cellar.refused("update_order", id="Barolo", action="receive", quantity=7)
    await cellar.call("update_order", id="Barolo", action="receive", quantity=4)
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 200}
    await cellar.call("update_order", id="Barolo", action="cancel")
    assert await names(status="on_order") == []
    for _ in range(2):
        await cellar.call("undo_change")
    (restored,) = (await cellar.call("get_wine", id="Barolo"))["orders"]
    assert (restored["quantity"], restored["merchant"], restored["expected_on"]) == (
        6,
        "Enoteca",
        "2099-03-01",
    )


async def test_the_diary_has_each_kind_of_day_and_is_searched_by_its_words(cellar, names):
    async def kinds(**filters):
        return [entry["kind"] for entry in (await cellar.call("get_diary", **filters))["entries"]]

    await cellar.call(
        "add_wine", name="Barolo", quantity=6, price=40, purchase_date="2024-01-05", merchant="Enoteca"
    )
    for month, details in enumerate(
        (
            {"company": "Zoë", "notes": "Crêpes"},
            {"reason": "gift"},
            {"reason": "sold", "price": 90},
            {"reason": "correction"},
        ),
        2,
    ):
        await cellar.call(
            "add_stock_movement",
            id="Barolo",
            movement_type="out",
            movement_date=f"2024-0{month}-01",
            **details,
        )
    await cellar.call("add_wine", name="Chablis", status="tasted")
    assert await names(status="tasted") == ["Chablis"]
    assert await kinds() == ["tasted", "sold", "given", "drunk", "bought"]
    assert await kinds(search="crepe zoe barolo") == ["drunk"]
    assert await kinds(since="2024-02-01", until="2024-03-01") == ["given", "drunk"]
    assert (await cellar.call("get_diary", kind="sold"))["entries"][0]["price"] == 90
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 80}


async def test_scores_are_kept_and_notes_are_edited_and_deleted(cellar):
    await cellar.call("add_wine", name="Barolo")
    note = await cellar.call("add_tasting_note", id="Barolo", rating=93, notes="Tar")
    assert (note["rating"], note["score"]) == (4.3, 93)
    assert "out of 20" in await cellar.refused("add_tasting_note", id="Barolo", rating=8)
    await cellar.call("update_note", note_id=note["id"], rating=17)
    wine = await cellar.call("get_wine", id="Barolo")
    assert (wine["rating"], wine["tasting_notes"][0]["notes"]) == (4, "Tar")
    await cellar.call("update_note", note_id=note["id"], delete=True)
    assert (await cellar.call("get_wine", id="Barolo"))["rating"] is None


async def test_the_insurance_report_converts_by_the_rates_given(cellar):
    await cellar.call("add_wine", name="Barolo", quantity=2, price="EUR 50")
    await cellar.call("add_wine", name="Dôle", quantity=3, price=20)
    await cellar.call("add_wine", name="Gift")
    await cellar.call("update_wine", id="Barolo", estimated_value="USD 100", valued_on="2025-06-01")
    assert (await cellar.invoke("insurance_report"))["missing_rates"] == ["EUR", "USD"]
    with pytest.raises(StewardError, match="no rate from USD"):
        await cellar.invoke("export_insurance_report", rates={"EUR": 0.9})
    report = await cellar.invoke("insurance_report", rates={"eur": 0.9, "USD": 0.8})
    assert (report["cost"], report["value"], report["bottles_without_value"]) == (150, 220, 1)
    assert [(line["basis"], line["valued_on"]) for line in report["lines"]] == [
        ("stated", "2025-06-01"),
        ("cost", None),
        (None, None),
    ]


async def test_slots_have_a_capacity_and_unplaced_bottles_go_first(cellar):
    await cellar.call("add_cellar", name="Rack", shelves=1, rows=2, columns=2, slot_capacity=2)
    await cellar.call("add_wines", wines=[{"name": "Barolo", "quantity": 9}, {"name": "Dôle"}])
    slot = {"shelf": 1, "row": 1, "column": 2}
    assert "holds 2 bottles" in await cellar.refused("update_wine_location", id="Barolo", **slot, quantity=5)
    await cellar.call("update_wine_location", id="Dôle", **slot)
    assert "for 6 bottles, not for 9" in await cellar.refused(
        "update_wine_location", id="Barolo", next_free=True
    )
    placed = await cellar.call("update_wine_location", id="Barolo", next_free=True, quantity=5)
    assert [(each["row"], each["column"], each["quantity"]) for each in placed["wine_locations"]] == [
        (1, 1, 2),
        (2, 1, 2),
        (2, 2, 1),
    ]
    assert (await cellar.call("get_cellar", id="Rack"))["free"] == 2
    assert "Move some" in await cellar.refused("update_cellar", id="Rack", slot_capacity=1)
    taken = (await cellar.call("add_stock_movement", id="Barolo", movement_type="out", quantity=5))[
        "taken_from"
    ]
    assert [each["quantity"] for each in taken] == [1]


async def test_clearing_the_price_leaves_earlier_purchases_theirs(cellar):
    for price in (30, 50):
        await cellar.call("add_wine", name="Barolo", price=price)
    await cellar.call("update_wine", id="Barolo", clear=["price"])
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 30}


async def test_sizes_and_types_are_found_by_name_and_nv_is_no_letter(cellar, names):
    await cellar.call("add_wine", name="Zeta", vintage=2020, wine_type="red")
    await cellar.call("add_wine", name="Beta", vintage=2020, bottle_size_ml=1500)
    await cellar.call("add_wine", name="Alpha", non_vintage=True)
    assert await names(sort="name") == ["Alpha", "Beta", "Zeta"]
    assert (await names(search="magnums"), await names(search="Rotwein")) == (["Beta"], ["Zeta"])


async def test_a_made_up_currency_is_refused_but_one_that_was_stored_still_works(cellar, load, monkeypatch):
    assert "XYZ is not a currency" in await cellar.refused("add_wine", name="Barolo", price="XYZ 5")
    with monkeypatch.context() as released:
        released.setitem(amounts.CURRENCIES, "xyz", "XYZ")
        await cellar.call("add_wine", name="Barolo", price="XYZ 5")
    assert (await cellar.call("update_wine", id="Barolo", price=6))["currency"] == "XYZ"
    assert (await cellar.invoke("insurance_report", rates={"XYZ": 2}))["cost"] == 12
    assert (await load(base64.b64decode((await cellar.invoke("export_wines"))["content"])))["value"] == {
        "XYZ": 6
    }


@pytest.mark.both_databases
async def test_an_order_is_in_the_diary_and_keeps_its_days(cellar):
    order = {"merchant": "Enoteca", "purchase_date": "2024-06-01", "expected_on": "2031-05-01", "price": 40}
    await cellar.call("add_wine", name="Barolo", status="on_order", quantity=6, **order)
    (entry,) = (await cellar.call("get_diary", search="enoteca"))["entries"]
    assert (entry["kind"], entry["day"], entry["quantity"], entry["price"]) == (
        "ordered",
        "2024-06-01",
        6,
        40,
    )
    assert "day is missing" in await cellar.refused("update_order", id="Barolo", action="reschedule")
    received = await cellar.call("update_order", id="Barolo", action="receive", day="2020-01-01")
    assert "before the day of the order" in received["warnings"][0]


async def test_a_wine_added_as_tasted_and_then_noted_was_tasted_once(cellar):
    await cellar.call("add_wine", name="Rayas", status="tasted")
    await cellar.call("add_tasting_note", id="Rayas", rating=98, tasted_at="2025-02-14")
    assert [entry["day"] for entry in (await cellar.call("get_diary"))["entries"]] == ["2025-02-14"]
