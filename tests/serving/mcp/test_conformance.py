"""The official conformance suite's generic scenarios, and the Inspector, against all four servers."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from steward.apps import build
from steward.core.manifest import app_names
from tests.journeys.paths import own_samples
from tests.support import needs
from tests.support.assistant import ERAS
from tests.support.installation import variables
from tests.support.web import web_server

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600), pytest.mark.parametrize("app", app_names())]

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


def test_the_conformance_suite(app, settings, tmp_path):
    with web_server([build(app)], settings, add_token=True) as server:
        for version, scenarios in SCENARIOS.items():
            target = ["--url", f"{server.url}/mcp/{app}", "--spec-version", version]
            node("conformance", "server", *target, "--suite", "all", "-o", version, cwd=tmp_path)
            for scenario in scenarios:
                (report,) = tmp_path.glob(f"{version}/server-{scenario}-20*/checks.json")
                checks = [
                    check for check in json.loads(report.read_bytes()) if check["id"] not in NEED_FIXTURES
                ]
                assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == []
                assert any(check["status"] == "SUCCESS" for check in checks), scenario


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
