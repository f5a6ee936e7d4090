"""From a bank and a date to a finished day, in Chromium at 320 px."""

import json
from datetime import timedelta

import pytest
from playwright.async_api import expect

from steward.core import clock
from tests.study.library.test_pictures import with_a_figure
from tests.study.samples import bank
from tests.support.browser import browsing, check, signed_in

pytestmark = pytest.mark.slow

ASKED = {"Which vessel leaves the left ventricle?": ["*The aorta", "The vena cava"], "No key?": ["Yes", "No"]}


async def test_a_day_from_the_import_to_the_marked_page(site):
    with signed_in(site) as http:
        http.send_form("/study/materials/upload", {"files": ("heart.pdf", with_a_figure())})
        http.send_form("/study/cards/deck", questionText="What filters blood?", answerText="The spleen")
    async with browsing(site) as tab:
        await tab.set_viewport_size({"width": 320, "height": 700})

        async def press(name, then, role="button"):
            await tab.get_by_role(role, name=name).first.click()
            await expect(tab.get_by_text(then).first).to_be_visible()
            await check(tab)

        await tab.goto("/study/questions")
        file = {
            "name": "bank.json",
            "mimeType": "application/json",
            "buffer": json.dumps(bank(ASKED)).encode(),
        }
        await tab.locator("[name=file]").set_input_files(file)
        await press("Import", "No answer is marked as right.")
        with signed_in(site) as http:
            http.post(
                "/api/study", json={"tool": "link_items"}, headers={"X-CSRF-Token": http.csrf}
            ).raise_for_status()
        await press("Plan for an exam", "Date of the exam", "link")
        await tab.get_by_label("Date of the exam").fill(str(clock.now().date() + timedelta(days=2)))
        await press("Make the plan", "to the exam")
        await press("Mark as read", "Done")
        await press("1 card", "What filters blood?", "link")

        other = await tab.context.new_page()
        await other.goto(tab.url)
        for each, rating, outcome in (
            (tab, "Good", "cards are done"),
            (other, "Again", "The first grade stands."),
        ):
            await each.bring_to_front()
            await each.get_by_text("Show the answer").click()
            await each.get_by_role("button", name=rating).click()
            await expect(each.get_by_text(outcome)).to_be_visible()
        await other.close()

        await press("Back to today", "Practise", "link")
        await press("1 question", "Check my answers")
        await tab.get_by_label("The vena cava").check()
        await press("Check my answers", "Found by search")
        await press("heart.pdf, page 2", "Page 2 of 2", "link")
        assert await tab.locator("img.picture").evaluate("picture => picture.naturalHeight") == 1600
        await tab.goto("/study/today")
        await expect(tab.get_by_text("With 1 that you missed")).to_be_visible()
        await press("Mock exam", "You have 1 minute")
        await expect(tab.get_by_role("timer")).to_contain_text("0:5")
        await tab.goto("/study/cards/deck")
        await tab.get_by_text("Correct this card").click()
        await tab.get_by_role("listitem").get_by_label("Back").fill("The spleen and the liver")
        await press("Save", "Saved.")
        await expect(tab.get_by_role("listitem").get_by_role("paragraph").last).to_have_text(
            "The spleen and the liver"
        )
