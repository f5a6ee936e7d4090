"""Checking what a caller sent, and saying what is wrong with it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from steward.core.errors import StewardError, did_you_mean
from steward.core.text import clip

M = TypeVar("M", bound=BaseModel)

MAX_DEPTH = 20
MAX_PROBLEMS_NAMED = 5
# Neither database stores these, and UTF-8 cannot carry half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def validate(model: type[M], arguments: Mapping[str, Any]) -> M:
    structured, optional = _leniencies(model)
    given = {name: value for name, value in arguments.items() if value is not None or name not in optional}
    for name in structured & given.keys():
        # Some clients send lists and objects as JSON inside a string.
        if isinstance(given[name], str) and given[name].lstrip()[:1] in ("[", "{"):
            with suppress(ValueError, RecursionError):
                given[name] = json.loads(given[name])
    for name, value in given.items():
        _refuse_unstorable(name, "An argument's name")
        _refuse_unstorable(value, clip(name, 60))
    try:
        valid = model.model_validate(given)
    except ValidationError as error:
        raise StewardError("VALIDATION_ERROR", explain(error, model)) from None
    for name, value in vars(valid).items():
        # Only now is a number that came as text a number.
        if isinstance(value, int):
            _refuse_unstorable(value, name)
    return valid


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Pydantic's findings as sentences."""
    problems = error.errors(include_url=False, include_input=False)
    problems.sort(key=lambda problem: problem["type"] != "extra_forbidden")
    sentences = [_sentence(problem, model) for problem in problems[:MAX_PROBLEMS_NAMED]]
    if len(problems) > MAX_PROBLEMS_NAMED:
        sentences.append(f"And {len(problems) - MAX_PROBLEMS_NAMED} more.")
    return " ".join(sentences)


def _sentence(problem: ErrorDetails, model: type[BaseModel]) -> str:
    place = clip(".".join(str(step) for step in problem["loc"]), 100)
    if problem["type"] == "missing":
        return f"{place} is required."
    if problem["type"] == "extra_forbidden":
        for step in problem["loc"][:-1]:
            if step in model.model_fields:
                model = next(models_in(model.model_fields[str(step)].annotation), model)
        known = [field.alias or name for name, field in model.model_fields.items()]
        return f"There is no argument {place}. {did_you_mean(str(problem['loc'][-1]), known)}"
    message = clip(problem["msg"].removeprefix("Value error, "), 500)
    message += "" if message.endswith((".", "?")) else "."
    return f"{place}: {message}" if place else message


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from models_in(part)


@cache
def _leniencies(model: type[BaseModel]) -> tuple[set[str], set[str]]:
    """The arguments that take a list or an object, and those for which null can only mean "not given"."""
    structured, optional = set(), set()
    for name, field in model.model_fields.items():
        kinds = list(_kinds(field.annotation))
        if any(
            isinstance(kind, type) and issubclass(kind, list | tuple | dict | BaseModel) for kind in kinds
        ):
            structured.add(name)
        if not field.is_required() and type(None) not in kinds:
            optional.add(name)
    return structured, optional


def _kinds(annotation: Any) -> Iterator[Any]:
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _kinds(get_args(annotation)[0])
    elif origin in (Union, UnionType):
        for choice in get_args(annotation):
            yield from _kinds(choice)
    else:
        yield origin or annotation


def _refuse_unstorable(value: Any, name: str, depth: int = 0) -> None:
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise StewardError("VALIDATION_ERROR", f"{name} holds a NUL or a broken character. Remove it.")
    elif isinstance(value, int) and abs(value) >= 2**63:
        raise StewardError(
            "VALIDATION_ERROR", f"{name} holds a number that is too large. Send a smaller one."
        )
    elif isinstance(value, list | dict):
        if depth == MAX_DEPTH:
            raise StewardError("VALIDATION_ERROR", f"{name} is nested too deeply. Follow the tool's schema.")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _refuse_unstorable(item, name, depth + 1)
