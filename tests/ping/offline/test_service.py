"""Ping through the gateway, while the server comes and goes."""

import json
from contextlib import asynccontextmanager

import anyio
import pytest
from pydantic import SecretStr

from steward import apps
from steward.core.calls.caller import OWNER, Origin
from steward.core.errors import StewardError
from steward.core.tasks import task_group
from tests.support.installation import Installation
from tests.support.relay import relaying
from tests.support.web import web_server


@pytest.fixture
def server(settings):
    with web_server([apps.build("ping")], settings) as server:
        yield server


@pytest.fixture
def relay(server, monkeypatch):
    monkeypatch.setattr("steward.ping.offline.service.FIRST_PAUSE_SECONDS", 0.01)
    with relaying(server.url) as relay:
        yield relay


@pytest.fixture
def laptop(settings, relay, server, tmp_path):
    remote = {"home": tmp_path / "laptop", "url": relay.url, "token": SecretStr(server.token)}
    return settings.model_copy(update=remote)


@asynccontextmanager
async def agent_on(laptop):
    async with apps.connect("ping", laptop) as service:

        async def call(name, **arguments):
            return await service.invoke(Origin(OWNER, "mcp", 120), name, arguments)

        call.service = service
        yield call


def on_the_server(server):
    pings = server.post("ping", "history").json()["data"]["pings"]
    return [(ping["message"], ping["status"]) for ping in reversed(pings)]


@pytest.mark.parametrize("fault", ["cut", "502", "reply lost"])
async def test_a_ping_is_kept_and_goes_once_however_many_send_it(laptop, relay, server, fault):
    async def another_server():
        async with agent_on(laptop) as other:
            await other("status")

    relay.faults = [fault]
    async with agent_on(laptop) as agent:
        state = await agent("ping", message="Deploy?", options=["Yes"])
    assert (state["status"], state["kept_locally"], state["deliveries"]) == ("pending", True, [])
    assert "reached nobody" in state["note"]
    async with task_group() as tasks:
        for _ in range(4):
            tasks.start_soon(another_server)
    assert on_the_server(server) == [("Deploy?", "pending")]
    (asked,) = server.post("ping", "inbox").json()["data"]["pings"]
    server.post("ping", "answer", notification_id=asked["notification_id"], response="Yes")
    async with agent_on(laptop) as restarted:
        answer = await restarted("wait_for_response", notification_id=state["notification_id"])
    assert (answer["response"], answer["notification_id"]) == ("Yes", asked["notification_id"])
    assert not list(laptop.home.glob("*.db"))


async def test_kept_pings_go_by_themselves_in_order(laptop, relay, server):
    relay.is_down = True
    async with agent_on(laptop) as agent:
        await agent("ping", message="Done.", notify_only=True)
        for _ in range(2):
            await agent("ping", message="Next?", request_id="next")
        assert (await agent("wait_for_response", timeout_seconds=0))["kept_locally"]
        relay.is_down, relay.faults = False, ["cut", "502"]
        agent.service.start_background()
        assert await anyio.to_thread.run_sync(lambda: server.post("ping", "inbox", known=[]).json()["data"])
    assert on_the_server(server) == [("Done.", "sent"), ("Next?", "pending")]


async def test_a_wait_reconnects_but_a_plain_request_fails_at_once(laptop, relay, server):
    async with agent_on(laptop) as agent:
        ping_id = (await agent("ping", message="Deploy?", wait=False))["notification_id"]
        relay.faults, relay.requests[:] = ["cut"], []
        with pytest.raises(StewardError, match="SERVICE_UNAVAILABLE"):
            await agent("status")
        assert len(relay.requests) == 1
        server.post("ping", "answer", notification_id=ping_id, response="Yes")
        relay.faults = ["cut", "502", "reply lost"]
        assert (await agent("wait_for_response"))["response"] == "Yes"
        assert relay.faults == []


async def test_a_ping_whose_wait_never_reconnects_is_still_pending_with_its_id(laptop, relay, server):
    relay.faults = [None] + ["cut"] * 1000
    async with agent_on(laptop) as agent:
        state = await agent("ping", message="Deploy?", timeout_seconds=0.1)
    assert (state["status"], "kept_locally" in state) == ("pending", False)
    assert "broke off" in state["note"]
    assert server.post("ping", "get_ping", notification_id=state["notification_id"]).status_code == 200


@pytest.mark.parametrize(("fault", "left"), [("cut", []), ("reply lost", [("Deploy?", "cancelled")])])
async def test_a_kept_ping_that_is_withdrawn_is_open_nowhere(laptop, relay, server, fault, left):
    relay.faults = [fault]
    async with agent_on(laptop) as agent:
        ping_id = (await agent("ping", message="Deploy?"))["notification_id"]
        assert (await agent("cancel_ping", notification_id=ping_id))["status"] == "cancelled"
        await agent("status")
    assert on_the_server(server) == left


async def test_what_is_wrong_stale_or_too_much_is_not_sent(laptop, relay, server, later, monkeypatch):
    monkeypatch.setattr("steward.ping.offline.spool.MAX_UNSENT", 1)
    relay.is_down = True
    async with agent_on(laptop) as agent:
        for wrong in ({"message": ""}, {"message": "Done.", "notify_only": True, "options": ["Yes"]}):
            with pytest.raises(StewardError, match="VALIDATION_ERROR"):
                await agent("ping", **wrong)
        await agent("ping", message="Quick?", expires_in_seconds=600)
        with pytest.raises(StewardError, match="QUEUE_LIMIT_EXCEEDED"):
            await agent("ping", message="More?")
        later(minutes=11)
        relay.is_down = False
        await agent("status")
        assert (await agent("wait_for_response"))["status"] == "expired"
    assert on_the_server(server) == []


def test_a_hooks_notice_is_kept_but_its_question_is_left_to_the_keyboard(laptop, relay, server):
    def hook(name, **more):
        event = {"hook_event_name": name, "session_id": "s", **more}
        return steward.quickly("ping", "hook", input=json.dumps(event))

    steward = Installation(laptop)
    assert steward.quickly("ping", "away").exit_code == 0
    relay.is_down = True
    asked, told = hook("PermissionRequest", tool_name="Bash"), hook("Notification", message="Look")
    assert (asked.stdout, asked.exit_code, told.stdout) == ("", 0, "")
    assert "did nothing" in asked.stderr
    assert "kept on this computer" in told.stderr
    assert steward.quickly("ping", "ask", "Now?", "--timeout", 0).exit_code == 3
    relay.is_down, relay.faults = False, ["reply lost"]
    assert [steward.quickly("ping", "status").exit_code for _ in range(2)] == [1, 0]
    assert on_the_server(server) == [("Look", "sent")]
