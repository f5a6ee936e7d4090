"""Chromium drives each view against a real `steward mcp`, and the database shows what was done."""

import re
from datetime import timedelta

import pytest
from playwright.async_api import expect

from steward.core import clock
from tests.serving.views.hosts import bare_host, bundled_bridge, inspector
from tests.study.samples import pdf
from tests.support.assistant import in_process
from tests.support.browser import MARKUP, check
from tests.support.filler import photo

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture(scope="session")
def bridge(tmp_path_factory):
    return bundled_bridge(tmp_path_factory.mktemp("bridge"))


async def press(frame, name, then):
    """A button or a link, and the words that show it has worked."""
    await frame.get_by_role("button", name=name).or_(frame.get_by_role("link", name=name)).first.click()
    await expect(frame.locator("main")).to_contain_text(then)
    await expect(frame.locator("body")).not_to_have_attribute("aria-busy", "true")
    await check(frame)


async def choose(frame, name, content, media_type="text/plain"):
    await frame.locator("[type=file]").set_input_files(
        {"name": name, "mimeType": media_type, "buffer": content}
    )


async def shows_picture(frame):
    await expect(picture := frame.locator("main img")).to_have_attribute("src", re.compile("^data:"))
    await picture.evaluate("(picture) => picture.decode()")


async def test_cellar_in_the_inspector(steward, tmp_path):
    async with (
        in_process("cellar", steward.settings) as stored,
        inspector(steward, "cellar", "legacy", tmp_path) as host,
    ):

        async def wine(name):
            return await stored.call("get_wine", id=name)

        before = (await wine("Meursault"))["quantity"]
        frame = await host.show("wines", wine_type="white")
        await expect(frame.get_by_text("Barolo")).to_have_count(0)
        await press(frame, "Meursault", "Drink one")
        await press(frame, "Drink one", "Undo")
        assert (await wine("Meursault"))["quantity"] == before - 1
        await press(frame, "Undo", f"{before} bottles")
        assert (await wine("Meursault"))["quantity"] == before

        frame = await host.show("import")
        await choose(
            frame, "list.csv", f'Wine,Left over\n"{MARKUP.replace(chr(34), "")}",2\nFendant,3\n'.encode()
        )
        await frame.get_by_label("The file is").select_option("add")
        await press(frame, "Preview", "Nothing is saved yet")
        await frame.get_by_label("Left over").select_option("quantity")
        await press(frame, "Preview again", "5 bottles")
        await frame.get_by_role("button", name="Import").click()
        await expect(frame.get_by_role("button", name="Undo")).to_be_visible()
        await check(frame)
        assert (await wine("Fendant"))["quantity"] == 3

        frame = await host.show("rack", id="Under the stairs")
        await press(frame, "Fill shelf 1, row 4, column 6", "Fendant")
        await press(frame, "Put here: Fendant", "Shelf 2")
        (place,) = (await wine("Fendant"))["wine_locations"]
        assert (place["row"], place["column"]) == (4, 6)

        frame = await host.show("add")
        await choose(frame, "label.jpg", photo(), "image/jpeg")
        await press(frame, "Read the label", "Add to the cellar")
        await shows_picture(frame)
        await frame.get_by_label("Name").fill("Humagne")
        await press(frame, "Add to the cellar", "Added Humagne")
        await shows_picture(frame)
        assert (await wine("Humagne"))["has_photo"]

        await stored.call("add_wine", name="Chablis", vintage=2022)
        frame = await host.show("timeline")
        await check(frame)
        await press(frame, "Estimate", "from the wine tables")
        assert (await wine("Chablis"))["drink_window_end"]

        await check(frame := await host.show("statistics"))
        await expect(frame.get_by_role("heading", name="Statistics")).to_be_visible()


async def test_study_in_the_inspector(steward, tmp_path):
    async with (
        in_process("study", steward.settings) as stored,
        inspector(steward, "study", "modern", tmp_path) as host,
    ):
        frame = await host.show("add_files")
        await choose(
            frame, "liver.pdf", pdf([["The liver stores glycogen and makes bile."]]), "application/pdf"
        )
        await press(frame, "Upload", "liver.pdf: Added")

        frame = await host.show("page", filename="liver.pdf", quote="stores glycogen")
        await expect(frame.locator("mark")).to_have_text("stores glycogen")
        await shows_picture(frame)
        await check(frame)

        frame = await host.show("add_questions")
        await choose(frame, "paper.gift", b"What does the liver store? {=Glycogen ~Urea ~Air}\n")
        await press(frame, "Import", "Imported: 1 question")
        assert len((await stored.invoke("list_banks"))["banks"]) == 1

        frame = await host.show("today")
        await frame.get_by_label("Date of the exam").fill(str(clock.now().date() + timedelta(days=5)))
        await press(frame, "Make the plan", "days to the exam")
        await press(frame, "Mark as read", "Done")
        assert any(each["done"] for each in (await stored.call("get_today"))["read"])

        due = (await stored.call("due_cards", category="anatomy"))["due"]
        frame = await host.show("cards", category="anatomy")
        await frame.get_by_text("Show the answer").click()
        await press(frame, "Easy", f"{due - 1} cards due")
        assert (await stored.call("due_cards", category="anatomy"))["due"] == due - 1

        paper = await stored.call("take_test")
        frame = await host.show("test", id=paper["id"])
        await check(frame)
        await frame.get_by_role("radio").first.check()
        await press(frame, "Check my answers", f"of {len(paper['questions'])} right")
        assert len((await stored.call("get_result", id=paper["id"]))["scores"]) == 2


