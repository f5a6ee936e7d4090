"""The pages in Chromium."""

import pytest
from playwright.async_api import expect

from tests.support.browser import MARKUP, WIDTHS, browsing, check

pytestmark = pytest.mark.slow


async def press(tab, name, then, role="button"):
    async with tab.expect_navigation():
        await tab.get_by_role(role, name=name, exact=True).first.click()
    await expect(tab.get_by_text(then).first).to_be_visible()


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
        await press(tab, "Drink one", "Take 1 from Home, shelf 1, row 2, column 3. 5 in stock.")
        await press(tab, "Undo", "Undone: Booked 1 bottle")
        await expect(tab.get_by_text("6 bottles", exact=True)).to_be_visible()

        await press(tab, "Import", "Import and export", "link")
        sheet = b"Wine;Vintage;Bottles\nBarolo Cannubi;2016;4\nChablis;2021;3\nRioja;soon;1\n"
        await tab.locator("[type=file]").set_input_files(
            {"name": "mine.csv", "mimeType": "text/csv", "buffer": sheet}
        )
        await press(tab, "Preview", "Line 4 (Rioja)")
        await check(tab)
        await press(tab, "Import", "Imported 1 new wine: 3 bottles in, 2 out.")


async def test_markup_in_every_text_field_stays_text(site):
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
            ("Bought more", "in", ["notes"], "Book in", "2 in stock."),
            ("Take bottles out", "out", ["notes"], "Book out", "1 in stock."),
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
            "/cellar/statistics",
            "/cellar/history",
        ):
            await tab.goto(path)
            await expect(tab.get_by_text(MARKUP).first).to_be_visible()
            assert await tab.locator("#injected").count() == 0
            assert await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
