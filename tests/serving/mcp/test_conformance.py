"""The official conformance suite's generic scenarios, and the Inspector, against all four servers."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from steward.apps import build
from steward.core.manifest import app_names
from tests.journeys.paths import own_samples
from tests.serving.mcp.test_front import has_loaded, send
from tests.support import needs
from tests.support.assistant import ERAS
from tests.support.installation import variables
from tests.support.web import web_server

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]
every_app = pytest.mark.parametrize("app", app_names())

BOTH_ERAS = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
]
SCENARIOS = {
    "2025-11-25": [*BOTH_ERAS, "server-initialize", "server-session-lifecycle", "ping"],
    "2026-07-28": [
        *BOTH_ERAS,
        "caching",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "input-required-result-unsupported-methods",
        "server-stateless",
    ],
}
# Those that are not about HTTP, and whether the front can answer all that they ask.
ON_STDIO = {
    "2025-11-25": {"server-initialize": True, "ping": True, "tools-list": True, "completion-complete": False},
    "2026-07-28": {"tools-list": True, "prompts-list": True, "resources-list": True, "caching": False},
}
# These call tools that only the suite's own example server has.
NEED_FIXTURES = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-server-sends-prompts-list-changed-on-subscription",
    "sep-2575-server-sends-tools-list-changed-on-subscription",
}
CALLS = {
    "cellar": ("add_wine", {"name": "Barolo"}, "name", "Barolo"),
    "grocery": ("query", {"sql": "SELECT count(*) FROM products", "storeNumber": "108"}, "rows", [[1]]),
    "study": ("list_materials", {}, "total", 0),
    "ping": ("ping", {"message": "Done.", "notify_only": True}, "status", "sent"),
}


def node(program, *arguments, cwd):
    script = needs.TOOLS / "mcp" / "node_modules" / ".bin" / program
    if not script.exists():
        needs.missing(program, "scripts/install-tools node")
    runner = Path(needs.program("node", "node"))
    environment = os.environ | {"PATH": f"{runner.parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(cwd)}
    return subprocess.run(
        [runner, script, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )


def assert_passed(scenario, folder):
    (report,) = folder.glob(f"server-{scenario}-20*/checks.json")
    checks = [check for check in json.loads(report.read_bytes()) if check["id"] not in NEED_FIXTURES]
    assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == []
    assert any(check["status"] == "SUCCESS" for check in checks), scenario


@every_app
def test_the_conformance_suite(app, settings, tmp_path):
    with web_server([build(app)], settings, add_token=True) as server:
        for version, scenarios in SCENARIOS.items():
            target = ["--url", f"{server.url}/mcp/{app}", "--spec-version", version]
            node("conformance", "server", *target, "--suite", "all", "-o", version, cwd=tmp_path)
            for scenario in scenarios:
                assert_passed(scenario, tmp_path / version)


@contextmanager
def over_http(process):
    """The suite speaks only HTTP. Each message goes to the process as it is, and so does the reply."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            replies = send(process, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if replies else 202)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write("".join(map(json.dumps, replies)).encode())

    with HTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="It looks in /proc.")
@pytest.mark.parametrize("version", ON_STDIO)
def test_the_conformance_suite_through_the_front(version, steward, tmp_path):
    for scenario, stays_in_front in ON_STDIO[version].items():
        for launch in ("first", "second"):
            with steward.start("mcp", "cellar") as process, over_http(process) as url:
                target = ["--url", url, "--spec-version", version, "--scenario", scenario]
                node("conformance", "server", *target, "-o", launch, cwd=tmp_path)
                was_loaded = has_loaded(process.pid)
            assert_passed(scenario, tmp_path / launch)
        assert was_loaded != stays_in_front, scenario


@every_app
def test_the_inspector(app, steward, tmp_path):
    def inspected(*arguments):
        settings = [word for pair in variables(steward.settings).items() for word in ("-e", "=".join(pair))]
        launch = [steward.command, "mcp", app, *settings]
        done = node("mcp-inspector", "--cli", *launch, *arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    steward.quickly("grocery", "load", "108", own_samples(tmp_path).hits)
    tool, arguments, field, expected = CALLS[app]
    for era in ERAS:
        real, from_the_front = (
            inspected("--method", "tools/list", "--strict", "--protocol-era", era) for _ in "12"
        )
        assert tool in [each["name"] for each in real["tools"]]
        assert from_the_front == real
    call = ["--method", "tools/call", "--tool-name", tool, "--tool-args-json", json.dumps(arguments)]
    assert inspected(*call, "--protocol-era", "modern")["structuredContent"][field] == expected
