"""The pages in Chromium."""

import io

import pytest
from PIL import Image
from playwright.async_api import expect

from tests.support.browser import MARKUP, WIDTHS, browsing, check
from tests.support.model import scripted_model
from tests.support.web import web_server

pytestmark = pytest.mark.slow


async def press(tab, name, then, role="button"):
    await tab.get_by_role(role, name=name, exact=True).first.click()
    await expect(tab.get_by_text(then).first).to_be_visible()
    await tab.wait_for_load_state()


async def choose(tab, name, content):
    await tab.locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})


def stock(site):
    wines = site.post("cellar", "list_wines").json()["data"]["wines"]
    return {wine["label"]: wine["quantity"] for wine in wines}


@pytest.mark.parametrize("width", WIDTHS)
async def test_a_wine_is_added_racked_found_drunk_and_brought_back(site, width):
    async with browsing(site, width) as tab:
        await tab.goto("/cellar")
        await press(tab, "Add a wine", "From a sentence", "link")
        await tab.get_by_label("What did you buy?").fill("Six 2016 Barolo Cannubi at CHF 68")
        await press(tab, "Read the sentence", "Is this right?")
        await expect(tab.get_by_label("Grapes")).to_have_value("Nebbiolo")
        await check(tab)
        await press(tab, "Add to the cellar", "Added 2016 Barolo Cannubi: 6 bottles in stock.")

        await press(tab, "Racks", "No rack yet", "link")
        for label, value in {"Name": "Home", "Shelves": "1", "Rows": "2", "Columns": "14"}.items():
            await tab.get_by_label(label, exact=True).fill(value)
        await press(tab, "Create", "room for 28 more")
        await press(tab, "Fill shelf 1, row 2, column 3", "Fill a slot", "link")
        await press(tab, "Put here: 2016 Barolo Cannubi", "room for 27 more")
        await check(tab)

        await press(tab, "Pairing", "for dinner?", "link")
        await press(tab, "Mushroom risotto", "is a classic", "link")
        await check(tab)

        await press(tab, "Wines", "Your cellar", "link")
        await tab.get_by_label("Search").fill("cannubbi")
        await press(tab, "Search", "Read 'cannubbi' as 'cannubi'")
        await press(tab, "Barolo Cannubi 2016", "Tasting notes", "link")
        await press(
            tab,
            "Drink from Home, shelf 1, row 2, column 3",
            "Take 1 from Home, shelf 1, row 2, column 3. 5 in stock.",
        )
        await press(tab, "Undo", "Undone: Booked 1 bottle")
        await expect(tab.get_by_text("6 bottles", exact=True)).to_be_visible()

        await press(tab, "Import", "Import and export", "link")
        sheet = b"Wine;Vintage;Bottles\nBarolo Cannubi;2016;4\nChablis;2021;3\nRioja;soon;1\n"
        await choose(tab, "mine.csv", sheet)
        await press(tab, "Preview", "Line 4 (Rioja)")
        await check(tab)
        await press(tab, "Import", "Imported 1 new wine: 3 bottles in, 2 out.")


async def test_markup_in_every_text_field_stays_text(site):
    site.post("cellar", "add_cellar", name=MARKUP)

    async def fill(form, *names):
        for name in names:
            await tab.locator(f"form[action$='{form}'] [name={name}]:not([type=hidden])").fill(MARKUP)

    async with browsing(site) as tab:
        await tab.goto("/cellar/add")
        await tab.get_by_label("What did you buy?").fill(f"Barolo 2016 {MARKUP}")
        await press(tab, "Read the sentence", "Is this right?")
        texts = ("name", "winery", "grapes", "region", "country", "food_pairings", "photo_url", "notes")
        await fill("details", *texts, "bottle_size", "price", "currency", "vintage")
        await press(tab, "Add to the cellar", "is not a price")
        await expect(tab.get_by_label("Price each")).to_have_value(MARKUP)
        await check(tab)
        for label in ("Size", "Price each", "Currency", "Vintage"):
            await tab.get_by_label(label).first.fill("")
        await press(tab, "Add to the cellar", f"Added {MARKUP}")

        for summary, form, names, button, outcome in [
            ("Add a note", "notes", ["notes"], "Save the note", "Noted."),
            ("Bought more", "in", ["merchant"], "Book in", "2 in stock."),
            ("Take bottles out", "out", ["notes", "company"], "Book out", "1 in stock."),
            ("Place or move bottles", "places", ["cellar", "bin"], "Place", "Moved 1 bottle."),
        ]:
            await tab.get_by_text(summary).click()
            await fill(form, *names)
            await press(tab, button, outcome)
        await check(tab)

        await press(tab, MARKUP, "Rename or resize", "link")
        await expect(tab.get_by_role("heading", name=MARKUP)).to_be_visible()
        for path in (
            "/",
            "/cellar",
            "/cellar/racks",
            "/cellar/timeline",
            "/cellar/diary",
            "/cellar/statistics",
            "/cellar/statistics/report",
            "/cellar/history",
        ):
            await tab.goto(path)
            await expect(tab.get_by_text(MARKUP).first).to_be_visible()
            assert await tab.locator("#injected").count() == 0
            assert await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


