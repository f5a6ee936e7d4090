import pytest

from tests.support.assistant import in_process

both = pytest.mark.both_databases


async def test_bad_fields_are_refused_by_name_and_nothing_is_saved(cellar, midyear):
    for fields, named in [
        ({"name": "  "}, "name"),
        ({"vintage": 1899}, "1900 to 2035"),
        ({"vintage": 2036}, "1900 to 2035"),
        ({"quantity": 0}, "quantity"),
        ({"quantity": True}, "quantity"),
        ({"price": -1}, "price"),
        ({"price": "1,250"}, "could be 1250 or 1.25"),
        ({"price": "EUR 5", "currency": "CHF"}, "price is in EUR"),
        ({"drink_window_start": 1899}, "drink_window_start"),
        ({"drink_window_start": 2030, "drink_window_end": 2029}, "drink_window_end"),
        ({"vintage": 2019, "non_vintage": True}, "non-vintage"),
        ({"winery_id": "nobody"}, "winery_id"),
        ({"bottle_size": "large"}, "bottle size"),
        ({"bottle_size": "75cl", "bottle_size_ml": 1500}, "disagree"),
    ]:
        message = await cellar.refused("add_wine", **{"name": "Barolo"} | fields)
        assert message.startswith("VALIDATION_ERROR"), message
        assert named in message
    assert (await cellar.call("list_changes"))["changes"] == []


async def test_the_top_vintage_moves_on_after_2034(cellar, midyear, later):
    later(days=6 * 365)
    assert (await cellar.call("add_wine", name="Futures", vintage=2037))["vintage"] == 2037
    assert "1900 to 2037" in await cellar.refused("add_wine", name="Futures", vintage=2038)


@both
async def test_the_same_wine_is_restocked_at_its_own_price(cellar):
    first = await cellar.call(
        "add_wine", name="St. Émilion", winery="Ch. Fonroque", vintage=2019, quantity=3, price=0.1
    )
    again = await cellar.call(
        "add_wine",
        name="saint-emilion",
        winery="CHÂTEAU FONROQUE",
        vintage=2019,
        price=0.2,
        bottle_size="75cl",
    )
    assert (first["restocked"], again["restocked"], again["id"], again["quantity"]) == (
        False,
        True,
        first["id"],
        4,
    )
    assert again["name"] == "St. Émilion"
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 0.5}
    assert (await cellar.call("list_wineries"))["total"] == 1


async def test_another_vintage_size_winery_or_script_is_another_wine(cellar):
    base = {"name": "Brut", "winery": "Krug"}
    others = [
        {},
        {"non_vintage": True},
        {"vintage": 2008},
        {"bottle_size": "magnum"},
        {"winery": "Deutz"},
        {"name": "Brut *"},
        {"name": "ქისი"},
        {"name": "甲州"},
    ]
    for difference in others:
        assert not (await cellar.call("add_wine", **base | difference))["restocked"], difference


async def test_a_gift_has_a_price_and_currencies_stay_apart(cellar):
    assert (await cellar.call("add_wine", name="Gift", price=0))["price"] == 0
    await cellar.call("add_wine", name="Rioja", price=20, currency="eur", quantity=2)
    await cellar.call("add_wine", name="Rioja", price=25)
    await cellar.call("add_wine", name="Unpriced", quantity=5)
    stats = await cellar.call("cellar_stats")
    assert (stats["value"], stats["bottles_without_price"]) == ({"CHF": 25, "EUR": 40}, 5)
    await cellar.call("add_stock_movement", id="Rioja", movement_type="out")
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 25, "EUR": 20}


async def test_the_default_currency_is_a_setting(settings):
    async with in_process("cellar", settings.model_copy(update={"currency": "EUR"})) as cellar:
        assert (await cellar.call("add_wine", name="Rioja", price=20))["currency"] == "EUR"


@both
async def test_a_name_stands_for_an_id_if_it_fits_one_wine(cellar):
    old = await cellar.call("add_wine", name="Barolo", winery="Vietti", vintage=2015)
    young = await cellar.call("add_wine", name="Barolo", winery="Vietti", vintage=2019)
    assert (await cellar.call("get_wine", id="barolo 2015"))["id"] == old["id"]
    several = await cellar.refused("delete_wine", id="Barolo")
    assert several.startswith("CONFLICT")
    assert old["id"] in several
    assert young["id"] in several
    assert "Did you mean 2015 Vietti Barolo" in await cellar.refused("delete_wine", id="Vietti Barollo 2015")
    assert (await cellar.refused("delete_wine", id="%")).startswith("NOT_FOUND")


