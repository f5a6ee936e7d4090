import subprocess
from dataclasses import replace

import anyio
import pytest

from steward.core.errors import StewardError
from steward.ping import answers, workplace
from tests.ping.people import asked, outcome, status_of
from tests.support.assistant import ERAS, in_process


@pytest.mark.both_databases
async def test_an_answer_in_another_process_releases_the_waiting_agent(agent, settings):
    async def answer(*_):
        for question in (await person.invoke("inbox"))["pings"]:
            code = question["notification_id"][:4]
            await person.invoke("answer", notification_id=code, response="2: after lunch")

    async with in_process("ping", settings) as person:
        state = await agent.call_and_meanwhile(answer, "ping", message="Deploy?", options=["No", "Yes"])
    assert state["status"] == "answered"
    assert (state["response"], state["comment"], state["answered_via"]) == ("Yes", "after lunch", "api")


async def test_a_wait_by_the_start_of_an_id_is_woken_too(agent):
    async def answer(*_):
        await agent.invoke("answer", notification_id=ping_id, response="Yes")

    ping_id = await asked(agent)
    state = await agent.call_and_meanwhile(answer, "wait_for_response", notification_id=ping_id[:4])
    assert (state["notification_id"], state["response"]) == (ping_id, "Yes")


async def test_a_short_wait_leaves_the_question_open_for_a_minute_and_says_so(agent, later):
    state = await agent.call("ping", message="Deploy?", timeout_seconds=0.01, expires_in_seconds=1)
    assert (state["status"], state["response"], state["deliveries"]) == ("pending", None, [])
    for phrase in ("not approval", "1 more minute", "wait_for_response", "no device", "steward ping answer"):
        assert phrase in state["note"]
    later(seconds=61)
    assert await status_of(agent, state["notification_id"]) == "expired"
    with pytest.raises(StewardError, match="has expired"):
        await agent.invoke("answer", notification_id=state["notification_id"], response="Yes")


async def test_no_call_waits_past_the_servers_limit(settings):
    async with in_process("ping", settings.model_copy(update={"max_wait_seconds": 0.05})) as agent:
        assert (await agent.call("ping", message="Deploy?", timeout_seconds=1e9))["status"] == "pending"


async def test_a_question_lives_an_hour_or_twelve_when_away(agent, later):
    at_the_desk = await asked(agent)
    await agent.invoke("away")
    away = await asked(agent)
    for minutes, expected in ((55, ["pending"] * 2), (6, ["expired", "pending"]), (660, ["expired"] * 2)):
        later(minutes=minutes)
        assert [await status_of(agent, at_the_desk), await status_of(agent, away)] == expected


@pytest.mark.both_databases
async def test_the_first_answer_wins_and_can_be_fetched_again_and_again(agent, settings):
    ping_id = await asked(agent)
    await agent.invoke("answer", notification_id=ping_id, response="Yes")
    for operation, more in (("answer", {"response": "No"}), ("dismiss", {})):
        with pytest.raises(StewardError, match=r"CONFLICT.*already answered.*'Yes'"):
            await agent.invoke(operation, notification_id=ping_id, **more)
    assert (await agent.call("cancel_ping", notification_id=ping_id))["response"] == "Yes"
    async with in_process("ping", settings) as restarted:
        assert [(await outcome(restarted, ping_id))["response"] for _ in range(2)] == ["Yes", "Yes"]


async def test_each_other_ending_says_that_it_is_no_approval(agent):
    dismissed, cancelled = await asked(agent), await asked(agent)
    await agent.invoke("dismiss", notification_id=dismissed)
    states = [
        await outcome(agent, dismissed),
        await agent.call("cancel_ping", notification_id=cancelled),
        await agent.call("ping", message="Done.", notify_only=True),
    ]
    assert [state["status"] for state in states] == ["dismissed", "cancelled", "sent"]
    assert all("not approval" in state["note"] and state["response"] is None for state in states)


async def test_without_an_id_it_is_this_process_latest_and_never_anothers(agent, settings, monkeypatch):
    assert (await agent.refused("wait_for_response")).startswith("NOT_FOUND")
    await asked(agent, "First?")
    latest = await asked(agent, "Second?")
    await agent.call("ping", message="A notice", notify_only=True)
    async with in_process("ping", settings, local=False) as over_http:
        others = await asked(over_http, "Another's?")
        assert latest in await over_http.refused("wait_for_response")
    assert (await agent.call("wait_for_response", timeout_seconds=0))["notification_id"] == latest
    monkeypatch.setattr(workplace, "THIS_PROCESS", "restarted")
    candidates = await agent.refused("wait_for_response")
    assert f"{latest} pending 'Second?'" in candidates
    assert others in candidates


