import json
from dataclasses import replace

import httpx2
import pytest
from pydantic import SecretStr

from steward.core.calls.caller import OWNER, Origin
from steward.core.calls.events import Progress, Text
from steward.core.errors import StewardError
from steward.serving.remote.service import remote_service
from tests.support import loopback
from tests.support.assistant import ERAS
from tests.support.notes import NOTES
from tests.support.web import token_for, web_server


@pytest.fixture
def server(settings):
    changes = {"public_url": "https://steward.example", "admin_upload_limit_mb": 1}
    with web_server([NOTES], settings.model_copy(update=changes)) as server:
        yield server


@pytest.fixture
def http(server):
    with httpx2.Client(base_url=server.url, headers=server.headers, timeout=120) as client:
        yield client


def code_of(response):
    assert response.json()["success"] is False
    return response.status_code, response.json()["error"]["code"]


async def remotely(settings, url, token, name, /, origin=None, **arguments):
    remote = settings.model_copy(update={"url": url, "token": SecretStr(token)})
    async with remote_service(NOTES, remote) as service:
        return await service.invoke(origin or Origin(OWNER, "cli", 50), name, arguments)


def test_the_gateway_wraps_results_and_errors(server):
    assert server.post("notes", "append", name="a", text="x").json() == {
        "success": True,
        "data": {"value": [], "text": "x"},
    }
    assert code_of(server.post("notes", "read", name="b")) == (404, "NOT_FOUND")
    assert code_of(server.post("notes", "read", nme="b")) == (400, "VALIDATION_ERROR")
    assert code_of(server.post("nots", "read")) == (404, "NOT_FOUND")
    assert "cannot open your files" in server.post("notes", "measure", path=__file__).text


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b"\xff", b'{"tool": "read", "args": 3}', b"[" * 10**5])
def test_a_malformed_body_is_explained(http, body):
    assert code_of(http.post("/api/notes", content=body)) == (400, "VALIDATION_ERROR")


@pytest.mark.parametrize("path", ["/api/notes", "/mcp/notes"])
def test_each_way_in_checks_token_host_and_origin(http, server, path):
    def sent(**headers):
        return http.post(path, json={"tool": "names", "args": {"prefix": ""}}, headers=headers)

    assert code_of(sent(Authorization="")) == (401, "NOT_AUTHENTICATED")
    assert code_of(sent(Authorization="Bearer guess")) == (401, "INVALID_TOKEN")
    assert sent(Authorization="").headers["WWW-Authenticate"].startswith("Bearer ")
    for foreign in ({"Host": "evil.example"}, {"Origin": "http://evil.example"}, {"Origin": "null"}):
        assert code_of(sent(**foreign)) == (403, "FORBIDDEN")
    for own in ({"Host": "steward.example"}, {"Origin": server.url}, {"Origin": "https://steward.example"}):
        assert sent(**own).status_code == sent().status_code != 403


def test_health_needs_no_token(server):
    assert httpx2.get(f"{server.url}/healthz").json()["status"] == "ok"


@pytest.mark.both_databases
def test_a_token_decides_whose_data_and_whether_it_writes(server, settings, stranger):
    server.post("notes", "append", name="a", text="mine")
    other = replace(server, token=token_for(settings, stranger.id))
    assert code_of(other.post("notes", "read", name="a")) == (404, "NOT_FOUND")
    reader = replace(server, token=token_for(settings, read_only=True))
    assert reader.post("notes", "read", name="a").json()["data"]["text"] == "mine"
    assert code_of(reader.post("notes", "append", name="a")) == (403, "FORBIDDEN")


def test_a_session_is_not_another_users_to_continue(http, settings, stranger):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    http.headers["Accept"] = "application/json, text/event-stream"
    opened = http.post(
        "/mcp/notes", json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    )
    http.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]
    other = {"Authorization": f"Bearer {token_for(settings, stranger.id)}"}
    assert http.delete("/mcp/notes", headers=other).status_code == 404
    assert http.delete("/mcp/notes").status_code == 200


def test_files_go_up_and_down_as_bytes(http):
    up = http.put("/api/notes/measure", params={"name": "żółw.pdf"}, content=b"\0\1\2")
    assert up.json()["data"]["value"] == [["", "żółw.pdf", 3, None]]
    body = {"tool": "spell", "args": {"word": '<b>"\r\n'}}
    down = http.post("/api/notes", json=body, headers={"Accept": "application/octet-stream"})
    assert (down.content, down.headers["Content-Type"]) == (b'<b>"\r\n', "application/octet-stream")
    assert down.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%3Cb%3E%22%0D%0A.html"


@pytest.mark.parametrize("chunked", [False, True])
def test_an_upload_past_the_limit_is_refused(http, chunked):
    content = bytes(1_000_001)
    response = http.put("/api/notes/measure?name=a", content=iter([content]) if chunked else content)
    assert code_of(response) == (413, "TOO_LARGE")


def test_events_come_before_the_envelope(http):
    body = {"tool": "spell", "args": {"word": "ab"}}
    lines = http.post("/api/notes", json=body, headers={"Accept": "text/event-stream"}).text.split()
    assert [lines[at + 1] for at, word in enumerate(lines) if word == "event:"] == ["text", "text", "result"]
    assert json.loads(lines[-1])["success"]


@pytest.mark.parametrize("era", ERAS)
async def test_progress_reaches_an_mcp_client_over_http(server, era):
    async def write_once_it_waits(*_):
        await notes.call("append", name="a", text="here")

    async with server.mcp("notes", era) as notes:
        assert (await notes.call_and_meanwhile(write_once_it_waits, "wait", name="a"))["value"] == "here"


async def test_the_remote_client_passes_on_events_files_and_errors(server, settings):
    heard = []
    there = settings, server.url, server.token
    await remotely(*there, "spell", Origin(OWNER, "cli", 50, heard.append), word="a\u2028")
    await remotely(*there, "wait", Origin(OWNER, "cli", 0, heard.append), name="never")
    assert heard == [Text("a"), Text("\u2028"), Progress(1, None, "waiting")]
    assert (await remotely(*there, "measure", files=[{"name": "a", "content": b"\xff"}]))["value"][0][2] == 1
    with pytest.raises(StewardError, match="NOT_FOUND: No such note"):
        await remotely(*there, "read", name="b")
    with pytest.raises(StewardError, match="FORBIDDEN"):
        await remotely(*there, "append", Origin(replace(OWNER, read_only=True), "mcp", 1), name="b")


@pytest.mark.parametrize(
    ("token", "code"), [("", "NOT_AUTHENTICATED"), ("ż", "NOT_AUTH"), ("x", "INVALID_TOKEN")]
)
async def test_the_remote_client_explains_a_bad_token(server, settings, token, code):
    with pytest.raises(StewardError, match=code):
        await remotely(settings, server.url, token, "read", name="a")


async def test_the_remote_client_explains_a_server_that_is_not_steward(settings, nowhere):
    with pytest.raises(StewardError, match="cannot be reached"):
        await remotely(settings, nowhere, "t", "read", name="a")
    for reply, message in ((loopback.Reply("<html>", 502), "HTTP 502"), (None, "may have run")):
        with (
            loopback.serving(lambda _, reply=reply: reply) as url,
            pytest.raises(StewardError, match=message),
        ):
            await remotely(settings, url, "t", "read", name="a")
