"""Changing TOML with its comments kept. It offers what `jsonc` does."""

import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

parse = tomllib.loads


def put(text: str, path: Sequence[str], value: Any) -> str:
    """Set the value at a path of names whose parents exist."""
    document = tomlkit.parse(text)
    parent = _at(document, path[:-1])
    if not isinstance(value, dict):
        parent[path[-1]] = value
    elif len(path) > 2 or isinstance(parent, InlineTable):
        parent[path[-1]] = _inline(value)
    else:
        # At the end, a table can come between no comment and the table that the comment is about.
        tables = value.items() if len(path) == 1 else [(path[1], value)]
        return text + "".join(_table(text, f"{path[0]}.{name}", entry) for name, entry in tables)
    return tomlkit.dumps(document)


def remove(text: str, path: Sequence[str]) -> str:
    document = tomlkit.parse(text)
    parent = _at(document, path[:-1])
    if path[-1] not in parent:
        return text
    own = parent[path[-1]]
    del parent[path[-1]]
    rest = tomlkit.dumps(document)
    if isinstance(own, InlineTable):
        return rest
    # tomlkit counts the comments below a table as part of it, but they are about whatever comes next.
    return _without_table(text, path) if parse(_without_table(text, path)) == parse(rest) else rest


def _without_table(text: str, path: Sequence[str]) -> str:
    """The text without the table's headers and values, and without the blank line before each header."""
    kept: list[str] = []
    inside = False
    for line in text.splitlines(keepends=True):
        if (header := _header(line)) is not None:
            inside = header[: len(path)] == list(path)
            if inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    return "".join(kept)


def _header(line: str) -> list[str] | None:
    """The names in a line such as `[a."b"]`."""
    try:
        level = parse(line) if line.lstrip().startswith("[") else None
    except tomllib.TOMLDecodeError:
        return None
    names: list[str] = []
    while isinstance(level, dict) and level:
        ((name, level),) = level.items()
        names.append(name)
    return names or None


def _table(before: str, name: str, entry: dict[str, Any]) -> str:
    gap = "" if not before else "\n" if before.endswith("\n") else "\n\n"
    values = {key: _inline(value) if isinstance(value, dict) else value for key, value in entry.items()}
    return f"{gap}[{name}]\n{tomlkit.dumps(values)}"


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update({key: _inline(value) if isinstance(value, dict) else value for key, value in values.items()})
    return table


def _at(document: Any, path: Sequence[str]) -> Any:
    for name in path:
        document = document[name]
    return document
