"""What is typed outlives a reload, a redraw, a lost network and a lost sign-in, and is sent only once."""

import pytest
from playwright.async_api import expect

from tests.study.samples import HEART, KRAZENIE
from tests.support.browser import browsing, signed_in

pytestmark = pytest.mark.slow

QUESTION = "@heart.md where does the mitral valve lie?"


@pytest.fixture
async def tab(site):
    with signed_in(site) as http:
        http.send_form("/study/materials/paste", title="heart", text=HEART)
    async with browsing(site) as tab:
        yield tab


def forgive(tab, *faults):
    tab.errors[:] = [each for each in tab.errors if not any(fault in each for fault in faults)]


async def test_a_line_is_kept_until_the_server_has_it(tab, site):
    await tab.goto("/study")
    line = tab.get_by_role("combobox", include_hidden=True)
    await line.fill("@hea")
    await tab.get_by_role("option", name="@heart.md").click()
    await tab.reload()
    await expect(line).to_have_value("@heart.md ")

    await line.fill(QUESTION)
    await tab.context.set_offline(True)
    await tab.get_by_role("button", name="Ask").click()
    await expect(tab.get_by_text("The server cannot be reached")).to_be_visible()
    await expect(line).to_have_value(QUESTION)
    await tab.context.set_offline(False)

    await tab.context.clear_cookies()
    await tab.get_by_role("button", name="Try again").click()
    await expect(tab.get_by_text("You are signed out")).to_have_count(1)
    await tab.get_by_role("link", name="Sign in").click()
    await tab.locator("input[name=token]").fill(site.token)
    await tab.locator("input[name=token]").press("Enter")
    await expect(line).to_have_value(QUESTION)

    await tab.get_by_role("button", name="Ask").click()
    await expect(tab.get_by_role("link", name="[1]")).to_be_visible()
    await expect(tab.get_by_text("It has not been sent")).to_have_count(0)
    await tab.reload()
    await expect(tab.get_by_text("Continue conversation")).to_be_visible()
    await expect(line).to_have_value("")
    await expect(tab.get_by_text("It has not been sent")).to_have_count(0)
    forgive(tab, "ERR_INTERNET_DISCONNECTED", "status of 401")


async def test_back_and_reload_after_a_score_send_nothing(tab, site):
    with signed_in(site) as http:
        http.send_form("/study/cells/a/ask", input="@heart /quiz")
    await tab.goto("/study")
    await tab.get_by_role("link", name="Take the test").click()
    await tab.get_by_role("radio").first.check()
    posts = []
    tab.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    score = tab.get_by_role("heading", name="of 3 right")
    await tab.get_by_role("button", name="Check my answers").click()
    await expect(score).to_be_visible()
    await tab.reload()
    await expect(score).to_be_visible()
    await tab.get_by_role("link", name="Gaps").last.click()
    await expect(tab.get_by_role("heading", name="Gaps")).to_be_visible()
    await tab.go_back()
    await expect(score).to_be_visible()
    await tab.go_back()
    await expect(tab.get_by_role("button", name="Check my answers")).to_be_visible()
    assert len(posts) == 1


async def test_drafts_outlive_the_uploads_that_redraw_the_list_and_mend_an_encoding(tab):
    await tab.goto("/study/materials")
    await tab.get_by_label("Search your materials").fill("half a thought")
    await tab.get_by_text("Paste notes as text").click()
    await tab.locator("[name=text]").fill("Notes that are not saved yet")
    file = {"name": "serce.txt", "mimeType": "text/plain", "buffer": KRAZENIE.encode("iso8859-2", "ignore")}
    await tab.locator("[name=files]").set_input_files(file)
    await expect(tab.locator("#uploads .badge.warn")).to_have_text("Added")
    await expect(tab.get_by_text("If letters look wrong, choose another encoding.")).to_be_visible()
    await expect(tab.get_by_role("link", name="serce.txt")).to_be_visible()
    await expect(tab.get_by_label("Search your materials")).to_have_value("half a thought")

    await tab.locator("[name=encoding]").select_option("iso8859-2")
    await tab.locator("[name=files]").set_input_files(file)
    await expect(tab.locator("#uploads .badge.good")).to_have_text("Replaced")
    await tab.reload()
    await expect(tab.locator("[name=text]")).to_have_value("Notes that are not saved yet")
    await expect(tab.locator("[name=encoding]")).to_have_value("")
    await tab.get_by_role("link", name="serce.txt").click()
    await expect(tab.get_by_text("Układ krążenia")).to_be_visible()


async def ask(tab, line):
    await tab.get_by_role("combobox").first.fill(line)
    await tab.get_by_role("button", name="Ask").first.click()


async def test_a_line_that_made_a_plan_is_not_kept_as_unsent(tab):
    await tab.goto("/study")
    await ask(tab, "/planuj in 10 days")
    await expect(tab.get_by_text("the exam is on")).to_be_visible()
    await expect(tab.get_by_role("combobox")).to_have_value("")


async def test_two_tabs_keep_both_answers_and_both_notes(tab):
    other = await tab.context.new_page()
    await tab.goto("/study")
    await other.goto(tab.url)
    for each, line in ((tab, QUESTION), (other, "What is systole?")):
        await ask(each, line)
        await expect(each.get_by_role("link", name="[1]")).to_be_visible()
    await tab.get_by_role("button", name="New note").click()
    await expect(tab.locator(".cell")).to_have_count(3)
    await other.reload()
    for each, note in ((tab, "First thought"), (other, "Second thought")):
        await each.get_by_label("Your note").fill(note)
        await each.get_by_role("button", name="Save").click()
        await expect(each.locator(".document", has_text=note)).to_be_visible()
    await expect(other.get_by_text("changed in another tab")).to_be_visible()
    await expect(other.locator(".document", has_text="First thought")).to_be_visible()


async def test_the_earlier_turn_outlives_going_back(tab):
    await tab.goto("/study")
    await ask(tab, QUESTION)
    await expect(tab.get_by_role("link", name="[1]")).to_be_visible()
    await ask(tab, "What is systole?")
    await expect(tab.get_by_text("Kept only in this tab")).to_be_visible()
    await tab.get_by_role("link", name="[1]").last.click()
    await tab.go_back()
    await expect(tab.locator(".exchange > .heading")).to_have_text([QUESTION, "What is systole?"])


async def test_a_new_cell_leaves_a_running_answer_alone(tab):
    held = []
    await tab.route("**/api/study", lambda route: held.append(route))
    await tab.goto("/study")
    await ask(tab, "What is systole?")
    await tab.get_by_role("button", name="New question").click()
    await expect(tab.locator(".cell")).to_have_count(2)
    await held[0].continue_()
    await expect(tab.get_by_role("link", name="[1]")).to_be_visible()
