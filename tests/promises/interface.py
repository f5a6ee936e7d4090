"""The public interface, as a flat map from each thing's name to its facts. Run it to record additions."""

import json
import re
import tempfile
from pathlib import Path

import anyio
import click
from pydantic.json_schema import GenerateJsonSchema

from steward import apps
from steward.cli import steward
from steward.core.errors import HTTP_STATUS
from steward.core.manifest import app_names
from steward.serving.local_files import file_argument
from steward.serving.web import web_app
from tests.promises.narrowing import BOUNDS, breaks
from tests.support.settings import Settings

RECORD = Path(__file__).with_name("interface.tsv")


def recorded():
    lines = (line.split("\t") for line in RECORD.read_text("utf-8").splitlines())
    return {name: json.loads(facts) for name, facts in lines}


def present(settings):
    found = {f"error {code}": {"status": status} for code, status in HTTP_STATUS.items()}
    found |= of_model("setting ", Settings) | of_command("steward", steward) | anyio.run(_routes, settings)
    for name in app_names():
        found |= of_app(apps.build(name))
    return json.loads(json.dumps(found))


def of_app(app):
    found = {}
    for operation in app.operations:
        name = f"{app.name} {operation.name}"
        ways = {
            "tool": operation.title,
            "read-only": not operation.writes,
            "any user": not operation.admin_only,
        }
        found[name] = {"offers": [way for way, offered in ways.items() if offered]}
        found |= of_model(f"{name} < ", operation.arguments, name)
        found |= of_model(f"{name} > ", operation.function.__annotations__["return"], name, result=True)
        if operation.title and file_argument(operation):
            found[f"{name} < path"] = {"takes": ["string"]}
    for resource in app.resources:
        name = f"{app.name} resource {re.sub(r'{[?].*', '', resource.uri)}"
        query = re.findall(r"\w+", resource.uri.partition("{?")[2])
        found[name] = {"offers": query, "text": bool(resource.text_field)}
        result = app.operation(resource.operation).function.__annotations__["return"]
        found |= {} if resource.text_field else of_model(f"{name} > ", result, name, result=True)
    for prompt in app.prompts:
        name = f"{app.name} prompt {prompt.name}"
        found |= {name: {}} | of_model(f"{name} < ", app.operation(prompt.operation).arguments, name)
    return found


class _WithEveryBound(GenerateJsonSchema):
    """A tool's listed schema leaves out some bounds, to save tokens."""

    def generate_inner(self, schema):
        notes = schema.get("metadata", {}) | {"pydantic_js_annotation_functions": []}
        return super().generate_inner(schema | {"metadata": notes})


def of_model(prefix, model, parent=None, *, result=False):
    mode = "serialization" if result else "validation"
    root = model.model_json_schema(
        mode=mode, schema_generator=GenerateJsonSchema if result else _WithEveryBound
    )
    found = {}

    def choices(schema):
        if "$ref" in schema:
            return choices(root["$defs"][schema["$ref"].rpartition("/")[2]])
        parts = schema.get("anyOf") or schema.get("oneOf")
        return [choice for part in parts for choice in choices(part)] if parts else [schema]

    def fields(schema, prefix, parent):
        for field, part in schema.get("properties", {}).items():
            visit(prefix + field, part)
            if not result and field in schema.get("required", []):
                found[prefix + field]["required_in"] = parent

    def visit(name, schema):
        kinds = sorted({choice.get("type", "any") for choice in choices(schema)})
        facts = found[name] = {"gives" if result else "takes": kinds}
        if not result and schema.get("default") is not None:
            facts["default"] = schema["default"]
        for choice in choices(schema):
            if values := choice.get("enum", [choice["const"]] if "const" in choice else []):
                facts["values"] = facts.get("values", []) + values
            if not result:
                facts |= {key: (choice | schema)[key] for key in BOUNDS if key in choice | schema}
            fields(choice, f"{name}.", name)
            for inner in (
                choice.get("items"),
                choice.get("additionalProperties"),
                *choice.get("prefixItems", []),
            ):
                if isinstance(inner, dict) and inner:
                    visit(f"{name}[]", inner)

    fields(root, prefix, parent)
    return found


def of_command(name, command):
    context, found = click.Context(command), {name: {}}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        described, kind = parameter.to_info_dict(), parameter.type.to_info_dict()
        facts = {
            "takes": [
                "nothing" if described.get("is_flag") else _CLICK_TYPES.get(kind["param_type"], "string")
            ],
            "offers": ["many"] if parameter.multiple or parameter.nargs == -1 else None,
            "values": kind.get("choices"),
            "minimum": kind.get("min"),
            "maximum": kind.get("max"),
            "default": described["default"] if type(described["default"]) in (str, int, float) else None,
            "required_in": name if parameter.required else None,
        }
        is_argument = parameter in arguments
        for word in (
            [f"#{arguments.index(parameter) + 1}"]
            if is_argument
            else parameter.opts + parameter.secondary_opts
        ):
            found[f"{name} {word}"] = {key: fact for key, fact in facts.items() if fact is not None}
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            found |= of_command(f"{name} {word}", command.get_command(context, word))
    return found


_CLICK_TYPES = {"Int": "integer", "IntRange": "integer", "Float": "number", "FloatRange": "number"}


async def _routes(settings):
    async with web_app(apps.served(), settings, "127.0.0.1") as app:
        return {
            f"route {method} {re.sub(r'{[^}]*}', '{}', route.path)}": {}
            for route in app.routes
            for method in sorted(getattr(route, "methods", None) or ["ANY"])
            if method != "HEAD"
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        now = present(Settings.model_construct(home=Path(home), embeddings=False))
    before = recorded()
    if broken := breaks(before, now):
        raise SystemExit("\n".join(["Nothing was recorded, since these promises are broken:", *broken]))
    RECORD.write_text("".join(f"{name}\t{json.dumps(now[name])}\n" for name in sorted(now)), "utf-8")
    print(f"Recorded {len(now.keys() - before.keys())} additions.")
