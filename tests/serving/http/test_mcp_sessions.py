"""A 2025-11-25 client whose requests land on whichever node."""

import json

import httpx2
import pytest

from steward.apps import build
from tests.support.web import web_server

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "zed", "version": "1"}}


def request(method, params, **more):
    return {"jsonrpc": "2.0", "method": method, "params": params, **more}


@pytest.fixture
def nodes(settings):
    with web_server([build("ping")], settings) as one, web_server([build("ping")], settings) as other:
        headers = one.headers | {"Accept": "application/json, text/event-stream"}
        with httpx2.Client(headers=headers, timeout=120, verify=False) as http:
            opened = http.post(f"{one.url}/mcp/ping", json=request("initialize", HELLO, id=1))
            http.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]
            http.headers["Mcp-Protocol-Version"] = "2025-11-25"
            yield http, f"{one.url}/mcp/ping", f"{other.url}/mcp/ping"


@pytest.mark.both_databases
def test_a_session_goes_on_and_ends_on_any_node(nodes):
    http, one, other = nodes
    call = request("tools/call", {"name": "ping", "arguments": {"message": "Hm?", "wait": False}}, id=2)
    result = json.loads(http.post(other, json=call).text.partition("data:")[2])["result"]
    assert result["structuredContent"]["agent"] == "zed"
    assert http.get(other).status_code == 405
    assert http.delete(other).status_code == 200
    assert http.post(one, json=call).status_code == 404


def test_a_cancelled_call_ends_without_a_result(nodes):
    http, one, _ = nodes
    asking = {"name": "ping", "arguments": {"message": "Hm?"}, "_meta": {"progressToken": 1}}
    with http.stream("POST", one, json=request("tools/call", asking, id=2)) as response:
        lines = response.iter_lines()
        assert any("Waiting for an answer" in line for line in lines)
        assert http.post(one, json=request("notifications/cancelled", {"requestId": 2})).status_code == 202
        assert not any('"result"' in line for line in lines)