@pytest.mark.both_databases
async def test_a_repeated_request_gives_the_present_state(agent):
    ping_id = await asked(agent, request_id="r")
    await agent.invoke("answer", notification_id=ping_id, response="Yes")
    again = await agent.call("ping", message="Deploy?", request_id="r")
    assert (again["notification_id"], again["response"]) == (ping_id, "Yes")
    assert (await agent.refused("ping", message="Wipe?", request_id="r")).startswith("CONFLICT")
    assert (await agent.refused("ping", message="Deploy?", project="other", request_id="r")).startswith(
        "CONFLICT"
    )


@pytest.mark.both_databases
async def test_another_user_can_neither_see_nor_answer(agent, settings, stranger):
    ping_id = await asked(agent)
    async with in_process("ping", settings, caller=stranger) as other:
        assert (await other.invoke("inbox"))["pings"] == []
        assert (await other.refused("cancel_ping", notification_id=ping_id)).startswith("NOT_FOUND")
        with pytest.raises(StewardError, match="NOT_FOUND"):
            await other.invoke("answer", notification_id=ping_id, response="Yes")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"message": " "}, "message"),
        ({"message": "x" * 8001}, "8000"),
        ({"options": [str(number) for number in range(21)]}, "at most 20"),
        ({"options": ["Yes", "yes"]}, "the same"),
        ({"options": ["Yes"], "notify_only": True}, "takes no answer"),
        ({"timeout_seconds": -1}, "timeout_seconds"),
    ],
)
async def test_bad_input_is_explained(agent, arguments, message):
    assert message in await agent.refused("ping", **{"message": "Deploy?"} | arguments)


@pytest.mark.parametrize(
    ("text", "options", "meant"),
    [
        ("yes", ["Yes", "No"], ("Yes", None)),
        ("2", ["Yes", "No"], ("No", None)),
        ("3", ["Yes", "No"], ("3", None)),
        ("2", ["5", "10"], ("2", None)),
        ("NO: too risky: wait", ["Yes", "No"], ("No", "too risky: wait")),
        ("1: rename it, 2: add tests", ["Stop here"], ("1: rename it, 2: add tests", None)),
        ("Plan: B", ["Plan", "Plan: B"], ("Plan: B", None)),
        ("Note: use port 80", [], ("Note: use port 80", None)),
    ],
)
def test_what_typed_text_means(text, options, meant):
    assert answers.typed(text, options) == meant


async def test_a_ping_carries_project_branch_and_agent(agent, tmp_path, monkeypatch):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@t", *arguments], cwd=tmp_path, check=True
        )

    git("init", "-q", "-b", "trunk", "shop")
    git("-C", "shop", "commit", "-q", "--allow-empty", "-m", "Start")
    git("-C", "shop", "worktree", "add", "-q", "-b", "fix/cart", "../elsewhere")
    (tmp_path / "shop" / "src").mkdir()
    for folder, branch in (("shop/src", "trunk"), ("elsewhere", "fix/cart")):
        monkeypatch.chdir(tmp_path / folder)
        state = await agent.call("ping", message="Deploy?", wait=False)
        assert (state["project"], state["branch"]) == ("shop", branch)
        assert state["agent"].endswith(workplace.THIS_PROCESS[:4])


