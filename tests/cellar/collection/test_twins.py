"""Wines of one name that are different wines."""

import pytest

HERMITAGE = {"name": "Hermitage", "winery": "Rocher", "vintage": 2015}
HEADER = "Wine,Winery,Vintage,Type,Region,Quantity\n"


async def held(cellar):
    wines = (await cellar.call("list_wines"))["wines"]
    return sorted((wine["wine_type"] or "", wine["region"] or "", wine["quantity"]) for wine in wines)


@pytest.mark.both_databases
async def test_red_and_white_stay_apart_and_each_is_restocked(cellar):
    red = await cellar.call("add_wine", **HERMITAGE, wine_type="red", quantity=6)
    white = await cellar.call("add_wine", **HERMITAGE, wine_type="white", quantity=3)
    assert [each["id"] for each in white["similar"]] == [red["id"]]
    await cellar.call(
        "add_wines", wines=[HERMITAGE | {"wine_type": kind} for kind in ("blanc", "rouge", "red")]
    )
    assert await held(cellar) == [("red", "", 8), ("white", "", 4)]
    assert "[white]" in await cellar.refused("add_wine", **HERMITAGE)
    assert (await cellar.call("get_wine", id="hermitage 2015 blanc"))["id"] == white["id"]
    assert "would both be" in await cellar.refused("update_wine", id=white["id"], wine_type="red")


@pytest.mark.parametrize(
    ("first", "second", "wines"),
    [
        ("Meursault", "Pommard", 2),
        ("Upper Field", "Lower Field", 2),
        ("Chablis", "Chablis Grand Cru", 2),
        ("Burgundy", "Meursault", 1),
        ("Piemonte", "Piedmont", 1),
        ("Ticino DOC", "Tessin", 1),
        ("Meursault", None, 1),
    ],
)
async def test_appellations_part_wines_only_if_they_conflict(cellar, first, second, wines):
    for region in (first, second):
        await cellar.call("add_wine", name="Vieilles Vignes", winery="Rocher", region=region)
    assert len(await held(cellar)) == wines


async def test_a_white_is_not_booked_to_a_wine_guessed_red(cellar):
    await cellar.call("add_wine", **HERMITAGE, quantity=6)
    await cellar.call("enrich_wine")
    assert not (await cellar.call("add_wine", **HERMITAGE, wine_type="white"))["restocked"]


async def test_a_file_keeps_them_apart_from_one_export_to_the_next(cellar, load):
    red, white = (f"Hermitage,Rocher,2015,{kind},,{{}}\n".format for kind in ("red", "white"))
    await load(HEADER + red(6))
    await load(HEADER + white(3) + red(6))
    assert await held(cellar) == [("red", "", 6), ("white", "", 3)]
    assert not (await load(HEADER + white(3) + red(6)))["changes_anything"]
    unclear = await load(HEADER + white(3) + red(6) + "Hermitage,Rocher,2015,,,1")
    assert [problem["line"] for problem in unclear["problems"]] == [4]
    await load(HEADER + white(2))
    assert await held(cellar) == [("white", "", 2)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"wine_type": "red"}, {"grapes": ["Marsanne", "Roussanne"]}),
        ({"grapes": ["Marsanne"]}, {"wine_type": "red"}),
        ({"grapes": ["Riesling"]}, {"grapes": ["Pinot Gris"]}),
    ],
)
async def test_bottles_of_other_grapes_are_not_booked_to_a_namesake(cellar, first, second):
    await cellar.call("add_wine", **HERMITAGE, **first)
    assert "other grapes" in await cellar.refused("add_wine", **HERMITAGE, **second)


async def test_a_synonym_or_a_fuller_blend_restocks(cellar):
    await cellar.call("add_wine", **HERMITAGE, grapes=["Syrah"], wine_type="red")
    assert (await cellar.call("add_wine", **HERMITAGE, grapes=["Shiraz", "Viognier"]))["restocked"]


async def test_rows_of_one_name_and_other_grapes_are_not_merged(load):
    report = await load(
        "Wine,Grape,Qty\nRéserve,Riesling,2\nRéserve,Pinot Gris,3\nClos,Syrah,1\nClos,Shiraz,1"
    )
    assert ([problem["line"] for problem in report["problems"]], report["bottles"]) == ([2, 3], 2)


async def test_a_colour_may_be_said_of_a_wine_that_has_no_twin(cellar):
    red = await cellar.call("add_wine", **HERMITAGE, wine_type="red")
    assert (await cellar.call("get_wine", id="hermitage rouge"))["id"] == red["id"]
    assert "NOT_FOUND" in await cellar.refused("get_wine", id="hermitage white")


async def test_a_title_alone_makes_no_match(cellar):
    await cellar.call("add_wine", name="Château Talbot", vintage=2015)
    assert not (await cellar.call("identify_wine_from_description", description="Château Canon 2015"))[
        "matches"
    ]


async def test_a_red_does_not_join_an_untyped_wine_that_is_likely_white(cellar, load):
    meursault = {"name": "Meursault", "winery": "Rocher", "vintage": 2020}
    known = await cellar.call("add_wine", **meursault, quantity=6)
    assert "likely white" in await cellar.refused("add_wine", **meursault, wine_type="red")
    report = await load(HEADER + "Meursault,Rocher,2020,red,,2")
    assert [problem["wine"] for problem in report["problems"]] == ["Meursault"]
    await cellar.call("update_wine", id=known["id"], wine_type="white")
    await cellar.call("add_wine", **meursault, wine_type="red")
    assert [(kind, count) for kind, _, count in await held(cellar)] == [("red", 1), ("white", 6)]


async def test_the_price_of_a_wish_is_not_that_of_its_bottles(cellar):
    await cellar.call("add_wine", **HERMITAGE, status="wished", price=220)
    assert (await cellar.call("add_wine", **HERMITAGE, quantity=2))["price"] is None
