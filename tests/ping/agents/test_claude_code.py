"""The real Claude Code, with the hooks that `install-hooks` wrote. A session goes through several scenes."""

import json
import re

import anyio
import pytest

from tests.ping.agents.real import ClaudeCode
from tests.ping.people import agent_that_is, answers_the_question, empty_inbox, open_questions

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

ENTER, ESCAPE, ERASE_LINE = "\r", "\x1b", "\x15"
DATABASE = {
    "question": "Which database?",
    "header": "Database",
    "multiSelect": False,
    "options": [
        {"label": "SQLite", "description": "One file"},
        {"label": "Postgres", "description": "A server"},
    ],
}
CHECKS = {
    "question": "Which checks?",
    "header": "Checks",
    "multiSelect": True,
    "options": [{"label": name, "description": f"Run {name}"} for name in ("Lint", "Types", "Tests")],
}


@pytest.fixture
def claude(steward, tmp_path):
    claude = ClaudeCode(tmp_path)
    steward.quickly("ping", "install-hooks", "--settings", claude.home / ".claude" / "settings.json")
    return claude


async def drafts_a_plan(claude):
    path = re.search(r"/[^\"`:]*/plans/[\w-]+\.md", await claude.hears())[0]
    claude.calls("Write", file_path=path, content="# Coupons\n\n1. Add a table\n")
    await claude.hears()
    claude.calls("ToolSearch", query="select:ExitPlanMode,AskUserQuestion")
    await claude.hears()


async def test_permissions_from_the_phone_and_at_the_keyboard(claude, agent):
    with claude.running("Begin.", "--permission-mode", "default"):
        await claude.hears()
        claude.calls("Bash", command="touch first")
        await agent_that_is(agent, "waiting")
        assert (await agent.invoke("inbox"))["pings"] == []
        await agent.invoke("away")
        assert (await answers_the_question(agent, "yes"))["message"] == "touch first"
        await claude.hears()
        assert (claude.project / "first").exists()

        claude.calls("Bash", command="touch second")
        await answers_the_question(agent, "Use make")
        assert "Use make" in await claude.hears()
        assert not (claude.project / "second").exists()

        claude.calls("Bash", command="git init -q")
        assert "Bash(git init *)" in (await answers_the_question(agent, "Always allow"))["descriptions"][2]
        await claude.hears()
        kept = json.loads((claude.project / ".claude" / "settings.local.json").read_bytes())
        assert kept["permissions"]["allow"] == ["Bash(git init *)"]

        claude.calls("Bash", command="touch third")
        await open_questions(agent, 1)
        await claude.presses(ENTER, until=claude.hears())
        assert (claude.project / "third").exists()
        await empty_inbox(agent)

        claude.calls("Bash", command="git gc -q")
        await open_questions(agent, 1)
        await claude.presses("2", until=claude.hears())
        claude.types(ERASE_LINE)
        await empty_inbox(agent)

        claude.calls("Bash", command="touch fourth")
        await open_questions(agent, 1)
        await claude.presses(ESCAPE, until=empty_inbox(agent))
        assert not (claude.project / "fourth").exists()
        await agent_that_is(agent, "idle")


async def test_plans_and_questions_from_the_phone(claude, agent):
    await agent.invoke("away")
    with claude.running("Begin.", "--permission-mode", "plan"):
        await drafts_a_plan(claude)
        claude.calls("AskUserQuestion", questions=[DATABASE, CHECKS])
        for question, answer in zip(await open_questions(agent, 2), ("2", "1,3"), strict=True):
            await agent.invoke("answer", notification_id=question["notification_id"], response=answer)
        assert re.search("Which database.*Postgres.*Which checks.*Lint, Tests", await claude.hears())

        claude.calls("ExitPlanMode")
        assert (await answers_the_question(agent, "Add tests too"))[
            "message"
        ] == "# Coupons\n\n1. Add a table"
        assert "Add tests too" in await claude.hears()

        claude.calls("ExitPlanMode")
        await answers_the_question(agent, "Approve and accept edits")
        assert "approved your plan" in await claude.hears()
        claude.calls("Write", file_path=str(claude.project / "coupons.sql"), content="-- soon")
        await claude.hears()
        assert (claude.project / "coupons.sql").exists()


