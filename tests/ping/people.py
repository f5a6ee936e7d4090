"""What the tests' agents and people do again and again."""

import anyio

from tests.support.assistant import in_process


async def asked(agent, /, message="Deploy?", **arguments):
    """The id of a new question."""
    return (await agent.call("ping", message=message, wait=False, **arguments))["notification_id"]


async def outcome(agent, ping_id):
    """Wait as an agent is told to: again and again, while the ping is pending."""
    while (state := await agent.call("wait_for_response", notification_id=ping_id))["status"] == "pending":
        pass
    return state


async def status_of(agent, ping_id):
    return (await agent.call("wait_for_response", notification_id=ping_id, timeout_seconds=0))["status"]


async def open_questions(person, count):
    """Wait until that many are in the inbox."""
    pings = []
    while len(pings) < count:
        pings = (await person.invoke("inbox", known=[ping["notification_id"] for ping in pings]))["pings"]
    return pings


async def answers_the_question(person, response):
    """Wait for a question, answer it, and return it."""
    (question,) = await open_questions(person, 1)
    await person.invoke("answer", notification_id=question["notification_id"], response=response)
    return question


async def empty_inbox(person):
    pings = (await person.invoke("inbox"))["pings"]
    while pings:
        pings = (await person.invoke("inbox", known=[ping["notification_id"] for ping in pings]))["pings"]


async def agent_that_is(person, state):
    while not (
        found := [each for each in (await person.invoke("list_agents"))["agents"] if each["state"] == state]
    ):
        await anyio.sleep(0.05)
    return found[0]


async def once(settings, operation, /, **arguments):
    """An operation in a process that then ends."""
    async with in_process("ping", settings) as person:
        return await person.invoke(operation, **arguments)
