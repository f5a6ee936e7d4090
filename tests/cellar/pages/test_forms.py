"""The pages without a browser."""

import base64
import html
import io
import re
from html.parser import HTMLParser

import pytest
from PIL import Image

from tests.support.browser import MARKUP, signed_in
from tests.support.model import scripted_model
from tests.support.web import web_server


class FormReader(HTMLParser):
    """What a browser would send for the first form whose address ends so."""

    def __init__(self, page, ending):
        super().__init__()
        self.ending, self.action, self.fields, self.inside, self.open = ending, None, {}, False, None
        self.feed(page.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.inside = not self.action and given.get("action", "").endswith(self.ending)
            self.action = given["action"] if self.inside else self.action
        elif self.inside and tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            self.fields[given["name"]] = given.get("value", "")
        elif self.inside and tag in ("select", "textarea"):
            self.open = given["name"]
        elif self.inside and "selected" in given:
            self.fields[self.open] = given["value"]

    def handle_data(self, data):
        if self.inside and self.open and self.lasttag == "textarea":
            self.fields[self.open] = data

    def handle_endtag(self, tag):
        self.open = None if tag in ("select", "textarea") else self.open


def submit(http, page, ending, files=None, **typed):
    form = FormReader(page, ending)
    return http.post(form.action, data=form.fields | typed, files=files)


def call(http, site, tool, **args):
    return http.post("/api/cellar", json={"tool": tool, "args": args}, headers=site.headers).json()["data"]


def png():
    Image.new("RGB", (40, 60), "white").save(content := io.BytesIO(), "PNG")
    return {"photo": ("label.png", content.getvalue())}


@pytest.fixture
def http(site):
    with signed_in(site) as client:
        yield client


def test_a_guess_stays_a_guess_until_it_is_changed(site, http):
    preview = http.send_form("/cellar/add/sentence", description="3 magnums of Barolo 2016 for €100")
    assert call(http, site, "list_wines")["total"] == 0
    refused = submit(http, preview, "/details", grapes="Barbera", vintage="1066")
    assert refused.status_code == 400
    for _ in range(2):
        page = submit(http, refused, "/details", vintage="2016")
    wine = call(http, site, "get_wine", id="barolo")
    assert (wine["quantity"], wine["price"], wine["bottle_size_ml"]) == (3, 33.3333, 1500)
    assert wine["guessed"] == ["country", "drink_window_end", "drink_window_start", "region", "wine_type"]

    editor = http.get(f"{page.url}/edit")
    assert "Nothing was changed" in submit(http, editor, "/edit").text
    call(http, site, "update_wine", id="barolo", notes="Meanwhile")
    submit(http, editor, "/edit", region="La Morra", grapes="", non_vintage="true")
    wine = call(http, site, "get_wine", id="barolo")
    assert (wine["grapes"], wine["vintage"], wine["notes"]) == ([], None, "Meanwhile")
    assert wine["guessed"] == ["country", "wine_type"]


def test_a_label_is_previewed_and_its_photo_kept_in_one_change(settings):
    with (
        scripted_model(settings, {"name": "Barolo", "winery": "Rossi", "vintage": 2016}) as model,
        web_server(None, model.settings) as site,
        signed_in(site) as http,
    ):
        page = submit(http, http.send_form("/cellar/add/label", png()), "/details")
        assert "vintage" in call(http, site, "get_wine", id="barolo")["guessed"]
        assert http.get(f"{page.url}/photo").headers["content-type"] == "image/jpeg"
        assert "No wine in stock" in submit(http, page, "/undo").text


def test_a_photo_is_a_picture_and_a_link_is_a_web_address(site, http):
    wine = call(http, site, "add_wine", name="Barolo", photo_url="javascript:alert(1)")
    address = f"/cellar/wines/{wine['id']}"
    assert 'href="javascript' not in http.get(address).text
    assert http.send_form(f"{address}/photo", {"photo": ("a.png", b"<script>")}).status_code == 400
    assert 'alt="Its label"' in http.send_form(f"{address}/photo", png()).text


def test_a_sentence_about_a_known_wine_offers_to_restock_it(site, http):
    known = call(http, site, "add_wine", name="Médinette", winery="Bovard", vintage=2020)["id"]
    older = call(http, site, "add_wine", name="Médinette", winery="Bovard", vintage=2019)["id"]
    preview = http.send_form("/cellar/add/sentence", description="6 Bovard Dézaley Medinette 2020 at CHF 32")
    assert (f'value="{known}"' in preview.text, f'value="{older}"' in preview.text) == (True, False)
    assert submit(http, preview, "/details", restock=older).status_code == 409
    photo = base64.b64encode(png()["photo"][1]).decode()
    page = submit(http, preview, "/details", restock=known, quantity="4", price="31", photo=photo)
    assert all(said in page.text for said in ("5 bottles in stock", "CHF 31.00", 'alt="Its label"'))


def test_an_order_is_received_into_free_slots_and_drunk_from_the_one_that_was_tapped(site, http):
    rack = call(http, site, "add_cellar", name="Attic", shelves=1, rows=1, columns=3)["id"]
    page = submit(
        http, http.get("/cellar/add/details"), "/details", name="Barolo", quantity="3", status="on_order"
    )
    (order,) = call(http, site, "get_wine", id="Barolo")["orders"]
    page = submit(http, page, order["id"], action="receive")
    assert "Did you mean Attic?" in submit(http, page, "/places", cellar="Atti", next_free="true").text
    submit(http, page, "/places", cellar="Attic", next_free="true")
    middle = re.findall(r'href="([^"]*slot=\w+)"', http.get(f"/cellar/racks/{rack}").text)[1]
    submit(http, http.get(middle), "/drink")
    assert [each["column"] for each in call(http, site, "get_wine", id="Barolo")["wine_locations"]] == [1, 3]


def test_a_note_is_changed_found_in_the_diary_and_deleted(site, http):
    wine = call(http, site, "add_wine", name="Barolo")["id"]
    note = call(http, site, "add_tasting_note", id=wine, rating=92, notes="Tar")["id"]
    page = submit(http, http.get(f"/cellar/wines/{wine}"), note, notes="<b>Roses</b>", company="Zoë")
    diary = http.get("/cellar/diary?search=zoe+roses").text
    assert "&lt;b&gt;Roses" in diary
    assert "92/100" in diary
    submit(http, page, note, delete="true")
    assert "Nothing fits" in http.get("/cellar/diary?search=roses").text


def test_the_insurance_report_asks_for_its_rates(site, http):
    wine = call(http, site, "add_wine", name="Barolo", quantity=2, price="EUR 50")["id"]
    submit(http, http.get(f"/cellar/wines/{wine}"), "/value", estimated_value="80")
    assert "Give the rate of EUR in CHF" in http.get("/cellar/statistics/report").text
    assert "144.00" in http.get("/cellar/statistics/report?rate_EUR=0,9").text
    call(http, site, "add_wine", name="Dôle", quantity=3)
    page = http.get("/cellar/statistics/report?rate_EUR=0.9").text
    assert "the value leaves out 3 bottles." in page
    assert "Rates: 1 EUR = 0.9 CHF." in page
    assert '"90.00","144.00","stated"' in http.get("/cellar/statistics/report.csv?rate_EUR=0.9").text


def test_a_column_is_assigned_in_the_preview(site, http):
    preview = http.send_form("/cellar/import", {"file": ("a.csv", b"Wine,Still here\nBarolo,14")})
    assert "may hold the quantity" in preview.text
    assert submit(http, preview, "/confirm").status_code == 400
    preview = submit(http, preview, "/confirm", column_2="quantity")
    assert "check this new preview" in preview.text
    assert "check this new preview" in submit(http, preview, "/confirm", encoding="windows-1250").text
    assert call(http, site, "list_wines")["total"] == 0
    submit(http, preview, "/confirm")
    assert call(http, site, "get_wine", id="Barolo")["quantity"] == 14


def test_statistics_outlast_the_last_bottle(site, http):
    call(http, site, "add_wine", name="Barolo")
    call(http, site, "add_stock_movement", id="Barolo", movement_type="out")
    assert "1 bottles came in and 1 went out" in http.get("/cellar/statistics").text


def test_merging_and_deleting_can_be_undone(site, http):
    first, _ = call(http, site, "add_wines", wines=[{"name": "Barollo"}, {"name": "Barolo"}])["ids"]
    merged = http.send_form(f"/cellar/wines/{first}/merge", into="Barolo")
    deleted = http.send_form(f"{merged.url.path}/delete")
    assert http.get(merged.url).status_code == 404
    assert "2 bottles" in submit(http, deleted, "/undo").text


def test_an_ambiguous_file_is_kept_while_the_question_is_answered(site, http):
    sheet = {"file": (f"{MARKUP}.csv".replace('"', ""), b"Name;Quantity;Price\nPetrus;1;1.250\n")}
    refused = http.send_form("/cellar/import", sheet)
    assert refused.status_code == 400
    preview = submit(http, refused, "/import", decimal=",")
    assert "<img" not in refused.text + preview.text
    assert call(http, site, "list_wines")["total"] == 0
    assert "CHF 1,250" in submit(http, preview, "/confirm").text
    assert "Petrus" in http.get("/cellar/export").text


@pytest.mark.both_databases
def test_lists_and_large_racks_are_paged(site, http):
    def pages(address):
        while address:
            yield (text := http.get(address).text)
            address = (found := re.search(r'rel="next" href="([^"]+)', text)) and html.unescape(found[1])

    ids = call(http, site, "add_wines", wines=[{"name": f"Wine {n}"} for n in range(30)])["ids"]
    rack = (
        f"/cellar/racks/{call(http, site, 'add_cellar', name='Hall', shelves=2, rows=20, columns=20)['id']}"
    )
    http.send_form(f"{rack}/2/20/20", wine=ids[0])
    for address in ("/cellar?search=wine", "/cellar/timeline"):
        assert [page.count("/cellar/wines/") for page in pages(address)] == [25, 5]
    assert [page.count('name="wine"') for page in pages(f"{rack}/1/1/1")] == [25, 4]
    drawn = [(page.count("slot free"), ids[0] in page) for page in pages(rack)]
    assert drawn == [(140, False)] * 5 + [(99, True)]
    free = re.search(r'href="([^"]+)" class="slot free"', list(pages(rack))[-1])[1]
    assert submit(http, http.get(free), free.partition("?")[0]).text.count("slot free") == 98
    assert http.send_form(rack, name="Hall", shelves="1").status_code == 409
    assert "still in stock" in http.send_form(f"{rack}/delete").text


def test_a_bad_filter_is_named_and_kept(http):
    page = http.get("/cellar", params={"max_price": MARKUP, "region": "Douro"})
    assert (page.status_code, "<img" in page.text) == (400, False)
    assert 'value="Douro"' in page.text


def test_home_lists_the_ready_wines_that_close_first(midyear, site, http):
    ends = {"Later": 2040, "Gone": 2029, "Soon": 2030, "Next": 2033, "Last": 2050}
    call(
        http, site, "add_wines", wines=[{"name": name, "drink_window_end": end} for name, end in ends.items()]
    )
    home = http.get("/").text
    assert re.findall(r'/cellar/wines/\w+">(\w+)', home) == ["Soon", "Next", "Later"]
    assert "1 wine past the window" in home


def test_missing_windows_are_estimated_from_the_timeline(site, http):
    call(http, site, "add_wine", name="Barolo", vintage=2016)
    page = submit(http, http.get("/cellar/timeline"), "/estimate")
    assert re.search(r"~\d{4}–\d{4}", page.text)


def test_the_findings_of_a_preview_are_paged(http):
    sheet = "Wine,Vintage\nChablis,2021\n" + "Rioja,soon\n" * 150
    first = http.send_form("/cellar/import", files={"file": ("mine.csv", sheet.encode())})
    assert "Not taken (1–100 of 150)" in first.text
    assert first.text.count("(Rioja)") == 100
    carried = dict(re.findall(r'name="(file_name|file_content|cursor)" value="([^"]*)"', first.text))
    second = http.send_form("/cellar/import", **carried)
    assert re.findall(r"Line (\d+) \(Rioja\)", second.text) == [str(line) for line in range(103, 153)]
    assert "Next page" not in second.text
    assert "Imported 1 new wine" in submit(http, second, "/confirm").text


@pytest.mark.parametrize("size", [(1, 20, 20), (400, 1, 1), (1, 1, 400), (1, 400, 1)])
def test_a_full_rack_of_any_shape_fits_a_chat(site, http, size):
    layout = dict(zip(("shelves", "rows", "columns"), size, strict=True))
    link, slots = f"/cellar/racks/{call(http, site, 'add_cellar', name='Hall', **layout)['id']}", []
    wine = call(http, site, "add_wine", name="Château d'Œuf & Fils " * 9, vintage=2019, quantity=400)["id"]
    call(http, site, "update_wine_location", id=wine, next_free=True, quantity=400)
    while link:
        page = http.get(link).text
        assert len(page) < 80_000
        slots += re.findall(r"slot=(\w+)", page)
        link = next(map(html.unescape, re.findall(r'rel="next" href="([^"]+)"', page)), None)
    assert len(slots) == len(set(slots)) == 400
