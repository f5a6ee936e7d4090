"""What each kind of token may do, at each way in."""

import json
from dataclasses import replace

import anyio
import httpx2
import jwt
import pytest

from steward.accounts import access_tokens
from steward.core.calls.runtime import running
from tests.support.browser import signed_in
from tests.support.oauth import Assistant, post, status_with
from tests.support.web import token_for

DOORS = ("/api/cellar", "/mcp/cellar", "/functions/v1/mcp-server-proxy")


def signing_key(settings):
    async def read():
        async with running(settings) as runtime:
            return await access_tokens.signing_key(runtime)

    return anyio.run(read)


@pytest.mark.both_databases
def test_missing_expired_revoked_misaddressed_and_forged_tokens_get_401(site, settings):
    assistant, key = Assistant(site), signing_key(settings)
    good, revoked = (assistant.sign_in() for _ in range(2))
    post(site, "/oauth/revoke", data={"client_id": assistant.id, "token": revoked["refresh_token"]})
    claims = jwt.decode(good["access_token"], options={"verify_signature": False})
    assert claims["exp"] - claims["iat"] == good["expires_in"] == 900
    assert status_with(site, jwt.encode(claims, key)) == 200

    refused = {
        "expired": jwt.encode(claims | {"exp": claims["iat"] - 1}, key),
        "revoked": revoked["access_token"],
        "for another address": jwt.encode(claims | {"aud": "https://other.example"}, key),
        "from another issuer": jwt.encode(claims | {"iss": "https://other.example"}, key),
        "signed with another key": jwt.encode(claims, b"k" * 32),
        "does not allow": jwt.encode(claims, None, "none"),
        "lacks its": jwt.encode({name: claims[name] for name in claims.keys() - {"exp"}}, key),
        "malformed": "a.b.c",
        "does not know": good["refresh_token"].partition(".")[0],
    }
    for door in DOORS:
        assert post(site, door, json={}).status_code == 401
        assert post(site, f"{door}?access_token={site.token}", json={}).status_code == 401
        for reason, token in refused.items():
            response = post(site, door, json={}, headers={"Authorization": f"Bearer {token}"})
            assert (response.status_code, reason in response.text) == (401, True), (reason, response.text)
            assert 'error="invalid_token"' in response.headers["www-authenticate"]


async def test_a_read_only_token_cannot_write(site, settings):
    assistant = Assistant(site)
    granted = assistant.sign_in({"allow": "true", "apps": "cellar", "read_only": "true"})
    assert granted["scope"] == "cellar read-only"
    refreshed = assistant.refresh(granted["refresh_token"], scope="cellar")
    for token in (token_for(settings, read_only=True), granted["access_token"], refreshed["access_token"]):
        reader = replace(site, token=token)
        assert reader.post("cellar", "add_wine", name="Barolo").status_code == 403
        async with reader.mcp("cellar") as cellar:
            assert (await cellar.call("list_wines"))["total"] == 0
            assert "FORBIDDEN" in await cellar.refused("add_wine", name="Barolo")


def test_a_token_for_one_app_reaches_no_other_and_cannot_widen_itself(site, steward):
    limited = replace(
        site, token=steward.quickly("admin", "token", "owner", "--app", "cellar").stdout.strip()
    )
    assert limited.post("cellar", "add_wine", name="Barolo", drink_window_end=2020).status_code == 200
    assert limited.post("cellar", "send_alerts").status_code == 200
    assert "for cellar only" in limited.post("ping", "status").text
    assert status_with(site, limited.token, "/mcp/study") == 403
    assert httpx2.get(f"{site.url}/api/me", headers=limited.headers).json()["data"]["apps"] == ["cellar"]
    with signed_in(limited) as http:
        assert [http.get(page).status_code for page in ("/", "/cellar", "/settings", "/ping")] == [
            200,
            200,
            200,
            403,
        ]
        assert http.send_form("/settings/tokens", name="Wider").status_code == 403
        assert http.send_form("/settings/password", password="a new password").status_code == 403
        assert http.get(Assistant(site).consent_page()).status_code == 403


def test_an_assistants_token_opens_no_session_and_makes_no_token(site):
    granted = Assistant(site).sign_in()
    for token in (granted["access_token"], granted["refresh_token"].partition(".")[0]):
        assert post(site, "/sign-in", data={"token": token}).status_code == 401
    bearer = replace(site, token=granted["access_token"]).headers
    assert post(site, "/settings/tokens", data={"name": "For good"}, headers=bearer).status_code == 403


def test_a_token_for_one_mcp_address_counts_nowhere_else(site):
    token = Assistant(site).sign_in(resource=f"{site.url}/mcp/cellar")["access_token"]
    assert status_with(site, token, "/mcp/cellar") not in (401, 403)
    assert [status_with(site, token, path) for path in ("/mcp/ping", "/api/cellar")] == [401, 401]


@pytest.mark.both_databases
def test_revoking_a_token_signs_out_the_browsers_that_it_signed_in(site, steward):
    leaked = steward.quickly("admin", "token", "owner", "--read-only", "--label", "Leaked").stdout.strip()
    with signed_in(replace(site, token=leaked)) as thief, signed_in(site) as owner:
        listed = json.loads(steward.quickly("admin", "list-tokens", "owner", "--json").stdout)["tokens"]
        (token_id,) = [each["id"] for each in listed if each["name"] == "Leaked"]
        steward.quickly("admin", "revoke", "owner", "--id", token_id)
        assert [http.get("/cellar").url.path for http in (thief, owner)] == ["/sign-in", "/cellar"]
