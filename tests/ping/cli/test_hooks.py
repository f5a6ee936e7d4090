import json
import subprocess

import pytest

from tests.ping.hooks import BASH, event, fired, history, quickly_fired, verdict, waiting_hook
from tests.ping.people import agent_that_is, answers_the_question, open_questions


def test_at_the_desk_nothing_buzzes_or_waits(steward):
    for name, more in (("PermissionRequest", BASH), ("Stop", {}), ("Notification", {"message": "Idle"})):
        assert quickly_fired(steward, name, **more) is None
    assert history(steward) == []


async def test_a_permission_buzzes_once_shows_the_command_and_is_allowed_by_a_tap(steward, phone, agent):
    await agent.invoke("away")
    await agent.invoke("queue_add", text="Allow")
    with waiting_hook(steward, "PermissionRequest", **BASH) as hook:
        notification = await phone.sees("rm -r build")
        fired(steward, "Notification", notification_type="permission_prompt", message="Permission needed")
        assert notification["title"] == "Allow Bash? · shop · claude-7f2k"
        assert notification["message"].startswith("rm -r build")
        await phone.tap(notification, "Allow")
        assert verdict(hook) == {
            "hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        }
    assert len((await agent.invoke("history"))["pings"]) == 1
    assert len((await agent.invoke("queue_list"))["items"]) == 1


@pytest.mark.parametrize("answer", ["Deny", "Use make clean", "Allow: only if it is empty"])
async def test_any_other_answer_denies_and_is_passed_on(steward, agent, answer):
    await agent.invoke("away")
    with waiting_hook(steward, "PermissionRequest", **BASH) as hook:
        (prompt,) = await open_questions(agent, 1)
        await agent.invoke("answer", notification_id=prompt["notification_id"], response=answer)
        decision = verdict(hook)["hookSpecificOutput"]["decision"]
    assert decision["behavior"] == "deny"
    assert answer in decision["message"]


def test_silence_allows_nothing_and_withdraws_the_prompt(steward):
    steward.quickly("ping", "away")
    assert quickly_fired(steward, "PermissionRequest", **BASH) is None
    assert [ping["status"] for ping in history(steward)] == ["cancelled"]


@pytest.mark.parametrize("given", ["", "[]", "{", '{"hook_event_name": "PermissionRequest"}', event("Stop")])
def test_an_error_allows_nothing_and_blocks_nothing(steward, nowhere, given):
    done = steward.but(url=nowhere, token="t").quickly("ping", "hook", input=given)
    assert (done.exit_code, done.stdout) == (0, "")
    assert "did nothing" in done.stderr


async def test_a_prompt_that_was_settled_at_the_keyboard_is_withdrawn(steward, agent):
    await agent.invoke("away")
    with waiting_hook(steward, "PermissionRequest", **BASH) as hook:
        await open_questions(agent, 1)
        fired(steward, "PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
        assert len((await agent.invoke("inbox"))["pings"]) == 1
        fired(steward, "PostToolUse", **BASH, tool_response={})
        assert verdict(hook) is None


async def test_coming_back_releases_a_waiting_hook(steward, agent):
    await agent.invoke("away")
    with waiting_hook(steward, "Stop") as hook:
        await open_questions(agent, 1)
        await agent.invoke("back")
        assert verdict(hook) is None


@pytest.mark.parametrize(
    ("answer", "printed"),
    [("Now the docs", {"decision": "block", "reason": "Now the docs"}), ("Stop here", None)],
)
async def test_a_reply_continues_an_agent_that_stopped(steward, agent, answer, printed):
    await agent.invoke("away")
    with waiting_hook(steward, "Stop", stop_hook_active=True, last_assistant_message="Tests pass.") as hook:
        (question,) = await open_questions(agent, 1)
        assert question["message"] == "Tests pass."
        await agent.invoke("answer", notification_id=question["notification_id"], response=answer)
        assert verdict(hook) == printed


def test_one_pause_buzzes_once_and_unfinished_work_not_at_all(steward):
    steward.quickly("ping", "away")
    idle = {"notification_type": "idle_prompt", "message": "Waiting for input"}
    quickly_fired(steward, "Stop", background_tasks=[{"id": "1"}])
    quickly_fired(steward, "Notification", **idle)
    quickly_fired(steward, "Stop")
    quickly_fired(steward, "Notification", **idle)
    assert [ping["kind"] for ping in history(steward)] == ["stop", "notice"]


THEIRS = {
    "model": "żółw",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "PreToolUse": []},
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_installing_hooks_keeps_other_settings_and_can_be_undone(steward, tmp_path, encoding):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps(THEIRS, ensure_ascii=False), encoding=encoding)
    steward.quickly("ping", "install-hooks", "--settings", path, "--allow-tools")
    installed = json.loads(path.read_bytes())
    assert installed["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert installed["permissions"] == {"allow": ["mcp__steward-ping"]}
    assert "no change" in steward.quickly("ping", "install-hooks", "--settings", path).stdout
    steward.quickly("ping", "install-hooks", "--settings", path, "--remove")
    assert json.loads(path.read_bytes()) == THEIRS


def test_the_installed_command_runs_with_no_shell_and_no_variables(steward, tmp_path):
    path = tmp_path / "claude" / "settings.json"
    steward.quickly("ping", "install-hooks", "--settings", path)
    steward.quickly("ping", "away")
    hooks = json.loads(path.read_bytes())["hooks"]
    (hook,) = hooks["PermissionRequest"][0]["hooks"]
    assert float(hook["args"][-1]) < hook["timeout"]
    subprocess.run(
        [hook["command"], *hook["args"]],
        env={},
        input=event("Notification", message="Hi"),
        text=True,
        check=True,
    )
    assert history(steward)[0]["message"] == "Hi"


@pytest.mark.parametrize("content", ["{ // mine", "[]", '{"hooks": 3}', '{"hooks": {"Stop": ["x"]}}'])
def test_a_file_that_cannot_be_understood_is_left_alone(steward, tmp_path, content):
    path = tmp_path / "settings.json"
    path.write_text(content)
    assert "unchanged" in steward.quickly("ping", "install-hooks", "--settings", path).stderr
    assert path.read_text() == content


async def test_a_stop_with_work_in_the_background_leaves_its_prompt_open(steward, agent):
    await agent.invoke("away")
    with waiting_hook(steward, "PermissionRequest", agent_id="helper", **BASH):
        await open_questions(agent, 1)
        fired(steward, "Stop", background_tasks=[{"id": "1"}])
        assert len((await agent.invoke("inbox"))["pings"]) == 1


async def test_a_command_that_cannot_be_shown_whole_cannot_be_allowed(steward, agent):
    await agent.invoke("away")
    long = {"tool_name": "Bash", "tool_input": {"command": "true; " * 40_000 + "rm -r work"}}
    with waiting_hook(steward, "PermissionRequest", **long) as hook:
        (prompt,) = await open_questions(agent, 1)
        assert prompt["options"] == ["Deny"]
        await agent.invoke("answer", notification_id=prompt["notification_id"], response="Allow")
        assert verdict(hook) is None


def test_the_hooks_of_an_earlier_release_are_replaced_and_tools_are_not_allowed_unasked(steward, tmp_path):
    old = {"type": "command", "command": "STEWARD_HOME=/data python -P -m steward ping hook --wait 3480"}
    (path := tmp_path / "settings.json").write_text(json.dumps({"hooks": {"Stop": [{"hooks": [old]}]}}))
    assert "--allow-tools" in steward.quickly("ping", "install-hooks", "--settings", path).stdout
    assert "STEWARD_HOME" not in path.read_text()
    assert "permissions" not in json.loads(path.read_bytes())


async def test_a_prompt_from_the_desk_follows_the_person_each_time_they_leave(steward, agent):
    with waiting_hook(steward, "PermissionRequest", **BASH) as hook:
        await agent_that_is(agent, "waiting")
        await agent.invoke("away")
        await open_questions(agent, 1)
        await agent.invoke("back")
        await agent.invoke("away")
        await answers_the_question(agent, "Allow")
        assert verdict(hook)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}
