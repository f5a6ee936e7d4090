import json
import threading

import pytest
from playwright.async_api import expect

from tests.study.samples import HEART, MITRAL, written
from tests.support.browser import MARKUP, WIDTHS, browsing, check, signed_in
from tests.support.model import scripted_model
from tests.support.web import web_server

pytestmark = pytest.mark.slow

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


async def follow(tab, name, heading, role="link"):
    await tab.get_by_role(role, name=name).first.click()
    await expect(tab.get_by_role("heading", name=heading, level=1).first).to_be_visible()
    await tab.wait_for_load_state()


@pytest.mark.parametrize("width", WIDTHS)
async def test_from_a_dropped_file_to_a_cited_answer_a_test_and_cards(site, width):
    async with browsing(site, width) as tab:
        await tab.goto("/study")
        await follow(tab, "Add materials", "Materials")
        await tab.evaluate(DROP, ["heart.md", HEART])
        await expect(tab.get_by_role("link", name="heart.md")).to_be_visible()
        await expect(tab.get_by_text("Added")).to_be_visible()

        await follow(tab, "Notebook", "Notebook")
        line = tab.get_by_role("combobox")
        await line.fill("@hea")
        await expect(tab.get_by_role("option", name="@heart.md")).to_be_visible()
        await line.press("Enter")
        await expect(line).to_have_value("@heart.md ")
        await line.fill("@heart.md where does the mitral valve lie? /fiszka 2 + /")
        await expect(tab.get_by_role("option", name="/utworz")).to_be_visible()
        await check(tab)
        for key in ("ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp", "Tab"):
            await line.press(key)
        await expect(tab.locator(".composer .badge")).to_have_text(["@heart.md", "/flashcards", "/utworz"])
        await line.press("Enter")
        await expect(tab.get_by_role("link", name="Test: 4 questions")).to_be_visible()

        await tab.reload()
        await expect(tab.get_by_text("Continue conversation")).to_be_visible()
        await follow(tab, "[1]", "heart.md")
        await expect(tab.locator("mark")).to_have_text(MITRAL)

        await follow(tab, "History", "History")
        await follow(tab, "Take the test", "mitral")
        await tab.get_by_role("group", name="between the left atrium").get_by_label("mitral valve").check()
        await follow(tab, "Check my answers", "1 of 4 right", "button")
        await check(tab)

        await follow(tab, "Cards", "Cards")
        await expect(tab.get_by_role("button", name="Easy")).to_be_hidden()
        await tab.keyboard.press("Space")
        await expect(tab.get_by_role("button", name="Easy")).to_be_visible()
        await check(tab)
        await tab.keyboard.press("4")
        await expect(tab.get_by_text("1 card due")).to_be_visible()


async def test_a_models_answer_streams_after_a_retry_and_is_context_for_the_next(settings):
    seen = threading.Event()

    def questions(_request):
        seen.wait()
        return {"questions": [written(number) for number in range(3)]}

    async def time_out(route):
        if route.request.post_data_json["tool"] != "ask":
            await route.fallback()
            return
        error = {"code": "TIMEOUT", "message": "To trwało zbyt długo."}
        await route.fulfill(
            content_type="text/event-stream", body=f"data: {json.dumps({'error': error})}\n\n"
        )

    answer = "It lies between the left atrium and ventricle [1]."
    with (
        scripted_model(settings, answer, questions, answer) as model,
        web_server(None, model.settings) as site,
    ):
        with signed_in(site) as http:
            http.send_form("/study/materials/paste", title="heart", text=HEART)
        try:
            async with browsing(site, locale="pl-PL") as tab:
                await tab.goto("/study")
                await tab.route("**/api/study", time_out)
                await tab.get_by_role("combobox").fill("@heart.md where is the mitral valve? /utworz 3")
                await tab.get_by_role("button", name="Zapytaj").click()
                await expect(tab.get_by_text("To trwało zbyt długo.")).to_be_visible()
                await tab.unroute("**/api/study")
                await tab.get_by_role("button", name="Spróbuj ponownie").click()
                await expect(tab.get_by_text("Tworzę pytania testowe…")).to_be_visible()
                await expect(tab.get_by_text(answer)).to_be_visible()
                seen.set()
                await expect(tab.get_by_role("link", name="Test: 3 pytania")).to_be_visible()
                await tab.get_by_role("combobox").fill("And the aortic valve?")
                await tab.get_by_role("button", name="Zapytaj").click()
                await expect(tab.get_by_role("link", name="[1]")).to_have_count(2)
        finally:
            seen.set()
    assert "user: @heart.md where is the mitral valve?" in model.prompts[-1]


async def test_markup_stays_text(site):
    note = f"# {MARKUP}\n\nOsmosis is the passage of water through a membrane {MARKUP} toward salt."
    heading = MARKUP.replace("&amp;", "&")  # In Markdown, an entity stands for its character.
    async with browsing(site) as tab:
        await tab.goto("/study/materials")
        await tab.get_by_label("Category").first.fill(MARKUP)
        await tab.evaluate(DROP, ["<img src=x>.md", HEART])
        await expect(tab.get_by_role("link", name="<img src=x>.md")).to_be_visible()
        await check(tab)
        await tab.get_by_text("Paste notes as text").click()
        for name, text in {"title": MARKUP, "category": MARKUP, "text": note}.items():
            await tab.locator(f"details [name={name}]").fill(text)
        await tab.get_by_role("button", name="Save").click()
        await expect(tab.get_by_text("Saved.")).to_be_visible()
        await tab.get_by_label("Search your materials").fill(MARKUP)
        await follow(tab, "Search", "Search", "button")
        await expect(tab.get_by_role("heading", name=heading)).to_be_visible()
        await follow(tab, "page 1", ".md")
        await expect(tab.locator("mark")).to_contain_text("<img src=x onerror=alert(1)>")
        await check(tab)

        await follow(tab, "Notebook", "Notebook")
        await tab.get_by_role("combobox").fill("@<img")
        await tab.get_by_role("option", name="<img src=x>.md").click()
        await tab.keyboard.insert_text("/fiszka 1")
        await tab.get_by_role("button", name="Ask").click()
        await expect(tab.get_by_role("link", name="Flashcards: 1 card")).to_be_visible()
        await tab.get_by_role("combobox").fill(f"osmosis {MARKUP}")
        await tab.get_by_role("button", name="Ask").click()
        await expect(tab.get_by_role("link", name="[1]")).to_be_visible()
        await check(tab)
        await tab.get_by_role("button", name="New note").click()
        await expect(tab.get_by_label("Your note")).to_be_focused()
        await tab.get_by_label("Your note").fill(MARKUP)
        await tab.get_by_role("button", name="Save").click()
        await expect(tab.get_by_text("Edit", exact=True)).to_be_visible()
        await tab.get_by_role("button", name="Move up").click()
        await expect(tab.get_by_role("article", name="1 · Note")).to_contain_text("<b id=injected>")
        await expect(tab.get_by_text(f"osmosis {MARKUP}")).to_be_visible()

        await follow(tab, "Cards", "Cards")
        await tab.get_by_text("Show the answer").click()
        await tab.get_by_text("Correct this card").click()
        for name in ("questionText", "answerText"):
            await tab.locator(f"[name={name}]").fill(MARKUP)
        await tab.get_by_role("button", name="Save").click()
        await expect(tab.get_by_role("heading", name=MARKUP)).to_be_visible()
        await check(tab)
