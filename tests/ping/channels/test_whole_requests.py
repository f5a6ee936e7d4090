"""No channel offers approval for text that it cut."""

import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.core import clock
from steward.core.text import printable
from steward.ping import prompts
from steward.ping.channels import webpush, wording
from steward.ping.channels.ntfy_layout import MAX_BYTES, lay_out
from steward.ping.results import Ping
from tests.ping.people import outcome, status_of

SNIPPETS = st.text(' \n\t"\\<&;aż🍷\u2028\x1b', min_size=1, max_size=9)
WORDS = st.sampled_from(["Yes", "3 of them", "<" * 190, "🍷 " * 40, "Staging only, then wait"])
TEXTS = st.builds(
    lambda snippet, times: f"start{snippet * times}end", SNIPPETS, st.integers(0, 40) | st.integers(0, 20_000)
)


def stored(**columns):
    ping = dict.fromkeys([*Ping.model_fields, "batch_id"]) | {
        "id": "k7f2abc",
        "status": "pending",
        "button_key": "k",
    }
    ping |= {"created_at": clock.now(), "expires_at": clock.after(600), **columns}
    return SimpleNamespace(**ping, _mapping=ping)


@st.composite
def questions(draw):
    options = [
        f"{words}{number}" for number, words in enumerate(draw(st.lists(WORDS, min_size=1, max_size=7)))
    ]
    return stored(
        kind="question",
        title=draw(st.none() | WORDS),
        project=draw(st.none() | WORDS),
        message=draw(TEXTS),
        options=options,
        descriptions=draw(st.lists(WORDS, max_size=len(options))),
    )


@st.composite
def requests(draw):
    tool, argument = draw(
        st.sampled_from([("Bash", "command"), ("ExitPlanMode", "plan"), ("Write", "content")])
    )
    return stored(**prompts.prompt_for({"tool_name": tool, "tool_input": {argument: draw(TEXTS)}}))


def holds(shown, *texts):
    return all(re.sub(r"[\s…]", "", printable(text or "")) in re.sub(r"[\s…]", "", shown) for text in texts)


@settings(max_examples=150)
@given(questions() | requests())
def test_a_button_that_approves_comes_after_all_that_it_approves(row):
    shown, titles = "", ""
    for notification in lay_out(
        row, "https://ntfy.example", {"reply_topic": "r"}, "https://" + "a" * 120
    ).notifications:
        assert wording.json_size(notification) <= MAX_BYTES
        shown, titles = shown + notification["message"], titles + notification["title"]
        labels = [each["label"] for each in notification.get("actions", []) if each["action"] == "http"]
        if any(not label.endswith(prompts.REFUSALS) for label in labels):
            everything = " ".join([shown, titles, *labels])
            assert holds(everything, row.message, row.title, *row.options, *row.descriptions)

    push = webpush.payload_of(row, "https://steward.example")
    assert wording.json_size(push) <= webpush.MAX_BYTES
    if labels := [button["title"] for button in push["actions"]]:
        visible = push["title"] + push["body"][: webpush.LETTERS_SHOWN]
        assert holds(visible, row.message, row.title, *row.descriptions[: len(labels)])
        assert labels == row.options[: len(labels)]


async def permission(agent, command):
    agent.service.start_background()
    await agent.invoke("away")
    prompt = prompts.prompt_for({"tool_name": "Bash", "tool_input": {"command": command}})
    return (await agent.invoke("ping_if_away", **prompt))["notification_id"]


async def test_what_the_phone_could_not_show_cannot_be_allowed_by_typing_either(phone, agent):
    ping_id = await permission(agent, "true; " * 20_000 + "rm -r work")
    assert [button["label"] for button in (await phone.sees("[Cut."))["actions"]] == ["Deny"]
    await phone.type(f"#{ping_id[:4]} yes")
    await phone.sees("has not shown all")
    assert await status_of(agent, ping_id) == "pending"
    assert (await agent.invoke("inbox"))["pings"][0]["message"].endswith("rm -r work")


@pytest.mark.parametrize(
    ("typed", "meant"), [("Yes.", "Allow"), ("allow", "Allow"), ("yes if clean", "yes if clean")]
)
async def test_only_a_yes_that_stands_alone_allows(phone, agent, typed, meant):
    ping_id = await permission(agent, "make clean")
    await phone.type(typed)
    assert (await outcome(agent, ping_id))["response"] == meant


async def test_a_yes_to_a_notice_allows_nothing_that_came_after_it(phone, agent):
    await agent.call("ping", message="Nice day?", notify_only=True)
    ping_id = await permission(agent, "make clean")
    await phone.type("yes")
    await phone.sees("answered no question")
    assert await status_of(agent, ping_id) == "pending"
