import html
import json
import re
import shlex
from dataclasses import replace

import pytest
from mcp import StdioServerParameters
from playwright.async_api import expect

from tests.support.assistant import connected
from tests.support.browser import MARKUP, browsing, check, signed_in
from tests.support.model import scripted_model
from tests.support.web import token_for


def test_the_model_is_saved_tested_and_its_key_never_shown(site, settings):
    config = settings.home / "config.toml"
    config.write_text("# Mine\nlog_level = 'ERROR'\n")
    with scripted_model(settings, "Hello, owner.") as script, signed_in(site) as http:
        model = {"model": "openai:small", "model_base_url": script.settings.model_base_url}
        assert (
            "openai:small answered: Hello, owner."
            in http.send_form("/settings/model", **model, model_api_key="s3cret", test="true").text
        )
        assert "s3cret" not in http.send_form("/settings/model", **model, test="true").text
        assert [request.headers["Authorization"] for request in script.requests] == ["Bearer s3cret"] * 2
        assert config.read_text().startswith("# Mine\nlog_level = 'ERROR'\n")
        assert config.stat().st_mode & 0o077 == 0
        http.send_form("/settings/model", model="openai:small", model_base_url="http://127.0.0.1:1/elsewhere")
        assert "s3cret" not in config.read_text()


def test_a_refused_form_keeps_what_was_typed(site):
    with signed_in(site) as http:
        refused = http.send_form("/settings/model", model="gpt<5>", model_base_url="http://localhost:1")
    assert refused.status_code == 400
    assert "names no model" in refused.text
    assert 'value="gpt&lt;5&gt;"' in refused.text


def test_the_currency_applies_at_once(site):
    with signed_in(site) as http:
        http.send_form("/settings/preferences", currency="pln", language="pl")
        assert re.search(r'value="pl"\s+selected', http.get("/settings").text)
    assert site.post("cellar", "add_wine", name="Solaris", price=60).json()["data"]["currency"] == "PLN"


def test_only_an_admin_changes_the_servers_settings(site, settings, stranger):
    with signed_in(replace(site, token=token_for(settings, stranger.id))) as http:
        assert "Language model" not in http.get("/settings").text
        assert http.send_form("/settings/model", model="openai:mine").status_code == 403
        assert "steward install" not in http.get("/connect").text


@pytest.mark.slow
async def test_a_token_is_made_shown_once_and_revoked(site):
    async with browsing(site) as tab:
        await tab.goto("/settings")
        await tab.get_by_label("What is the new token for?").fill(MARKUP)
        await tab.get_by_role("button", name="Make a token").click()
        made = replace(site, token=await tab.get_by_role("region", name="The new token").inner_text())
        await check(tab)
        assert made.post("ping", "status").status_code == 200
        await tab.get_by_role("listitem").filter(has_text=MARKUP).get_by_role("button").click()
        await expect(tab.get_by_role("status")).to_have_text("Revoked.")
    assert made.post("ping", "status").status_code == 401


async def test_the_connect_page_gives_a_config_that_works(site):
    site.post("cellar", "add_wine", name="Barolo")
    with signed_in(site) as http:
        commands, config, _ = map(
            html.unescape, re.findall(r"<pre[^>]*>(.*?)</pre>", http.get("/connect").text, re.S)
        )
    entry = json.loads(config)["mcpServers"]["steward-cellar"]
    assert shlex.split(commands) in (["steward", "install"], [entry["command"], "install"])
    async with connected(StdioServerParameters(**entry)) as cellar:
        assert (await cellar.call("list_wines"))["total"] == 1


def test_this_browser_is_marked_among_identical_ones(site):
    with signed_in(site) as first, signed_in(site) as second:
        rows = [re.findall(r"<li>.*?</li>", http.get("/settings").text, re.S) for http in (first, second)]
    marked = [["This browser" in row for row in page if "Signed-in browser" in row] for page in rows]
    assert marked == [[False, True], [True, False]]


def test_the_owner_may_capitalise_the_name_and_a_guesser_cannot_shut_their_browser_out(site):
    with signed_in(site) as http:
        assert "sign in with is <strong>owner</strong>" in http.get("/settings").text
        assert "“owner”" in http.get("/sign-in").text
        http.send_form("/settings/password", password="a long and quiet evening")
        http.cookies.clear()
        page = http.post(
            "/sign-in?next=/settings", data={"name": "Owner", "password": "a long and quiet evening"}
        )
        assert "Signed in as owner." in page.text
        known = dict(http.cookies)
        http.cookies.clear()
        for name in ("owner", "Owner", "OWNER", "oWner", "owNer"):
            http.post("/sign-in", data={"name": name, "password": "a guess"})
        assert http.post("/sign-in", data={"name": "ownEr", "password": "a guess"}).status_code == 429
        http.cookies.update({name: value for name, value in known.items() if "browser" in name})
        right = {"name": "owner", "password": "a long and quiet evening"}
        assert "Signed in as owner." in http.post("/sign-in?next=/settings", data=right).text
