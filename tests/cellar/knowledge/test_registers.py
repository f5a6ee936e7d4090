"""The tables, against the public registers of appellations (Candiago and others, 2022 and 2024)."""

import csv
from collections import defaultdict

from steward.cellar.knowledge import grapes, regions
from tests.support.needs import shared_data

COLOURS = {"Red": "red", "White": "white", "Rosé": "rose"}
# The law allows another colour there, but hardly any is made.
ALMOST_ALL_ONE_COLOUR = {
    "Aloxe-Corton", "Bordeaux Supérieur", "Chinon", "Corton", "Côtes de Bourg", "Meursault",
    "Morey-Saint-Denis", "Musigny", "Nuits-Saint-Georges", "Puligny-Montrachet",
}  # fmt: skip
# The registers' own short names, which are everyday words too.
SPELT_OUT = {"Melon B": "Melon de Bourgogne", "Fer N": "Fer Servadou"}


def registered(file, name_column):
    """The rows of each appellation that the tables know."""
    found = defaultdict(list)
    with shared_data(f"cellar/outside/{file}").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            place = next(filter(None, map(regions.named, row[name_column].split("/"))), None)
            if place and place.country is regions.country(row.get("country") or row["Country"]):
                found[place].append(row)
    return found


def binding(place):
    return [style for style in place.styles if style.binding and style.grapes]


def test_a_grape_that_the_tables_are_sure_of_is_permitted_there():
    known, wrong = registered("eu_pdo.csv", "pdoname"), []
    for place, rows in known.items():
        listed = "/".join(f"{row['varietiesOiv']}/{row['varieties']}" for row in rows).split("/")
        permitted = grapes.named_in(" , ".join(SPELT_OUT.get(name, name) for name in listed))
        wrong += [
            (place.name, style.grapes[0])
            for style in binding(place)
            if permitted and grapes.named(style.grapes[0]) not in permitted
        ]
    assert len(known) > 300
    assert wrong == []


def test_a_colour_is_made_there_and_a_lone_one_is_the_only_one():
    known, wrong = registered("pdo_wines_it_fr.csv", "PDOnam"), []
    for place, rows in known.items():
        # The register has the red Pécharmant as white, and the rosé Cerasuolo as red.
        if place.name in ("Pécharmant", "Cerasuolo d'Abruzzo"):
            continue
        made = {COLOURS.get(row["Color"]) for row in rows}
        still = {COLOURS.get(row["Color"]) for row in rows if row["Category"] == "Wine"}
        ours = {style.wine_type for style in binding(place)} & set(COLOURS.values())
        is_lone = len(place.styles) == 1 and ours and place.name not in ALMOST_ALL_ONE_COLOUR
        if ours - made or (is_lone and still - {"rose", None} - ours):
            wrong.append((place.name, ours, made))
    assert len(known) > 250
    assert wrong == []
