from contextlib import contextmanager

import httpx2
from argon2 import PasswordHasher
from starlette.requests import HTTPConnection

from steward.accounts import known_browsers, passwords, people
from steward.core import clock
from steward.core.errors import StewardError
from steward.serving.http.rates import UserRate
from tests.faults.limits.trials import A_BYTE, change_settings, later, megabytes, trial
from tests.support.oauth import CALLBACK
from tests.support.web import token_for, web_server

REFUSALS = {413: "TOO_LARGE", 429: "RATE_LIMIT_EXCEEDED"}
DEVICE = {"client_id": "steward-cli"}


@contextmanager
def visitor(call):
    """Yields `send(path, status, ...)`, which raises a limit's refusal and otherwise expects that status."""

    def send(path, status, method="POST", **request):
        call.begin()
        response = http.request(method, path, **request)
        if response.status_code in REFUSALS:
            raise StewardError(REFUSALS[response.status_code], response.text)
        assert response.status_code == status, response.text
        return response

    with (
        web_server(None, call.runtime.settings) as site,
        httpx2.Client(base_url=site.url, timeout=120, verify=False) as http,
    ):
        yield send


def as_stranger(call):
    return {"Authorization": f"Bearer {token_for(call.runtime.settings, call.stranger.id)}"}


def stop_the_clock():
    now = clock.now()
    clock.now = lambda: now


def guess(call, names, addresses):
    # The hash is slow on purpose, and no part of this trial.
    passwords._hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    with visitor(call) as send:
        for name, address in zip(names, addresses, strict=True):
            form = {"name": f"user{name}", "password": "wrong"}
            send("/sign-in", 401, data=form, headers={"X-Forwarded-For": f"192.0.2.{address}"})


@trial("What a user stores, except an admin", within="never")
async def full_storage(call, size):
    call.user = call.stranger
    change_settings(call, quota_mb=1)
    await call("study", "add_material", title="large", text="The liver makes bile. " * 50_000)


@trial("Wrong passwords for a name, from its known browsers")
async def guesses_in_known_browsers(call, count):
    passwords._hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    for _ in range(count):
        mark = await known_browsers.mark_for(call.runtime, "owner")
        await passwords.user_with(call.runtime, "owner", "wrong", "192.0.2.1", mark)


@trial("A user's name")
async def long_name(call, characters):
    await call.runtime.write_as_system(lambda tx: people.add(tx, "a" * characters))


@trial("The shortest password", step=-1)
@trial("The longest password")
async def password(call, characters):
    await call("account", "set_password", password="a" * characters)


@trial("Wrong passwords for a name, from one address")
async def guesses(call, count):
    guess(call, [1] * count, [1] * count)


@trial("Wrong passwords for a name")
async def guesses_from_everywhere(call, count):
    guess(call, [1] * count, range(count))


@trial("Wrong passwords from an address")
async def guesses_at_everyone(call, count):
    guess(call, range(count), [1] * count)


@trial("Device sign-ins begun from an address")
async def device_requests(call, count):
    with visitor(call) as send:
        for _ in range(count):
            send("/oauth/device", 200, data=DEVICE)


@trial("A user's wrong device codes")
async def wrong_codes(call, count):
    headers = as_stranger(call)
    with visitor(call) as send:
        for _ in range(count):
            send("/device?code=BCDF-GHJK", 404, "GET", headers=headers)


@trial("A device code's life")
async def old_code(call, minutes):
    stop_the_clock()
    with visitor(call) as send:
        code = send("/oauth/device", 200, data=DEVICE).json()["user_code"]
    later(minutes=minutes, seconds=-1)
    await call("account", "review_device", code=code)


@trial("Clients registered from an address")
async def registrations(call, count, name="Helper"):
    with visitor(call) as send:
        for _ in range(count):
            send("/oauth/register", 201, json={"client_name": name, "redirect_uris": [CALLBACK]})


@trial("A client's description", within="never")
async def long_description(call, characters):
    await registrations(call, 1, "a" * characters)


@trial("Requests from an address, without a valid token")
async def anonymous_requests(call, count):
    stop_the_clock()
    with visitor(call) as send:
        for _ in range(count):
            send("/.well-known/oauth-authorization-server", 200, "GET")


@trial("A user's requests, except an admin's")
async def requests_of_a_user(call, count):
    # So many would take minutes over HTTP, where test_operating.py tries a lower setting.
    stop_the_clock()
    rate = UserRate(call.runtime)
    for _ in range(count):
        await rate.admit(HTTPConnection({"type": "http"}), call.stranger)


@trial("The body of an OAuth request")
async def oauth_body(call, size):
    with visitor(call) as send:
        send("/oauth/device", 200, data=DEVICE | {"x": "a" * (size - len("client_id=steward-cli&x="))})


@trial("Any other body without a valid token", step=A_BYTE)
async def anonymous_body(call, size):
    with visitor(call) as send:
        send("/sign-in", 401, data={"token": "a" * (megabytes(size) - len("token="))})


@trial("A user's body", step=A_BYTE)
async def users_body(call, size):
    headers = as_stranger(call)
    with visitor(call) as send:
        send("/api/cellar", 200, content=b'{"tool": "list_wines"}'.ljust(megabytes(size)), headers=headers)


@trial("A user's MCP sessions", within="full")
async def sessions(call, count):
    headers = as_stranger(call) | {"Accept": "application/json, text/event-stream"}
    client = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    greeting = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
    with visitor(call) as send:
        replies = [send("/mcp/ping", 200, json=greeting, headers=headers) for _ in range(count)]
        first = headers | {"Mcp-Session-Id": replies[0].headers["mcp-session-id"]}
        return httpx2.delete(replies[0].url, headers=first, timeout=120).is_success
