"""The list on a phone: what it keeps, and how much room it takes."""

import io
from urllib.parse import urlencode

import pypdfium2
import pytest
from playwright.async_api import expect

from tests.grocery.shopping.market import market
from tests.support.browser import browsing, check, signed_in

pytestmark = pytest.mark.slow

WEEK = """limes, 6 bananas, 2 onions, 2 heads garlic, grapes, yogurt x4, 1 gallon milk, butter, OJ
peanut butter\n2 large eggs, beaten\n2 cups flour\n2 cans black beans\nbread\n1 lb shrimp, peeled"""


@pytest.fixture
def shop(site, load):
    load(market())
    with signed_in(site) as http:
        http.send_form("/grocery/stores", storeNumber="74").raise_for_status()
    return site


def box(tab, name):
    return tab.locator(f'[data-tick="{name}"]')


async def add(tab, line):
    await tab.get_by_label("Add a line").fill(line)
    await tab.get_by_role("button", name="Add", exact=True).click()
    await expect(box(tab, line)).to_be_visible()


async def test_the_list_and_its_ticks_outlast_a_reload_a_tab_a_swap_and_the_signal(shop, load):
    async with browsing(shop) as tab:
        await tab.goto("/grocery/list")
        await tab.get_by_label("What to buy").fill("milk, limes")
        await tab.get_by_role("button", name="Put in walking order").click()
        await tab.locator("body[data-kept-offline]").wait_for()
        await box(tab, "limes").check()
        await tab.reload()
        await expect(box(tab, "limes")).to_be_checked()

        other = await tab.context.new_page()
        await other.goto("/grocery/list")
        await expect(box(other, "limes")).to_be_checked()
        await box(other, "milk").check()
        await expect(box(tab, "milk")).to_be_checked()
        await add(other, "eggs")
        await expect(tab.get_by_text("The list has changed")).to_be_visible()
        await other.close()
        await add(tab, "bread")
        await tab.get_by_text("Whole Milk, 0.5 gallon").click()
        await tab.get_by_role("button", name="Take Whole Milk, 1 gallon").click()
        await expect(tab.locator(".total")).to_contain_text("$9.40")
        await tab.locator("body[data-kept-offline]").wait_for()
        await tab.go_back()
        await expect(tab.get_by_text("The list has changed")).to_be_visible()
        await tab.get_by_role("link", name="List", exact=True).click()
        await expect(tab.locator(".total")).to_contain_text("$9.40")

        await tab.locator("body[data-kept-offline]").wait_for()
        # Only the server could tell of the new prices.
        load([each | {"price_inStore": {"amount": 1}} for each in market()])
        await tab.context.set_offline(True)
        await tab.context.route("**/*", lambda route: route.abort("internetdisconnected"))
        await box(tab, "eggs").check()
        await tab.goto("/grocery/list")
        await expect(tab.locator("[data-tick]:checked")).to_have_count(3)
        await expect(tab.locator(".total")).to_contain_text("$9.40")
        await tab.context.unroute("**/*")
        await tab.context.set_offline(False)

        await tab.get_by_role("link", name="New list").click()
        await expect(tab.get_by_label("What to buy")).to_be_empty()
        await tab.goto("/grocery/list?items=limes")
        await expect(box(tab, "limes")).not_to_be_checked()
        tab.errors[:] = [error for error in tab.errors if "DISCONNECTED" not in error]


async def test_fifteen_lines_with_an_allergen_fit_two_screens_and_one_sheet(shop):
    async with browsing(shop) as tab:
        await tab.goto(f"/grocery/list?{urlencode({'items': WEEK, 'avoid peanut': 'true'})}")
        await expect(tab.locator(".stop")).to_have_count(15)
        await check(tab)
        assert await tab.evaluate("document.documentElement.scrollHeight / innerHeight") <= 2
        assert len(pypdfium2.PdfDocument(io.BytesIO(await tab.pdf()))) == 1