async def test_plans_and_questions_at_the_keyboard(claude, agent):
    await agent.invoke("away")
    with claude.running("Begin.", "--permission-mode", "plan"):
        await drafts_a_plan(claude)
        claude.calls("AskUserQuestion", questions=[DATABASE])
        await open_questions(agent, 1)
        assert "SQLite" in await claude.presses(ENTER, until=claude.hears())
        await empty_inbox(agent)

        claude.calls("ExitPlanMode")
        await open_questions(agent, 1)
        await claude.presses("3", "§§", until=claude.shows("§§"))
        assert "§§" in await claude.presses(ENTER, until=claude.hears())
        await empty_inbox(agent)

        claude.calls("ExitPlanMode")
        await open_questions(agent, 1)
        assert "approved your plan" in await claude.presses(ENTER, until=claude.hears())
        await empty_inbox(agent)


async def test_stopping_failing_and_being_spoken_to(claude, agent):
    async def statuses():
        return [message["status"] for message in (await agent.invoke("list_agents"))["agents"][0]["messages"]]

    with claude.running("Begin.", "--permission-mode", "default"):
        await claude.hears()
        await agent_that_is(agent, "working")
        await agent.invoke("tell", to="shop", text="Mind the cache")
        assert await statuses() == ["waiting"]
        # As on a server, `tell` did not see the hooks' folder here, so the news takes a moment to get there.
        while claude.calls("Bash", command="sleep 0.2") or "Mind the cache" not in await claude.hears():
            pass
        assert await statuses() == ["delivered"]

        claude.says("Done.")
        await agent_that_is(agent, "idle")
        await agent.invoke("tell", to="shop", text="Open the PR")
        assert "Open the PR" in await claude.hears()
        while await statuses() != ["delivered"] * 2:
            await anyio.sleep(0.05)

        await agent.invoke("away")
        claude.says("The PR is open.")
        assert (await answers_the_question(agent, "Now the docs"))["message"] == "The PR is open."
        assert "Now the docs" in await claude.hears()

        claude.says("The docs are done.")
        await open_questions(agent, 1)
        claude.types("And the changelog")
        assert "And the changelog" in await claude.presses(ENTER, until=claude.hears())
        await empty_inbox(agent)

        claude.fails("Your credit has run out")
        (notice,) = (await agent.invoke("inbox", known=[], known_notices=[]))["notices"]
        assert "Your credit has run out" in notice["message"]
        await agent.invoke("tell", to="shop", text="Try again")
        assert "Try again" in await claude.hears()
        await agent.invoke("inbox", known=[], known_notices=[notice["notification_id"]])

        claude.fails("Your credit has run out again")
        (notice,) = (await agent.invoke("inbox", known=[], known_notices=[]))["notices"]
        claude.types("Once more")
        assert "Once more" in await claude.presses(ENTER, until=claude.hears())
        assert (await agent.invoke("inbox", known=[], known_notices=[notice["notification_id"]]))[
            "notices"
        ] == []

        await agent.invoke("back")
        claude.says("Done.")
        await agent_that_is(agent, "idle")
        claude.types("/exit")
        await claude.presses(ENTER, until=claude.exits())
        await agent_that_is(agent, "ended")


async def test_at_the_desk_a_run_without_a_keyboard_is_not_held(claude):
    started_by_another = {"CLAUDE_CODE_ENTRYPOINT": "cli"}
    with claude.running("--print", "Begin.", "--permission-mode", "default", **started_by_another):
        await claude.hears()
        claude.calls("Bash", command="touch first")
        await claude.hears()
        claude.says("It was refused.")
        await claude.shows("It was refused.")
        await claude.exits()
    assert not (claude.project / "first").exists()


async def test_an_agent_that_was_interrupted_can_be_woken(claude, agent, later):
    with claude.running("Begin.", "--permission-mode", "default"):
        await claude.hears()
        claude.calls("Bash", command="sleep 300; true")
        await agent_that_is(agent, "working")
        await claude.shows("$ sleep")
        claude.types(ESCAPE)
        later(minutes=-5)
        await agent.invoke("tell", to="shop", text="Go on")
        assert "Go on" in await claude.hears()
