import pytest

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("midyear")]

READY = {"drink_window_start": 2025, "drink_window_end": 2030}
WINES = [
    {"name": "Réserve de la Comtesse", "region": "Pauillac", "vintage": 2015, "price": 60, **READY},
    {"name": "Château Lynch-Bages", "vintage": 2010, "price": 180, "drink_window_start": 2030},
    {"name": "Pomerol", "vintage": 2028, "price": 50, "drink_window_start": 2031},
    {"name": "Euro Margaux", "price": 40, "currency": "EUR", "drink_window_end": 2029},
    {"name": "Bin 28", "grapes": ["Shiraz"], "country": "AU", "wine_type": "red", "price": 30, **READY},
    {"name": "Old Vines", "grapes": ["Petite Syrah"], "winery": "Ridge"},
    {
        "name": "Dézaley",
        "winery": "Bovard",
        "vintage": 2026,
        "wine_type": "white",
        "grapes": ["Fendant"],
        "region": "Lavaux",
        "country": "CH",
        **READY,
    },
]
COMTESSE, LYNCH, POMEROL, MARGAUX, BIN, OLD, DEZALEY = (wine["name"] for wine in WINES)


async def test_each_filter_finds_its_wines(cellar, names):
    await cellar.call("add_wines", wines=WINES)
    await cellar.call("add_tasting_note", id=BIN, rating=4.25)
    await cellar.call("update_wine_location", id=OLD, cellar="Garage")
    for filters, expected in [
        ({"region": "Bordeaux", "max_price": 100, "ready": "ready"}, [COMTESSE]),
        ({"region": "medoc"}, [MARGAUX, LYNCH, COMTESSE]),
        ({"country": "Schweiz"}, [DEZALEY]),
        ({"grape": "Syrah"}, [BIN]),
        ({"grape": "Gutedel"}, [DEZALEY]),
        ({"wine_type": "Weisswein"}, [DEZALEY]),
        ({"min_vintage": 2015, "max_vintage": 2026}, [DEZALEY, COMTESSE]),
        ({"min_price": 60}, [LYNCH, COMTESSE]),
        ({"max_price": 45, "currency": "EUR"}, [MARGAUX]),
        ({"ready": True}, [DEZALEY, BIN, LYNCH, COMTESSE]),
        ({"ready": "too_young"}, [POMEROL]),
        ({"ready": "past"}, [MARGAUX]),
        ({"ready": "unknown"}, [OLD]),
        ({"min_rating": 4.2}, [BIN]),
        ({"cellar": "garage"}, [OLD]),
        ({"incomplete": False}, [DEZALEY]),
        ({"search": "ch. lynch 2010"}, [LYNCH]),
        ({"search": "dezalye"}, [DEZALEY]),
        ({"search": "waadt chasselas"}, [DEZALEY]),
        ({"search": "lynch 2011"}, []),
        ({"search": "%"}, []),
        ({"sort": "price", "limit": 2}, [BIN, MARGAUX]),
        ({"sort": "vintage", "descending": True, "limit": 2}, [POMEROL, DEZALEY]),
        ({"sort": "name", "limit": 2}, [BIN, DEZALEY]),
    ]:
        assert await names(**filters) == expected, filters


async def test_an_empty_answer_says_what_was_left_out(cellar, names):
    await cellar.call("add_wine", name="Barolo")
    assert "no drinking window: 1 wine" in (await cellar.call("list_wines", ready="ready"))["note"]
    assert "no price in CHF: 1 wine" in (await cellar.call("list_wines", max_price=50))["note"]
    await cellar.call("add_stock_movement", id="Barolo", movement_type="out")
    assert "finished: 1 wine" in (await cellar.call("list_wines", search="barolo"))["note"]
    assert await names(finished=True) == await names(include_finished=True) == ["Barolo"]


async def test_pages_hold_every_wine_once_however_long(cellar):
    await cellar.call(
        "add_wines", wines=[{"name": f"No {n}", "food_pairings": "x" * 2000} for n in range(30)]
    )
    page = await cellar.read("wines://collection")
    seen = page["wines"]
    while page["next_cursor"]:
        page = await cellar.read(f"wines://collection?cursor={page['next_cursor']}")
        seen += page["wines"]
    assert ([wine["name"] for wine in seen], page["total"]) == ([f"No {n}" for n in reversed(range(30))], 30)


async def test_search_folds_accents(cellar, names):
    await cellar.call(
        "add_wines",
        wines=[{"name": name} for name in ("Côtes du Rhône", "Grüner Veltliner", "Weißburgunder")],
    )
    found = [await names(search=word) for word in ("rhone", "gruner", "gruener", "weissburgunder")]
    assert found == [["Côtes du Rhône"], ["Grüner Veltliner"], ["Grüner Veltliner"], ["Weißburgunder"]]


async def test_a_type_is_found_with_the_word_for_wine(cellar, names):
    for name, kind in (("Barolo", "red"), ("Fendant", "white"), ("Vin Santo", "dessert")):
        await cellar.call("add_wine", name=name, wine_type=kind)
    found = [await names(search=words) for words in ("red wine", "vin blanc", "vino rosso", "vin santo")]
    assert found == [["Barolo"], ["Fendant"], ["Barolo"], ["Vin Santo"]]
