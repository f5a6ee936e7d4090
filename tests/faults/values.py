"""Arguments drawn from an operation's own schema: sound ones, and ones at and just past each bound."""

import base64
import math
from datetime import timedelta

from steward.core import clock
from steward.serving.mcp.schemas import input_schema
from tests.grocery.records import as_lines, small_store
from tests.study import samples
from tests.support.filler import SHEET, photo


def nested(depth, wrap=lambda inner: [inner]):
    value = 1
    for _ in range(depth):
        value = wrap(value)
    return value


# None of these is an address or a path, so whichever argument gets one, it leads nowhere.
TEXTS = [
    *(
        "",
        " ",
        "\n\t",
        "\0",
        "a\0b",
        "\ud800",
        "a\udfffb",
        "\ufffd",
        "\uffff",
        "\u202e\u200b",
        "\u0301",
        "İßǅﬃ",
        "🍷",
    ),
    *("%", "_", "\\", "'", '"', "*", "-", ":", "@", "#", "(", "[", "{", "{}", "[]", "null", "{0}%s", "?,;"),
    *("0", "-1", "1-0", "²", "٣", "①", "1e999", "NaN", "9" * 19, "9" * 5000, "0001-01-01", "9999-12-31"),
    *("NEAR(a b) OR", "<script>", "=1+1", "ﷺ" * 100, "W10", "MTAwMDAwMDAwMDA", "[" * 2000),
]
NUMBERS = [
    0,
    -1,
    1,
    2,
    0.5,
    -0.0,
    1e-320,
    2**15,
    2**31 - 1,
    2**31,
    2**53,
    2**63 - 1,
    2**63,
    -(2**63),
    10**400,
]
NUMBERS += [1e18, 1e308, math.nan, math.inf, -math.inf, "9" * 30, "1e400", "nan"]
ANYTHING = [None, True, 7, 1.5, math.nan, 10**30, "x", [], {}, [None], [[]], {"\0": 1}, {"a": {}}]
ANYTHING += [nested(19), nested(21), nested(150, lambda inner: {"a": inner})]


def sound_arguments(app, operation, ids):
    """The required arguments and the usual ones, with values that lead into the filler's data."""
    known = _known(app, operation.name, ids)
    schema = input_schema(operation.arguments)
    usual = {*schema.get("required", []), *_USUAL.get(operation.name, "").split()}
    return {
        name: known[name] if name in known else _plain(schema["properties"][name]) for name in sorted(usual)
    }


