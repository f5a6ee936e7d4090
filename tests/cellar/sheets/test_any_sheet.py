"""Sheets that nobody has seen before."""

import pytest

from steward.cellar.sheets import windows
from steward.core.errors import StewardError
from tests.support.needs import shared_data


@pytest.mark.parametrize(
    ("cell", "window"),
    [
        ("2025-30", (2025, 2030)),
        ("1995–05", (1995, 2005)),
        ("von 2025 bis 2030", (2025, 2030)),
        ("2026 2034", (2026, 2034)),
        ("after 2030", (2030, None)),
        ("Hold until 2029", (2029, None)),
        ("à partir de 2028", (2028, None)),
        ("2030+", (2030, None)),
        ("now - 2031", (None, 2031)),
        ("da bere entro il 2030", (None, 2030)),
        ("0 0", (None, None)),
    ],
)
def test_a_window_is_read_as_it_is_meant(cell, window):
    assert windows.read(cell) == window


@pytest.mark.parametrize("cell", ["keep until 2029", "peak 2030", "5-10 years", "2025, 2028 or 2030"])
def test_an_unclear_window_is_flagged(cell):
    with pytest.raises(ValueError, match="not a clear"):
        windows.read(cell)


async def test_a_column_that_may_hold_the_count_or_the_producer_stops_for_a_choice(cellar, load):
    sheet = "Wine,Made by,Down there,Order no\nBrut,Alpha,12,40213\nBrut,Beta,2,40214"
    preview = await load(sheet, dry_run=True)
    assert [tuple(each.values()) for each in preview["questions"]] == [
        ("Made by", "winery"),
        ("Down there", "quantity"),
    ]
    assert preview["columns"][2] == {"title": "Down there", "field": None, "samples": ["12", "2"]}
    with pytest.raises(StewardError, match="'Down there' may hold the quantity"):
        await load(sheet, columns={"Made by": "producer"})
    for wrong, cause in (({"Made": "winery"}, "no column"), ({"Made by": "winry"}, "no field")):
        with pytest.raises(StewardError, match=cause):
            await load(sheet, columns=wrong)
    report = await load(sheet, columns={"made by": "producer", "Down there": "quantity"})
    assert (report["wines"], report["bottles_after"]) == (2, 14)
    assert (await load(sheet.replace("12", "11")))["bottles_after"] == 13


async def test_titles_that_are_all_unknown_can_be_assigned(load):
    sheet = "Wino;Rocznik;Sztuk\nBarolo Cannubi;2016;3"
    assert (await load(sheet, dry_run=True))["questions"][0] == {"title": "Wino", "may_hold": "name"}
    assert (await load(sheet, columns={"Wino": "name", "Rocznik": "vintage", "Sztuk": "quantity"}))[
        "bottles"
    ] == 3


async def test_wines_already_there_take_prices_and_places(cellar, load):
    await cellar.call("add_wine", name="Barolo", quantity=5)
    await cellar.call("add_wine", name="Dôle", quantity=1, price=10)
    sheet = "Wine,Qty,Price,Rack,Shelf,Row,Column\nBarolo,2,40,A,1,1,1\nBarolo,3,50,A,1,1,2\nDôle,2,18,B,,,"
    preview = await load(sheet, dry_run=True)
    await load(sheet)
    assert (
        preview["value"]
        == preview["value_after"]
        == (await cellar.call("cellar_stats"))["value"]
        == {"CHF": 266}
    )
    assert (await cellar.call("get_wine", id="Barolo"))["wine_locations"][1][
        "place"
    ] == "Rack A, shelf 1, row 1, column 2"
    assert not (await load(sheet))["changes_anything"]
    await cellar.call("undo_change")
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 10}


async def test_charges_are_no_wines_and_an_order_is_added_twice_on_purpose(load):
    order = "Item,Vintage,Qty,Price\nTawny Porto,,2,20\nFrais de livraison,,1,12\nVAT 20%,,,8"
    assert (await load(order, mode="add"))["value"] == {"CHF": 40}
    assert "added before" in (await load(order, mode="add"))["warnings"][0]
    assert (await load(order, mode="add", again=True))["bottles_after"] == 4


