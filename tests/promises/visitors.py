"""Fills the tables that belong to the server, as a second user and her assistant do over HTTP."""

from contextlib import closing
from dataclasses import replace

import anyio

from steward.accounts import people
from steward.core.calls import users
from steward.core.storage.database import Database
from tests.faults.calling import HELLO
from tests.support.filler import operations
from tests.support.oauth import Assistant, post
from tests.support.web import token_for, web_server

NAME, PASSWORD, MODEL_KEY = "zoe", "żółta łódź podwodna", "a-made-up-key"


def visit(settings):
    """Returns what the visitors keep, and will come back with."""
    with closing(Database(settings)) as database, database.as_system(write=True) as tx:
        people.add(tx, NAME)
        user = users.by_name(tx, NAME)
    anyio.run(_choose, settings, user)
    # Requests are stored a twentieth of the limit at a time.
    with web_server(None, settings.model_copy(update={"anonymous_requests_per_minute": 20})) as site:
        site = replace(site, token=token_for(settings, user.id))
        assistant = Assistant(site, grant_types=["authorization_code", "refresh_token"])
        refresh_token = assistant.sign_in()["refresh_token"]
        device = post(site, "/oauth/device", data={"client_id": "steward-cli"}).json()
        greeting = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}
        headers = site.headers | {"Accept": "application/json, text/event-stream"}
        post(site, "/mcp/cellar", json=greeting, headers=headers).raise_for_status()
    return {
        "name": NAME,
        "password": PASSWORD,
        "model_key": MODEL_KEY,
        "client_id": assistant.id,
        "refresh_token": refresh_token,
        "user_code": device["user_code"],
    }


async def _choose(settings, user):
    async with operations(settings, user) as call:
        await call("account", "set_password", password=PASSWORD)
        await call("account", "set_own_model", model="openai:a-model", model_api_key=MODEL_KEY)