async def test_grocery_in_the_inspector(steward, tmp_path):
    async with (
        in_process("grocery", steward.settings) as stored,
        inspector(steward, "grocery", "modern", tmp_path) as host,
    ):
        asked = {"items": ["milk", "2 lb apples", MARKUP], "avoid": ["peanut"]}
        found = await stored.call("find_products", **asked)
        frame = await host.show("basket", **asked)
        await expect(frame.locator(".total")).to_contain_text(f"${found['basket']['total']:.2f}")
        await frame.get_by_role("checkbox", name="apples").check()

        milk = frame.locator(".stop", has=frame.locator("[data-tick=milk]"))
        await milk.locator("summary").first.click()
        other = next(each for each in found["items"] if each["item"] == "milk")["matches"][1]
        await milk.get_by_role("button", name=f"Take {other['name']}").first.click()
        await expect(milk.locator("summary").first).to_contain_text(other["name"])
        await expect(frame.get_by_role("checkbox", name="apples")).to_be_checked()
        await check(frame)

        await press(frame, "Household", "Nothing is kept yet")
        await frame.get_by_label("Sesame").check()
        await frame.locator("form[method=post] button.primary").click()
        await expect(frame.get_by_role("button", name="Remove sesame")).to_be_visible()
        assert "sesame" in str(await stored.call("find_products", items=["milk"]))

        frame = await host.show("label", product_id=other["product_id"])
        await expect(frame.get_by_role("heading", level=1)).to_contain_text(other["name"])
        await check(frame)


async def test_cards_and_a_test_by_keyboard_in_a_narrow_frame_without_forms(steward, bridge):
    async with in_process("study", steward.settings) as stored, bare_host(steward, "study", bridge) as host:
        due = await stored.call("due_cards")
        frame = await host.show("cards", theme="dark", locale="pl-PL")
        assert await frame.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
        await check(frame)
        await frame.get_by_text("Pokaż odpowiedź").focus()
        for card in due["cards"][:2]:
            await expect(frame.locator(".front")).to_have_text(card["questionText"])
            await host.tab.keyboard.press("Space")
            await expect(frame.locator(".back")).to_be_focused()
            await host.tab.keyboard.press("4")
            await host.has_heard(f"Graded a card easy: {card['questionText']}")
        assert (await stored.call("due_cards"))["due"] == due["due"] - 2

        paper = await stored.call("take_test")
        frame = await host.show("test", {"id": paper["id"]})
        await press(frame, "Full screen", paper["title"])
        await expect(frame.get_by_role("button", name="Leave full screen")).to_be_visible()
        await press(frame, "Check my answers", "Skipped")
        await host.has_heard(f"0 of {len(paper['questions'])} right")
        await frame.get_by_role("button", name="Explain this").first.click()
        await host.has_heard(f"Explain this question, which I missed: {paper['questions'][0]['question']}")
        await press(frame, "heart.md", "Page 1 of")
        await expect(frame.locator("mark").first).to_be_visible()
        await press(frame, "Go back", "Skipped")


async def test_a_form_keeps_what_was_typed_and_markup_stays_text(steward, bridge):
    async with in_process("cellar", steward.settings) as stored, bare_host(steward, "cellar", bridge) as host:
        frame = await host.show(None)
        await press(frame, "Add a wine", "From a sentence")
        await press(frame, "type it in", "Only the name is needed")
        await frame.get_by_label("Name").fill(MARKUP)
        await frame.get_by_label("Price each").fill(MARKUP)
        await press(frame, "Add to the cellar", "Price each:")
        await frame.get_by_label("Price each").fill("12")

        host.is_reachable = False
        await press(frame, "Add to the cellar", "What you typed is still here")
        host.is_reachable = True
        await press(frame, "Racks", "Under the stairs")
        await press(frame, "Go back", "Only the name is needed")
        await frame.get_by_label("Name").press("Enter")
        await expect(frame.get_by_role("heading", level=1)).to_contain_text(MARKUP)
        await check(frame)
        await host.has_heard(f"Added {MARKUP}")
        assert (await stored.call("list_wines", search="injected"))["total"] == 1

        frame = await host.show("rack", {"id": "Under the stairs"})
        await press(frame, "Delete this rack", "Its bottles stay in stock")
        await press(frame, "Cancel", "Shelf 1")
        assert len((await stored.call("list_cellars"))["cellars"]) == 1


async def test_an_old_chat_reopens_a_basket_with_its_ticks(steward, bridge):
    async with bare_host(steward, "grocery", bridge) as host:
        frame = await host.show("basket", asked := {"items": ["milk", "eggs"]})
        await frame.get_by_role("checkbox", name="eggs").first.check()
        await host.has_heard("Ticked: eggs.")
        await frame.get_by_label("Add a line").fill("bread")
        await press(frame, "Add", "3 products")
        await host.has_heard("bread: ")
        await press(frame, "Household", "Nothing is kept yet")
        await press(frame, "List", "3 products")
        await host.tab.wait_for_function("heard.state?.address.includes('bread')")

        frame = await host.show("basket", asked, viewState=await host.tab.evaluate("heard.state"))
        await expect(frame.locator(".total")).to_contain_text("3 products")
        await expect(frame.get_by_role("checkbox", name="eggs").first).to_be_checked()
