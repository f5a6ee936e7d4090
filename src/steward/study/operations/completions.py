"""Completing @files, /commands and difficulties."""

from typing import Annotated, get_args

from pydantic import Field

from steward.core.calls.call import Call
from steward.core.calls.models import Completions
from steward.core.calls.operation import Operation
from steward.study.library import catalogue
from steward.study.line import commands, completion

Prefix = Annotated[str, Field(max_length=200_000)]


def material_names(call: Call) -> Completions:
    """Everything that @ can name: files and categories."""
    return Completions(values=catalogue.load(call.tx).names)


def complete_filename(call: Call, prefix: Prefix = "") -> Completions:
    """The files whose names hold the prefix."""
    return Completions(
        values=completion.matching(prefix, [each.file for each in catalogue.load(call.tx).materials])
    )


def complete_line(call: Call, prefix: Prefix = "") -> Completions:
    """The line, with the @file or /command at its end finished in each possible way."""
    line = prefix if "@" in prefix or "/" in prefix else f"@{prefix}"
    start, endings = completion.endings(line, catalogue.load(call.tx).names)
    return Completions(values=[line[:start] + ending for ending in endings])


def complete_difficulty(call: Call, prefix: Prefix = "") -> Completions:
    """The difficulties."""
    return Completions(values=completion.matching(prefix, get_args(commands.Difficulty)))


OPERATIONS = [
    Operation(function, "reads")
    for function in (material_names, complete_filename, complete_line, complete_difficulty)
]