async def test_pending_bottles_are_on_order_until_received_here_or_there(cellar, load):
    async def counts(in_stock, pending):
        await load(
            f"iWine,Wine,Vintage,Quantity,Pending,Valuation,Currency\n1,Barolo,2020,{in_stock},{pending},70,EUR"
        )
        wine = await cellar.call("get_wine", id="Barolo")
        assert (wine["estimated_value"], wine["estimated_value_currency"]) == (70, "EUR")
        return wine["quantity"], wine["on_order"]

    assert await counts(1, 6) == await counts(1, 6) == (1, 6)
    await cellar.call("update_order", id="Barolo", action="receive", quantity=2)
    assert await counts(1, 6) == (3, 4)
    assert await counts(7, 0) == (7, 0)


@pytest.mark.parametrize(
    ("case", "bottles"),
    [
        ("red-and-white-merged", [2, 3, 4, 5]),
        ("maison-annee", [2, 3]),
        ("french-app-headers", [2, 4]),
        ("italian-headers", [6]),
        ("swiss-invoice", [3, 12]),
    ],
)
async def test_other_peoples_sheets(cellar, load, case, bottles):
    report = await load(shared_data(f"cases/cellar/{case}.csv").read_bytes())
    assert (report["problems"], report["warnings"]) == ([], [])
    assert sorted(wine["quantity"] for wine in (await cellar.call("list_wines"))["wines"]) == bottles


async def test_a_total_is_shared_among_the_bottles_that_were_bought(cellar, load):
    sheet = "Wine,Qty,Drunk,Remaining,Total price\nBarolo,12,4,8,480\nDôle,6,0,6,90"
    assert (await load(sheet, dry_run=True))["questions"] == [{"title": "Qty", "may_hold": "quantity_bought"}]
    await load(sheet, columns={"Qty": "quantity_bought"})
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 8 * 40 + 90}


async def test_a_status_keeps_orders_wishes_and_empties_out_of_stock(names, load):
    report = await load(
        "Wine,Qty,Status\nBarolo,2,in cellar\nPomerol,6,On order\nRayas,1,wishlist\nDôle,3,getrunken"
    )
    assert (await names(), await names(status="on_order")) == (["Barolo"], ["Pomerol"])
    assert [problem["wine"] for problem in report["problems"]] == ["Rayas"]


async def test_a_port_with_a_year_is_no_postage(names, load):
    await load("Wine,Yr,Qty\nPorto,2017,1\nPorto,,1\nTransportversicherung,,1")
    assert await names() == ["Porto"]


@pytest.mark.parametrize(
    ("header", "choice"),
    [
        ("Cases,Case size,Price per case", {}),
        ("Cases,Bottles per case,Price", {"Price": "case_price"}),
        ("Qty,Case size,Case price", {"Qty": "cases"}),
        ("Cases,Holds,Case price", {"Holds": "case_size"}),
    ],
)
async def test_cases_are_read_as_bottles_or_asked_about(cellar, load, header, choice):
    sheet = f"Wine,{header}\nBarolo,2,6,240\nDôle,1,12,180"
    asked = (await load(sheet, dry_run=True))["questions"]
    assert {each["title"]: each["may_hold"] for each in asked} == choice
    await load(sheet, columns=choice)
    wines = (await cellar.call("list_wines"))["wines"]
    assert sorted((wine["quantity"], wine["price"]) for wine in wines) == [(12, 15), (12, 40)]


async def test_cases_that_disagree_with_the_bottles_are_a_problem(load):
    report = await load("Wine,Cases,Case size,Bottles\nBarolo,2,6,12\nDôle,1,6,3\nSoave,1,,")
    assert [problem["wine"] for problem in report["problems"]] == ["Dôle", "Soave"]


async def test_prices_of_cases_settle_the_decimal_mark_and_are_called_so(load):
    report = await load("Wine;Cases;Case size;Case price (EUR)\nBarolo;1;6;1.200\nDôle;1;6;90,60")
    assert report["value"] == {"EUR": 1290.6}
    assert [each for each in report["assumptions"] if each.startswith("Prices")] == ["Prices are per case."]
