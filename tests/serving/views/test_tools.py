"""Views as a host meets them: their tools and their document, with no browser."""

import re
from contextlib import asynccontextmanager

import pytest
from mcp import MCPError
from starlette.routing import compile_path

from steward.serving.mcp_apps import EXTENSION, MEDIA_TYPE
from steward.serving.pages.section import Form
from tests.accounts.test_isolation import rows_of
from tests.support.assistant import ERAS, in_process
from tests.support.filler import photo
from tests.support.frame import Frame, addresses_in, hidden_fields, views_of
from tests.support.web import web_server

APPS = ["cellar", "grocery", "study"]


@asynccontextmanager
async def framed(app, settings):
    async with in_process(app, settings, views=True) as assistant:
        yield assistant, Frame(assistant, app)


async def names_of(assistant):
    return {tool.name for tool in (await assistant.client.list_tools()).tools}


@pytest.mark.parametrize("app", APPS)
async def test_a_client_without_views_sees_nothing_of_them(app, settings):
    async with in_process(app, settings) as plain, in_process(app, settings, views=True) as able:
        tools = {tool.name: tool for tool in (await able.client.list_tools()).tools}
        added = tools.keys() - await names_of(plain)
        assert {name: tools[name].meta["ui"].get("visibility") for name in added} == {
            f"show_{app}": None,
            f"read_{app}_view": ["app"],
            f"post_{app}_view": ["app"],
        }
        assert [name for name, tool in tools.items() if tool.meta and name not in added] == []
        for name in added:
            assert (await plain.refused(name)).startswith("NOT_FOUND")
        assert "ui://" not in (await plain.client.list_resources()).model_dump_json()
        with pytest.raises(MCPError):
            await plain.read(tools[f"show_{app}"].meta["ui"]["resourceUri"])


async def test_ping_has_none(settings):
    async with in_process("ping", settings) as plain, in_process("ping", settings, views=True) as able:
        assert await names_of(able) == await names_of(plain)
        assert EXTENSION not in (able.client.server_capabilities.extensions or {})


@pytest.mark.parametrize("app", APPS)
async def test_the_document_loads_nothing_and_is_served_under_any_hash(app, settings):
    async with in_process(app, settings, views=True) as assistant:
        (listed,) = (
            each for each in (await assistant.client.list_resources()).resources if "ui:" in each.uri
        )
        document = await assistant.read(listed.uri)
        assert listed.mime_type == MEDIA_TYPE
        assert await assistant.read(f"ui://{app}/of-an-old-chat.html") == document
        assert not re.search(
            r"<link|<script[^>]* src=|@import|^import |https?://(?!www.w3.org)", document, re.MULTILINE
        )


@pytest.mark.parametrize("app", APPS)
async def test_every_link_and_form_of_a_view_can_be_reached_and_reading_writes_nothing(
    app, settings, database
):
    routes = [(compile_path(route.path)[0], route) for route in views_of(app).routes]

    def route_of(address, posts):
        found = (each for shape, each in routes if shape.match(address.partition("?")[0]))
        return next((each.path for each in found if isinstance(each, Form) == posts), None)

    before = rows_of(database, "owner")
    async with framed(app, settings) as (assistant, frame):
        waiting, seen = [await frame.open()], set()
        if app == "grocery":
            waiting.append(await frame.open("basket", items=["milk", "cookies"], avoid=["nuts"]))
        if app == "study":
            waiting.append(await frame.open("test", id=(await assistant.call("take_test"))["id"]))
        while waiting:
            page = waiting.pop()
            assert "error" not in page
            for address in addresses_in(page, "action|formaction"):
                assert route_of(address, True) or route_of(address, False), address
            for address in addresses_in(page):
                route = route_of(address, False)
                assert route, f"{page['address']} links to {address}"
                if route not in seen:
                    seen.add(route)
                    waiting.append(await frame.read(address))
        assert len(seen) > 4
        assert rows_of(database, "owner") == before


@pytest.mark.parametrize("app", APPS)
async def test_only_named_routes_are_reached(app, settings):
    others = ["/", "/settings", "/settings/tokens", "/ping", "/sign-out", "/api/ping", "/cellar/export"]
    others += ["/grocery/sql", "/study", "/study/export", f"/{app}/../settings", f"/{app}/%2e%2e/ping"]
    async with framed(app, settings) as (_, frame):
        for address in others:
            assert (await frame.read(address))["error"]["code"] == "NOT_FOUND", address
            assert (await frame.post(address))["error"]["code"] == "NOT_FOUND", address


async def test_a_view_opens_at_what_was_asked_for_and_the_assistant_gets_the_whole_result(settings):
    asked = {"wine_type": "white", "sort": "vintage"}
    async with framed("cellar", settings) as (assistant, frame):
        listed = await assistant.call("list_wines", **asked)
        assert await assistant.call("show_cellar", view="wines", arguments=asked) == {
            "shown": "wines",
            **listed,
        }
        page = await frame.open("wines", **asked)
        assert re.findall(r'href="/cellar/wines/(\w+)"', page["html"]) == [
            each["id"] for each in listed["wines"]
        ]
        assert "<h1>Under the stairs" in (await frame.open("rack", id="under the stairs"))["html"]

        assert (await assistant.refused("show_cellar", view="wine", arguments={"id": "no such"})).startswith(
            "NOT_FOUND"
        )
        assert "colour" in await assistant.refused("show_cellar", arguments={"colour": "red"})
    async with framed("study", settings) as (assistant, frame):
        assert "That view needs id." in await assistant.refused("show_study", view="test")
        assert "Tachypnoe" not in (await frame.open("cards", category="anatomy"))["html"]
        assert "Pokaż odpowiedź" in (await frame.read("/study/cards", "pl-PL"))["html"]


