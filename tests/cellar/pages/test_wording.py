"""What the pages say: no tool, argument, flag or id, no failure in green, and a Polish card."""

import html
import io
import re
from base64 import b64encode

import pytest
from PIL import Image

from steward.core import extras
from tests.support.browser import signed_in

WINE = "/cellar/add/details"
JARGON = re.compile(r"\w_\w|--\w|`|\bid\b|\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12}\b|String|Input|Value error")


@pytest.fixture
def http(site):
    with signed_in(site) as client:
        yield client


@pytest.fixture
def call(site):
    return lambda tool, **arguments: site.post("cellar", tool, **arguments).json()["data"]


def text_of(response):
    """All that the page shows, none of which may be jargon."""
    main = re.search(r"<main.*</main>", response.text, re.DOTALL)[0]
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", main)).split())
    assert JARGON.findall(text) == [], text
    return text


def tone_of(response):
    return re.search(r'class="notice (\w+)[^>]*data-outcome', response.text)[1]


def sheet(text):
    return {"file": ("mine.csv", text.encode())}


def test_a_bad_field_is_named_by_its_label(http):
    for fields, said in [
        ({"price": "1,234"}, "Price each: 1,234 could be 1234 or 1.23. Write the one that you mean."),
        ({"price": "lots"}, "Price each: 'lots' is not a price"),
        ({"price": "€5", "currency": "USD"}, "Currency: The price is in EUR"),
        ({"price": "5", "currency": "money"}, "Currency: 'money' is not a currency"),
        ({"bottle_size": "big"}, "Size: 'big' is not a bottle size"),
        ({"vintage": "1066"}, "Vintage: Give a year from 1900"),
        ({"vintage": "2016", "non_vintage": "true"}, "Vintage: A non-vintage wine has no vintage."),
        (
            {"drink_window_start": "2030", "drink_window_end": "2020"},
            "Drink until: The window cannot close in 2020",
        ),
    ]:
        assert said in text_of(http.send_form(WINE, name="Rioja", **fields))
    assert "Price to: 1,234 could be" in text_of(http.get("/cellar?max_price=1,234"))
    assert "What did you buy? No wine" in text_of(http.send_form("/cellar/add/sentence", description="2016"))


def test_what_is_gone_is_not_named_by_its_id(http, call):
    wine, rack = call("add_wine", name="Barolo")["id"], call("add_cellar", name="Attic")["id"]
    assert "Add one under Edit." in text_of(http.get(f"/cellar/wines/{wine}/photo"))
    assert "Did you mean Attic?" in text_of(http.get("/cellar?cellar=att"))
    call("delete_wine", id=wine)
    call("delete_cellar", id=rack)
    for address, said in {
        f"/cellar/wines/{wine}": "There is no such wine. Search for it under Wines.",
        f"/cellar/racks/{rack}": "There is no such rack. Yours are under Racks.",
        "/cellar?winery_id=gone": "Winery: There is no such winery. Try its name in the search box.",
    }.items():
        text = text_of(http.get(address))
        assert (said in text, wine in text, rack in text) == (True, False, False)
    assert "History shows" in text_of(http.send_form("/cellar/history/undo", change_id="gone"))


def test_a_refused_change_says_what_to_do_on_the_page(http, call):
    added = call("add_wine", name="Barolo", vintage=2016, quantity=2, drink_window_start=2030)
    call("add_wines", wines=[{"name": "Barolo", "vintage": 2017}, {"name": "Chablis"}])
    rack = call("add_cellar", name="Attic", shelves=2)["id"]
    call("update_wine_location", id=added["id"], cellar="Attic", shelf=2, row=1, column=1)
    call("add_cellar", name="Fridge")
    wine = f"/cellar/wines/{added['id']}"
    for path, fields, said in [
        (f"{wine}/edit", {"vintage": "2017"}, "merge them under Edit"),
        (f"{wine}/edit", {"drink_window_end": "2020"}, "Drink until: The window cannot close in 2020"),
        (f"{wine}/merge", {"into": "2017 barollo"}, "Did you mean"),
        (f"{wine}/merge", {"into": "barolo"}, "Give the whole name of one: 2016 Barolo; 2017 Barolo."),
        (f"{wine}/merge", {"into": "2016 barolo"}, "Merge it into: Both are the same wine."),
        (f"{wine}/out", {"quantity": "9"}, "Bottles: 2016 Barolo has 2 bottles in stock"),
        (f"{wine}/drink", {"location_id": "gone"}, "Its bottles: 1 in Attic, shelf 2, row 1, column 1."),
        (f"{wine}/notes", {}, "Give a rating"),
        (f"{wine}/places", {}, "Give a place: a rack"),
        (f"{wine}/places", {"shelf": "1"}, "Rack: A shelf, row or column needs a rack."),
        (f"{wine}/places", {"cellar": "Attic", "shelf": "3"}, "Shelf: Attic has 2 shelves"),
        (f"{wine}/places", {"bin": "Box", "quantity": "2"}, "choose it under “Take from”"),
        ("/cellar/racks", {"name": "attic"}, "Name: Attic exists already."),
        (f"/cellar/racks/{rack}", {"name": "Attic", "shelves": "1"}, "Move those bottles first."),
        ("/cellar/history/undo", {"change_id": added["change_id"]}, "“Moved 1 bottle of 2016 Barolo.”"),
    ]:
        refused = http.send_form(path, **fields)
        assert (said in text_of(refused), tone_of(refused)) == (True, "bad"), text_of(refused)


