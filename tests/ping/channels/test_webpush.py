import pytest

from steward.core.errors import StewardError
from tests.ping.people import once, outcome
from tests.ping.push import Browser, encoded
from tests.support.assistant import in_process
from tests.support.loopback import serving


@pytest.fixture
def served(settings):
    return settings.model_copy(
        update={"public_url": "https://steward.example", "allow_private_addresses": True}
    )


@pytest.fixture
async def browser(served):
    browser = Browser()
    browser.server_key = (await once(served, "push_key"))["public_key"]
    with serving(browser) as url:
        await once(served, "add_browser", endpoint=f"{url}/push/1", keys=browser.keys)
        yield browser


async def delivery(settings, message="Deploy?"):
    return (await once(settings, "ping", message=message, wait=False))["deliveries"][0]


@pytest.mark.both_databases
async def test_a_push_is_signed_and_encrypted_and_its_button_answers(browser, served):
    async with in_process("ping", served.model_copy(update={"public_url": None})) as agent:
        state = await agent.call("ping", message="Wdrożyć?", options=["Tak", "Nie", "Potem"], wait=False)
        assert [(each["channel"], each["status"]) for each in state["deliveries"]] == [("webpush", "sent")]
        (push,) = browser.pushes
        assert push["body"] == "Wdrożyć?"
        assert push["url"].startswith("https://steward.example/ping")
        assert [action["title"] for action in push["actions"]] == ["Tak", "Nie"]
        await agent.invoke("tap", token=push["actions"][1]["action"])
        with pytest.raises(StewardError, match=r"already answered.*'Nie'"):
            await agent.invoke("tap", token=push["actions"][0]["action"])
        assert (await outcome(agent, state["notification_id"]))["answered_via"] == "webpush"


async def test_a_long_message_is_cut_to_fit(browser, served):
    assert (await delivery(served, "🍷" * 8000))["status"] == "sent"
    assert "[Cut." in browser.pushes[0]["body"]


@pytest.mark.parametrize("status", [404, 410])
async def test_a_dead_subscription_is_dropped(browser, served, status):
    browser.status = status
    assert (await delivery(served))["status"] == "failed"
    assert (await once(served, "status"))["devices"] == []


async def test_a_snooze_holds_a_push_until_it_ends(browser, served, later):
    await once(served, "snooze", minutes=10)
    assert ((await delivery(served))["status"], browser.pushes) == ("held", [])
    later(minutes=11)
    await once(served, "cleanup")
    assert len(browser.pushes) == 1


async def test_an_endpoint_cannot_reach_a_private_address(browser, served):
    strict = served.model_copy(update={"allow_private_addresses": False})
    for endpoint in ("https://localhost/x", "https://10.0.0.1/x", "https://[::ffff:127.0.0.1]/x"):
        with pytest.raises(StewardError, match="private address"):
            await once(strict, "add_browser", endpoint=endpoint, keys=browser.keys)
    # An address is checked at each send as well, since a name can come to mean another.
    assert "private address" in (await delivery(strict))["detail"]
    assert browser.pushes == []


async def test_subscribing_needs_https_and_whole_keys(settings, served, nowhere):
    with pytest.raises(StewardError, match="--public-url"):
        await once(settings, "push_key")
    for broken in ("AAAA", "é", encoded(b"\4" * 65)):
        with pytest.raises(StewardError, match="keys are broken"):
            await once(served, "add_browser", endpoint=nowhere, keys={"p256dh": broken, "auth": "AAAA"})
