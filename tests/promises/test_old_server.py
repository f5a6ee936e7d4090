"""Assistants keep a server of the first release running, while this one upgrades its database."""

from contextlib import ExitStack

import pytest
from pydantic import SecretStr

from tests.support import released
from tests.support.installation import Installation
from tests.support.web import web_server

pytestmark = [pytest.mark.slow, pytest.mark.both_databases]


@pytest.fixture(scope="module")
def released_command(tmp_path_factory):
    return released.command_in(tmp_path_factory.mktemp("released"))


@pytest.fixture
def servers(request, settings, released_command, tmp_path):
    """Calls to the old server, which has stored something before the upgrade, and to the new."""
    with ExitStack() as stack:
        changes = {"home": tmp_path / "old"}
        if settings.database_url:
            url = stack.enter_context(request.getfixturevalue("postgres").database("template0"))
            changes["database_url"] = SecretStr(url)
        settings = settings.model_copy(update=changes)
        old = caller_of(stack.enter_context(Installation(settings, released_command).serve()))
        old("cellar", "add_wine", name="Barolo", vintage=2016, quantity=6, price=40)
        old("study", "add_material", title="spleen", text="The spleen filters old red cells.")
        old("ping", "ping", message="Deploy?", wait=False)
        yield old, caller_of(stack.enter_context(web_server(None, settings)))


def caller_of(server):
    def call(app, tool, /, **arguments):
        reply = server.post(app, tool, **arguments).json()
        assert reply["success"], reply
        return reply["data"]

    return call


def test_what_either_writes_reads_whole(servers):
    old, new = servers
    new("cellar", "add_wine", name="Barolo", vintage=2016, quantity=2)
    old("cellar", "add_wine", name="Chablis", vintage=2020, quantity=3)
    stock = {wine["name"]: wine["quantity"] for wine in new("cellar", "list_wines")["wines"]}
    assert stock == {"Barolo": 8, "Chablis": 3}
    assert [new("cellar", "undo_change")["summary"] for _ in range(3)] == [
        "Added 3 bottles of Chablis.",
        "Added 2 bottles of Barolo.",
        "Added 6 bottles of Barolo.",
    ]

    old("study", "add_material", title="liver", text="The liver makes bile.")
    for word, file in (("bile", "liver.md"), ("spleen", "spleen.md")):
        assert new("study", "search_materials", query=word)["passages"][0]["file"] == file

    asked = new("ping", "ping", message="Merge?", wait=False)["notification_id"]
    old("ping", "answer", notification_id=asked, response="Yes")
    assert [ping["response"] for ping in new("ping", "history")["pings"]] == ["Yes", None]


def test_the_old_server_loses_nothing_that_it_does_not_know(servers):
    old, new = servers
    ordered = new("cellar", "add_wine", name="Barolo", vintage=2016, quantity=12, status="on_order")
    with pytest.raises(AssertionError, match="CONFLICT"):
        old("cellar", "undo_change", change_id=ordered["change_id"])
    with pytest.raises(AssertionError):
        old("cellar", "delete_wine", id="Barolo")
    old("cellar", "add_stock_movement", id="Barolo", movement_type="out")
    wine = new("cellar", "get_wine", id="Barolo")
    assert (wine["quantity"], wine["on_order"], wine["orders"][0]["quantity"]) == (5, 12, 12)
