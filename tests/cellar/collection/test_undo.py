import pytest

from steward.cellar.tables import changes
from steward.core.storage.quota import bytes_stored
from tests.support.filler import photo

pytestmark = pytest.mark.both_databases


async def test_a_deleted_wine_comes_back_whole_and_can_go_again(cellar):
    await cellar.call(
        "add_wine", name="Barolo", winery="Vietti", quantity=3, price=85.55, grapes=["Nebbiolo"]
    )
    await cellar.call("add_tasting_note", id="Barolo", rating=3.7)
    await cellar.call("update_wine_location", id="Barolo", cellar="Home", shelf=3, row=2)
    before = await cellar.call("get_wine", id="Barolo")
    deleted = await cellar.call("delete_wine", id="Barolo")
    undone = await cellar.call("undo_change", change_id=deleted["change_id"])
    assert await cellar.call("get_wine", id="Barolo") == before
    assert "undone already" in await cellar.refused("undo_change", change_id=deleted["change_id"])
    await cellar.call("undo_change", change_id=undone["change_id"])
    assert (await cellar.call("list_wines"))["total"] == 0
    await cellar.call("undo_change")
    assert await cellar.call("get_wine", id="Barolo") == before


async def test_a_change_that_a_later_one_builds_on_stays_and_names_it(cellar):
    added = await cellar.call("add_wine", name="Barolo", winery="Vietti")
    restocked = await cellar.call("add_wine", name="Barolo", winery="Vietti", quantity=5)
    drunk = await cellar.call("add_stock_movement", id="Barolo", movement_type="out", quantity=3)
    for change in (added, restocked):
        message = await cellar.refused("undo_change", change_id=change["change_id"])
        assert message.startswith("CONFLICT")
        assert drunk["change_id"] in message
    for _ in range(3):
        await cellar.call("undo_change")
    assert (await cellar.call("list_wineries"))["total"] == 0
    assert (await cellar.refused("undo_change")).startswith("NOT_FOUND")


async def test_later_changes_that_do_not_depend_on_it_are_kept(cellar):
    first = await cellar.call("add_wine", name="Barolo", winery="Vietti")
    await cellar.call("add_wine", name="Barbera", winery="Vietti", quantity=2)
    region = await cellar.call("update_wine", id="Barbera", region="Asti")
    await cellar.call("update_wine", id="Barbera", country="Italy")
    await cellar.call("add_stock_movement", id="Barbera", movement_type="out")
    for change in (region, first):
        await cellar.call("undo_change", change_id=change["change_id"])
    wine = await cellar.call("get_wine", id="Vietti")
    assert (wine["name"], wine["region"], wine["country"], wine["quantity"]) == ("Barbera", None, "Italy", 1)
    assert wine["sources"].keys() == {"name", "winery", "country"}


async def test_nothing_comes_back_to_a_slot_or_a_name_that_is_taken(cellar):
    slot = {"cellar": "Home", "shelf": 1, "row": 1, "column": 1}
    await cellar.call("add_wines", wines=[{"name": "Barolo"}, {"name": "Chablis"}])
    await cellar.call("update_wine_location", id="Barolo", **slot)
    drunk = await cellar.call("add_stock_movement", id="Barolo", movement_type="out")
    await cellar.call("update_wine_location", id="Chablis", **slot)
    assert "two wines" in await cellar.refused("undo_change", change_id=drunk["change_id"])
    deleted = await cellar.call("delete_wine", id="Barolo")
    again = await cellar.call("add_wine", name="Barolo")
    assert again["change_id"] in await cellar.refused("undo_change", change_id=deleted["change_id"])


async def test_a_clock_that_was_set_back_reorders_nothing(cellar, later):
    await cellar.call("add_wine", name="Barolo", quantity=3)
    later(hours=-5)
    drunk = await cellar.call("add_stock_movement", id="Barolo", movement_type="out")
    assert (await cellar.call("list_changes"))["changes"][0]["change_id"] == drunk["change_id"]
    assert (await cellar.call("undo_change"))["undone"] == drunk["change_id"]


async def test_a_clock_that_runs_ahead_erases_nothing(cellar, later):
    first = await cellar.call("add_wine", name="Barolo")
    for number in range(100):
        later(days=365 if number == 95 else 0)
        await cellar.call("add_wine", name="Chablis")
    later(days=-365)
    last = await cellar.call("add_wine", name="Rioja")
    assert (await cellar.call("undo_change"))["undone"] == last["change_id"]
    await cellar.call("undo_change", change_id=first["change_id"])


async def test_changes_without_a_number_keep_their_place(cellar, database):
    made = [
        (await cellar.call("add_wine", name=name))["change_id"] for name in ("Barolo", "Chablis", "Rioja")
    ]
    with database.as_user("owner", write=True) as tx:
        tx.execute(changes.update().where(changes.c.sequence > 1).values(sequence=None))
    for _ in range(2):
        assert [each["change_id"] for each in (await cellar.call("list_changes"))["changes"]] == made[::-1]
        made.append((await cellar.call("add_wine", name="Douro"))["change_id"])


async def test_deleted_photos_give_their_space_back(cellar, database):
    def stored():
        with database.as_user("owner") as tx:
            return bytes_stored(tx)

    made, sizes = [], []
    for number in range(7):
        added = await cellar.invoke("add_checked_wine", name=f"Lot {number}", sources={}, photo=photo())
        sizes.append(stored())
        made.append((added, await cellar.call("delete_wine", id=added["id"])))
        sizes[-1] = stored() - sizes[-1]
    kept = await cellar.call("undo_change")
    assert sizes[1] - sizes[-1] > len((await cellar.invoke("get_wine_photo", id="Lot 6"))["content"]) * 3 / 4
    added, deleted = made[0]
    lost = await cellar.call("undo_change", change_id=deleted["change_id"])
    assert (kept["warnings"], "photo did not come back" in lost["warnings"][0]) == ([], True)
    await cellar.call("undo_change", change_id=added["change_id"])
