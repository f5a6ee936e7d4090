"""A real ntfy server, with the test as the phone."""

import json
from datetime import datetime

import httpx2
import pytest

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.storage.tables import jobs
from tests.ping.ntfy import Phone, running_ntfy
from tests.ping.people import asked, once, outcome, status_of
from tests.support.assistant import in_process

APPROVAL = ["Approve", "Deny"]


async def sent_by_a_process_that_ends(settings, phone, **arguments):
    state = await once(settings, "ping", message="Deploy?", options=APPROVAL, wait=False, **arguments)
    return state["notification_id"], await phone.sees(ping=state["notification_id"])


@pytest.mark.both_databases
async def test_a_tap_answers(phone, agent):
    state = await agent.call(
        "ping", message="Deploy?", options=APPROVAL, project="shop", branch="fix", wait=False
    )
    assert [(each["channel"], each["status"]) for each in state["deliveries"]] == [("ntfy", "sent")]
    ping_id = state["notification_id"]
    notification = await phone.sees(ping=ping_id)
    assert notification["title"].startswith("shop (fix) · ")
    await phone.tap(notification, "Deny")
    state = await outcome(agent, ping_id)
    assert (state["response"], state["answered_via"]) == ("Deny", "ntfy")


async def test_a_tap_while_nothing_runs_is_picked_up_even_after_expiry(phone, settings, later):
    ping_id, notification = await sent_by_a_process_that_ends(settings, phone, request_id="r")
    await phone.tap(notification, "Approve")
    later(hours=2)
    assert (await once(settings, "wait_for_response", notification_id=ping_id))["response"] == "Approve"
    await sent_by_a_process_that_ends(settings, phone, request_id="r")
    assert len(await phone.notifications(ping_id)) == 1


async def test_a_tap_after_expiry_does_not_count(phone, settings, later):
    later(minutes=-10)
    ping_id, notification = await sent_by_a_process_that_ends(settings, phone, expires_in_seconds=300)
    later(minutes=10)
    await phone.tap(notification, "Approve")
    assert (await once(settings, "wait_for_response", notification_id=ping_id))["status"] == "expired"
    await phone.sees("has expired")


async def test_two_agents_each_get_their_own_answer(phone, agent, settings):
    async with in_process("ping", settings) as other:
        first = await asked(agent, options=APPROVAL, project="shop")
        second = await asked(other, options=APPROVAL, project="blog")
        assert [ping["project"] for ping in (await agent.invoke("inbox"))["pings"]] == ["shop", "blog"]
        await phone.tap(await phone.sees(ping=second), "Deny")
        await phone.tap(await phone.sees(ping=first), "Approve")
        assert (await outcome(agent, first))["response"] == "Approve"
        assert (await outcome(other, second))["response"] == "Deny"


async def test_double_taps_change_nothing_and_are_told_once_however_often_replayed(phone, settings):
    ping_id, notification = await sent_by_a_process_that_ends(settings, phone)
    for label in ("Approve", "Approve", "Deny"):
        await phone.tap(notification, label)
    assert (await once(settings, "history"))["pings"][0]["response"] == "Approve"
    next_id, _ = await sent_by_a_process_that_ends(settings, phone)
    for _ in range(2):
        pings = (await once(settings, "history"))["pings"]
        assert {ping["notification_id"]: ping["response"] for ping in pings} == {
            ping_id: "Approve",
            next_id: None,
        }
    told = [
        event
        for event in await phone.events()
        if "already answered (via ntfy): 'Approve'" in str(event.get("message"))
    ]
    assert len(told) == 2


async def test_only_a_buttons_own_token_counts_on_the_reply_topic(phone, settings):
    ping_id, notification = await sent_by_a_process_that_ends(settings, phone)
    deny = notification["actions"][1]
    for forged in (
        deny["body"].replace(".1.", ".0."),
        f"#{ping_id[:4]} Approve",
        "Approve",
        "é.0." + "0" * 32,
    ):
        await phone.post(deny["url"], forged)
    assert (await once(settings, "history"))["pings"][0]["status"] == "pending"


