"""The list page, opened with the arguments of `find_products`."""

import inspect
import re

import pytest

from steward.grocery.operations.shopping_list import find_products
from steward.grocery.pages.shopping_list import query_for
from tests.grocery.records import hit
from tests.grocery.shopping.market import market
from tests.support.browser import signed_in

ITEMS = ["2 yogurts, plain or not", "limes", "peanut butter", "milk", "broth"]
CHANGES = {
    "items": ["6 limes"],
    "avoid": ["nuts"],
    "alwaysAvoid": ["dairy"],
    "diet": ["gluten free", "vegan"],
    "lift": ["Mustard"],
    "cheapest": True,
    "rank": "protein_per_calorie",
    "budget": 0,
    "limit": 1,
    "storeNumber": "108",
    "picks": {"milk": "14"},
}


def test_every_argument_is_tried():
    assert inspect.signature(find_products).parameters.keys() - CHANGES.keys() == {"call", "compareWith"}


@pytest.mark.parametrize("name", CHANGES)
async def test_the_page_shows_the_basket_that_the_assistant_got(cook, site, load, name):
    load([*market(), hit(99, "Oat Yogurt", 9, filterTags=["Gluten Free", "Vegan"])])
    load([hit(1, "Limes", 0.75, store="108")], "108")
    await cook.call("set_household", ingredients=["mustard"])
    arguments = {"items": ITEMS, "cheapest": False, name: CHANGES[name]}
    basket = (await cook.call("find_products", **arguments))["basket"]
    with signed_in(site) as http:
        plain, shown = (
            re.search('(?s)class="stops".*</section>', http.get("/grocery/list", params=query).text)[0]
            for query in map(query_for, [{"items": ITEMS}, arguments])
        )
        assert f"<strong>${basket['total']:.2f}</strong>" in shown
        assert shown != plain
        if name == "storeNumber":
            assert "$0.75" in http.get(re.search(r'href="(/grocery/products/.*?)"', shown)[1]).text
