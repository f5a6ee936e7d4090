"""Deliveries that fail. A relay in front of the real ntfy server plays the network."""

from datetime import timedelta

import httpx2
import pytest

from steward.core import clock
from steward.ping.storage import outbox
from tests.ping.ntfy import Phone
from tests.ping.people import once
from tests.support.assistant import in_process
from tests.support.loopback import Reply, serving


class Network:
    """While `trouble` is a status, it refuses with that. "lost" delivers, and then loses the reply."""

    def __init__(self, ntfy_url):
        self.ntfy_url, self.trouble = ntfy_url, None

    def __call__(self, request):
        trouble = self.trouble
        if isinstance(trouble, int) or "poll=0" in request.path:
            return Reply(status=trouble if isinstance(trouble, int) else 503)
        real = httpx2.request(
            request.method, self.ntfy_url + request.path, content=request.body, timeout=60, verify=False
        )
        return (
            None if trouble == "lost" else Reply(real.content, headers={"Content-Type": "application/json"})
        )


@pytest.fixture
async def network(settings, ntfy):
    network = Network(ntfy.url)
    with serving(network) as url:
        network.phone = Phone(await once(settings, "set_up_phone", server=url) | {"server": ntfy.url})
        yield network


async def first_try(settings, network, trouble):
    network.trouble = trouble
    state = await once(settings, "ping", message="Deploy?", wait=False)
    return state["notification_id"], state


async def delivery_after_retry(settings, ping_id):
    await once(settings, "cleanup")
    return (await once(settings, "wait_for_response", notification_id=ping_id, timeout_seconds=0))[
        "deliveries"
    ][0]


@pytest.mark.both_databases
@pytest.mark.parametrize("status", [429, 502])
async def test_a_failure_is_reported_at_once_and_retried_by_the_next_process(
    settings, network, later, status
):
    ping_id, state = await first_try(settings, network, status)
    assert state["deliveries"][0]["status"] == "retrying"
    assert str(status) in state["deliveries"][0]["detail"]
    assert "reached none" in state["note"]
    network.trouble = None
    later(seconds=5)
    async with in_process("ping", settings) as idle:
        idle.service.start_background()
        await network.phone.sees(ping=ping_id)


async def test_retries_back_off(settings, network, database, monkeypatch):
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)
    await first_try(settings, network, 503)
    pauses = []
    for _ in range(4):
        with database.as_user("owner") as tx:
            pauses.append(outbox.next_due(tx) - now)
        now += pauses[-1]
        await once(settings, "cleanup")
    assert pauses == [timedelta(seconds=seconds) for seconds in (2, 4, 8, 16)]


async def test_a_lost_reply_does_not_buzz_twice(settings, network, later):
    ping_id, state = await first_try(settings, network, "lost")
    assert state["deliveries"][0]["status"] == "retrying"
    network.trouble = None
    later(seconds=5)
    assert (await delivery_after_retry(settings, ping_id))["status"] == "sent"
    assert len(await network.phone.notifications(ping_id)) == 1


async def test_a_question_that_closed_meanwhile_never_goes_out(settings, network, later):
    ping_id, _ = await first_try(settings, network, 503)
    await once(settings, "answer", notification_id=ping_id, response="Yes")
    network.trouble = None
    later(minutes=20)
    assert (await delivery_after_retry(settings, ping_id))["status"] == "not_sent"
    assert await network.phone.notifications(ping_id) == []


async def test_a_refusal_is_final_and_says_what_to_do(settings, network):
    _, state = await first_try(settings, network, 403)
    assert state["deliveries"][0]["status"] == "failed"
    assert "steward ping setup" in state["deliveries"][0]["detail"]
