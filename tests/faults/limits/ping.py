from contextlib import contextmanager

from pydantic import SecretStr

from steward import apps
from steward.core.calls.caller import OWNER, Origin
from steward.ping.prompts import prompt_for
from tests.faults.limits.trials import later, trial
from tests.support.loopback import Reply, refusing, serving


async def ask(call, message="Deploy?", **arguments):
    return await call("ping", "ping", message=message, wait=False, **arguments)


@contextmanager
def ntfy():
    """Yields the address of a stand-in, and the bodies of what is published there."""
    published = []

    def respond(request):
        published.extend([request.body] if request.body else [])
        return Reply({} if request.body else "")

    with serving(respond) as address:
        yield address, published


@trial("A message or an answer")
async def long_message(call, characters):
    await ask(call, "a" * characters)


@trial("What ntfy shows of one request", within="never")
async def long_notification(call, parts):
    with ntfy() as (address, published):
        await call("ping", "set_up_phone", server=address)
        await call("ping", "away")
        await call("ping", "ping_if_away", kind="notice", message="a" * (3_480 * parts - 1_000))
    assert max(map(len, published)) < 4000, "With its topic and ids, each must pass Firebase's limit."
    return b"[Cut." not in published[-1]


@trial("A plan or a command that can be approved", within="never")
async def long_request(call, characters):
    return (
        "Allow" in prompt_for({"tool_name": "Bash", "tool_input": {"command": "a" * characters}})["options"]
    )


@trial("Questions in one ping")
async def questions(call, count):
    await ask(call, questions=[{"message": "Which?"}] * count)


@trial("Attachments of one ping")
async def attachments(call, count):
    await ask(call, files=[{"name": "a.log", "content": b"a"}] * count)


@trial("An attachment", step=1e-6)
async def large_attachment(call, megabytes):
    await ask(call, files=[{"name": "a.log", "content": b"a" * round(megabytes * 1_000_000)}])


@trial("Messages waiting for one agent")
async def waiting_messages(call, count):
    await call("ping", "check_in", asker="session", agent="claude")
    for _ in range(count):
        await call("ping", "tell", to="claude", text="Go on")


@trial("Options")
async def options(call, count):
    await ask(call, options=[f"Plan {number}" for number in range(count)])


@trial("An option")
async def long_option(call, characters):
    await ask(call, options=["a" * characters, "No"])


@trial("A question's life", step=0.2)
async def old_question(call, hours):
    ping = (await ask(call))["notification_id"]
    later(hours=hours, minutes=-10)
    return (await call("ping", "get_ping", notification_id=ping))["status"] == "pending"


@trial("A question's life while you are away", step=0.2)
async def old_question_when_away(call, hours):
    await call("ping", "away")
    return await old_question(call, hours)


@trial("`expires_in_seconds`", step=1 / 86_400)
async def given_life(call, days):
    await ask(call, expires_in_seconds=days * 86_400)


@trial("Queued answers")
async def queue(call, count):
    for _ in range(count):
        await call("ping", "queue_add", text="Yes")


@trial("A queued answer's life", step=0.2)
async def old_queued_answer(call, hours):
    await queue(call, 1)
    later(hours=hours, minutes=-10)
    return (await ask(call))["status"] == "answered"


@trial("Automatic answers (`ping.automatic`)")
async def automatic_answers(call, count):
    await queue(call, count)
    for _ in range(count):
        await ask(call)


@trial("Devices", within="full")
async def devices(call, count):
    with ntfy() as (address, _):
        for number in range(count):
            await call("ping", "set_up_phone", server=f"{address}/{number}")


@trial("History", step=0.01)
async def old_ping(call, days):
    ping = (await ask(call, notify_only=True))["notification_id"]
    later(days=days, minutes=-10)
    await call("ping", "cleanup")
    await call("ping", "get_ping", notification_id=ping)


@trial("Pings kept while the server is away")
async def kept_pings(call, count):
    with refusing() as nowhere:
        laptop = call.runtime.settings.model_copy(update={"url": nowhere, "token": SecretStr("any")})
        async with apps.connect("ping", laptop) as offline:
            for _ in range(count):
                await offline.invoke(Origin(OWNER, "mcp", 0), "ping", {"message": "Deploy?"})