async def test_back_and_reload_after_a_sentence_send_nothing_and_lose_nothing(site):
    async with browsing(site) as tab:
        posts = []
        tab.on("request", lambda request: request.method == "POST" and posts.append(request.url))
        await tab.goto("/cellar/add")
        await tab.get_by_label("What did you buy?").fill("Six 2016 Barolo Cannubi at CHF 68")
        await press(tab, "Read the sentence", "Is this right?")
        await tab.get_by_label("Notes").fill("From Anna")
        await tab.reload()
        await expect(tab.get_by_label("Notes")).to_have_value("From Anna")
        await tab.go_back()
        await expect(tab.get_by_label("What did you buy?")).to_be_visible()
        await tab.go_forward()
        await expect(tab.get_by_label("Notes")).to_have_value("From Anna")
        await press(tab, "Add to the cellar", "Added 2016 Barolo Cannubi")
        await tab.reload()
        await expect(tab.get_by_text("From Anna")).to_be_visible()
        await tab.go_back()
        await expect(tab.get_by_label("What did you buy?")).to_be_visible()
    assert (len(posts), stock(site)) == (2, {"2016 Barolo Cannubi": 6})


async def test_a_labels_photo_outlives_a_refusal_and_a_reload(settings):
    Image.effect_noise((1200, 1600), 60).save(photo := io.BytesIO(), "JPEG")
    with (
        scripted_model(settings, {"name": "Barolo", "winery": "Rossi", "vintage": 2016}) as model,
        web_server(None, model.settings) as site,
    ):
        async with browsing(site) as tab:
            await tab.goto("/cellar/add")
            await choose(tab, "label.jpg", b"No picture")
            await press(tab, "Read the label", "That is no picture")
            await choose(tab, "label.jpg", photo.getvalue())
            await press(tab, "Read the label", "Is this right?")
            await tab.get_by_label("Drink until").fill("1999")
            await press(tab, "Add to the cellar", "Drink until: The window cannot close in 1999")
            await tab.reload()
            await expect(tab.get_by_label("Drink until")).to_have_value("1999")
            await tab.get_by_label("Drink until").fill("2050")
            await press(tab, "Add to the cellar", "Added 2016 Rossi Barolo")
            await expect(tab.get_by_alt_text("Its label")).to_have_js_property("naturalWidth", 1200)
    assert len(model.requests) == 1


async def test_a_file_is_chosen_once_however_many_questions_it_raises(site):
    sheet = "Wine;Winery;Price;Bought\nRegent;Winnica Płochockich;1.250;03/04/2020\nRioja;;lots;\n"
    async with browsing(site) as tab:
        await tab.goto("/cellar/import")
        await choose(tab, "moje.csv", sheet.encode("cp1250"))
        await press(tab, "Preview", "Decimal mark: Line 2: 1.250 could be")
        await tab.get_by_label("Decimal mark").select_option(",")
        await press(tab, "Preview", "Dates: Line 2: 03/04/2020 could be")
        await tab.get_by_label("Dates").select_option("dmy")
        await press(tab, "Preview", "The file is not Unicode, so it was read as")
        await tab.get_by_label("Encoding").select_option("utf-8")
        await press(tab, "Preview again", "Encoding: Line 2")
        await tab.get_by_label("Encoding").select_option("cp1250")
        await press(tab, "Preview again", "Płochockich")
        await expect(tab.get_by_text("The file is not Unicode")).to_have_count(0)
        await tab.reload()
        await expect(tab.get_by_text("Płochockich").first).to_be_visible()
        await check(tab)
        await press(tab, "Import", "Imported 2 new wines")
        await expect(tab.locator(".notice.warn")).to_contain_text("1 warning.")
        await expect(tab.get_by_text("CHF 1,250")).to_be_visible()
    assert stock(site) == {"Winnica Płochockich Regent": 1, "Rioja": 1}


async def test_a_form_sent_offline_keeps_its_text_and_is_saved_once(site):
    async with browsing(site) as tab:
        await tab.goto("/cellar/add/details")
        await tab.get_by_label("Name", exact=True).fill("Chablis")
        await tab.context.set_offline(True)
        await press(tab, "Add to the cellar", "The server cannot be reached")
        await expect(tab.locator(".notice.good")).to_have_count(0)
        await tab.context.set_offline(False)
        await press(tab, "Add to the cellar", "Added Chablis")
        tab.errors[:] = [error for error in tab.errors if "ERR_INTERNET_DISCONNECTED" not in error]
    assert stock(site) == {"Chablis": 1}


async def test_starting_again_leaves_the_form_that_answered_a_sentence(site):
    async with browsing(site) as tab:
        await tab.goto("/cellar/add")
        await tab.get_by_label("What did you buy?").fill("Six 2016 Barolo Cannubi at CHF 68")
        await press(tab, "Read the sentence", "Is this right?")
        await press(tab, "Start again", "From a sentence", "link")
        await tab.reload()
        await expect(tab.get_by_label("What did you buy?")).to_be_visible()
