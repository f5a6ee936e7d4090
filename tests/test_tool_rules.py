"""The rules for tools, over every tool of every server. `UPDATE_SNAPSHOTS=1` rewrites the snapshots."""

import json
import os
import re
from pathlib import Path

import pytest

from steward.core.manifest import app_names
from steward.serving.results import compact
from tests.support.assistant import in_process

BUDGETS = {"cellar": 24_000, "study": 16_000, "grocery": 6_000, "ping": 6_000}

pytestmark = pytest.mark.parametrize("app", app_names())


async def listed(app, settings, local=True, views=False):
    async with in_process(app, settings, local=local, views=views) as assistant:
        tools = (await assistant.client.list_tools()).tools
        assert 0 < len(assistant.client.instructions) < 2_000
    return [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]


def check_typed_and_described(schema, place):
    assert isinstance(schema.get("type"), str), place
    assert not schema.keys() & {"$ref", "$defs", "anyOf", "oneOf", "allOf"}, place
    assert all(isinstance(choice, str) for choice in schema.get("enum", [])), place
    for name, part in schema.get("properties", {}).items():
        assert part.get("description"), f"{place}.{name}"
        check_typed_and_described(part, f"{place}.{name}")
    if schema["type"] == "array":
        check_typed_and_described(schema["items"], place)


@pytest.mark.parametrize("local", [True, False])
async def test_every_tool_is_described_within_the_budget(app, settings, local):
    tools = await listed(app, settings, local, views=True)
    for tool in tools:
        assert re.fullmatch(r"[A-Za-z0-9_]{1,40}", tool["name"])
        assert tool["title"]
        assert 0 < len(tool["description"]) < 2_000
        assert tool["annotations"].keys() == {
            "readOnlyHint",
            "destructiveHint",
            "idempotentHint",
            "openWorldHint",
        }
        check_typed_and_described(tool["inputSchema"], tool["name"])
    # A model is not shown the tools of a view's frame.
    shown = [tool for tool in tools if "visibility" not in tool.get("_meta", {}).get("ui", {})]
    size = sum(len(tool["name"] + tool["description"] + compact(tool["inputSchema"])) for tool in shown)
    assert 0 < size < BUDGETS[app]


async def test_every_tool_refuses_an_unknown_argument(app, settings):
    async with in_process(app, settings) as assistant:
        for tool in (await assistant.client.list_tools()).tools:
            message = await assistant.refused(tool.name, no_such_thing=1)
            assert message.startswith("VALIDATION_ERROR: There is no argument no_such_thing."), tool.name


async def test_the_tool_list_matches_its_snapshot(app, settings):
    snapshot = Path(__file__).parent / app / "tools.json"
    tools = await listed(app, settings)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(json.dumps(tools, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    assert tools == json.loads(snapshot.read_text(encoding="utf-8"))