async def test_a_view_opens_where_there_is_nothing_yet_and_at_a_name_with_a_slash(settings):
    async with framed("study", settings) as (assistant, frame):
        assert "No exam is planned" in (await assistant.call("show_study"))["note"]
        assert "Make the plan" in (await frame.open())["html"]
    async with framed("grocery", settings.model_copy(update={"home": settings.home / "new"})) as (
        assistant,
        _,
    ):
        assert (
            "store"
            in (await assistant.call("show_grocery", view="basket", arguments={"items": ["milk"]}))["note"]
        )
    async with framed("cellar", settings) as (assistant, frame):
        await assistant.call("add_cellar", name="Hall 1/2?")
        assert "<h1>Hall 1/2?" in (await frame.open("rack", id="Hall 1/2?"))["html"]


async def test_two_views_cannot_grade_one_card_twice(settings):
    async with framed("study", settings) as (assistant, frame):
        (address, first), (_, second) = [hidden_fields(await frame.open("cards"), "/review") for _ in "12"]
        (card,) = (await assistant.call("due_cards", limit=1))["cards"]
        graded = await frame.post(address, **first, rating="good")
        assert graded["told"] == f"Graded a card good: {card['questionText']}"
        again = await frame.post(address, **second, rating="again")
        assert "graded already" in again["html"]
        assert not again["has_written"]
        deck = (await assistant.call("list_cards"))["cards"]
        assert [each["showing"] for each in deck if each["id"] == card["id"]] == [1]


async def test_a_correction_does_not_silently_replace_one_made_elsewhere(settings):
    async with framed("study", settings) as (_, frame):
        (address, first), (_, second) = [hidden_fields(await frame.open("cards"), "/edit") for _ in "12"]
        assert (await frame.post(address, **first, answerText="First thought"))["has_written"]
        refused = await frame.post(address, **second, answerText="Second thought")
        assert "changed this to: First thought" in refused["error"]["message"]


async def test_a_long_test_shows_its_score(settings):
    async with framed("study", settings) as (assistant, frame):
        bank = "\n\n".join(f"Question {number}? {{=Yes ~No}}" for number in range(60))
        await frame.post("/study/questions/import", {"file": ("long.gift", bank.encode())})
        paper = await assistant.call("draw_test", count=60)
        address, fields = hidden_fields(await frame.open("test", id=paper["id"]), "/test")
        assert (await frame.post(address, **fields))["html"].count("Explain this<") == 40


async def test_the_assistant_is_told_the_score_and_the_misses(settings):
    async with framed("study", settings) as (assistant, frame):
        paper = await assistant.call("take_test")
        address, fields = hidden_fields(await frame.open("test", id=paper["id"]), "/test")
        told = (await frame.post(address, **fields))["told"]
        assert f"0 of {len(paper['questions'])} right" in told
        assert all(f"Missed: {each['question']} Chose: nothing." in told for each in paper["questions"])


async def test_a_preview_is_not_told_as_done(settings):
    async with framed("cellar", settings) as (_, frame):
        page = await frame.post(
            "/cellar/import", {"file": ("a.csv", b"Wine,Bottles\nFendant,3\n")}, mode="add"
        )
        assert not page["has_written"]
        assert '"bottles_added":3' in page["told"]


async def test_large_pages_and_pictures_are_made_to_fit(settings):
    async with framed("cellar", settings) as (assistant, frame):
        rack = await assistant.call("add_cellar", name="Hall", shelves=10, rows=20, columns=30)
        assert "Hall" in (await frame.open("rack", id=rack["id"]))["html"]
        wine = (await assistant.call("list_wines"))["wines"][0]["id"]
        assert "error" not in await frame.post(
            f"/cellar/wines/{wine}/photo", {"photo": ("a.jpg", photo("red"))}
        )
        assert (await frame.read(f"/cellar/wines/{wine}/photo"))["picture"].startswith("data:image/webp;")

        refused = await frame.post("/cellar/import", {"file": ("large.csv", b"x" * 11_000_000)})
        assert refused["error"]["code"] == "TOO_LARGE"
        assert "10 MB" in refused["error"]["message"]
        assert "steward serve" in refused["error"]["message"]


async def test_a_read_only_connection_only_looks(steward, database):
    before = rows_of(database, "owner")
    async with steward.mcp("study", "--read-only", views=True) as assistant:
        frame = Frame(assistant, "study")
        page = await frame.open("cards")
        assert not page["may_write"]
        assert "post_study_view" not in await names_of(assistant)
        address, fields = hidden_fields(page, "/review")
        assert (await frame.post(address, **fields, rating="good"))["error"]["code"] == "FORBIDDEN"
    assert rows_of(database, "owner") == before


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("way", ["stdio", "http", "url"])
async def test_a_bottle_is_drunk_and_put_back_over_each_transport(way, era, steward, tmp_path):
    with web_server(None, steward.settings) as server:
        remote = steward.but(home=tmp_path / "laptop", url=server.url, token=server.token)
        connection = {"stdio": steward, "http": server, "url": remote}[way]
        async with connection.mcp("cellar", era=era, views=True) as assistant:

            async def stock():
                return (await assistant.call("get_wine", id="Barolo"))["quantity"]

            frame, before = Frame(assistant, "cellar"), await stock()
            assert "show_cellar" in await names_of(assistant)
            address, fields = hidden_fields(await frame.open("wine", id="Barolo"), "/drink")
            drunk = await frame.post(address, **fields)
            assert "Barolo" in drunk["told"]
            assert await stock() == before - 1
            address, fields = hidden_fields(drunk, "/undo")
            await frame.post(address, **fields)
            assert await stock() == before
