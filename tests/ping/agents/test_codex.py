"""The real Codex, with the hooks that `install-hooks codex` wrote."""

import pytest

from tests.ping.agents.real import Codex
from tests.ping.people import answers_the_question

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

OUTSIDE_THE_SANDBOX = {"sandbox_permissions": "require_escalated", "justification": "It writes a file."}


@pytest.fixture
def codex(steward, tmp_path):
    codex = Codex(tmp_path)
    steward.quickly("ping", "install-hooks", "codex", "--settings", codex.home / ".codex" / "hooks.json")
    return codex


async def test_permissions_and_a_reply_at_the_end_of_a_turn(codex, agent):
    await agent.invoke("away")
    with codex.running("Begin."):
        await codex.shows("Trust all")
        await codex.presses("2\r", until=codex.hears())
        codex.calls("exec_command", cmd="touch first", **OUTSIDE_THE_SANDBOX)
        question = await answers_the_question(agent, "Allow")
        assert (question["message"].splitlines()[0], question["agent"][:6]) == ("touch first", "codex-")
        await codex.hears()
        assert (codex.project / "first").exists()

        codex.calls("exec_command", cmd="touch second", **OUTSIDE_THE_SANDBOX)
        await answers_the_question(agent, "Use make")
        assert "Use make" in await codex.hears()
        assert not (codex.project / "second").exists()

        codex.says("Done.")
        assert (await answers_the_question(agent, "Now the docs"))["message"] == "Done."
        assert "Now the docs" in await codex.hears()
