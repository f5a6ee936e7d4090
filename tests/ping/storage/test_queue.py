import pytest

from steward.core.errors import StewardError

pytestmark = pytest.mark.both_databases


async def response_to(agent, message="Deploy?", **arguments):
    return (await agent.call("ping", message=message, wait=False, **arguments))["response"]


async def test_a_queued_answer_is_used_once_and_both_sides_are_told(agent):
    await agent.invoke("queue_add", text="approved")
    state = await agent.call("ping", message="Deploy?")
    assert (state["status"], state["response"], state["answered_via"]) == ("answered", "approved", "queue")
    assert "queued" in state["note"]
    assert await response_to(agent) is None
    (used,) = (await agent.invoke("queue_list"))["used"]
    assert (used["notification_id"], used["question"]) == (state["notification_id"], "Deploy?")


async def test_an_item_answers_only_a_question_that_it_fits(agent):
    await agent.invoke("queue_add", text="yes", match="déploy", project="shop")
    for unfit in (
        {"project": "blog"},
        {"project": "shop", "message": "Wipe the disk?"},
        {"project": "shop", "options": ["Staging", "Production"]},
        {"project": "shop", "notify_only": True},
        {"project": "shop", "use_queue": False},
    ):
        assert await response_to(agent, **unfit) is None
    assert await response_to(agent, project="shop", options=["No", "Yes"]) == "Yes"


async def test_an_item_expires_after_eight_hours(agent, later):
    for text in ("first", "second"):
        await agent.invoke("queue_add", text=text)
    later(hours=7, minutes=50)
    assert await response_to(agent) == "first"
    later(minutes=11)
    assert await response_to(agent) is None


async def test_the_eleventh_automatic_answer_in_an_hour_is_refused_and_kept(agent, later):
    for number in range(11):
        await agent.invoke("queue_add", text=f"answer {number}")
    assert [await response_to(agent) for _ in range(10)] == [f"answer {number}" for number in range(10)]
    refusal = await agent.refused("ping", message="Deploy?")
    assert refusal.startswith("RATE_LIMIT_EXCEEDED")
    assert "use_queue=false" in refusal
    assert (await agent.invoke("status"))["counters"] == {
        "pings": 10,
        "automatic_answers": 10,
        "limits_hit": 1,
        "errors.RATE_LIMIT_EXCEEDED": 1,
    }
    later(minutes=61)
    assert await response_to(agent) == "answer 10"


async def test_the_queue_holds_a_hundred(agent):
    items = [await agent.invoke("queue_add", text="yes") for _ in range(100)]
    with pytest.raises(StewardError, match="QUEUE_LIMIT_EXCEEDED"):
        await agent.invoke("queue_add", text="yes")
    await agent.invoke("queue_remove", id=items[0]["id"])
    await agent.invoke("queue_add", text="yes")
    assert await agent.invoke("queue_clear") == {"removed": 100}


@pytest.mark.parametrize(
    ("match", "message", "fits"),
    [
        ("test", "Force-push the latest commit?", False),
        ("push", "Force-push it?", False),
        ("test", "Drop test_orders?", False),
        ("deploy", "Remove scripts/deploy/ for good?", False),
        ("prod", "Touch prod.env?", False),
        ("prod", "Ship it to prod. Yes?", True),
        ("test", "Run the TEST?", True),
        ("run tests", "May I run\ntests now?", True),
        ("c++", "Build the C++ part?", True),
    ],
)
async def test_a_match_is_of_whole_words_and_any_is_any_project(agent, match, message, fits):
    await agent.invoke("queue_add", text="yes", match=match, project="Any")
    assert ((await agent.call("ping", message=message, wait=False))["status"] == "answered") == fits
