"""A second user tries the first one's ids and file names on everything that the server offers."""

import base64
import hashlib
import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from mcp import MCPError, types
from sqlalchemy import select

from steward.apps import served
from steward.core import clock
from steward.core.manifest import manifests
from steward.core.storage.ownership import OwnedTable, metadata
from steward.ping.answers import button_tokens
from steward.serving.pages.section import View
from tests.ping.push import Browser
from tests.support.browser import signed_in
from tests.support.filler import fill, photo
from tests.support.frame import Frame, views_of
from tests.support.web import token_for, web_server

THEIR_WORDS = [
    *("Bisse Perdu", "Nebbia Alta", "Roche Grise", "Violets", "Under the stairs", "Wooden case"),
    *("mitral", "spleen", "Exam on Friday", "archive be called", "After lunch", "For a year", "Laptop"),
    "Open the pull request",
]
QUOTE = "carries oxygenated blood"
ANSWERS = [{"option": option, "isCorrect": option == "A"} for option in "ABCD"]
PLAIN = {
    **dict.fromkeys(("name", "message", "text", "response", "notes", "title", "subject", "asker"), "Mine"),
    **dict.fromkeys(("agent", "waker"), "Mine"),
    **dict.fromkeys(("position", "minutes", "shelf", "row", "column", "quantity"), 1),
    **dict.fromkeys(("wait", "use_model"), False),
    "timeout_seconds": 0,
    "movement_type": "out",
    "action": "cancel",
    "description": "Barolo 2019",
    "dish": "lamb",
    "on": False,
    "wines": [{"name": "Mine"}],
    "photo": base64.b64encode(photo("blue")).decode(),
    "sql": "SELECT 1",
    "items": ["milk"],
    "product_id": "1",
    "query": "valve red cells",
    "answers": ["A"],
    "questions": [{"question": "Which?", "answers": ANSWERS, "quote": QUOTE}],
    "flashcards": [{"questionText": "Mine?", "answerText": "Mine.", "quote": QUOTE}],
    "questionText": "Mine?",
    "content": "Mine",
    "kind": "permission",
    "sources": {},
    "format": "gift",
}
# What an operation needs besides its required arguments, or in another shape.
SPECIAL = {
    "import_wines": {"file": {"name": "mine.csv", "content": base64.b64encode(b"Name\nMine\n").decode()}},
    "identify_wine_from_label": {"label_text": "Barolo 2019"},
    "add_material": {"title": "Mine", "text": "My own notes."},
    "add_browser": {"endpoint": "https://127.0.0.1:9/push", "keys": Browser().keys},
    "withdraw_request": {"request_id": "first-purchase"},
    "import_questions": {"file": {"name": "mine.txt", "content": base64.b64encode(b"Mine\tMine").decode()}},
    "add_card": {"answerText": "Mine."},
    "plan_exam": {"date": str(clock.now().date() + timedelta(days=10))},
    "draw_test": {"kind": "mock"},
    "review_card": {"rating": "good"},
}


def their_things(ids):
    """For each app and argument, the values that name something of the first user's."""
    pings = [ids["ping"], ids["answered_ping"]]
    cellar = {
        "id": [ids["wine"], ids["winery"], ids["cellar"], "Côte-Rôtie"],
        **{name: [ids["wine"]] for name in ("into", "wine")},
        **{name: [ids["location"]] for name in ("location_id", "from_location_id")},
        "winery_id": [ids["winery"]],
        "cellar": [ids["cellar"]],
        "change_id": [ids["change"]],
        "note_id": [ids["note"]],
        "job_id": [ids["job"]],
        "request_id": ["first-purchase"],
        "search": ["rotie"],
        "prefix": ["", ids["wine"][:3]],
    }
    study = {
        "id": [ids["result"], ids["card"], ids["cell"], ids["picture"]],
        "plan": [ids["plan"]],
        "ids": [[ids["section"]]],
        "name": ["paper.gift"],
        **{name: ["heart.md"] for name in ("filename", "file")},
        **{name: ["@heart.md valve"] for name in ("context", "input")},
        "files": [["heart.md"]],
        "userId": ["owner"],
        "cell_id": ["valves"],
        "replaces": [ids["result"]],
        "category": ["anatomy"],
        **{name: ["", "@"] for name in ("prefix", "before")},
    }
    ping = {
        "id": [ids["queued_answer"], ids["device"], *pings],
        "notification_id": pings,
        "project": ["shop"],
        "to": ["shop", "session"],
    }
    ping |= {"token": [ids["tap"]], "search": ["address"]}
    grocery = {"storeNumber": [ids["store"]], "id": ["1"]}
    return {
        "cellar": cellar,
        "study": study,
        "ping": ping,
        "grocery": grocery,
        "account": {"id": [ids["token_id"]]},
    }