@both
async def test_an_edit_sets_and_clears_fields_and_corrects_the_price(cellar):
    await cellar.call(
        "add_wine",
        name="Barolo",
        winery="Vietti",
        price=850,
        quantity=2,
        region="Piemont",
        drink_window_end=2040,
    )
    wine = await cellar.call(
        "update_wine", id="Barolo", price=85, clear=["winery"], region=None, country="IT"
    )
    assert (wine["price"], wine["winery"], wine["region"], wine["country"]) == (85, None, None, "Italy")
    assert wine["sources"].keys() == {"name", "price", "country", "drink_window_end"}
    assert (await cellar.call("cellar_stats"))["value"] == {"CHF": 170}
    assert (await cellar.call("update_wine", id="Barolo", name=None, price=None, vintage=2016))["price"] == 85
    assert "must not be before" in await cellar.refused("update_wine", id="Barolo", drink_window_start=2041)
    await cellar.call("add_wine", name="Barbaresco", vintage=2016)
    assert "merge_wines" in await cellar.refused("update_wine", id="Barbaresco", name="barolo")


@both
async def test_a_bulk_order_reports_progress_and_is_all_or_nothing(cellar):
    steps = []

    async def on_progress(done, total, message):
        steps.append((done, total))

    order = [{"name": "Dôle", "quantity": 6}, {"name": "Fendant"}, {"name": "dole"}]
    assert "wines.3" in await cellar.refused("add_wines", wines=[*order, {"name": "X", "winery_id": "none"}])
    added = await cellar.call("add_wines", wines=order, on_progress=on_progress, request_id="order")
    assert (added["added"], added["restocked"], added["bottles"]) == (2, 1, 8)
    assert await cellar.call("add_wines", wines=order, request_id="order") == added
    assert (await cellar.call("cellar_stats"))["bottles"] == 8
    assert steps[0] == (1, 3)


@both
async def test_merging_wineries_merges_the_wines_that_become_the_same(cellar):
    await cellar.call("add_wine", name="Pinot Noir", winery="Gantenbein", vintage=2020, quantity=2)
    await cellar.call(
        "add_wine", name="Pinot Noir", winery="Gantenbain", vintage=2020, quantity=3, region="Fläsch"
    )
    await cellar.call("add_wine", name="Chardonnay", winery="Gantenbain")
    await cellar.call("update_winery", id="Gantenbain", country="Schweiz")
    assert "exists already" in await cellar.refused("update_winery", id="Gantenbain", name="GANTENBEIN")
    assert "exists already" in await cellar.refused("add_winery", name="gantenbein")
    kept = await cellar.call("merge_wineries", id="Gantenbain", into="Gantenbein")
    assert (kept["wine_count"], kept["bottles"], kept["country"]) == (2, 6, "Switzerland")
    assert (await cellar.call("get_wine", id="Pinot Noir"))["region"] == "Fläsch"
    await cellar.call("undo_change")
    assert [each["bottles"] for each in (await cellar.call("list_wineries"))["wineries"]] == [4, 2]
    await cellar.call("update_winery", id="Gantenbain", name="Donatsch")
    assert (await cellar.call("get_wine", id="donatsch pinot"))["quantity"] == 3


async def test_a_long_history_is_paged_whole(cellar):
    await cellar.call("add_wine", name="Barolo")
    for number in range(8):
        await cellar.call("add_tasting_note", id="Barolo", notes=str(number) * 5000)
    first = await cellar.call("get_wine", id="Barolo")
    rest = await cellar.call("get_wine", id="Barolo", cursor=first["next_cursor"])
    assert "".join(note["notes"][0] for note in first["tasting_notes"] + rest["tasting_notes"]) == "76543210"
    assert (len(rest["stock_movements"]), rest["next_cursor"]) == (1, None)


@both
async def test_one_user_sees_nothing_of_anothers(cellar, settings, stranger):
    mine = await cellar.call("add_wine", name="Barolo", winery="Vietti")
    async with in_process("cellar", settings, caller=stranger) as other:
        assert (await other.refused("get_wine", id=mine["id"])).startswith("NOT_FOUND")
        assert (await other.refused("undo_change", change_id=mine["change_id"])).startswith("NOT_FOUND")
        assert (await other.call("list_wines", search="Barollo"))["note"] is None
        assert not (await other.call("add_wine", name="Barolo", winery="Vietti"))["restocked"]


async def test_similar_names_stay_different_wines(cellar, names):
    endings = ["Spätlese Feinherb", "Spätlese Alte Reben", "Auslese"]
    given = [f"Schiffman-Junk Brauneberger Juffer-Sonnenuhr Riesling {ending}" for ending in endings]
    added = [await cellar.call("add_wine", name=name) for name in given]
    assert await names() == given[::-1]
    assert [each["name"] for each in added[1]["similar"]] == given[:1]


async def test_any_bottle_size_is_kept(cellar):
    for size in ("0.72l", "720ml", "72cl", "0,72 L"):
        assert (await cellar.call("add_wine", name=f"Koshu {size}", bottle_size=size))[
            "bottle_size_ml"
        ] == 720


async def test_a_winerys_id_given_as_its_name_makes_no_duplicate(cellar):
    first = await cellar.call("add_wine", name="Barolo", winery="Vietti")
    assert "would both be" in await cellar.refused("add_wine", name="Barolo", winery=first["winery_id"])
