"""What an operator relies on: metrics, logs, limits on every route, and stopping."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr
from sqlalchemy import select

from steward.core import clock
from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.core.storage.tables import request_counts
from tests.support.notes import NOTES, Answer
from tests.support.web import token_for, web_server


def serving(settings, apps=(NOTES,), **changes):
    return web_server(apps, settings.model_copy(update=changes))


def get(server, path, token=None, address=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    headers |= {"X-Forwarded-For": address} if address else {}
    return httpx2.get(server.url + path, headers=headers, timeout=120, verify=False)


@pytest.fixture
def quarter_past(monkeypatch):
    """The clock stands 15 seconds into a minute."""
    now = datetime.now(UTC).replace(second=15)
    monkeypatch.setattr(clock, "now", lambda: now)


def test_metrics_count_calls_errors_and_time_by_tool(settings, stranger):
    with serving(settings, metrics_token=SecretStr("scraper")) as server:
        server.post("notes", "append", name="a")
        for tool in ("read", "read", "made_up"):
            server.post("notes", tool, name="b")
        get(server, "/made_up")
        tokens = (None, "guess", token_for(settings, stranger.id), server.token, "scraper")
        assert [get(server, "/metrics", token).status_code for token in tokens] == [401, 401, 403, 200, 200]
        assert replace(server, token="scraper").post("notes", "read", name="a").status_code == 401
        text = get(server, "/metrics", "scraper").text
    values = {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["steward_calls_total", "notes", "append"] == 1
    assert values["steward_errors_total", "notes", "NOT_FOUND", "read"] == 2
    assert values["steward_call_seconds_count", "notes", "read"] == 2
    assert values["steward_calls_running", "notes", "read"] == 0
    assert values["steward_http_responses_total", "api", "404"] == 3
    assert "made_up" not in text
    assert "_created" not in text


@pytest.mark.both_databases
def test_a_users_rate_is_shared_by_nodes_and_written_in_blocks(
    settings, database, stranger, quarter_past, later
):
    def statuses(server, times):
        with httpx2.Client(headers={"Authorization": f"Bearer {token}"}, timeout=120, verify=False) as http:
            body = {"tool": "names", "args": {"prefix": ""}}
            return [http.post(f"{server.url}/api/notes", json=body).status_code for _ in range(times)]

    def shared_count():
        with database.as_system() as tx:
            return tx.scalar(select(request_counts.c.total))

    token, limit = token_for(settings, stranger.id), {"requests_per_minute": 60}
    with serving(settings, **limit) as one, serving(settings, **limit) as other:
        assert (statuses(one, 2), shared_count()) == ([200] * 2, None)
        assert (statuses(one, 28), shared_count()) == ([200] * 28, 30)
        assert statuses(other, 31) == [200] * 30 + [429]
        # The first node learns of it with its next block of three.
        assert statuses(one, 4) == [200] * 3 + [429]
        refused = replace(one, token=token).post("notes", "names", prefix="")
        assert refused.headers["Retry-After"] == "45"
        assert "60 requests a minute for one user" in refused.json()["error"]["message"]
        assert one.post("notes", "names", prefix="").status_code == 200
        later(minutes=1)
        assert statuses(one, 1) == [200]


def test_being_counted_does_not_make_a_read_wait_for_anothers_write(settings, stranger, quarter_past):
    is_writing, may_end = threading.Event(), threading.Event()

    def long_write(call: Call) -> Answer:
        is_writing.set()
        may_end.wait()
        return Answer()

    notes = replace(NOTES, operations=[*NOTES.operations, Operation(long_write, "adds")])
    token = token_for(settings, stranger.id)
    with serving(settings, [notes], requests_per_minute=3) as server, ThreadPoolExecutor() as threads:
        threads.submit(server.post, "notes", "long_write")
        is_writing.wait()
        try:
            answers = [replace(server, token=token).post("notes", "names", prefix="") for _ in range(4)]
        finally:
            may_end.set()
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]


def test_an_admin_has_no_rate_limit(settings, quarter_past):
    with serving(settings, requests_per_minute=1) as server:
        assert [server.post("notes", "names", prefix="").status_code for _ in range(3)] == [200] * 3


def test_an_address_without_a_valid_token_is_limited_but_its_users_are_not(settings, quarter_past):
    with serving(settings, None, anonymous_requests_per_minute=3) as server:
        tries = [("/sign-in", None), ("/sign-in", "guess"), ("/metrics", "guess"), ("/sign-in", "guess")]
        answers = [get(server, *each, address="2001:db8::1") for each in tries]
        assert [answer.status_code for answer in answers] == [200, 200, 401, 429]
        assert answers[-1].headers["Retry-After"] == "45"
        assert get(server, "/sign-in", address="2001:db8::2").status_code == 429
        assert get(server, "/sign-in", address="2001:db8:1::1").status_code == 200
        assert get(server, "/cellar", server.token, "2001:db8::1").status_code == 200
        assert get(server, "/healthz", address="2001:db8::1").status_code == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_each_kind_of_route_refuses_a_large_body(settings, chunked):
    with serving(settings, None, upload_limit_mb=1, admin_upload_limit_mb=1) as server:
        for path in ("/api/cellar", "/mcp/cellar", "/cellar/import", "/sign-in"):
            content, headers = bytes(3_000_001), {} if path == "/sign-in" else server.headers
            body = iter([content]) if chunked else content
            answer = httpx2.post(server.url + path, content=body, headers=headers, timeout=120, verify=False)
            assert answer.status_code == 413, path
            # The limit that a person knows is the file's, and not that of its base64.
            assert path != "/api/cellar" or "may have 1 MB" in answer.text


def test_the_cellar_gateway_is_at_the_designs_address_too(site):
    def proxy(tool, headers=site.headers, **args):
        url = f"{site.url}/functions/v1/mcp-server-proxy"
        return httpx2.post(url, json={"tool": tool, "args": args}, headers=headers, timeout=120)

    wine = proxy("add_wine", name="Barolo", vintage=2019).json()["data"]
    assert proxy("get_wine", id=wine["id"]).json()["data"]["vintage"] == 2019
    assert proxy("list_wines").json() == site.post("cellar", "list_wines").json()
    assert proxy("add_wine", name="Barolo", vintage=1800).status_code == 400
    assert proxy("list_wines", headers={}).status_code == 401


def test_a_call_is_logged_without_what_it_said(settings, caplog):
    caplog.set_level(logging.INFO, "steward.calls")
    with serving(settings) as server:
        server.post("notes", "read", name="private words")
    (fields,) = [record.fields for record in caplog.records if record.name == "steward.calls"]
    assert fields.pop("ms") > 0
    assert fields == {"app": "notes", "tool": "read", "via": "api", "user": "owner", "outcome": "NOT_FOUND"}


@pytest.mark.slow
def test_json_logs_believe_only_trusted_proxies_and_a_stop_ends_waits_in_good_order(steward):
    token = steward.quickly("admin", "token", "owner").stdout.strip()
    headers = {"Authorization": f"Bearer {token}", "Accept": "text/event-stream", "Steward-Wait": "3600"}
    with steward.but(log_format="json", trusted_proxies=("192.0.2.0/24",)).start(
        "serve", "--port", 0
    ) as node:
        url = json.loads(node.stderr.readline())["address"]
        httpx2.get(f"{url}/metrics?code=private", headers={"X-Forwarded-For": "203.0.113.9"}, timeout=120)
        body = {"tool": "ping", "args": {"message": "A private question"}}
        with httpx2.stream("POST", f"{url}/api/ping", json=body, headers=headers, timeout=120) as response:
            lines = response.iter_lines()
            assert "event: progress" in lines
            node.terminate()
            state = json.loads([line for line in lines if line.startswith("data:")][-1][5:])["data"]
        said = node.stderr.read()
        assert node.wait() == 0
    assert state["status"] == "pending"
    assert steward.quickly("ping", "answer", state["notification_id"], "Yes").exit_code == 0
    entries = {each["message"]: each for each in map(json.loads, said.splitlines())}
    assert (entries["refused"]["address"], entries["refused"]["status"]) == ("127.0.0.1", 401)
    assert (entries["call"]["tool"], entries["call"]["outcome"]) == ("ping", "OK")
    assert "private" not in said
    assert token not in said