def attempts(operation, theirs):
    fields = {field.alias or name: field for name, field in operation.arguments.model_fields.items()}
    needed = [name for name, field in fields.items() if field.is_required()]
    usual = {name: theirs[name][0] if name in theirs else PLAIN.get(name) for name in needed}
    usual |= {name: PLAIN[name] for name in ("wait", "use_model", "timeout_seconds") if name in fields}
    usual |= {name: PLAIN[name] for name in ("notes", "questionText", "content") if name in fields}
    usual |= SPECIAL.get(operation.name, {})
    yield usual
    for name in sorted(fields.keys() & theirs.keys()):
        yield from (usual | {name: value} for value in theirs[name] if usual.get(name) != value)


def readable(response):
    """Its text, with a download unpacked and given a digest, since a photo holds no words."""
    content = response.content
    with suppress(ValueError, LookupError, TypeError):
        content = base64.b64decode(response.json()["data"]["content"], validate=True)
    parts = [response.content, content]
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts += map(archive.read, archive.namelist())
    return " ".join([*(part.decode(errors="replace") for part in parts), digest(content)])


def digest(content):
    return hashlib.sha256(content).hexdigest()


def through_the_gateway(http, things):
    for app in served().apps:
        for operation in app.operations:
            for arguments in attempts(operation, things[app.name]):
                body, headers = {"tool": operation.name, "args": arguments}, {"X-CSRF-Token": http.csrf}
                yield (
                    operation.name,
                    arguments,
                    readable(http.post(f"/api/{app.name}", json=body, headers=headers)),
                )


async def over_mcp(server, things):
    async def text_of(request):
        try:
            return (await request).model_dump_json()
        except MCPError as error:
            return str(error)

    for app in served().apps:
        theirs = things[app.name]
        async with server.mcp(app.name) as assistant:
            client = assistant.client
            yield "resources", {}, await text_of(client.list_resources())
            for tool in (each for each in app.operations if each.title):
                for arguments in attempts(tool, theirs):
                    yield tool.name, arguments, await text_of(client.call_tool(tool.name, arguments))
            for resource in app.resources:
                plain = re.sub(r"\{\?.*", "", resource.uri)
                filtered = (
                    [f"{plain}?winery_id={theirs['winery_id'][0]}"] if "winery_id" in resource.uri else []
                )
                for uri in (*addresses(plain, theirs), *filtered):
                    yield uri, {}, await text_of(client.read_resource(uri))
            for prompt in app.prompts:
                for arguments in attempts(app.operation(prompt.operation), theirs):
                    yield prompt.name, arguments, await text_of(client.get_prompt(prompt.name, arguments))
            for each in (*app.resources, *app.prompts):
                is_resource = each in app.resources
                reference = (
                    types.ResourceTemplateReference(uri=each.uri)
                    if is_resource
                    else types.PromptReference(name=each.name)
                )
                for name in each.completions:
                    for typed in theirs["prefix"]:
                        yield (
                            name,
                            {},
                            await text_of(client.complete(reference, {"name": name, "value": typed})),
                        )


