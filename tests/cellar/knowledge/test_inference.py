import pytest

from steward.cellar.knowledge import dishes, grapes, inference, regions
from steward.cellar.knowledge.phrases import listed, records
from steward.cellar.names import loose
from steward.cellar.wine import described


@pytest.mark.parametrize(
    ("name", "kind", "grape"),
    [
        ("Vino Nobile di Montepulciano", "red", "Sangiovese"),
        ("Montepulciano d'Abruzzo", "red", "Montepulciano"),
        ("Pouilly-Fumé", "white", "Sauvignon Blanc"),
        ("Pouilly-Fuissé", "white", "Chardonnay"),
        ("Cheval Blanc", "red", "Merlot"),
        ("Champagne Blanc de Noirs", "sparkling", "Pinot Noir"),
        ("Pinot Noir Blanc de Noirs", "white", "Pinot Noir"),
        ("Pavillon Blanc of Château Margaux", "white", "Sauvignon Blanc"),
        ("Château Margaux Pavillon Blanc", "white", "Sauvignon Blanc"),
        ("Y d'Yquem", "white", "Sauvignon Blanc"),
        ("Blanc de Lynch-Bages", "white", "Sauvignon Blanc"),
        ("Giuseppe Cortese Barbaresco", "red", "Nebbiolo"),
        ("Sancerre Rouge", "red", "Pinot Noir"),
        ("Concha y Toro Petite Sirah", "red", "Petite Sirah"),
        ("Heida Visperterminen", "white", "Savagnin"),
        ("Riesling-Silvaner", "white", "Müller-Thurgau"),
        ("Œil-de-Perdrix", "rose", "Pinot Noir"),
        ("Bianco di Merlot Ticino", "white", "Merlot"),
        ("C\ufffdte-R\ufffdtie", "red", "Syrah"),
    ],
)
def test_names_that_mislead(name, kind, grape):
    guesses = inference.infer(described({"name": name}))
    assert (guesses["wine_type"].value, guesses["grapes"].value[0]) == (kind, grape)


@pytest.mark.parametrize(
    "wine", [{"name": "Lions de Suduiraut"}, {"name": "Opalie", "winery": "Château Coutet"}]
)
def test_an_estates_name_does_not_say_which_of_its_wines_this_is(wine):
    guesses = inference.infer(described(wine | {"vintage": 2020}))
    assert {field for field, guess in guesses.items() if guess.confidence != "low"} == {"region", "country"}
    assert guesses["region"].value == "Bordeaux"


def test_no_rank_stretches_a_window_past_a_lifetime():
    for name in regions.places(in_names=True).by_name:
        for rank in ("Vin Jaune", "Grand Cru"):
            guesses = inference.infer(described({"name": f"{name} {rank}", "vintage": 2011}))
            assert "drink_window_end" not in guesses or guesses["drink_window_end"].value <= 2011 + 80, name


def test_the_tables_agree_with_one_another():
    places = set(regions.places(in_names=False).by_name.values())
    for each in (*places, *regions.estates().by_name.values()):
        for style in each.styles:
            assert [grapes.usual_name(name) for name in style.grapes if grapes.named(name)] == list(
                style.grapes
            ), each.name
    assert len(places) > 500
    assert sum(place.country.name == "Switzerland" for place in places) > 70
    for _, (names, _, classics) in records("dishes.txt", 3):
        assert dishes.understand(listed(names)[0].strip("+ "))
        assert all(
            name in (getattr(grapes.named(name), "name", ""), getattr(regions.named(name), "name", ""))
            for name in listed(classics)
        ), names
    for file in ("regions.txt", "grapes.txt"):
        spellings = [
            name for _, (cell, _) in records(file, 2) for name in {loose(name) for name in listed(cell)}
        ]
        assert [name for name in set(spellings) if spellings.count(name) > 1] == []


def test_a_window_follows_rank_and_grower():
    def end(name):
        return inference.infer(described({"name": name, "vintage": 2020}))["drink_window_end"].value

    assert end("Clos de la Roche") == end("Clos de la Roche Grand Cru")
    rising = ["Volnay", "Volnay Vieilles Vignes", "Volnay 1er Cru", "Michel Lafarge Volnay 1er Cru"]
    assert [end(name) for name in rising] == sorted({end(name) for name in rising})
    assert end("Pauillac Grand Cru Classé") <= end("Château Lynch-Bages")
    assert end("Bodegas Numanthia Toro") == end("Numanthia")


def test_a_swiss_name_for_a_grape_is_none_elsewhere():
    def guessed(name):
        return inference.infer(described({"name": name}))["grapes"].value[0]

    assert (guessed("Ermitage du Valais"), guessed("Cuvée Ermitage Chablis")) == ("Marsanne", "Chardonnay")
    assert (guessed("Johannisberg de Chamoson"), guessed("Rheingau Johannisberg")) == ("Silvaner", "Riesling")
