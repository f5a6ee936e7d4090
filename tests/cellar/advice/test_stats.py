import pytest

pytestmark = pytest.mark.both_databases


async def test_breakdowns_count_bottles_and_add_up(cellar):
    french = [
        {"name": name, "quantity": quantity, "country": "France"}
        for name, quantity in (("A", 6), ("B", 1), ("C", 1))
    ]
    others = [{"name": "X", "winery": f"W{n}", "grapes": ["Merlot", "Syrah"]} for n in range(40)]
    await cellar.call("add_wines", wines=french + others)
    await cellar.call("add_stock_movement", id="C", movement_type="out")
    stats = await cellar.read("wines://stats")
    assert stats["breakdowns"]["country"] == [
        {"name": "France", "bottles": 7, "wines": 2},
        {"name": "unknown", "bottles": 40, "wines": 40},
    ]
    for groups in stats["breakdowns"].values():
        assert [sum(group[count] for group in groups) for count in ("bottles", "wines")] == [47, 42]


async def test_the_stock_costs_what_its_newest_purchases_did(cellar):
    bought = [
        ("Barolo", 10, "2020-01-01"),
        ("Barolo", 30, "2021-01-01"),
        ("Rioja", 7.5, None),
        ("Dôle", None, None),
    ]
    wines = [
        {"name": name, "quantity": 2, "price": price, "purchase_date": day} for name, price, day in bought
    ]
    await cellar.call("add_wines", wines=wines)
    await cellar.call("add_stock_movement", id="Barolo", movement_type="out")
    stats = await cellar.call("cellar_stats")
    assert (stats["value"], stats["bottles_without_price"]) == ({"CHF": 10 + 60 + 15}, 2)
