"""The shell's promise for every form: nothing typed is lost, and nothing is sent twice."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser import browsing, check, signed_in
from tests.support.web import token_for

pytestmark = pytest.mark.slow

PURPOSE = "What is the new token for?"


@pytest.fixture
async def tab(site):
    async with browsing(site) as tab:
        await tab.goto("/settings")
        await tab.get_by_label(PURPOSE).fill("Zoë's laptop")
        yield tab
        tab.errors[:] = [error for error in tab.errors if "Failed to load resource" not in error]


async def send(tab):
    await tab.get_by_role("button", name="Make a token").click()


def tokens_made(site):
    with signed_in(site) as http:
        return http.get("/settings").text.count("Zoë")


async def test_with_no_network_the_text_stays_and_can_be_sent_later(tab, site):
    await tab.context.set_offline(True)
    await send(tab)
    await expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    await expect(tab.get_by_label(PURPOSE)).to_have_value("Zoë's laptop")
    await check(tab)
    await tab.context.set_offline(False)
    await send(tab)
    await expect(tab.get_by_role("heading", name="Your new token")).to_be_visible()
    assert tokens_made(site) == 1


async def test_a_search_with_no_network_stays_too(tab):
    await tab.goto("/device")
    await tab.get_by_role("textbox").fill("BCDF-GHJK")
    await tab.context.set_offline(True)
    await tab.get_by_role("button", name="Go on").click()
    await expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    await expect(tab.get_by_role("textbox")).to_have_value("BCDF-GHJK")


async def test_signing_in_again_returns_to_the_text(tab, site):
    await tab.context.clear_cookies()
    await send(tab)
    await tab.get_by_role("link", name="Sign in").click()
    await tab.get_by_label("Token or link").fill(site.token)
    await tab.get_by_role("button", name="Use it").click()
    await expect(tab.get_by_label(PURPOSE)).to_have_value("Zoë's laptop")
    await expect(tab.get_by_role("status")).to_contain_text("It has not been sent")
    await send(tab)
    await expect(tab.get_by_role("heading", name="Your new token")).to_be_visible()


async def test_a_sign_in_in_another_tab_counts_only_if_it_is_the_same_users(tab, site, settings, stranger):
    await tab.context.request.post("/sign-in", form={"token": token_for(settings, stranger.id)})
    await send(tab)
    await expect(tab.get_by_role("status")).to_contain_text("You are signed out")
    await tab.context.request.post("/sign-in", form={"token": site.token})
    await send(tab)
    await expect(tab.get_by_role("heading", name="Your new token")).to_be_visible()
    assert tokens_made(site) == 1


async def test_a_draft_outlives_another_forms_saving_and_can_be_discarded(tab):
    await tab.get_by_label("New password").fill("never kept anywhere")
    await tab.get_by_label("Currency").fill("EUR")
    await tab.get_by_role("button", name="Save preferences").click()
    await expect(tab.get_by_text("Saved.", exact=True)).to_be_visible()
    assert tab.url.endswith("/settings")
    await expect(tab.get_by_label(PURPOSE)).to_have_value("Zoë's laptop")
    assert "never kept" not in await tab.evaluate("JSON.stringify(sessionStorage)")
    await tab.get_by_role("button", name="Discard it").click()
    await tab.reload()
    await expect(tab.get_by_label(PURPOSE)).to_have_value("")


async def test_back_and_reload_send_nothing_again_and_show_no_secret(tab, site):
    await send(tab)
    await expect(tab.get_by_role("heading", name="Your new token")).to_be_visible()
    await tab.get_by_role("link", name="Home").click()
    await expect(tab.get_by_role("heading", name="Today")).to_be_visible()
    await tab.go_back()
    await tab.reload()
    await expect(tab.get_by_role("heading", name="Settings")).to_be_visible()
    await expect(tab.get_by_role("heading", name="Your new token")).to_be_hidden()
    assert tokens_made(site) == 1


async def lose_the_answer(route):
    await route.fetch()
    await route.abort()


async def read_a_sentence(tab):
    await tab.goto("/cellar/add")
    await tab.get_by_label("What did you buy?").fill("3 bottles of Barolo 2016")
    await tab.get_by_role("button", name="Read the sentence").click()
    await expect(tab.get_by_role("heading", name="Is this right?")).to_be_visible()


async def test_a_page_that_answers_a_form_is_saved_once_and_then_leaves_the_history(tab, site):
    await read_a_sentence(tab)
    await tab.route("**/cellar/add/**", lose_the_answer, times=1)
    await tab.locator("[name=name]").press("Enter")
    await expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    await tab.reload()
    await expect(tab.get_by_role("heading", name="Is this right?")).to_be_visible()
    await tab.locator("[name=name]").press("Enter")
    await expect(tab).to_have_url(re.compile("/cellar/wines/"))
    assert site.post("cellar", "get_wine", id="Barolo").json()["data"]["quantity"] == 3
    await tab.go_back()
    await expect(tab.get_by_label("What did you buy?")).to_be_visible()


async def test_signing_in_again_returns_to_a_page_that_answered_a_form(tab, site):
    await read_a_sentence(tab)
    await tab.locator("[name=name]").fill("Barolo Cannubi")
    await tab.context.clear_cookies()
    await tab.locator("[name=name]").press("Enter")
    await tab.get_by_role("link", name="Sign in").click()
    await tab.get_by_label("Token or link").fill(site.token)
    await tab.get_by_role("button", name="Use it").click()
    await expect(tab.get_by_role("heading", name="Is this right?")).to_be_visible()
    await expect(tab.locator("[name=name]")).to_have_value("Barolo Cannubi")


async def test_a_draft_outlives_a_change_to_its_record_and_stays_off_other_records(tab, site):
    first, second = (
        site.post("cellar", "add_wine", name=name).json()["data"]["id"] for name in ("Barolo", "Rioja")
    )
    await tab.goto(f"/cellar/wines/{first}/edit")
    await tab.locator("[name=name]").fill("Barolo Cannubi")
    site.post("cellar", "update_wine", id=first, vintage=2016)
    await tab.reload()
    await expect(tab.locator("[name=name]")).to_have_value("Barolo Cannubi")
    await expect(tab.locator("[name=vintage]")).to_have_value("2016")
    await tab.goto(f"/cellar/wines/{second}/edit")
    await expect(tab.locator("[name=name]")).to_have_value("Rioja")


async def test_a_form_whose_answer_was_lost_is_saved_once(tab, site):
    await tab.goto("/cellar/add/details")
    await tab.locator("[name=name]").fill("Barolo")
    await tab.route("**/cellar/add/details", lose_the_answer, times=1)
    await tab.locator("[name=name]").press("Enter")
    await expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    await tab.reload()
    await expect(tab.locator("[name=name]")).to_have_value("Barolo")
    await tab.locator("[name=name]").press("Enter")
    await expect(tab).to_have_url(re.compile("/cellar/wines/"))
    assert site.post("cellar", "get_wine", id="Barolo").json()["data"]["quantity"] == 1


async def test_a_refusal_names_and_marks_its_field(tab):
    await tab.get_by_label("Currency").fill("XYZ")
    await tab.get_by_role("button", name="Save preferences").click()
    await expect(tab.get_by_role("alert")).to_contain_text("Currency: XYZ is no currency.")
    await expect(tab.get_by_label("Currency")).to_be_focused()
    await expect(tab.get_by_label("Currency")).to_have_attribute("aria-invalid", "true")


async def test_a_wrong_password_is_not_taken_for_being_signed_out(tab):
    await tab.goto("/sign-in")
    await tab.get_by_role("textbox", name="Name").fill("owner")
    await tab.get_by_label("Password").fill("not the password")
    await tab.get_by_role("button", name="Sign in").click()
    await expect(tab.get_by_role("alert")).to_contain_text("The name or the password is wrong.")
