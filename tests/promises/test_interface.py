"""A program written against any release keeps working."""

from typing import Annotated, Literal

import click
import pytest
from pydantic import Field, WithJsonSchema, create_model

from steward.core.calls.app import App, Prompt, Resource
from steward.core.calls.operation import Operation
from tests.promises.interface import of_app, of_command, of_model, present, recorded
from tests.promises.narrowing import breaks


def test_nothing_has_gone_or_narrowed(settings):
    promised = recorded()
    broken = breaks(promised, present(settings))
    assert not broken, "\n".join(broken)
    assert promised.keys() >= {
        "cellar add_wines < wines[].name",
        "cellar get_wine > stock_movements[].price",
        "cellar resource wines://wine/{id}",
        "study prompt quiz < context",
        "steward ping queue add --match",
        "route PUT /api/study/{}",
        "setting database_url",
    }


def bounded(kind, **bounds):
    return Annotated[kind, Field(**bounds)]


def hidden(most):
    return Annotated[int, Field(le=most), WithJsonSchema({"type": "integer"})]


def inner(**fields):
    return create_model("Inner", **fields)


def compared(old, new, **mode):
    def interface(fields):
        return {"tool": {}} | of_model("", create_model("Model", **fields), "tool", **mode)

    return breaks(interface(old), interface(new)), breaks(interface(new), interface(old))


@pytest.mark.parametrize(
    ("wide", "narrow", "complaint"),
    [
        ({"a": (int, 1)}, {}, "a is gone"),
        ({"a": (int | None, None)}, {"a": int | None}, "a is newly required"),
        ({"a": bounded(int, le=5)}, {"a": bounded(int, le=4)}, "a: maximum was 5, is 4"),
        ({"a": hidden(5)}, {"a": hidden(4)}, "a: maximum was 5, is 4"),
        ({"a": int}, {"a": bounded(int, gt=0)}, "a: exclusiveMinimum was None, is 0"),
        ({"a": str | None}, {"a": bounded(str, max_length=9) | None}, "a: maxLength was None, is 9"),
        ({"a": list[str]}, {"a": list[bounded(str, pattern="x")]}, "a[]: pattern was None, is x"),
        ({"a": Literal["x", "y"]}, {"a": Literal["x"]}, "a: values was ['x', 'y'], is ['x']"),
        ({"a": str}, {"a": Literal["x"]}, "a: values was None, is ['x']"),
        ({"a": float}, {"a": int}, "a: takes was ['number'], is ['integer']"),
        ({"a": str | None}, {"a": str}, "a: takes was ['null', 'string'], is ['string']"),
        ({"a": list[inner(b=(int, 1))]}, {"a": list[inner()]}, "a[].b is gone"),
    ],
)
def test_an_argument_may_widen_and_not_narrow(wide, narrow, complaint):
    assert compared(wide, narrow) == ([complaint], [])


def test_a_new_argument_must_be_optional_though_its_own_fields_need_not_be():
    assert compared({}, {"a": int})[0] == ["a is newly required"]
    assert compared({}, {"a": (inner(b=int) | None, None)})[0] == []


def test_a_changed_type_or_default_breaks_either_way():
    assert all(compared({"a": int}, {"a": str}))
    assert all(compared({"a": int}, {"a": str}, result=True))
    assert all(compared({"a": (int, 1)}, {"a": (int, 2)}))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ({"a": inner(b=int)}, {"a": inner()}, "a.b is gone"),
        ({"a": int}, {"a": int | None}, "a: gives was ['integer'], is ['integer', 'null']"),
        ({"a": Literal["x", "y"]}, {"a": Literal["x"]}, "a: values was ['x', 'y'], is ['x']"),
    ],
)
def test_a_result_may_gain_fields_and_not_lose_or_loosen_them(old, new, complaint):
    assert compared(old, new, result=True) == ([complaint], [])


def test_tools_resources_and_prompts_stay_on_offer():
    def look(call) -> inner(): ...

    resource, prompt = Resource("a://b{?c}", "", "", "look"), Prompt("hint", "", "look")
    full = of_app(App("a", "", "", [Operation(look, "reads", "Look")], [resource], [prompt]))
    less = of_app(App("a", "", "", [Operation(look, "reads")], [Resource("a://b", "", "", "look")]))
    assert breaks(less, full) == []
    assert [each.split(" was")[0] for each in breaks(full, less)] == [
        "a prompt hint is gone",
        "a look: offers",
        "a resource a://b: offers",
    ]


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ([click.Option(["--all", "-a"])], [click.Option(["--all"])]),
        ([click.Option(["--n"], type=int)], [click.Option(["--n"], type=click.IntRange(1))]),
        ([click.Option(["--n"], multiple=True)], [click.Option(["--n"])]),
        ([click.Argument(["a"], required=False)], [click.Argument(["renamed"])]),
        ([click.Argument(["a"])], [click.Argument(["a"], type=click.Choice(["x"]))]),
    ],
)
def test_a_flag_may_widen_and_not_narrow(wide, narrow):
    wide, narrow = (
        of_command("s", click.Group(commands=[click.Command("c", params=each)])) for each in (wide, narrow)
    )
    assert (len(breaks(wide, narrow)), breaks(narrow, wide)) == (1, [])
