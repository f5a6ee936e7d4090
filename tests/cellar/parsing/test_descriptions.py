"""Sentences, amounts and the wine tables."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.cellar.parsing import descriptions, labels

FIELDS = ("name", "vintage", "quantity", "price", "currency", "bottle_size_ml")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("I bought six 2019 Margaux at CHF 450", ("Margaux", 2019, 6, 450, "CHF", None)),
        (
            "Add 3 bottles of Tignanello 2018 to my cellar, €95 a bottle",
            ("Tignanello", 2018, 3, 95, "EUR", None),
        ),
        ("a bottle of Barolo for 45 euros", ("Barolo", None, 1, 45, "EUR", None)),
        (
            "Picked up two magnums of Ridge Monte Bello 2015 for $1,200 total",
            ("Ridge Monte Bello", 2015, 2, 600, "USD", 1500),
        ),
        ("2 cases of 6 Château Talbot 2016 at £330 per case", ("Château Talbot", 2016, 12, 55, "GBP", None)),
        ("Penfolds 2018 Bin 28 x3 45.-", ("Penfolds Bin 28", 2018, 3, 45, None, None)),
        ("Chinon Cabernet Franc 2020 25 CHF 6 bottles", ("Chinon Cabernet Franc", 2020, 6, 25, "CHF", None)),
        ("Eine Kiste (6 Fl.) Heida 2022, total Fr. 174.–", ("Heida", 2022, 6, 29, "CHF", None)),
        ("2 x 6 Château Talbot 2018 at 55", ("Château Talbot", 2018, 12, 55, None, None)),
        ("2 x 12 Year Old Madeira", ("12 Year Old Madeira", None, 2, None, None, None)),
        ("I bought 2 bottles of Único 2011 on 3 March 2024", ("Único", 2011, 2, None, None, None)),
        ("Am 3.5.2024 sechs Flaschen Barolo gekauft", ("Barolo", None, 6, None, None, None)),
        ("On May 3rd, 2024 I bought six Barolo", ("Barolo", None, 6, None, None, None)),
        ("6 Barolo 2019 at €40 and 3 Chablis 2021 at €25", ("Barolo", 2019, 6, 40, "EUR", None)),
        ("zwei Barolo und drei Chablis", ("Barolo", None, 2, None, None, None)),
        ("6 Moët et Chandon Champagne 2015", ("Moët et Chandon Champagne", 2015, 6, None, None, None)),
        ("Pomerol 2015, 3 bottles, goes in the Bordeaux rack", ("Pomerol", 2015, 3, None, None, None)),
        ("2021 Franken Silvaner", ("Franken Silvaner", 2021, None, None, None, None)),
        (
            "a dozen Cloudy Bay Sauvignon Blanc '22 bought in March 2024",
            ("Cloudy Bay Sauvignon Blanc", 2022, 12, None, None, None),
        ),
        (
            "Ich habe gestern zwölf Flaschen 2021er Fläscher Pinot Noir für insgesamt 420 Franken gekauft",
            ("Fläscher Pinot Noir", 2021, 12, 35, "CHF", None),
        ),
        (
            "Eine 6er-Kiste Reichsrat von Buhl Riesling, Jahrgang 2022, je 14,50 €",
            ("Reichsrat von Buhl Riesling", 2022, 6, Decimal("14.5"), "EUR", None),
        ),
        ("drei halbe Flaschen Amigne 2020 zu Fr. 19.–", ("Amigne", 2020, 3, 19, "CHF", 375)),
        (
            "J'ai reçu deux demi-bouteilles de Sauternes 2009 en cadeau",
            ("Sauternes", 2009, 2, None, None, 375),
        ),
        ("un carton de six Morgon 2022 pour 1 020,00 €", ("Morgon", 2022, 6, 170, "EUR", None)),
        ("une bouteille d'Yvorne 2023 7 dl à 24 francs", ("Yvorne", 2023, 1, 24, "CHF", 700)),
        ("My brother gave me a 2005 Cheval Blanc", ("Cheval Blanc", 2005, 1, None, None, None)),
        ("six Tignanello for 110 francs a bottle", ("Tignanello", None, 6, 110, "CHF", None)),
        ("6 Fl. Dôle für Fr. 18.–", ("Dôle", None, 6, 18, "CHF", None)),
        ("2 Magnumsflaschen Dôle, ſfr 40 pro Flasche", ("Dôle", None, 2, 40, "CHF", 1500)),
        ("Moët Impérial Brut NV", ("Moët Impérial Brut", None, None, None, None, None)),
        ("Graham's Vintage Port 1994, one bottle", ("Graham's Vintage Port", 1994, 1, None, None, None)),
        ("I grabbed four Meursault 2020", ("Meursault", 2020, 4, None, None, None)),
        ("Snagged thirteen bottles of Morgon 2022", ("Morgon", 2022, 13, None, None, None)),
        ("Uncorked Sassicaia 2016 with friends", ("Sassicaia", 2016, None, None, None, None)),
        ("6 Château Talbot 2024 en primeur, delivery 2027", ("Château Talbot", 2024, 6, None, None, None)),
        ("2 x 6er OHK Château Talbot 2020", ("Château Talbot", 2020, 12, None, None, None)),
        (
            "Ho preso ventiquattro bottiglie di Soave Pieropan 2022 a 14 euro l'una",
            ("Soave Pieropan", 2022, 24, 14, "EUR", None),
        ),
        ("una cassa da sei di Barolo del 2019 per 300 euro in tutto", ("Barolo", 2019, 6, 50, "EUR", None)),
        ("Zum Geburtstag gab es drei Zweigelt 2021 vom Nachbarn", ("Zweigelt", 2021, 3, None, None, None)),
        ("Elk Hill Pinot Gris 2022 [12/750ml]", ("Elk Hill Pinot Gris", 2022, 12, None, None, 750)),
        ("40213 Château Exemple 2020 75 cl 12 48.00 576.00", ("Château Exemple", 2020, 12, 48, None, 750)),
        ("3 cases of 6 x 75cl Rioja Reserva 2018", ("Rioja Reserva", 2018, 18, None, None, 750)),
        ("6 Barolo 2019, CHF 45 each, CHF 270 total", ("Barolo", 2019, 6, 45, "CHF", None)),
        ("got 3 chave hermitage 2015 last week", ("chave hermitage", 2015, 3, None, None, None)),
        (
            "twenty four Domaine de la Côte Rousse 2021",
            ("Domaine de la Côte Rousse", 2021, 24, None, None, None),
        ),
        (
            "2006 La Collina (Rossi) Barolo 50/50",
            ("La Collina (Rossi) Barolo 50/50", 2006, None, None, None, None),
        ),
        ("two bottles of milk", (None, None, 2, None, None, None)),
    ],
)
def test_a_sentence_gives_its_facts(sentence, expected):
    found = descriptions.read(sentence)
    assert tuple(found.get(field) for field in FIELDS) == expected


def test_what_a_sentence_leaves_open_is_said():
    assert "1.250.00 could not be read" in descriptions.read("Barolo CHF 1.250.00")["assumptions"][0]
    assert descriptions.read("6 Barolo 2019 and 3 Chablis 2021")["assumptions"] == [
        "Only the first wine was read. Left out: '3 Chablis 2021'."
    ]
    assert descriptions.read("a case of Musar 2012")["assumptions"] == [
        "A case holds 6 or 12 bottles: ask which."
    ]
    assert descriptions.read("6 Barolo 2016 for CHF 300")["assumptions"] == [
        "300 was taken as the price of all 6 bottles."
    ]


async def test_words_left_over_are_reported_and_lower_the_confidence(cellar):
    async def read(text):
        return await cellar.call("identify_wine_from_description", description=text)

    found = await read("I grabbed four Meursault 2020 minus the corked one")
    assert (found["confidence"], found["leftover"]) == ("medium", ["grabbed", "minus", "corked", "one"])
    found = await read("I bought four Meursault 2020 at Vinothek Muster on 3 March 2024")
    assert (found["confidence"], found["merchant"], found["purchase_date"]) == (
        "high",
        "Vinothek Muster",
        "2024-03-03",
    )
    assert (await read("6 Pomerol 2024 en primeur"))["status"] == "on_order"


async def test_identifying_saves_nothing_marks_guesses_and_finds_matches(cellar):
    known = await cellar.call("add_wine", name="Médinette", winery="Bovard", vintage=2020)
    found = await cellar.call(
        "identify_wine_from_description", description="Bovard Dézaley Médinette 2022, à boire 2025-2035"
    )
    expected = {
        "winery": "Bovard",
        "wine_type": "white",
        "grapes": ["Chasselas"],
        "region": "Dézaley",
        "country": "Switzerland",
        "drink_window_end": 2035,
        "price": None,
        "confidence": "high",
    }
    assert found.items() >= expected.items()
    assert [found["sources"][field]["source"] for field in ("vintage", "grapes")] == ["typed", "rule"]
    assert [match["id"] for match in found["matches"]] == [known["id"]]
    assert len((await cellar.call("list_changes"))["changes"]) == 1


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [
                "6",
                "0",
                "2019",
                "CHF",
                "x",
                "à",
                "of",
                "case",
                "Demi-Bouteilles",
                "75cl",
                "0l",
                "1.250",
                ",",
                "'",
                "ſix",
                "for",
                "each",
                "Château",
                "von",
                "İ",
                "²",
            ]
        )
        | st.text(max_size=3),
        max_size=9,
    )
)
def test_no_text_crashes_the_readers(words):
    assert descriptions.read(" ".join(words))["quantity"] != 0
    assert labels.read(words)["vintage"] in (None, 2019)


@pytest.mark.parametrize(
    ("sentence", "name", "winery", "is_assumed"),
    [
        ("six Fleurie 2022 de Anne Rocher", "Fleurie", "Anne Rocher", True),
        ("6 Chinon 2020 chez Rocher", "Chinon", "Rocher", True),
        ("drei Zweigelt 2021 von Felsner", "Zweigelt", "Felsner", True),
        ("tre Soave 2022 della cantina Roccia", "Soave", "Roccia", True),
        ("3 Lagrein 2020 der Kellerei Felsen", "Lagrein", "Kellerei Felsen", False),
        ("2 Barolo 2019 by Roccia", "Barolo", "Roccia", False),
        ("6 x Cornas 2019 Anne Rocher", "Cornas Anne Rocher", "Anne Rocher", True),
        ("6 x Elk Hill Pinot Gris 2022", "Elk Hill Pinot Gris", "Elk Hill", True),
        ("6 x Gigondas 2019 Guigal", "Gigondas Guigal", "Guigal", False),
        ("2 Deutz Brut Classic NV", "Deutz Brut Classic", "Deutz", False),
        ("2 Dönnhoff Riesling trocken 2022", "Dönnhoff Riesling trocken", "Dönnhoff", False),
        ("Rocha's 10 Year Old Tawny", "Rocha's 10 Year Old Tawny", "Rocha's", True),
        ("2 Tignanello 2019", "Tignanello", None, False),
        ("2 Le Chablis 2019", "Le Chablis", None, False),
        ("2 Tignanello Toscana 2019", "Tignanello Toscana", None, True),
        ("2 Felsener Sonnenberg Riesling 2019", "Felsener Sonnenberg Riesling", None, True),
        ("2 Pinot Noir 2019 de Bourgogne", "Pinot Noir", None, False),
    ],
)
def test_a_producer_is_found_by_where_it_stands(sentence, name, winery, is_assumed):
    found = descriptions.read(sentence)
    assert (found["name"], found["winery"], bool(found["assumptions"])) == (name, winery, is_assumed)


@pytest.mark.parametrize(
    ("sentence", "leftover"),
    [
        ("Pos. 7 Art.-Nr. 55120 Barolo 2019 3 Stk. Einzelpreis 40 EUR", []),
        ("Ordine n. 881 - Barolo 2019 - Q.tà 3 - prezzo unitario 40 euro", []),
        ("Sold 3 Barolo 2019 at 40 euros", ["Sold"]),
        ("Réservé 3 bouteilles, Barolo 2019 à 40 €", ["Réservé"]),
    ],
)
def test_references_and_opening_verbs_are_no_part_of_the_name(sentence, leftover):
    found = descriptions.read(sentence)
    assert [found[field] for field in ("name", "quantity", "price", "leftover")] == [
        "Barolo",
        3,
        40,
        leftover,
    ]


@pytest.mark.parametrize("arrival", ["delivery 2031-03-01", "Lieferung am 1.3.2031"])
def test_a_day_of_delivery_makes_an_order(midyear, arrival):
    found = descriptions.read(f"6 Pomerol 2029, {arrival}")
    assert (found["status"], str(found["expected_on"]), found["purchase_date"]) == (
        "on_order",
        "2031-03-01",
        None,
    )


@pytest.mark.parametrize(
    ("sentence", "winery", "merchant"),
    [
        ("four Barolo 2017 from Paolo Roccia", "Paolo Roccia", None),
        ("four Barolo 2017 from Waitrose", None, "Waitrose"),
        ("4 Elk Hill Pinot Gris 2022 from Smith", "Elk Hill", None),
        ("6 Barolo 2018 di G.D. Roccia da Eataly", "G.D. Roccia", "Eataly"),
        ("6 Barolo di Roccia", "Roccia", None),
        ("6 Lambrusco di Sorbara 2023 di Roccia", "Roccia", None),
        ("trois saint-joseph 2021 de pierre rocher", "pierre rocher", None),
        ("2 grüner veltliner 2022 vom weingut hans felsner", "weingut hans felsner", None),
        ("4 roccia chardonnay 2022", "roccia", None),
        ("4 Pouilly-Fumé 2022 du domaine Michel Rocher", "domaine Michel Rocher", None),
        ("3 x Barbera d'Alba 2021 (Elio Roccia)", "Elio Roccia", None),
        ("2 Domaine Sylvain Cathiard Vosne-Romanée 2018", "Domaine Sylvain Cathiard", None),
        ("2 Raúl Roca Ultreia 2021", "Raúl Roca", None),
        ("2 Bodegas Roca Prado Alto 2015", "Bodegas Roca", None),
        ("2 Dr. Felsner Wachenheimer Riesling 2022", "Dr. Felsner", None),
        ("6 Pinot Noir 2021 bei Felsner", None, "Felsner"),
    ],
)
def test_a_producer_is_told_from_the_name_and_the_merchant(sentence, winery, merchant):
    found = descriptions.read(sentence)
    assert (found["winery"], found.get("merchant")) == (winery, merchant)
    assert bool(found["assumptions"]) == (merchant != "Waitrose")


@pytest.mark.parametrize(
    ("sentence", "quantity", "price", "is_assumed"),
    [
        ("a case of 6 Barolo 2019, £348 the case", 6, 58, False),
        ("a case of 6 Barolo 2019 at £58", 6, 58, True),
        ("deux Chablis 2020, 60 euros les deux", 2, 30, False),
        ("two cases of Chablis 2020, 12 bottles each, £11 a bottle", 24, 11, False),
        ("two cases of Chablis 2020, 12 bottles, £11 a bottle", 12, 11, True),
        ("Chablis 2020 | 6 | 17,50 € la bouteille", 6, Decimal("17.5"), True),
        ("Commandé chez Millésima 6 Château Giscours 2022 à 66 € TTC", 6, 66, False),
    ],
)
def test_a_guess_at_the_count_or_the_price_is_said(sentence, quantity, price, is_assumed):
    found = descriptions.read(sentence)
    assert (found["quantity"], found["price"], bool(found["assumptions"])) == (quantity, price, is_assumed)


async def test_an_aromatised_barolo_is_no_table_wine(cellar):
    found = await cellar.call("identify_wine_from_description", description="2 Barolo Chinato")
    assert found["wine_type"] == "fortified"
