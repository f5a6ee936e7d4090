import pytest

pytestmark = pytest.mark.both_databases


def slot(column, **rest):
    return {"cellar": "Home", "shelf": 1, "row": 2, "column": column, **rest}


async def test_a_bottle_going_out_frees_its_place_and_says_where_it_is(cellar):
    await cellar.call("add_cellar", name="Home", shelves=1, rows=2, columns=3)
    await cellar.call("add_wine", name="Barolo", quantity=4)
    await cellar.call("update_wine_location", placements=[slot(1, id="Barolo"), slot(2, id="Barolo")])
    in_bin = await cellar.call("update_wine_location", id="Barolo", bin="Under the stairs")
    (home,) = (listing := await cellar.read("wines://cellars"))["cellars"]
    assert (home["bottles"], home["capacity"], home["free"], listing["bottles_in_bins"]) == (2, 6, 4, 2)
    out = await cellar.call("add_stock_movement", id="Barolo", movement_type="out")
    assert "Take 1 from Home, shelf 1, row 2, column 1. 3 in stock." in out["message"]
    out = await cellar.call(
        "add_stock_movement", id="Barolo", movement_type="out", location_id=in_bin["wine_locations"][2]["id"]
    )
    assert [(each["place"], each["quantity"]) for each in out["taken_from"]] == [("Under the stairs", 1)]
    assert [
        each["column"] for each in (await cellar.read(f"wines://cellar/{home['id']}"))["wine_locations"]
    ] == [2]


async def test_stock_slots_and_racks_are_not_overfilled(cellar):
    await cellar.call("add_cellar", name="Home", columns=3)
    await cellar.call("add_wines", wines=[{"name": "Barolo", "quantity": 2}, {"name": "Chablis"}])
    await cellar.call("update_wine_location", **slot(3, id="Barolo"))
    assert "has 2 bottles in stock" in await cellar.refused(
        "add_stock_movement", id="Barolo", movement_type="out", quantity=5
    )
    assert "1 bottle left to place" in await cellar.refused(
        "update_wine_location", id="Barolo", bin="Box", quantity=2
    )
    assert "left to place" in await cellar.refused(
        "update_wine_location", placements=[slot(1, id="Chablis"), slot(2, id="Chablis")]
    )
    assert "holds Barolo" in await cellar.refused("update_wine_location", **slot(3, id="Chablis"))
    assert "has 3 columns" in await cellar.refused("update_wine_location", **slot(4, id="Chablis"))
    assert "has 2 columns" in await cellar.refused("update_cellar", id="Home", columns=2)
    assert (await cellar.call("list_cellars"))["unplaced"] == 2


async def test_two_wines_swap_slots_and_come_off_the_rack(cellar):
    await cellar.call("add_wines", wines=[{"name": "Barolo"}, {"name": "Chablis"}])
    await cellar.call("update_wine_location", placements=[slot(1, id="Barolo"), slot(2, id="Chablis")])
    first, second = (await cellar.call("get_cellar", id="Home"))["wine_locations"]
    swap = [
        slot(2, id="Barolo", from_location_id=first["id"]),
        slot(1, id="Chablis", from_location_id=second["id"]),
    ]
    await cellar.call("update_wine_location", placements=swap)
    await cellar.call("update_cellar", id="Home", name="Fridge")
    rack = (await cellar.call("get_cellar", id="fridge"))["wine_locations"]
    assert [each["wine"] for each in rack] == ["Chablis", "Barolo"]
    assert (await cellar.call("update_wine_location", id="Chablis", from_location_id=rack[0]["id"]))[
        "wine_locations"
    ] == []
    await cellar.invoke("delete_cellar", id="Fridge")
    assert (await cellar.call("get_wine", id="Barolo"))["unplaced"] == 1