def variations(app, operation, ids):
    """Yields the sound arguments with one value changed, for each value of each argument at any depth."""
    sound, known = sound_arguments(app, operation, ids), _known(app, operation.name, ids)
    root = operation.arguments.model_json_schema()

    def values_for(schema, value):
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
        if "anyOf" in schema:
            yield from values_for(_first(schema), value)
            return
        yield from ANYTHING
        yield from schema.get("enum", [])
        match schema.get("type"):
            case "string":
                yield from TEXTS
                most = schema.get("maxLength", 5000)
                yield from ("a" * most, "a" * (most + 1), "ż " * (most // 2), "🍷" * most)
            case "integer" | "number":
                yield from NUMBERS
                bounds = [schema[key] for key in ("minimum", "maximum", "exclusiveMinimum") if key in schema]
                yield from (bound + step for bound in bounds for step in (-1, 0, 1))
            case "boolean":
                yield False
            case "array":
                item = value[0] if value else _plain(schema["items"])
                most = min(schema.get("maxItems", 100), 100)
                yield from ([item] * count for count in (2, most, most + 1))
                yield from ([each] for each in values_for(schema["items"], item))
            case "object":
                value = value if isinstance(value, dict) else {}
                for name, part in schema.get("properties", {}).items():
                    yield from (value | {name: each} for each in values_for(part, value.get(name)))

    yield sound
    for name, schema in root["properties"].items():
        yield {key: value for key, value in sound.items() if key != name}
        yield from (sound | {name: value} for value in values_for(schema, known.get(name)))
    yield from (sound | {name: 1} for name in ("", "\ud800", "a" * 5000))


def at_the_bounds(app, operation, ids):
    """The sound arguments, with each number in turn at its least and its most."""
    sound = sound_arguments(app, operation, ids)
    for name, schema in operation.arguments.model_json_schema()["properties"].items():
        schema = _first(schema) if "anyOf" in schema else schema
        yield from (sound | {name: schema[key]} for key in ("minimum", "maximum") if key in schema)


def _first(schema):
    return {key: part for key, part in schema.items() if key != "anyOf"} | schema["anyOf"][0]


def _plain(schema):
    return (
        schema["enum"][0]
        if "enum" in schema
        else {"boolean": True, "integer": 1}.get(schema.get("type"), "heart")
    )


_USUAL = {
    "add_material": "files",
    "add_stock_movement": "quantity",
    "add_tasting_note": "rating",
    "enrich_wine": "id",
    "export_result": "id",
    "identify_wine_from_label": "label_text",
    "set_quiet_hours": "hours",
    "update_wine": "notes",
    "update_wine_location": "id bin",
    "wait_for_response": "notification_id",
    "clear_stores": "storeNumber",
    **{f"{command}_prompt": "context" for command in ("utworz", "quiz", "flashcards", "podsumuj", "tlumacz")},
}


def _known(app, operation, ids):
    def file(name, content):
        return {"name": name, "content": base64.b64encode(content).decode()}

    subject = next((kind for word, kind in _SUBJECTS.items() if word in operation), None)
    subject = "picture" if operation == "get_picture" else subject
    shared = {"id": ids.get(subject or {"study": "result"}.get(app, "wine"))}
    return (
        shared
        | {
            "cellar": {
                "name": "Meursault",
                "into": "Cascina Nebbia Alta" if subject == "winery" else "Barolo",
                "wine": "Barolo",
                "note_id": ids.get("wine"),
                "wines": [{"name": "Sancerre"}],
                "placements": [{"id": "Petite Arvine", "bin": "Floor"}],
                "proposal": {"region": "Rhône"},
                "dish": "lamb",
                "description": "six 2019 Margaux at CHF 45",
                "label_text": "Barolo 2019",
                "rating": 4,
                "sources": {},
                "photo": file("", photo())["content"],
                "file": file("wines.csv", SHEET.format(year=2030).encode()),
            },
            "grocery": {
                "storeNumber": "74",
                "sql": "SELECT name FROM products",
                "items": ["milk"],
                "compareWith": ["74"],
                "avoid": ["nuts"],
                "product_id": "1",
                "file": file("hits.jsonl", as_lines(small_store())),
            },
            "study": {
                "context": "@heart",
                "input": "@heart where does the mitral valve lie?",
                "answers": ["A", "B"],
                "filename": "spleen.pdf" if operation == "get_page_image" else "heart",
                "file": file("cards.txt", b"Aorta\tAn artery"),
                "date": str(clock.now().date() + timedelta(days=10)),
                "plan": ids.get("plan"),
                "ids": [ids.get("section")],
                "files": [file("new.md", b"The liver makes bile.")]
                if operation == "add_material"
                else ["heart"],
                "history": [{"role": "user", "content": "Valves?"}],
                "questions": [samples.to_save(1)],
                "flashcards": [
                    {
                        "questionText": "Where is the mitral valve?",
                        "answerText": "On the left",
                        "quote": samples.MITRAL,
                    }
                ],
            },
            "ping": {
                "notification_id": ids.get("ping"),
                "hours": "22:00-07:00",
                "keys": {"p256dh": "a", "auth": "b"},
            },
        }[app]
    )


_SUBJECTS = {
    "winer": "winery",
    "cellar": "cellar",
    "rack": "cellar",
    "card": "card",
    "cell": "cell",
    "queue": "queued_answer",
    "device": "device",
}
