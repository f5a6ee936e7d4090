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
