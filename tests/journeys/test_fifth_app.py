"""An app outside `src` needs one line to be reached in every way."""

import sys

import pytest

from tests.support.browser import signed_in
from tests.support.installation import Installation
from tests.support.needs import ROOT

pytestmark = pytest.mark.slow

LAUNCHER = f"""#!{sys.executable}
import sys
sys.path.insert(0, {str(ROOT)!r})

import steward
steward.APP_PACKAGES.append("tests.support.fifth_app")

from steward.cli import main
main()
"""


@pytest.fixture
def steward(settings, tmp_path, monkeypatch):
    command = tmp_path / "steward"
    command.write_text(LAUNCHER)
    command.chmod(0o700)
    monkeypatch.setenv("STEWARD_TALLY_MOST", "20")
    return Installation(settings, command)


async def test_it_is_reached_over_mcp_the_gateway_the_terminal_and_a_page(steward):
    assert "Count things." in steward.run("--help").stdout
    assert steward.run("tally", "up", "--by", "2").stdout == "Now 2.\n"
    async with steward.mcp("tally") as assistant:
        assert await assistant.call("count_up", step_size=3) == {"total": 5}
    with steward.serve() as server, signed_in(server) as http:
        assert server.post("tally", "count_up").json()["data"] == {"total": 6}
        assert "The count is 10" in http.send_form("/tally", step_size="4").text
        async with server.mcp("tally") as assistant:
            assert await assistant.call("total") == {"total": 10}
        home = http.get("/").text
        assert all(part in home for part in ('href="/tally"', "M6 5v14", "Counted so far: 10"))
        assert "#5b3a8c" in http.get("/static/accents.css").text
        assert "steward-tally" in http.get("/connect").text
    assert steward.run("admin", "token", "owner", "--app", "tally").returncode == 0


async def test_each_way_in_gets_its_own_next_step(steward):
    async with steward.mcp("tally") as assistant:
        said = await assistant.refused("count_up", step_size=21)
    assert said == "VALIDATION_ERROR: That goes past 20. Send a smaller step_size."
    at_the_terminal = "VALIDATION_ERROR: That goes past 20. Give a smaller --by.\n"
    assert steward.run("tally", "up", "--by", "21").stderr == at_the_terminal
    with steward.serve() as server, signed_in(server) as http:
        assert server.post("tally", "count_up", step_size=21).json()["error"] == {
            "code": "VALIDATION_ERROR",
            "message": "That goes past 20. Send a smaller step_size.",
            "field": "step_size",
        }
        assert "How many: That goes past 20. Add fewer.<" in http.send_form("/tally", step_size="21").text
        remote = steward.but(url=server.url, token=server.token)
        assert remote.run("tally", "up", "--by", "21").stderr == at_the_terminal