def test_a_label_that_nothing_can_read_may_be_typed_in(http, monkeypatch):
    monkeypatch.setattr(extras, "has_extra", lambda module: False)
    Image.new("RGB", (40, 60), "white").save(photo := io.BytesIO(), "PNG")
    form = http.send_form("/cellar/add/label", {"photo": ("label.png", photo.getvalue())}).text
    assert all(part in form for part in ("so type it in", 'src="data:image/jpeg', 'name="photo" value="/9j/'))
    assert "label_text" not in form


def test_a_preview_names_columns_and_options_as_a_person_does(http):
    for text, said in [
        ('Wine,Price\nRioja,"1,234"', "under “Decimal mark”"),
        ("Wine,Purchase date\nRioja,03/04/2020", "under “Dates”"),
        ("Wine,Type,Drink until\nRioja,red,soon", "drink until: 'soon' is not a year"),
        ("Wine,Drink from,Drink until\nRioja,2030,2020", "drink until: The window cannot close in 2020"),
        ("Wine,Drink until\nRioja,3000", "drink until: Give 2300 or less"),
        ("Wine,Size\nRioja,big", "size: 'big' is not a bottle size"),
        ("Wine,Quantity,steward_details\nRioja,1,{", "own details is damaged"),
        ("Wine,Cellar,Shelf,Row,Column\nRioja,A,1,1,1\nCava,A,1,1,1", "Line 3 is left without a place"),
    ]:
        assert said in text_of(http.send_form("/cellar/import", sheet(text)))


def test_only_a_whole_success_is_green(http, call):
    def outcome(path, files=None, **fields):
        answer = http.send_form(path, files, **fields)
        text_of(answer)
        return tone_of(answer)

    assert outcome(WINE, name="Acme Hill") == "good"
    assert outcome(WINE, name="Acme Hil") == "warn"
    assert outcome(WINE, name="Zork", bottle_size="jeroboam") == "warn"
    wine = f"/cellar/wines/{call('get_wine', id='Zork')['id']}"
    assert outcome(f"{wine}/enrich") == "warn"
    assert outcome(f"{wine}/edit") == "warn"
    assert outcome(f"{wine}/merge", into="Acme Hill") == "warn"
    call("add_wine", name="Barolo", vintage=2016)
    assert outcome("/cellar/timeline/estimate") == "warn"
    assert outcome("/cellar/import/confirm", sheet("Wine,Vintage\nCava,2020")) == "good"
    assert outcome("/cellar/import/confirm", sheet("Wine,Vintage\nSoave,2020\nRioja,soon")) == "warn"
    assert (
        outcome("/cellar/history/undo", change_id=call("list_changes")["changes"][0]["change_id"]) == "good"
    )
    assert "Undid: Imported mine.csv." in text_of(http.get("/cellar/history"))


def test_the_card_is_polish_and_cellars_own_pages_are_english(midyear, http, call):
    def card():
        home = http.get("/").text
        return re.findall(
            r">\s*([^<>\s][^<>]*?)\s*<", re.search(r'<section[^>]*"cellar">.*?</section>', home, re.DOTALL)[0]
        )

    http.headers["Accept-Language"] = "pl"
    assert card()[:2] == ["Piwnica", "Twoja piwnica jest pusta"]
    call("add_wines", wines=[{"name": f"Old {n}", "drink_window_end": 2020} for n in range(5)])
    assert card()[2:] == ["Zobacz, kiedy co wypić", "5 win po terminie"]
    call("add_wine", name="A", quantity=1, drink_window_end=2031)
    call("add_wine", name="B", quantity=22, drink_window_end=2040)
    call("add_wine", name="C", quantity=12, drink_window_start=2020)
    assert " | ".join(card()[1:-1]) == (
        "Wypij je najpierw | A | 1 butelka | Wypij do 2031 | B | 22 butelki | Gotowe, do 2040 "
        "| C | 12 butelek | Gotowe do picia"
    )
    assert "Drink by 2031" in text_of(http.get("/cellar"))


def test_an_imported_merchant_is_shown_once(http, call):
    content = b64encode(b"Wine,Qty,Merchant\nBarolo,2,Enoteca Rossi").decode()
    call("import_wines", file={"name": "wines.csv", "content": content})
    for path in ("/cellar/diary", f"/cellar/wines/{call('get_wine', id='Barolo')['id']}"):
        shown = re.sub(r"<details.*?</details>", "", http.get(path).text, flags=re.DOTALL)
        assert shown.count("Enoteca Rossi") == 1
