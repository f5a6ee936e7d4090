"""What real phones and ntfy's limits demand."""

import base64
import threading

import anyio
import httpx2
import pytest

from tests.ping.ntfy import Phone, running_ntfy
from tests.ping.people import asked, once, outcome, status_of
from tests.support.assistant import in_process
from tests.support.loopback import Reply, serving

LOG = {"name": "build ż.log", "content": base64.b64encode(b"3 failed").decode()}


async def deletions(phone):
    return [seen["sequence_id"][-2:] for seen in await phone.events() if seen["event"] == "message_delete"]


@pytest.mark.parametrize(("options", "deleted"), [("AB", []), ("ABCD", ["-1"])])
async def test_a_tap_costs_no_deletion_of_its_own_notification(phone, settings, options, deleted):
    await once(settings, "ping", message="Which?", options=list(options), wait=False)
    await phone.tap(await phone.sees("Which?"), "A")
    await once(settings, "cleanup")
    assert await deletions(phone) == deleted


async def test_the_days_messages_are_counted_and_their_end_is_foretold_and_explained(
    settings, tmp_path, later
):
    limited = {"visitor-message-daily-limit": 15, "visitor-request-limit-exempt-hosts": ""}
    with running_ntfy(tmp_path, **limited) as ntfy:
        phone = Phone(await once(settings, "set_up_phone", server=ntfy.url))
        async with in_process("ping", settings) as agent:
            notice = {"message": "Done.", "notify_only": True}
            while (delivery := (await agent.invoke("ping", **notice))["deliveries"][0])["status"] == "sent":
                pass
            assert delivery["status"] == "failed"
            assert delivery["detail"].endswith("resets at 00:00 UTC. Until then, use Ping's inbox.")
            (quota,) = (await agent.invoke("status"))["quotas"]
            assert (quota["used"], quota["limit"], quota["used_up"]) == (15, 15, True)
            assert sum("12 of 15" in seen["message"] for seen in await phone.events()) == 1
            later(days=1)
            assert (await agent.invoke("status"))["quotas"][0]["used"] == 0


async def test_the_apps_own_test_is_no_answer(phone, agent):
    ping_id = await asked(agent)
    await phone.type("This is a test notification from the ntfy iOS app. It has a priority of 2.")
    await phone.post(f"{phone.setup['server']}/{phone.setup['topic']}?title=Test&tags=skull", "To jest test.")
    await phone.sees("title or tags")
    await phone.type("Mine")
    assert (await outcome(agent, ping_id))["response"] == "Mine"


async def test_an_iphone_is_steered_to_a_page(phone, agent):
    assert phone.setup["advice"] == []
    assert phone.setup["topic"] in (await agent.invoke("set_up_phone", phone="iphone"))["advice"][1]


async def test_a_removed_device_loses_its_open_questions(phone, agent):
    ping_id = await asked(agent)
    await agent.invoke("remove_device", via="cli", id=phone.setup["id"])
    assert (await deletions(phone), await status_of(agent, ping_id)) == (["-0"], "pending")


async def test_an_answer_does_not_wait_for_a_server_that_hangs(agent):
    def respond(request):
        if request.method == "DELETE":
            hanging.set()
            released.wait()
        return Reply({})

    hanging, released = threading.Event(), threading.Event()
    with serving(respond) as server:
        await agent.invoke("set_up_phone", server=server)
        try:
            await agent.invoke("answer", notification_id=await asked(agent), response="Yes")
            await anyio.to_thread.run_sync(hanging.wait, abandon_on_cancel=True)
            assert "errors.delivery.ntfy" not in (await agent.invoke("status"))["counters"]
        finally:
            released.set()


async def test_a_file_comes_before_the_buttons_and_a_picture_in_reply_is_turned_down(agent, tmp_path):
    with running_ntfy(tmp_path, **{"attachment-cache-dir": str(tmp_path / "files")}) as ntfy:
        phone = Phone(await agent.invoke("set_up_phone", server=ntfy.url))
        (tmp_path / LOG["name"]).write_text("3 failed")
        ping_id = await asked(agent, options=["Yes"], path=str(tmp_path / LOG["name"]))
        file, question = await phone.notifications(ping_id)
        assert (file["attachment"]["name"], httpx2.get(file["attachment"]["url"]).text) == (
            LOG["name"],
            "3 failed",
        )
        assert question["actions"]
        httpx2.put(f"{ntfy.url}/{phone.setup['topic']}?filename=shot.png", content=b"\x89PNG\xff")
        await phone.sees("No agent got that")
        assert await status_of(agent, ping_id) == "pending"


async def test_a_file_that_ntfy_does_not_take_leaves_the_answer_to_the_inbox(phone, agent):
    ping_id = (await agent.invoke("ping", message="Merge?", options=["Yes"], files=[LOG], wait=False))[
        "notification_id"
    ]
    await phone.sees("did not take build ż.log")
    assert "actions" not in await phone.sees("Merge?")
    assert (await agent.invoke("get_attachment", notification_id=ping_id))["content"] == LOG["content"]


async def test_the_topic_takes_commands_and_messages(phone, agent):
    await agent.invoke("check_in", asker="a", agent="claude-1", project="api", branch="main", state="working")
    agent.service.start_background()
    for typed, told in [
        ("Away", "You are away"),
        ("api: open the PR", "waits for claude-1"),
        ("status", "api (main) · claude-1: working"),
        ("back", "at your desk"),
        ("web: hello", "To write to an agent"),
    ]:
        await phone.type(typed)
        await phone.sees(told)
    mail = await agent.invoke("check_in", asker="a", agent="claude-1", take_messages=True)
    assert mail["messages"] == ["open the PR"]


async def test_an_option_wins_over_a_command_of_the_same_name(phone, agent):
    ping_id = await asked(agent, "Which way?", options=["Forward", "Back"])
    await phone.type("back")
    assert (await outcome(agent, ping_id))["response"] == "Back"
