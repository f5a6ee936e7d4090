"""Whatever is marked for translation has one, and whatever a page may show is fit for a page."""

import ast
import re

import pytest

from steward.core.manifest import app_names
from tests.core.i18n.catalogues import FOLDERS, SOURCE, TRANSLATED, forms, in_source, stored

PLACEHOLDER = re.compile(r"%\((\w+)\)|\{(\w+)[^}]*\}|(</?\w+)")
JARGON = re.compile(r"\b[a-z]+_[a-z_]+\b|\b[a-z]+[A-Z][a-z]+[A-Z]?\w*\b(?<!iPhone)|(?<!\w)--\w+|STEWARD_")
NEVER_ON_A_PAGE = (
    *(f"{name}/cli/" for name in ("accounts", *app_names())),
    "accounts/oauth/routes.py",
    "accounts/people.py",
    "core/calls/users.py",
    "core/launching.py",
    "core/settings/__init__.py",
    "core/storage/postgres.py",
    "core/storage/row_security.py",
    "core/storage/upgrade.py",
    "ping/offline/",
    "serving/http/metrics.py",
    "serving/local_files.py",
    "serving/mcp/",
    "serving/remote/",
    "serving/results.py",
    "serving/server.py",
    "serving/web.py",
)
FOR_PROGRAMS = ("serving/http/gateway.py", "serving/http/guard.py")
"""Their plain texts answer requests that no page of ours makes."""


@pytest.mark.parametrize("language", TRANSLATED)
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_message_is_translated_with_its_placeholders(folder, language):
    catalogue = stored(folder, language)
    translated = {message.id: message.string for message in catalogue if message.id}
    wanted = {message.id for message in in_source(folder, language) if message.id}
    assert translated.keys() == wanted, "Run scripts/translations."
    for english, translation in translated.items():
        assert len(forms(translation)) == (1 if isinstance(english, str) else catalogue.num_plurals), english
        for form in forms(translation):
            assert form, english
            assert set(PLACEHOLDER.findall(form)) == set(PLACEHOLDER.findall(forms(english)[-1])), english


def shown_on_a_page(node, constants):
    """Each literal that an expression gives a page's reader, and whether it is marked for translation."""
    match node:
        case ast.Constant(value=str(text)):
            yield text, False
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "…" for part in parts), False
        case ast.Name(id=name) if name in constants:
            yield from shown_on_a_page(constants[name], constants)
        case ast.IfExp(body=one, orelse=other) | ast.BinOp(left=one, right=other):
            yield from shown_on_a_page(one, constants)
            yield from shown_on_a_page(other, constants)
        case ast.Call(func=ast.Name(id="_" | "ngettext"), args=[ast.Constant(value=text), *_]):
            yield re.sub(r"\{[^}]*\}", "…", text), True
        case ast.Call(func=ast.Name(id="StewardError" | "by_audience" | "joined" as name), args=parts):
            page = [keyword.value for keyword in node.keywords if keyword.arg == "page"]
            if name == "StewardError":
                parts = [*parts[1:2], *(page or parts[2:])]
            for part in (page or parts) if name == "by_audience" else parts:
                yield from shown_on_a_page(part, constants)


def refusals_in(package):
    for path in sorted((SOURCE / package).rglob("*.py")):
        if (place := path.relative_to(SOURCE).as_posix()).startswith(NEVER_ON_A_PAGE):
            continue
        tree = ast.parse(path.read_text("utf-8"))
        assigned = [node for node in tree.body if isinstance(node, ast.Assign)]
        constants = {ast.unparse(node.targets[0]): node.value for node in assigned}
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("StewardError", "by_audience"):
                for text, is_marked in shown_on_a_page(node, constants):
                    if is_marked or place not in FOR_PROGRAMS:
                        yield f"{place}:{node.lineno}", text, is_marked


@pytest.mark.parametrize("package", ["core", "serving", "accounts", *app_names()])
def test_no_refusal_shows_a_page_a_tool_an_argument_or_a_flag(package):
    found = list(refusals_in(package))
    assert found
    assert [(place, text) for place, text, _ in found if JARGON.search(text)] == []


@pytest.mark.parametrize("package", ["core", "serving", "accounts", "study"])
def test_every_refusal_that_a_student_may_meet_is_marked_for_translation(package):
    plain = [(place, text) for place, text, is_marked in refusals_in(package) if not is_marked]
    assert [(place, text) for place, text in plain if re.search("[a-z]{2}", text)] == []
