import html
import re
import threading

import anyio
import pytest
from playwright.async_api import expect

from steward import demo
from steward.grocery import samples
from tests.grocery.records import hit, hit_v2, panel, small_store
from tests.support.browser import MARKUP, WIDTHS, browsing, check, every_page, signed_in
from tests.support.loopback import Reply
from tests.support.web import web_server


@pytest.fixture
def http(site, load):
    """Signed in, with store 74 chosen and no network."""
    load(small_store())
    with signed_in(site) as http:
        http.send_form("/grocery/stores", storeNumber="74").raise_for_status()
        yield http


def words(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def products(response):
    return re.findall(r'href="/grocery/products/(\d+)"', response.text)


@pytest.mark.slow
@pytest.mark.parametrize("width", WIDTHS)
async def test_from_choosing_a_store_to_a_printed_list(online, wegmans, width):
    let_through = threading.Event()

    def hold_the_products(request, query):
        return "productName" in query.get("attributesToRetrieve", ()) and not let_through.wait(120)

    wegmans.intercept = hold_the_products
    with web_server(None, online) as site:
        async with browsing(site, width) as tab:
            try:
                await tab.goto("/grocery")
                await tab.get_by_role("link", name="Choose a store").click()
                await tab.get_by_label("Town, ZIP").fill("NY")
                await tab.get_by_role("button", name="Find stores").click()
                await tab.wait_for_url("**/stores?place=NY")
                await tab.get_by_role("button", name="Choose Geneva").click()
                await expect(tab.get_by_text("0 of 14 products")).to_be_visible()
            finally:
                let_through.set()

            await tab.get_by_label("Product or barcode").fill("whole milk")
            await tab.get_by_role("button", name="Search").click()
            await expect(tab.locator("tbody a")).to_have_text(
                ["Hill Whole Milk", "Hill Vitamin D Whole Milk"]
            )
            await tab.get_by_role("link", name="Unit price").click()
            await expect(tab.locator("tbody a")).to_have_text(
                ["Hill Vitamin D Whole Milk", "Hill Whole Milk"]
            )
            await tab.get_by_role("link", name="Hill Vitamin D Whole Milk").click()
            await expect(tab.get_by_text("In the ingredients")).to_be_visible()

            await tab.get_by_role("link", name="List", exact=True).click()
            await tab.get_by_label("What to buy").fill("bananas\ncookies\nmilk")
            await tab.get_by_label("Tree nut").check()
            await tab.get_by_role("button", name="Put in walking order").click()
            await expect(tab.locator(".aisle")).to_have_text(["Dairy", "Aisle 09B", "Produce"])
            await check(tab)
            await tab.emulate_media(media="print")
            await expect(tab.get_by_label("What to buy")).to_be_hidden()
            await expect(tab.get_by_text("Avoiding tree nut.")).to_be_visible()


@pytest.mark.slow
async def test_markup_in_every_field_and_on_a_label_stays_text(online, load):
    escaped = html.escape(MARKUP)
    load([hit(1, escaped, 3, MARKUP, MARKUP, MARKUP, ingredients=escaped, filterTags=[MARKUP])])
    with web_server(None, online) as site:
        with signed_in(site) as http:
            http.send_form("/grocery/stores", storeNumber="74")
        async with browsing(site) as tab:
            quoted = MARKUP.replace("'", "''")
            for path, label, typed, button in (
                ("/stores", "Town, ZIP", MARKUP, "Find stores"),
                ("/sql", "Query", f"SELECT '{quoted}'", "Run"),
                ("/list", "What to buy", MARKUP, "Put in walking order"),
                ("", "Product or barcode", MARKUP, "Search"),
            ):
                await tab.goto(f"/grocery{path}")
                await tab.get_by_label(label).fill(typed)
                await tab.get_by_role("button", name=button).click()
                await tab.wait_for_url(re.compile("injected"))
                await expect(tab.get_by_label(label)).to_have_value(typed)
                await check(tab)
            await tab.get_by_role("link", name=MARKUP).click()
            await expect(tab.get_by_role("heading", name=MARKUP)).to_be_visible()
            await check(tab)


@pytest.mark.slow
async def test_a_page_finishes_a_fetch_and_shows_one_that_fails(online, wegmans):
    with web_server(None, online) as site:
        with signed_in(site) as http:
            http.send_form("/grocery/stores", storeNumber="74")
            http.post("/api/grocery", json={"tool": "clear_stores"}, headers=site.headers).raise_for_status()
            assert "Fetching the catalogue" in words(http.get("/grocery/list"))
        async with browsing(site) as tab:
            await tab.goto("/grocery/list")
            await expect(tab.get_by_label("What to buy")).to_be_visible()
            wegmans.stock(small_store()[:2])
            await tab.goto("/grocery/stores")
            await tab.get_by_role("button", name="Refresh now").click()
            await expect(tab.get_by_role("alert")).to_contain_text("keeps its catalogue of 14")
            tab.errors[:] = [error for error in tab.errors if "status of 409" not in error]


@pytest.mark.parametrize("path", ["/", "/grocery", "/grocery/list", "/grocery/sql", "/grocery/products/1"])
def test_without_a_store_each_page_says_to_choose_one(site, path):
    with signed_in(site) as http:
        assert "choose a store" in words(http.get(path)).lower()


def test_unit_prices_are_sorted_within_one_unit(http):
    found = http.get("/grocery", params={"text": "cookies", "order": "unit_price"})
    assert products(found) == ["10", "11", "8", "9", "12", "13"]


def test_a_department_a_barcode_and_protein(http):
    assert products(http.get("/grocery?department=Produce")) == ["6", "7"]
    assert products(http.get("/grocery?text=4011")) == ["6"]
    assert products(http.get("/grocery?order=protein"))[:2] == ["4", "14"]


def test_a_search_of_another_store_stays_in_that_store(site, load):
    load(small_store("108"), "108")
    with signed_in(site) as http:
        assert 'href="/grocery/products/6?storeNumber=108"' in http.get("/grocery?storeNumber=108").text


def test_long_results_are_paged_without_loss(http, load):
    load([hit(number) for number in range(60)])
    seen, address = [], "/grocery?text=oat&order=price"
    while address:
        page = http.get(address)
        seen.append(products(page))
        address = next(map(html.unescape, re.findall('rel="next" href="([^"]*)', page.text)), None)
    assert list(map(len, seen)) == [25, 25, 10]
    assert len(set().union(*seen)) == 60
    assert http.get("/grocery/sql", params={"sql": "SELECT name FROM products"}).text.count("Oat Rings") == 50


@pytest.mark.parametrize(
    ("product", "said"),
    [
        (1, "Milk In the ingredients Peanut May contain"),
        (7, "Unknown: there are no ingredients"),
        (13, "warns of allergens that it does not name"),
        (14, "Calories 90 Total Fat 0 Total Carbohydrate 5 Protein 18"),
        (20, "These numbers contradict each other"),
        (20, "Total Fat under 1"),
        (99, "This store has no such product"),
    ],
)
def test_what_a_products_page_says(http, load, product, said):
    load([*small_store(), hit(20, nutrition=panel(300, -1, 2, 0))])
    page = words(http.get(f"/grocery/products/{product}"))
    assert said in page
    assert "safe" not in page.lower()


def test_a_list_marks_an_unknown_label_and_counts_it(http):
    page = words(http.get("/grocery/list", params={"items": "onions\nbananas", "avoid peanut": "true"}))
    assert "onions Unknown $1.29 Red Onions" in page
    assert "2 products $1.50" in page
    assert "† Judged by its ingredients alone" in page


def test_a_product_is_swapped_and_a_line_added_without_scripts(http):
    asked = {"items": "2 gallons milk", "budget": "$5"}
    before = http.get("/grocery/list", params=asked)
    assert 'name="pick milk" value="4"' in before.text
    assert "$4.56 over your budget of $5.00. With cheaper choices it comes to $5.98." in words(before)
    after = words(http.get("/grocery/list", params=asked | {"pick milk": "4", "add": "2 bananas"}))
    assert "2 × Hill Vitamin D Whole Milk" in after
    assert "2 products $6.40" in after


def test_the_household_is_kept_on_its_page_and_filters_the_search(http):
    http.send_form("/grocery/household", ingredients="nutmeg, red 40", **{"avoid tree nut": "true"})
    http.send_form("/grocery/household", usual="milk", product_id="4")
    kept = words(http.send_form("/grocery/household", remove="red 40"))
    assert (
        "Tree nut Allergen Remove Nutmeg Avoided ingredient Remove Hill Vitamin D Whole Milk My milk" in kept
    )
    found = http.get("/grocery?text=cookies")
    assert sorted(products(found)) == ["11", "12", "13"]
    assert "Avoiding tree nut, nutmeg." in words(found)
    assert "3 products left out" in words(found)
    lifted = http.get(html.unescape(re.search('href="([^"]*lift=[^"]*)', found.text)[1]))
    assert len(products(lifted)) == 6
    assert "Every match is ruled out" in words(http.get("/grocery?text=marzipan"))
    assert "Not for your household: it has tree nut" in words(http.get("/grocery/products/9"))


def test_a_search_takes_the_start_of_a_word_and_a_wish_for_protein(http):
    assert products(http.get("/grocery?text=yog")) == ["14"]
    assert products(http.get("/grocery?text=high+protein+milk"))[0] == "4"


@pytest.mark.parametrize(
    ("path", "field", "typed", "said"),
    [
        ("/grocery/sql", "sql", "SELECT nmae FROM products", "no such column: nmae"),
        ("/grocery/list", "items", "milk\n" * 51, "50"),
    ],
    ids=["sql", "list"],
)
def test_a_refusal_keeps_what_was_typed(http, path, field, typed, said):
    page = http.get(path, params={field: typed})
    assert page.status_code == 400
    assert f">{typed}</textarea>" in page.text
    assert said in re.search('role="alert"[^>]*>([^<]*)', page.text)[1]


def test_each_page_of_the_demo_says_that_its_store_is_made_up():
    with demo.demo_settings() as settings:
        anyio.run(demo.fill, settings)
        with web_server(None, settings) as site, signed_in(site) as http:
            addresses = [each for each in every_page(site).values() if each.startswith("/grocery")]
            assert len(addresses) == 6
            for address in ["/", *addresses]:
                assert samples.WARNING in words(http.get(address)), address
            stores = words(http.get("/grocery/stores"))
    assert "The demo has no network" in stores
    assert "Refresh now" not in stores
    assert "Find stores" not in stores


JARGON = re.compile(r"\w_\w|[a-z][A-Z]|--|://|steward grocery|\btool|database=")


def notices(response):
    return html.unescape(" ".join(re.findall(r'class="notice (?:bad|warn)[^>]*>([^<]*)', response.text)))


def test_a_refusal_names_no_tool_argument_or_id(http, load):
    refusals = {
        "/grocery/sql?sql=SELEKT": "under Examples",
        "/grocery/sql?sql=SELECT+*+FROM+stores": "under Database",
        "/grocery/sql?sql=SELECT+qqqq+FROM+products": "Tables and columns",
        "/grocery/sql?sql=SELECT+1&database=stores": "cannot be reached",
        "/grocery/list?items=milk&diet=keto": "Diet: No product here has the tag",
        "/grocery/list?items=" + "milk,+" * 90: "Put one item on each line.",
        "/grocery/products/12_345": "no such product",
    }
    shown = [(notices(http.get(address)), said) for address, said in refusals.items()]
    catalogue = load([hit(number, ingredients="", allergensAndWarnings="") for number in range(20)])
    shown.append((notices(http.get("/grocery/list?items=oat&avoid+milk=true")), "no allergen ticked"))
    catalogue.path.write_bytes(b"damaged" * 1000)
    shown.append(
        (
            re.search('role="alert">([^<]*)', http.get("/grocery/list?items=oat").text)[1],
            "Refresh it under Store.",
        )
    )
    for notice, said in shown:
        assert said in notice
        assert not JARGON.search(notice), notice


def test_wegmans_troubles_reach_the_pages_and_the_polish_card_in_plain_words(online, wegmans):
    def card():
        home = http.get("/", headers={"Accept-Language": "pl"}).text
        return " ".join(
            re.sub("<[^>]*>", "", re.search(r'(?s)<section[^>]*"grocery">.*?</section>', home)[0]).split()
        )

    with web_server(None, online) as site, signed_in(site) as http:
        assert "choose one under store" in notices(http.get("/grocery/sql?sql=SELECT+1")).lower()
        assert "Nie wybrano sklepu" in card()
        wegmans.indexes.clear()
        shown = [notices(http.send_form("/grocery/stores", storeNumber="74"))]
        wegmans.stock([hit_v2(number, "Oat Rings", {"74": 3.49}) for number in range(3)], "products_v2")
        shown.append(notices(http.send_form("/grocery/stores", storeNumber="74")))
        wegmans.intercept = lambda request, query: Reply({"message": "bad_filter"}, 400)
        shown.append(notices(http.send_form("/grocery/stores", storeNumber="74", forceRefresh="true")))
        polish = card()
    for notice, said in zip(shown, ["lists no products", "second list", "refused to answer"], strict=True):
        assert said in notice
        assert not JARGON.search(notice), notice
    for said in ("3 produkty, pobrano", "z drugiej listy", "się nie powiodło: Wyszukiwarka Wegmans odmówiła"):
        assert said in polish


@pytest.mark.slow
async def test_a_form_that_is_sent_offline_keeps_its_text(site, http):
    async with browsing(site) as tab:
        for path, label, text, button in [
            ("/grocery/list", "What to buy", "milk\nbananas", "Put in walking order"),
            ("/grocery/sql", "Query", "SELECT 1", "Run"),
            ("/grocery/stores", "Town, ZIP", "Geneva", "Find stores"),
            ("/grocery/stores?", "Town, ZIP", "Ithaca", "Refresh now"),
        ]:
            await tab.goto(path)
            await tab.get_by_label(label).fill(text)
            await tab.context.set_offline(True)
            await tab.get_by_role("button", name=button).click()
            await expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
            await tab.context.set_offline(False)
            await tab.reload()
            await expect(tab.get_by_label(label)).to_have_value(text)
        tab.errors[:] = [error for error in tab.errors if "DISCONNECTED" not in error]
