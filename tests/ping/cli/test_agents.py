"""Agents that stop, and messages to them."""

import json
from contextlib import ExitStack
from datetime import timedelta

import pytest

from steward.ping.storage import agents
from tests.ping.hooks import BASH, event, history, quickly_fired, verdict, waiting_hook
from tests.ping.people import open_questions


def listed(steward):
    return json.loads(steward.quickly("ping", "agents", "--json").stdout)["agents"]


def test_an_agent_is_followed_from_start_to_end_and_gets_a_message_once(steward):
    for name, state in (("SessionStart", "idle"), ("UserPromptSubmit", "working")):
        quickly_fired(steward, name)
        assert [(agent["project"], agent["state"]) for agent in listed(steward)] == [("shop", state)]
    assert "at its next tool call" in steward.quickly("ping", "tell", "Shop", "Open", "the", "PR").stdout
    assert quickly_fired(steward, "PostToolUse", **BASH, agent_id="helper") is None
    assert (
        "Open the PR"
        in quickly_fired(steward, "PostToolUse", **BASH)["hookSpecificOutput"]["additionalContext"]
    )
    assert quickly_fired(steward, "PostToolUse", **BASH) is None
    steward.quickly("ping", "tell", "shop", "Too late")
    quickly_fired(steward, "SessionEnd")
    assert [message["status"] for message in listed(steward)[0]["messages"]] == ["delivered", "undelivered"]
    assert "has ended" in steward.quickly("ping", "tell", "shop", "Hello?").stderr


def test_a_project_with_two_agents_is_never_guessed_at(steward):
    for session in ("aaaa", "bbbb"):
        quickly_fired(steward, "SessionStart", session_id=session)
    assert "claude-aaaa" in steward.quickly("ping", "tell", "shop", "Hello").stderr
    assert steward.quickly("ping", "tell", "claude-bbbb", "Hello").exit_code == 0
    assert [len(agent["messages"]) for agent in listed(steward)] == [0, 1]


def test_a_late_report_of_a_turns_beginning_does_not_undo_its_end(steward):
    quickly_fired(steward, "Stop", prompt_id="one")
    quickly_fired(steward, "UserPromptSubmit", prompt_id="one")
    assert listed(steward)[0]["state"] == "idle"
    quickly_fired(steward, "SessionEnd")
    quickly_fired(steward, "UserPromptSubmit", prompt_id="one")
    assert listed(steward)[0]["state"] == "ended"


def test_a_dev_server_does_not_hide_the_end_and_a_loop_is_only_paused(steward):
    steward.quickly("ping", "away")
    quickly_fired(steward, "Stop", background_tasks=[{"type": "shell", "command": "npm run dev"}])
    for _ in range(2):
        quickly_fired(steward, "Stop", session_crons=[{"id": "1"}])
    paused, finished = history(steward)
    assert (paused["kind"], paused["title"]) == ("notice", "Paused until its next scheduled run")
    assert (finished["kind"], finished["message"].splitlines()[-1]) == ("stop", "Still running: npm run dev")


def test_an_api_error_is_told_once_with_its_reason(steward):
    steward.quickly("ping", "away")
    quickly_fired(steward, "StopFailure", error="billing_error", last_assistant_message="No credit is left.")
    quickly_fired(steward, "Notification", notification_type="idle_prompt", message="Waiting")
    assert [(ping["title"], ping["message"]) for ping in history(steward)] == [
        ("Stopped by an error (billing error)", "No credit is left.")
    ]


def test_a_ninth_reply_in_a_row_is_neither_asked_for_nor_called_delivered(steward):
    quickly_fired(steward, "SessionStart")
    steward.quickly("ping", "away")
    for number in range(9):
        steward.quickly("ping", "tell", "shop", "Go on")
        assert bool(quickly_fired(steward, "Stop", stop_hook_active=number > 0)) == (number < 8)
    assert listed(steward)[0]["messages"][-1]["status"] == "waiting"
    assert "stop" not in [ping["kind"] for ping in history(steward)]
    quickly_fired(steward, "PostToolBatch", tool_calls=[BASH])
    assert quickly_fired(steward, "Stop", stop_hook_active=True)["decision"] == "block"


