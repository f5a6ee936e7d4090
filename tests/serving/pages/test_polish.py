"""The shell's pages, as a Polish student sees them."""

import html
import re

import anyio
import httpx2
import pytest

from steward import demo
from tests.support.browser import signed_in
from tests.support.web import web_server

# Users' own words, names and commands, which are the same in both.
ALIKE = re.compile(r"<(pre|code|time|svg)\b.*?</\1>|<li>.*?</a>.*?</(div|small)>", re.S)
SAME_IN_POLISH = {"Steward", "Ping", "Model", "English", "Polski", "owner", "BCDF-GHJK", "Token"}


def phrases(page):
    shown = ALIKE.sub("<>", page.text)
    attributes = re.findall(r'(?:aria-label|placeholder|alt|data-confirm)="([^"]+)"', shown)
    found = {
        " ".join(html.unescape(each).split()).strip(" ·")
        for each in [*re.split("<[^>]*>", shown), *attributes]
    }
    return {each for each in found if re.search("[A-Za-z]{3}", each)}


@pytest.mark.parametrize("with_samples", [False, True])
def test_no_phrase_stays_english(with_samples):
    with demo.demo_settings() as settings:
        if with_samples:
            anyio.run(demo.fill, settings)
        with web_server(None, settings) as site, signed_in(site) as http:

            def seen(language):
                http.headers |= {"Accept-Language": language, "Accept": "text/html"}
                addresses = (
                    "/",
                    "/connect",
                    "/settings",
                    "/sign-in",
                    "/sign-in?code=a",
                    "/device?code=a",
                    "/no",
                )
                pages = [http.get(address) for address in addresses]
                pages += [
                    http.send_form("/settings/preferences", currency="XYZ"),
                    http.send_form("/settings/model", model="gpt", model_base_url="nowhere"),
                    http.send_form("/settings/tokens", name="x" * 201),
                    http.post("/sign-in", data={"token": "used"}),
                ]
                assert all(f'<html lang="{language[:2]}"' in page.text for page in pages)
                return set().union(*map(phrases, pages))

            alike = seen("en-GB,pl;q=0.5") & seen("pl-PL,en;q=0.5")
    assert {each for each in alike - SAME_IN_POLISH if "Sample" not in each} == set()


def test_the_chosen_language_is_remembered_for_the_sign_in_page(site):
    with signed_in(site) as http:
        http.send_form("/settings/preferences", language="pl")
        assert "Zaloguj się" in http.send_form("/sign-out").text


def test_a_script_that_is_signed_out_is_told_so_in_its_readers_words(site):
    headers = {"Steward-Via": "page", "Steward-Language": "pl"}
    error = httpx2.post(f"{site.url}/api/study", json={"tool": "ask"}, headers=headers).json()["error"]
    assert error["message"] == "Sesja się zakończyła. Zaloguj się ponownie."


def test_an_english_page_is_english_but_for_the_navigation(site):
    with signed_in(site) as http:
        page = http.get("/cellar?min_price=cheap", headers={"Accept-Language": "pl"}).text
    masthead, content = page.split("<main")
    assert "Ustawienia" in masthead
    assert "Podaj" not in content
