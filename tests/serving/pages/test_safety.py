import re
from dataclasses import replace

import httpx2
import pytest

from steward.apps import served
from steward.serving.pages.section import Form
from steward.serving.pages.templating import markdown
from tests.support.browser import signed_in
from tests.support.web import token_for, web_server

PRIVATE = [route for section in served().sections for route in section.routes if not route.public]


def address(route):
    return re.sub(r"\{.*?\}", "x", route.path)


@pytest.fixture
def visitor(site):
    with httpx2.Client(base_url=site.url, timeout=120, verify=False) as http:
        yield http


def test_without_signing_in_every_route_leads_to_the_sign_in_page(visitor):
    for route in PRIVATE:
        response = visitor.request("POST" if isinstance(route, Form) else "GET", address(route))
        assert (response.status_code, response.headers["Location"][:9]) == (303, "/sign-in?"), route.path


def test_no_form_runs_without_its_csrf_token(site):
    with signed_in(site) as http:
        for route in [route for route in PRIVATE if isinstance(route, Form)]:
            for fields in ({"text": "yes"}, {"csrf": "é", "text": "yes"}):
                response = http.post(address(route), data=fields, follow_redirects=False)
                # A form's own page may be about something that does not exist.
                assert response.status_code in (303, 400, 403, 404, 409), route.path
                assert "flash" not in response.headers.get("Set-Cookie", ""), route.path
        assert "another site" in http.post("/ping/queue", data={"text": "yes"}).text
        body = {"tool": "queue_list"}
        assert http.post("/api/ping", json=body).status_code == 403
        assert (
            http.post("/api/ping", json=body, headers={"X-CSRF-Token": http.csrf}).json()["data"]["items"]
            == []
        )
        foreign = http.post(
            "/ping/queue", data={"csrf": http.csrf, "text": "yes"}, headers={"Origin": "http://evil.example"}
        )
        assert foreign.status_code == 403


@pytest.mark.both_databases
def test_a_sign_in_code_works_once_and_not_as_a_token(visitor, settings):
    code = token_for(settings, kind="code")
    assert visitor.get("/csrf", headers={"Authorization": f"Bearer {code}"}).status_code == 401
    assert "Sign in here" in visitor.get(f"/sign-in?code={code}").text
    entered = visitor.post("/sign-in?next=/ping", data={"token": code})
    assert entered.headers["Location"] == "/ping"
    assert re.search("HttpOnly.*SameSite=lax", entered.headers["Set-Cookie"])
    assert visitor.get("/ping").status_code == 200
    assert "used, expired or unknown" in visitor.post("/sign-in", data={"token": code}).text


def test_codes_and_sessions_expire(visitor, site, settings, later):
    code = token_for(settings, kind="code")
    with signed_in(site) as http:
        later(minutes=61)
        assert visitor.post("/sign-in", data={"token": code}).status_code == 401
        assert http.get("/").url.path == "/"
        later(days=90)
        assert http.get("/").url.path == "/sign-in"


@pytest.mark.parametrize(
    "target", ["//evil.example", "https://evil.example", "/\\evil.example", "/\t/evil.example"]
)
def test_signing_in_never_leads_to_another_site(visitor, site, target):
    assert (
        visitor.post("/sign-in", params={"next": target}, data={"token": site.token}).headers["Location"]
        == "/"
    )


def test_signing_out_ends_the_session_on_the_server(site, visitor):
    with signed_in(site) as http:
        visitor.cookies.update(http.cookies)
        http.send_form("/sign-out")
    assert visitor.get("/").status_code == 303


def test_behind_an_https_tunnel_the_cookie_is_secure(settings):
    with web_server(None, settings.model_copy(update={"public_url": "https://steward.example"})) as site:
        through_the_tunnel = {"Host": "steward.example", "Origin": "https://steward.example"}
        entered = httpx2.post(f"{site.url}/sign-in", data={"token": site.token}, headers=through_the_tunnel)
        assert re.match("__Host-.*Secure", entered.headers["Set-Cookie"])
        with signed_in(site) as http:
            assert "data:image/svg+xml" in http.send_form("/settings/phone").text


def test_serve_prints_a_link_and_for_a_public_address_a_qr_code(steward):
    with steward.start("serve", "--port", "0", "--public-url", "https://steward.example") as process:
        said = ""
        while "MCP is at" not in said:
            said += next(process.stderr)
    assert re.search(r"Sign in: http://127.0.0.1:\d+/sign-in\?code=", said)
    assert re.search(r"https://steward.example/sign-in\?code=\S+\n[█▀▄ ]{30}", said)


def test_a_read_only_session_changes_nothing(site, settings):
    with signed_in(replace(site, token=token_for(settings, read_only=True))) as http:
        for path in ("/ping/queue", "/settings/tokens"):
            assert "may only read" in http.send_form(path, text="yes", name="more").text


def test_an_unknown_address_and_an_oversized_form_are_explained(site, settings, stranger):
    with signed_in(replace(site, token=token_for(settings, stranger.id))) as http:
        missing = http.get("/garage", headers={"Accept": "text/html"})
        assert (missing.status_code, "no page at this address" in missing.text) == (404, True)
        assert "up to 10 MB" in http.send_form("/ping/queue", text="x" * 11_100_000).text


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[a](javascript:alert(1))",
        "![a](https://evil.example/a.png)",
        "<img src=x>",
    ],
)
def test_markdown_makes_no_script_and_fetches_nothing(text):
    assert not re.search('<script|<img|href="javascript', markdown(text))