async def test_a_message_takes_the_place_of_a_reply_that_is_waited_for(steward, agent):
    await agent.invoke("away")
    with waiting_hook(steward, "Stop") as hook:
        await open_questions(agent, 1)
        await agent.invoke("tell", to="shop", text="Now the docs")
        assert verdict(hook)["reason"].endswith("Now the docs")


@pytest.mark.slow
@pytest.mark.both_databases
async def test_four_agents_get_only_their_own_answers_and_messages_across_a_kill(steward, agent):
    projects = ["api", "blog", "docs", "shop"]

    def start(project, name, *flags, **more):
        hook = waiting_hook(steward, name, *flags, session_id=project, cwd=f"/nowhere/{project}", **more)
        return running.enter_context(hook)

    await agent.invoke("away")
    with ExitStack() as running:
        hooks = {project: start(project, "PermissionRequest", **BASH) for project in projects}
        questions = await open_questions(agent, 4)
        hooks.pop("api").kill()
        for question in questions:
            await agent.invoke(
                "answer", notification_id=question["notification_id"], response=question["project"]
            )
        for project, hook in hooks.items():
            assert verdict(hook)["hookSpecificOutput"]["decision"]["message"].endswith(project)

        for project in projects:
            await agent.invoke("tell", to=project, text=f"For {project}")
        for project, hook in {project: start(project, "Stop") for project in projects}.items():
            assert verdict(hook)["reason"] == f"A message sent through Steward Ping: For {project}"


async def test_an_agent_that_is_killed_with_its_hooks_is_reported_and_may_come_back(agent, monkeypatch):
    monkeypatch.setattr(agents, "HEARTBEAT_LASTS", timedelta(milliseconds=50))
    session = {"asker": "session", "agent": "claude-7f2k", "project": "shop"}
    await agent.invoke("away")
    await agent.invoke("check_in", **session, state="waiting")
    asked = await agent.invoke("ping_if_away", **session, kind="permission", message="touch a")
    await agent.invoke("tell", to="shop", text="Hello")
    await agent.invoke("heartbeat", asker="session")
    assert (await agent.invoke("wait_for_response", **asked))["status"] == "cancelled"
    assert [each["title"] for each in (await agent.invoke("inbox"))["notices"]] == ["Has fallen silent"]
    [dead] = (await agent.invoke("list_agents"))["agents"]
    assert (dead["state"], dead["messages"][0]["status"]) == ("ended", "undelivered")
    await agent.invoke("check_in", **session, state="working")
    assert (await agent.invoke("list_agents"))["agents"][0]["state"] == "working"


def test_a_request_that_outlasts_its_hook_says_that_it_needs_the_keyboard(steward):
    steward.quickly("ping", "away")
    assert not steward.quickly(
        "ping", "hook", "--wait", "0.1", input=event("PermissionRequest", **BASH)
    ).stdout
    assert [ping["title"] for ping in history(steward)] == ["Waiting at the keyboard", "Allow Bash?"]


def test_overwriting_a_file_shows_what_is_lost_and_not_what_stays(steward, tmp_path):
    (file := tmp_path / "conf.env").write_text("KEEP=1\nOLD=2\n")
    steward.quickly("ping", "away")
    write = {"file_path": str(file), "content": "KEEP=1\nNEW=3\n"}
    quickly_fired(steward, "PermissionRequest", tool_name="Write", tool_input=write)
    shown = history(steward)[0]["message"].splitlines()[1:]
    assert shown == ["The file exists. These lines change:", "-OLD=2", "+NEW=3"]


async def test_an_agent_that_asks_with_the_tool_is_waiting(agent):
    await agent.invoke("check_in", asker="session", agent="claude-7f2k", project="shop", state="working")
    await agent.invoke("ping", message="Deploy?", project="shop", wait=False)
    assert (await agent.invoke("list_agents"))["agents"][0]["state"] == "waiting"
