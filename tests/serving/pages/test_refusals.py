import html
import re
from dataclasses import replace

from tests.support.browser import signed_in
from tests.support.web import token_for

WINE = "/cellar/add/details"
FORMS = [
    (WINE, {"name": "Rioja", "drink_window_end": "soon"}, "Drink until: Give a whole number."),
    (WINE, {"name": "Rioja", "quantity": "999999"}, "Give 100000 or less."),
    (WINE, {"name": "Rioja", "region": "x" * 201}, "Region: Use at most 200 characters."),
    ("/ping/queue", {}, "Fill it in."),
    ("/settings/model", {"model": "gpt"}, "Model: 'gpt' names no model. Write google:NAME"),
    ("/settings/preferences", {"currency": "XYZ"}, "Currency: XYZ is no currency."),
]
ADDRESSES = {"/cellar?cursor=x": "This list has no such page."}


def alert(response):
    return html.unescape(re.search('role="alert"[^>]*>([^<]*)', response.text)[1])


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
