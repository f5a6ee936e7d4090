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
