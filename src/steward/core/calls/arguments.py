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

from steward.core.errors import InvalidField, StewardError, did_you_mean
from steward.core.i18n.messages import _, by_audience, joined, ngettext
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
        _refuse_unstorable(name, None)
        _refuse_unstorable(value, clip(name, 60))
    try:
        valid = model.model_validate(given)
    except ValidationError as error:
        raise refusal_of(error, model) from None
    for name, value in vars(valid).items():
        # Only now is a number that came as text a number.
        if isinstance(value, int):
            _refuse_unstorable(value, name)
    return valid


def refusal_of(error: ValidationError, model: type[BaseModel]) -> StewardError:
    """Pydantic's findings, each with its field."""
    problems = error.errors(include_url=False, include_input=False)
    problems.sort(key=lambda problem: problem["type"] != "extra_forbidden")
    first, *others = (_fault(problem, model) for problem in problems[:MAX_PROBLEMS_NAMED])
    if (unnamed := len(problems) - MAX_PROBLEMS_NAMED) > 0:
        others.append(StewardError("VALIDATION_ERROR", _("And {number} more.", number=unnamed)))
    first.others = others
    return first


def _fault(problem: ErrorDetails, model: type[BaseModel]) -> StewardError:
    """An assistant is told the argument's name. A page puts the field's label before its wording."""
    raised = problem.get("ctx", {}).get("error")
    steps = [*problem["loc"], *([raised.field] if isinstance(raised, InvalidField) else [])]
    place = clip(".".join(map(str, steps)), 100)
    if problem["type"] == "missing":
        cause = by_audience(f"{place} is required.", page=_("Fill it in."))
    elif problem["type"] == "extra_forbidden":
        hint = did_you_mean(str(steps[-1]), _arguments_at(steps[:-1], model))
        cause = by_audience(f"There is no argument {place}. {hint}", page=_("Open the page again."))
    elif problem["type"].startswith("date_"):
        cause = by_audience(
            f"{place}: Give a date as YYYY-MM-DD.", page=_("Give a date, such as 2024-03-09.")
        )
    else:
        is_ours = type(raised) in (ValueError, InvalidField)
        finding = problem["ctx"]["error"].args[0] if is_ours else problem["msg"].removeprefix("Value error, ")
        if not (finding := clip(finding, 500)).endswith((".", "?")):
            finding = joined(finding, ".", separator="")
        told = joined(place, finding, separator=": ")
        cause = by_audience(told, page=finding if is_ours else _for_a_person(problem))
    return StewardError("VALIDATION_ERROR", cause, field=place or None)


def _arguments_at(steps: list[str | int], model: type[BaseModel]) -> list[str]:
    for step in steps:
        if step in model.model_fields:
            model = next(models_in(model.model_fields[str(step)].annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _for_a_person(problem: ErrorDetails) -> str:
    match problem["type"], problem.get("ctx"):
        case "int_parsing" | "int_type" | "int_from_float", _:
            return _("Give a whole number.")
        case "float_parsing" | "float_type" | "finite_number" | "decimal_parsing", _:
            return _("Give a number.")
        case "greater_than_equal", {"ge": least}:
            return _("Give {least} or more.", least=least)
        case "greater_than", {"gt": bound}:
            return _("Give more than {bound}.", bound=bound)
        case "less_than_equal", {"le": most}:
            return _("Give {most} or less.", most=most)
        case "less_than", {"lt": bound}:
            return _("Give less than {bound}.", bound=bound)
        case "string_too_short" | "too_short", {"min_length": 1}:
            return _("Fill it in.")
        case "string_too_long", {"max_length": most}:
            return ngettext("Use at most {count} character.", "Use at most {count} characters.", most)
        case "too_long", {"max_length": most}:
            return _("Give at most {most} at a time.", most=most)
        case "literal_error" | "enum", _:
            return _("Choose one of those offered.")
    return _("That cannot be used. Check what you typed.")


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


def _refuse_unstorable(value: Any, name: str | None, depth: int = 0) -> None:
    """With no `name`, the value is an argument's own name."""
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            page = _("The text holds a broken character. Type it again.")
            raise _unstorable(name, "holds a NUL or a broken character. Remove it.", page)
    elif isinstance(value, int) and abs(value) >= 2**63:
        page = _("That number is too large.")
        raise _unstorable(name, "holds a number that is too large. Send a smaller one.", page)
    elif isinstance(value, list | dict):
        if depth == MAX_DEPTH:
            page = _("That cannot be used. Check what you typed.")
            raise _unstorable(name, "is nested too deeply. Follow the tool's schema.", page)
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _refuse_unstorable(item, name, depth + 1)


def _unstorable(name: str | None, fault: str, page: str) -> StewardError:
    subject = name or "An argument's name"
    return StewardError("VALIDATION_ERROR", by_audience(f"{subject} {fault}", page=page), field=name)
