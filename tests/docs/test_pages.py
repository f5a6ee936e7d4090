"""Docs that fail when they are stale."""

import json
import re

import click
import pytest

from steward.core.manifest import app_names
from tests.docs import references
from tests.support.needs import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def test_the_references_are_current():
    stale = [path.name for path, text in references.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "Run scripts/references."


@pytest.mark.parametrize("app", app_names())
def test_each_tool_is_on_its_apps_page(app):
    page = (ROOT / "docs" / f"{app}.md").read_text("utf-8")
    tools = json.loads((ROOT / "tests" / app / "tools.json").read_bytes())
    assert [tool["name"] for tool in tools if f"`{tool['name']}" not in page] == []


def test_each_command_and_flag_that_a_sentence_names_exists():
    commands = {context.command_path: context.command for context in references.contexts()}
    mentions = {each for page in PAGES for each in re.findall(r"`(steward\s[^`]+)`", page.read_text("utf-8"))}
    assert mentions
    for mention in mentions:
        path, *words = mention.split()
        while isinstance(commands[path], click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            path += f" {words.pop(0)}"
            assert path in commands, mention
        flags = {flag for each in commands[path].params for flag in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", mention)) <= {*flags, "--help"}, mention


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
