import dataclasses
import subprocess
import sys
import typing
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import pytest

from evalaudit.results import types
from tests.helpers import ROOT
from tests.render.test_outputs import CALLS, SCHEMA

TOP, COMPARISON = SCHEMA["properties"], SCHEMA["$defs"]["comparison"]["properties"]
CLASSES = [
    kind
    for kind in map(vars(types).get, types.__all__)
    if isinstance(kind, type) and kind.__module__.startswith("evalaudit.results")
]


def assert_is(value, kind, where):
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return
    if origin in (UnionType, typing.Union):
        assert parts[1:] == (type(None),)
        if value is not None:
            assert_is(value, parts[0], where)
    elif origin is Literal:
        assert value in parts, where
    elif origin in (list, dict):
        assert isinstance(value, origin), where
        for item in value.values() if origin is dict else value:
            assert_is(item, parts[-1], where)
    elif typing.is_typeddict(kind):
        hints = get_type_hints(kind)
        assert kind.__required_keys__ <= set(value) <= set(hints), where
        for name, item in value.items():
            assert_is(item, hints[name], f"{where}[{name!r}]")
    elif kind is types.RowAccount:
        assert value.read == value.scored + sum(value.left_out.values()) and value.input
    else:
        assert isinstance(value, {int: Integral, float: Real}.get(kind, kind)), where
        for name, hint in get_type_hints(kind).items():
            assert_is(getattr(value, name), hint, f"{where}.{name}")


@pytest.mark.parametrize("name", CALLS)
def test_results_hold_what_their_types_say(name):
    result = CALLS[name]()
    assert_is(result, type(result), "result")


@pytest.mark.parametrize(
    ("words", "schema"),
    [
        (types.CommandName, TOP["command"]),
        (types.Verdict, COMPARISON["verdict"]),
        (types.Adjustment, COMPARISON["adjustment"]),
        (types.GateRule, TOP["gate"]["properties"]["rule"]),
        (types.Outcome, TOP["gate"]["properties"]["outcome"]),
        (types.Solved, TOP["power"]["properties"]["solved"]),
        (types.HalfWidthOf, TOP["power"]["properties"]["half_width_of"]),
        (types.CheckName, TOP["checks"]["items"]["properties"]["name"]),
        (types.Status, TOP["checks"]["items"]["properties"]["status"]),
    ],
)
def test_the_words_are_those_of_the_schema(words, schema):
    assert set(get_args(words)) == set(schema["enum"]) - {None}


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_a_docstring_explains_each_field(kind):
    fields = set(kind.__annotations__)
    if kind is types.Holdout:
        fields -= {field.name for field in dataclasses.fields(types.Model)}
    assert not [
        name
        for name in fields
        if f"`{name}`" not in kind.__doc__ and f" {name}: " not in kind.__doc__
    ]


def test_the_types_load_nothing_heavy():
    code = "import sys, evalaudit.results.types; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numpy", "pandas", "rich", "matplotlib", "evalaudit.render"} & set(loaded)