async def test_typed_answers_need_a_code_only_when_in_doubt(phone, agent):
    first = await asked(agent, options=APPROVAL)
    await phone.type("Only staging, żółw")
    assert (await outcome(agent, first))["response"] == "Only staging, żółw"
    second = await asked(agent, options=APPROVAL)
    await phone.type("Approve")
    assert f"#{second[:4]}" in (await phone.sees("answered no question"))["message"]
    assert await status_of(agent, second) == "pending"
    await phone.type(f"#{second[:4].upper()} 2: not today")
    state = await outcome(agent, second)
    assert (state["response"], state["comment"]) == ("Deny", "not today")


async def test_each_of_twenty_options_has_a_button_and_only_one_notification_buzzes(phone, agent):
    options = [f"Region {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    ping_id = await asked(agent, options=options)
    parts = await phone.notifications(ping_id)
    assert sorted(part["priority"] for part in parts) == [2] * 6 + [4]
    assert sum(len(part["actions"]) for part in parts) == 20
    await phone.tap(parts[-1], "Region T")
    assert (await outcome(agent, ping_id))["response"] == "Region T"


@pytest.mark.parametrize("letter", ["é", "🍷", '"', "<", "a\n"])
async def test_long_text_comes_in_parts_that_fit(phone, agent, letter):
    options = [f"{name} {letter * 95}" for name in "ABCD"]
    long = dict.fromkeys(("title", "project", "agent"), letter * 100)
    parts = await phone.notifications(await asked(agent, letter * 3990, options=options, **long))
    assert "".join(part["message"] for part in parts).count(letter[0]) > 3990
    for part in parts:
        assert len(json.dumps(part, ensure_ascii=False, separators=(",", ":")).encode()) <= 4000


@pytest.mark.parametrize(
    ("site", "is_linked"), [("https://steward.example", True), ("http://localhost", False)]
)
async def test_a_phone_gets_a_page_to_type_in_but_never_a_loopback_one(phone, settings, site, is_linked):
    ping_id, shown = await sent_by_a_process_that_ends(
        settings.model_copy(update={"public_url": site}), phone
    )
    links = [
        shown.get("click"),
        *(button["url"] for button in shown["actions"] if button["action"] == "view"),
    ]
    assert links == ([f"{site}/ping#{ping_id}"] * 2 if is_linked else [None])


async def test_the_person_hears_silently_which_question_took_a_queued_answer(phone, agent):
    await agent.invoke("queue_add", text="Approve")
    notification = await phone.sees(ping=await asked(agent, options=APPROVAL))
    assert notification["message"] == "Your queued answer “Approve” was used for:\nDeploy?"
    assert notification["priority"] == 2
    assert "actions" not in notification


async def test_a_snooze_holds_the_buzz_and_not_the_question(phone, agent):
    await agent.invoke("snooze", minutes=30)
    state = await agent.call("ping", message="Deploy?", options=APPROVAL, wait=False)
    assert state["deliveries"][0]["status"] == "silent"
    await agent.invoke("snooze", minutes=0)
    while len(shown := await phone.notifications(state["notification_id"])) < 2:
        pass
    assert [notification["priority"] for notification in shown] == [2, 4]
    assert shown[0]["sequence_id"] == shown[1]["sequence_id"]


@pytest.mark.parametrize(
    ("now", "snooze", "until"),
    [
        ("2027-01-10T20:59", 0, None),
        ("2027-01-10T21:00", 0, "2027-01-11T06:00"),
        ("2027-01-11T05:59", 0, "2027-01-11T06:00"),
        ("2027-01-11T06:00", 0, None),
        ("2027-01-10T20:45", 30, "2027-01-11T06:00"),
        ("2027-03-27T22:00", 0, "2027-03-28T05:00"),
    ],
)
async def test_quiet_hours_follow_the_persons_clock(settings, monkeypatch, now, snooze, until):
    monkeypatch.setattr(clock, "now", lambda: datetime.fromisoformat(f"{now}Z"))
    await once(settings, "set_quiet_hours", hours="22-7:00", time_zone="Europe/Zurich")
    presence = await once(settings, "snooze", minutes=snooze)
    assert (presence["quiet_until"], presence["snoozed"]) == (until and f"{until}:00Z", snooze > 0)


async def test_an_expired_question_is_withdrawn_without_being_asked_after(phone, settings, later):
    ping_id, _ = await sent_by_a_process_that_ends(settings, phone)
    later(hours=2)
    async with in_process("ping", settings) as idle:
        idle.service.start_background()
        await phone.sees(ping=ping_id, event="message_delete")


async def test_a_server_with_a_login(settings, tmp_path, agent):
    closed = {"auth-file": str(tmp_path / "auth.db"), "auth-default-access": "deny-all"}
    with running_ntfy(tmp_path, **closed) as ntfy:
        ntfy.command("user", "add", "me", NTFY_PASSWORD="pässword")
        ntfy.command("access", "me", "*", "rw")
        with pytest.raises(StewardError, match=r"Nothing was set up.*401"):
            await agent.invoke("set_up_phone", server=ntfy.url, user="me", password="wrong")
        setup = await agent.invoke("set_up_phone", server=ntfy.url, user="me", password="pässword")
        ntfy.command("access", "everyone", setup["reply_topic"], "write-only")
        phone = Phone(setup, httpx2.BasicAuth("me", "pässword"))
        ping_id = await asked(agent, options=APPROVAL)
        notification = await phone.sees(ping=ping_id)
        assert "Basic" not in str(notification)
        assert not any(b"Basic " in file.read_bytes() for file in settings.data_folder.glob("steward.db*"))
        await phone.tap(notification, "Approve")
        assert (await outcome(agent, ping_id))["response"] == "Approve"


async def test_setting_up_again_keeps_the_topics_unless_told_not_to(phone, agent):
    assert (await agent.invoke("set_up_phone"))["topic"] == phone.setup["topic"]
    ping_id = await asked(agent)
    fresh = Phone(await agent.invoke("set_up_phone", new_topics=True))
    await phone.type(f"#{ping_id[:4]} from the leaked topic")
    await fresh.type(f"#{ping_id[:4]} from the new one")
    assert (await outcome(agent, ping_id))["response"] == "from the new one"


async def test_only_an_admin_may_name_a_private_server(settings, stranger, ntfy):
    async with in_process("ping", settings, caller=stranger) as user:
        with pytest.raises(StewardError, match="private address"):
            await user.invoke("set_up_phone", server=ntfy.url)


async def test_a_tap_that_nothing_heard_still_comes_before_a_later_answer(phone, settings):
    ping_id, notification = await sent_by_a_process_that_ends(settings, phone)
    await phone.tap(notification, "Deny")
    with pytest.raises(StewardError, match=r"already answered.*'Deny'"):
        await once(settings, "answer", notification_id=ping_id, response="Approve")


async def test_a_tap_counts_before_a_withdrawal_though_a_dead_listener_holds_the_lease(
    phone, settings, database
):
    ping_id, notification = await sent_by_a_process_that_ends(settings, phone)
    with database.as_user("owner", write=True) as tx:
        tx.execute(jobs.update().values(lease="of the dead", due_at=clock.after(600)))
    await phone.tap(notification, "Deny")
    assert (await once(settings, "cancel_ping", notification_id=ping_id))["response"] == "Deny"


async def test_a_reply_to_a_newer_notice_answers_no_question(phone, agent):
    ping_id = await asked(agent, "Delete the bucket?")
    await agent.call("ping", message="The docs are done.", notify_only=True)
    await phone.type("yes")
    await phone.sees("answered no question")
    assert await status_of(agent, ping_id) == "pending"


async def test_long_options_that_start_alike_have_different_buttons(phone, agent):
    options = [f"3 replicas with automatic failover in zone {zone}" for zone in "AB"]
    notification = await phone.sees(ping=await asked(agent, options=options))
    assert [button["label"][:5] for button in notification["actions"]] == ["(a) 3", "(b) 3"]
    assert f"(b) {options[1]}" in notification["message"]