async def in_the_views(server, things):
    for app in (each for each in served().apps if manifests()[each.name].views):
        theirs, views = things[app.name], views_of(app.name)
        fields = fields_naming(theirs)
        async with server.mcp(app.name, views=True) as assistant:
            frame = Frame(assistant, app.name)
            for view in views.views:
                for arguments in attempts(app.operation(view.operation), theirs) if view.operation else [{}]:
                    asked = {"view": view.name, "arguments": arguments}
                    shown = await assistant.client.call_tool(f"show_{app.name}", asked)
                    yield view.name, arguments, f"{shown.content} {await frame.open(view.name, **arguments)}"
            for route in views.routes:
                for path in addresses(route.path, theirs):
                    if isinstance(route, View):
                        for address in (path, f"{path}?{urlencode(fields)}"):
                            yield path, address, str(await frame.read(address))
                    else:
                        yield path, fields, str(await frame.post(path, **fields))


def fields_naming(theirs):
    fields = {name: str(value) for name, value in PLAIN.items()} | {"rating": "good"}
    return fields | {name: values[0] for name, values in theirs.items() if name != "request_id"}


def on_the_pages(http, things):
    for section in served().sections:
        theirs = things.get(section.app, {})
        fields = fields_naming(theirs)
        for route in section.routes:
            for path in addresses(route.path, theirs):
                if isinstance(route, View):
                    for query in ({}, fields):
                        yield path, query, readable(http.get(path, params=query))
                elif path != "/sign-out":
                    yield path, fields, readable(http.post(path, data=fields | {"csrf": http.csrf}))


def addresses(template, theirs):
    named = theirs.get("filename" if "{filename}" in template else "id", [""])
    filled = {re.sub(r"\{(id|filename)[^}]*\}", value, template) for value in named}
    return sorted(re.sub(r"\{.*?\}", "1", each) for each in filled)


def rows_of(database, user):
    with database.as_user(user) as tx:
        owned = [table for table in metadata.sorted_tables if isinstance(table, OwnedTable)]
        return {table.name: tx.all(select(table).order_by(*table.primary_key)) for table in owned}


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.both_databases
async def test_a_second_user_learns_and_changes_nothing(settings, database, stranger, monkeypatch):
    ids = await fill(settings)
    # The first user's jobs would change that user's rows.
    monkeypatch.setattr("steward.core.calls.service.LocalService.start_background", lambda service: None)
    with web_server(
        None, settings.model_copy(update={"max_wait_seconds": 0.01, "grocery_retry_seconds": 0})
    ) as first:
        before = rows_of(database, "owner")
        ids |= {
            "job": before["jobs"][0].id,
            "picture": before["study_pictures"][0].id,
            "tap": button_tokens(next(row for row in before["pings"] if row.options))[0],
        }
        things = their_things(ids)
        row_ids = {
            row.id for rows in before.values() for row in rows if isinstance(getattr(row, "id", 0), str)
        }
        marks = [*THEIR_WORDS, digest(before["wine_photos"][0].content)]
        secrets = [
            *marks,
            *(each for each in row_ids if len(each) > 8 and each not in json.dumps(things)),
        ]

        second = replace(first, token=token_for(settings, stranger.id))
        with signed_in(second) as http:
            seen = [*through_the_gateway(http, things), *on_the_pages(http, things)]
        seen += [each async for each in over_mcp(second, things)]
        seen += [each async for each in in_the_views(second, things)]
        assert [
            (place, sent, word) for place, sent, answer in seen for word in secrets if word in answer
        ] == []
        assert rows_of(database, "owner") == before

        # Nor does the first user's own read-only token change anything.
        with signed_in(reader := replace(first, token=token_for(settings, read_only=True))) as http:
            opened = rows_of(database, "owner")
            assert [*through_the_gateway(http, things), *on_the_pages(http, things)]
        assert "Bisse Perdu" in str([each async for each in in_the_views(reader, things)])
        # The server keeps a tally of refusals.
        assert rows_of(database, "owner") | {"ping_counters": opened["ping_counters"]} == opened

        # The same walk by the first user finds every mark, so it does reach the data.
        with signed_in(first) as http:
            own = "".join(
                answer for *_, answer in (*on_the_pages(http, things), *through_the_gateway(http, things))
            )
        assert [word for word in marks if word not in own] == []
        ran = {place for place, _, answer in seen if not re.search(r'[" ]VALIDATION_ERROR', answer)}
        assert {place: answer for place, _, answer in seen if place not in ran} == {}
