from contextlib import contextmanager
from dataclasses import replace

import pytest
from pydantic import SecretStr
from sqlalchemy import select

from steward.core.storage.tables import own_settings
from tests.support.browser import signed_in
from tests.support.installation import Installation
from tests.support.model import scripted_model
from tests.support.web import token_for, web_server

KEY = "sk-of-my-own"


@contextmanager
def strangers_pages(settings, **changes):
    with web_server(None, settings.model_copy(update=changes)) as site:
        theirs = replace(site, token=token_for(settings, "stranger"))
        with signed_in(theirs) as http:
            http.site, http.owners_site = theirs, site
            yield http


def save(http, address, **more):
    return http.send_form("/settings/own-model", model="openai:mine", model_base_url=address, **more)


def ask_about_the_spleen(site):
    notes = "The spleen filters old red cells out of the blood."
    site.post("study", "add_material", title="Spleen", text=notes).raise_for_status()
    return site.post("study", "ask", input="What does the spleen filter?").text


@pytest.mark.both_databases
def test_a_users_key_is_encrypted_used_for_them_alone_and_never_shown(settings, database, stranger):
    server = {"secret_key": SecretStr("s" * 32), "allow_private_addresses": True}
    with scripted_model(settings, "Hello.") as script:
        address = script.settings.model_base_url
        with strangers_pages(settings, **server) as http:
            shown = save(http, address, model_api_key=KEY, test="true").text
            assert ("openai:mine answered" in shown, KEY in shown) == (True, False)
            ask_about_the_spleen(http.owners_site)
            assert len(script.requests) == 1
            ask_about_the_spleen(http.site)
        assert [request.headers["Authorization"] for request in script.requests] == [f"Bearer {KEY}"] * 2
        with database.as_user(stranger.id) as tx:
            assert KEY not in str(tx.all(select(own_settings)))
        with strangers_pages(settings, **server | {"secret_key": SecretStr("t" * 32)}) as http:
            assert "Enter it again" in save(http, address, test="true").text
        assert len(script.requests) == 2


def test_the_servers_key_never_goes_to_a_users_model(settings, stranger):
    server = {"model": "openai:ours", "model_api_key": SecretStr("ours"), "allow_private_addresses": True}
    with scripted_model(settings, "Hello.") as script, strangers_pages(settings, **server) as http:
        assert "needs a key of your own" in save(http, "").text
        save(http, script.settings.model_base_url, test="true")
    assert [request.headers["Authorization"] for request in script.requests] == ["Bearer none"]


def test_a_private_address_is_refused_when_it_is_saved_and_when_it_is_used(settings, stranger):
    with scripted_model(settings, "Hello.") as script:
        address = script.settings.model_base_url
        with strangers_pages(settings, allow_private_addresses=True) as http:
            assert save(http, address).status_code == 200
        with strangers_pages(settings) as http:
            assert "private address" in save(http, address).text
            assert "private address" in ask_about_the_spleen(http.site)
    assert script.requests == []


def test_postgresql_stores_no_key_without_a_secret(postgres, settings):
    with postgres.database() as url:
        hosted = settings.model_copy(update={"database_url": SecretStr(url)})
        Installation(hosted).quickly("admin", "add-user", "ola")
        token = Installation(hosted).quickly("admin", "token", "ola").stdout.strip()
        with web_server(None, hosted) as site, signed_in(replace(site, token=token)) as http:
            assert "give it a secret key" in save(http, "", model_api_key=KEY).text


def test_a_users_currency_is_their_own(settings, stranger):
    with strangers_pages(settings) as http:
        http.send_form("/settings/preferences", currency="pln")
        bought = [
            site.post("cellar", "add_wine", name="Solaris", price=60)
            for site in (http.site, http.owners_site)
        ]
    assert [each.json()["data"]["currency"] for each in bought] == ["PLN", "CHF"]


def test_what_the_owner_chooses_on_one_node_holds_on_another(postgres, settings, tmp_path):
    def node(name):
        hosted = {"database_url": SecretStr(url), "public_url": "https://steward.example"}
        return web_server(None, settings.model_copy(update=hosted | {"home": tmp_path / name}))

    with postgres.database() as url, scripted_model(settings, "Hello.") as script:
        with node("one") as one, signed_in(one) as http:
            assert 'action="/settings/model"' not in http.get("/settings").text
            http.send_form("/settings/preferences", currency="pln").raise_for_status()
            save(http, script.settings.model_base_url).raise_for_status()
        with node("other") as other:
            assert (
                other.post("cellar", "add_wine", name="Solaris", price=60).json()["data"]["currency"] == "PLN"
            )
            ask_about_the_spleen(other)
        assert len(script.requests) == 1
