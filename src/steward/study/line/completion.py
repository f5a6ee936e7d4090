"""Finishing the @file or /command that a line ends with."""

import re
from collections.abc import Sequence

from steward.core.text import fold
from steward.study.library.catalogue import key_of
from steward.study.line.commands import OFFERED

_COMMAND = re.compile(r"(?<![^\s+])/(\w*)$")
_MENTION = re.compile(r"(?<!\S)@\"?([^@\"]{0,200})$")


def matching(typed: str, names: Sequence[str]) -> list[str]:
    """Names that start with what was typed, then those that hold it."""
    key = key_of(typed)
    return sorted(
        (name for name in names if key in key_of(name)), key=lambda name: not key_of(name).startswith(key)
    )


def mention(name: str) -> str:
    return f'@"{name}"' if " " in name and '"' not in name else f"@{name}"


def endings(line: str, names: Sequence[str]) -> tuple[int, list[str]]:
    """Where the unfinished part starts, and what could stand in its place."""
    if typed := _COMMAND.search(line):
        return typed.start(), [f"/{name}" for name in OFFERED if name.startswith(fold(typed[1]))]
    if (typed := _MENTION.search(line)) and not (line.endswith(" ") and typed[1].strip() in names):
        return typed.start(), [mention(name) for name in matching(typed[1], names)]
    return len(line), []