async def test_an_empty_file_among_others_is_left_out_and_named(agent, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    (logs / "errors.log").touch()
    assert "errors.log is empty" in await agent.refused("ping", message="Merge?", path=str(logs))
    (logs / "tests.log").write_text("3 failed")

    state = await agent.call("ping", message="Merge?", path=str(logs), wait=False)

    assert state["note"].endswith("Empty, and so not attached: errors.log.")
    assert (await agent.invoke("inbox"))["pings"][0]["attachments"] == ["tests.log"]


async def test_an_operator_can_require_the_pro_tier(settings, stranger):
    async with in_process("ping", settings, caller=stranger) as anyone:
        await asked(anyone)
    strict = settings.model_copy(update={"ping_requires_pro": True})
    async with in_process("ping", strict, caller=stranger) as free:
        assert (await free.refused("ping", message="Deploy?")).startswith("NOT_PRO")
        assert (await free.invoke("status"))["counters"]["errors.NOT_PRO"] == 1
    async with in_process("ping", strict, caller=replace(stranger, tier="pro")) as pro:
        await asked(pro)


async def test_the_log_has_a_messages_length_and_not_its_text(agent, caplog):
    caplog.set_level("INFO", "steward")
    await asked(agent, "Is the merger on?")
    assert "17 characters" in caplog.text
    assert "merger" not in caplog.text


@pytest.mark.both_databases
async def test_history_is_searched_and_paged_and_cleaned_up(settings, later):
    async with in_process("ping", settings) as agent:
        for message in ("Wdrożyć?", "Other", "WDROŻYĆ again?"):
            await asked(agent, message)
        await agent.invoke("queue_add", text="Yes")
    async with in_process("ping", settings) as person:
        first = await person.invoke("history", search="wdrozyc", limit=1)
        second = await person.invoke("history", search="wdrozyc", cursor=first["next_cursor"])
        assert [page["pings"][0]["message"] for page in (first, second)] == ["WDROŻYĆ again?", "Wdrożyć?"]
        later(days=1)
        assert await person.invoke("cleanup") == {
            "expired_pings": 3,
            "expired_queue_items": 1,
            "removed_pings": 0,
        }
        later(days=90)
        assert (await person.invoke("cleanup"))["removed_pings"] == 3


async def test_a_client_that_gives_up_loses_nothing(agent):
    async def give_up(*_):
        call.cancel()

    with anyio.CancelScope() as call:
        await agent.call("ping", message="Deploy?", on_progress=give_up)
    (question,) = (await agent.invoke("inbox"))["pings"]
    await agent.invoke("answer", notification_id=question["notification_id"], response="Yes")
    assert (await agent.call("wait_for_response"))["response"] == "Yes"


async def test_a_request_id_never_brings_another_branchs_or_last_weeks_approval(agent, later):
    ping_id = await asked(agent, request_id="push-1", branch="main")
    await agent.invoke("answer", notification_id=ping_id, response="Yes")
    assert "CONFLICT" in await agent.refused("ping", message="Deploy?", request_id="push-1", branch="risky")
    later(days=7)
    assert await status_of(agent, await asked(agent, request_id="push-1", branch="main")) == "pending"


@pytest.mark.parametrize("era", ERAS)
async def test_over_http_the_clients_name_is_the_agents_label(settings, era):
    async with in_process("ping", settings, local=False, era=era) as agent:
        assert (await agent.call("ping", message="Deploy?", wait=False))["agent"] == "mcp"


SEVERAL = [{"message": "Database?", "options": ["SQLite", "Postgres"]}, {"message": "Name?"}]


@pytest.mark.both_databases
async def test_several_questions_are_answered_one_by_one_and_count_once_all_are(agent):
    ping_id = await asked(agent, questions=SEVERAL, request_id="r")
    for question, response in zip((await agent.invoke("inbox"))["pings"], ("2", "shop"), strict=True):
        state = await agent.call("wait_for_response", notification_id=ping_id, timeout_seconds=0)
        assert f"call wait_for_response with notification_id {ping_id}" in state["note"]
        await agent.invoke("answer", notification_id=question["notification_id"], response=response)
    assert [each["response"] for each in (await agent.call("wait_for_response"))["answers"]] == [
        "Postgres",
        "shop",
    ]
    assert await asked(agent, questions=SEVERAL, request_id="r") == ping_id
    assert "CONFLICT" in await agent.refused("ping", message="Deploy?", questions=SEVERAL[:1], request_id="r")


async def test_dismissing_one_of_several_ends_them_all_and_passes_the_reason_on(agent):
    ping_id = await asked(agent, questions=SEVERAL)
    last = (await agent.invoke("inbox"))["pings"][-1]
    await agent.invoke("dismiss", notification_id=last["notification_id"], comment="Not today")
    state = await outcome(agent, ping_id)
    assert (state["status"], state["comment"]) == ("dismissed", "Not today")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("3, 1", ("Lint, Tests", None)),
        ("1 2", ("Lint, Types", None)),
        ("lint and TESTS: quickly", ("Lint, Tests", "quickly")),
        ("1,4", ("1,4", None)),
        ("Lint, but not Types", ("Lint, but not Types", None)),
    ],
)
def test_what_typed_text_means_where_several_may_be_chosen(text, meant):
    assert answers.typed(text, ["Lint", "Types", "Tests"], multi_select=True) == meant
