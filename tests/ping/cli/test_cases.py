"""The shared cases, through the installed command and a real ntfy server."""

import json

import pytest

from tests.ping.hooks import fired, verdict, waiting_hook
from tests.support.needs import shared_data

pytestmark = pytest.mark.slow


def case(name):
    return json.loads(shared_data(f"cases/ping/hook-{name}.json").read_bytes())


@pytest.fixture(autouse=True)
async def _away(agent):
    await agent.invoke("away")


async def decided(steward, phone, event, label):
    """What the phone showed up to its first button, and what a tap on `label` decided."""
    with waiting_hook(steward, "PermissionRequest", **event) as hook:
        last = await phone.sees("To type an answer")
        shown = [seen for seen in await phone.events() if seen.get("title") != "Steward"]
        assert [seen for seen in shown if seen.get("actions")] == [last] == shown[-1:]
        await phone.tap(last, label)
        return "".join(seen["message"] for seen in shown), verdict(hook)["hookSpecificOutput"]["decision"]


async def test_cut_command(steward, phone):
    text, decision = await decided(steward, phone, case("cut-command"), "Allow")
    assert "git push --force" in text
    assert decision == {"behavior": "allow"}


@pytest.mark.parametrize("name", ["plan", "long-plan"])
async def test_plan(steward, phone, name):
    given = case(name)["tool_input"]
    text, decision = await decided(steward, phone, case(name), "Approve")
    assert set(given["plan"].splitlines()) <= set(text.splitlines())
    assert decision == {"behavior": "allow", "updatedInput": given}


async def test_always(steward, phone):
    text, decision = await decided(steward, phone, case("always"), "Always allow")
    assert "Always allow: For this session: allow Bash(npm test)." in text
    assert decision == {"behavior": "allow", "updatedPermissions": case("always")["permission_suggestions"]}


async def test_edit(steward, phone):
    text, _ = await decided(steward, phone, case("edit"), "Allow")
    assert "\n-    s = sum(i.price for i in items)\n+    s = sum(i.price * i.qty for i in items)\n" in text


async def test_questions(steward, phone):
    with waiting_hook(steward, "PermissionRequest", **case("questions")) as hook:
        await phone.tap(await phone.sees("Postgres: A server"), "Postgres")
        code = (await phone.sees("Which checks?"))["message"].partition("#")[2][:4]
        await phone.type(f"#{code} 1,3")
        answers = verdict(hook)["hookSpecificOutput"]["decision"]["updatedInput"]["answers"]
    assert answers == {"Which database?": "Postgres", "Which checks?": "Lint, Tests"}


async def test_stop_failure(steward, phone):
    fired(steward, "StopFailure", **case("stopfailure"))
    assert sum("It resets at 17:00" in seen["message"] for seen in await phone.events()) == 1
