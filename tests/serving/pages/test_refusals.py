import html
import re
from dataclasses import replace

from tests.support.browser import signed_in
from tests.support.web import token_for

WINE = "/cellar/add/details"
FORMS = [
    (WINE, {"name": "Rioja", "drink_window_end": "soon"}, "Drink until: give a whole number."),
    (WINE, {"name": "Rioja", "quantity": "999999"}, "Quantity: give 100000 or less."),
    (WINE, {"name": "Rioja", "region": "x" * 201}, "Region: use at most 200 characters."),
    (WINE, {"name": "Rioja", "price": "1,234"}, "Write the one that you mean."),
    ("/cellar/import", {"files": {"file": ("a.csv", b'Wine,Price\nRioja,"1,234"')}}, "under “Decimal mark”"),
    ("/cellar/import", {"files": {"file": ("a.csv", b"Wine,Purchase date\nRioja,03/04/2020")}}, "“Dates”"),
    ("/cellar/history/undo", {"change_id": "gone"}, "History shows"),
    ("/ping/questions/gone/answer", {}, "Type an answer first."),
    ("/ping/queue", {}, "Text is required."),
    ("/settings/model", {"model": "gpt"}, "Under Model, write google:NAME"),
    ("/settings/preferences", {"currency": "euros"}, "Currency: give a code of three letters"),
]
ADDRESSES = {
    "/cellar/wines/gone": "Search for it under Wines.",
    "/cellar/racks/gone": "There is no rack 'gone'. Yours are under Racks.",
    "/cellar?winery_id=gone": "Try its name in the search box.",
    "/cellar?cursor=x": "This list has no such page.",
    "/grocery/sql?sql=SELECT+1": "Choose one under Store.",
}


def alert(response):
    return html.unescape(re.search('role="alert">([^<]*)', response.text)[1])


def test_a_refusal_names_no_tool_argument_or_flag(site):
    with signed_in(site) as http:
        refusals = [(alert(http.send_form(path, **fields)), said) for path, fields, said in FORMS]
        refusals += [(alert(http.get(address)), said) for address, said in ADDRESSES.items()]
    for refusal, said in refusals:
        assert said in refusal
        assert not re.search("_|--|String|Input", refusal)


def test_only_the_field_at_fault_is_marked(site):
    with signed_in(site) as http:
        pages = http.send_form(WINE, name="Rioja", vintage="19"), http.get("/cellar?min_price=cheap")
    marked = [re.findall(r'name="(\w+)"[^>]*aria-invalid', page.text) for page in pages]
    assert marked == [["vintage"], ["min_price"]]


def test_another_users_wine_and_rack_are_not_found(site, settings, stranger):
    wine = site.post("cellar", "add_wine", name="Barolo").json()["data"]["id"]
    rack = site.post("cellar", "add_cellar", name="Attic").json()["data"]["id"]
    with signed_in(replace(site, token=token_for(settings, stranger.id))) as http:
        for address in (f"wines/{wine}", f"wines/{wine}/edit", f"racks/{rack}", f"racks/{rack}/1/1/1"):
            assert http.get(f"/cellar/{address}").status_code == 404, address
        assert http.send_form(f"/cellar/wines/{wine}/drink").status_code == 404
