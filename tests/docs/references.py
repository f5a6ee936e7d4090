"""The parts of the docs that are written from the code. `scripts/references` runs this to rewrite them."""

import inspect
import json
import re

import click

from steward.apps import build
from steward.cli import steward
from steward.core.manifest import app_names
from tests.support.needs import ROOT
from tests.support.settings import Settings

NOTICE = "<!-- scripts/references writes this page. -->\n"
SETTINGS_HEADING = "## All settings\n\n"


def pages():
    """What each page should hold."""
    written = (ROOT / "docs" / "settings.md").read_text("utf-8").partition(SETTINGS_HEADING)[0]
    texts = {
        "settings.md": written + SETTINGS_HEADING + _settings(),
        "reference/commands.md": _commands(),
        **{f"reference/{app}-tools.md": _tools(app) for app in app_names()},
    }
    return {ROOT / "docs" / name: text for name, text in texts.items()}


def contexts(command=steward, name="steward", parent=None):
    """One for each command, parents first."""
    yield (context := click.Context(command, parent, name))
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from contexts(command.get_command(context, each), each, context)


def example_of(command):
    return re.search(r"Example: (.*)", command.help)[1]


def _table(headers, rows):
    lines = [headers, *([" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows)]
    head, *body = [f"| {' | '.join(line)} |\n" for line in lines]
    return "".join([head, "|---" * len(headers) + "|\n", *body]) if body else ""


def _settings():
    rows = [
        (
            f"`{name}`",
            "" if field.default in (None, ()) else f"`{json.dumps(field.default)}`",
            field.description,
        )
        for name, field in sorted(Settings.model_fields.items())
    ]
    return _table(["Name", "Default", "Meaning"], rows)


def _commands():
    parts = [
        f"{NOTICE}# Commands\n\nEach takes `--help`. [The terminal](../terminal.md) says what they share.\n"
    ]
    for context in contexts():
        command = context.command
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
        options = [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]
        parts += [
            f"{'###' if context.parent and context.parent.parent else '##'} {context.command_path}\n",
            f"`{usage}`\n",
            f"{inspect.cleandoc(command.help).partition('Example:')[0].replace(chr(8), '').strip()}\n",
            f"{command.epilog}\n" if command.epilog else "",
            _table(["Option", "Meaning"], [(f"`{flag}`", text) for flag, text in filter(None, options)]),
            f"```sh\n{example_of(command)}\n```\n",
        ]
    return "\n".join(filter(None, parts))


def _tools(name):
    """From the snapshot of `tools/list`, which test_tool_rules.py holds to the running server."""
    app = build(name)
    parts = [
        f"{NOTICE}# {app.title}'s tools\n",
        f"What `steward mcp {name}` offers. [{app.title}'s page](../{name}.md) explains it.\n",
    ]
    for tool in json.loads((ROOT / "tests" / name / "tools.json").read_bytes()):
        hints = tool["annotations"]
        effect = (
            "Reads" if hints["readOnlyHint"] else "Changes or deletes" if hints["destructiveHint"] else "Adds"
        )
        fields = ", ".join(f"`{field}`" for field in _result_fields(app.operation(tool["name"])))
        parts += [
            f"## {tool['name']}\n",
            f"*{tool['title']}. {effect}.*\n",
            tool["description"].replace("\n", "\n\n") + "\n",
            _table(["Argument", "Type", "Meaning"], list(_arguments(tool["inputSchema"]))),
            f"Result: {fields}.\n",
        ]
    return "\n".join(filter(None, parts))


def _result_fields(operation):
    model = inspect.signature(operation.function, eval_str=True).return_annotation
    return model.model_json_schema(mode="serialization", ref_template="{model}").get("properties", {})


def _arguments(schema, prefix=""):
    for name, part in schema.get("properties", {}).items():
        kind = f"list of {_kind(part['items'])}" if "items" in part else _kind(part)
        if name in schema.get("required", []):
            kind += ", required"
        elif part.get("default") not in (None, "", []):
            kind += f", default `{json.dumps(part['default'], ensure_ascii=False)}`"
        yield f"`{prefix}{name}`", kind, part["description"]
        yield from _arguments(part.get("items", part), f"{prefix}{name}{'[]' if 'items' in part else ''}.")


def _kind(schema):
    return " or ".join(f"`{choice}`" for choice in schema.get("enum", [])) or schema["type"]


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
