import copy
import datetime

import pytest

from toolcrib.core.errors import CallError
from toolcrib.core.validation import Validator, schema_problem

LINE = {
    "type": "object",
    "properties": {"n": {"type": "integer"}, "note": {"type": "string"}},
    "required": ["n"],
}
VALIDATOR = Validator(
    {
        "type": "object",
        "properties": {
            "count": {"type": "integer", "minimum": 1},
            "colour": {"enum": ["red", "tan"]},
            "text": {"type": "string"},
            "clear": {"type": ["string", "null"]},
            "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
            "either": {"anyOf": [{"type": "boolean"}, {"$ref": "#/$defs/Line"}]},
            "by": {"type": "object", "additionalProperties": {"type": "integer"}},
            "any": {},
        },
        "$defs": {"Line": LINE},
    }
)


@pytest.mark.parametrize(
    ("given", "cleaned"),
    [
        (None, {}),
        ('{"count": 1}', {"count": 1}),
        ({"count": "5", "text": "5", "any": "5"}, {"count": 5, "text": "5", "any": "5"}),
        ({"count": None, "colour": None, "clear": None}, {"clear": None}),
        ({"lines": '[{"n": "1", "note": null}]'}, {"lines": [{"n": 1}]}),
        ({"either": {"n": "1", "note": None}}, {"either": {"n": 1}}),
        ({"either": "true"}, {"either": True}),
        ({"by": {"0": "1", "007": "2", "a/b": "3", "": "4"}}, {"by": {"0": 1, "007": 2, "a/b": 3, "": 4}}),
        ({"text": datetime.date(2030, 1, 2), "any": ({1: 2},)}, {"text": "2030-01-02", "any": [{"1": 2}]}),
    ],
)
def test_slips_with_one_reading_are_mended_in_a_copy(given, cleaned):
    before = copy.deepcopy(given)
    assert VALIDATOR.check(given) == cleaned
    assert given == before


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"color": "red"}, "color: unknown argument. Did you mean colour?"),
        ({"count": "5.5"}, 'count: expected integer, got "5.5"'),
        ({"count": True}, "count: expected integer, got true"),
        ({"count": 0, "colour": "x"}, 'colour: expected one of "red", "tan", got "x"'),
        ({"count": 0, "colour": "x"}, "count: expected at least 1, got 0"),
        ({"lines": [{"n": None}]}, "lines[0].n: required, expected integer"),
        ({"lines": [None]}, "lines[0]: expected object, got null"),
        ({"either": 3}, "either: expected boolean or object, got 3"),
        ({"either": {}}, "either.n: required"),
        ({"any": float("nan")}, "any: expected a finite number"),
        ({"any": ["\ud800"]}, "any[0]: the text holds half"),
        ({"any": b"x"}, "any: expected a JSON value, got a Python bytes"),
        ({"by": {"": "x"}}, 'expected integer, got "x"'),
        ([1], "arguments: expected an object"),
        ("{", "arguments: not valid JSON"),
    ],
)
def test_a_refusal_says_what_was_expected(given, message):
    with pytest.raises(CallError) as caught:
        VALIDATOR.check(given)
    assert message in str(caught.value)
    assert caught.value.code == "invalid_arguments"


def test_huge_and_deep_values_get_a_short_refusal():
    endless = []
    endless.append(endless)
    for given in ({"count": "x" * 10**6}, {"lines": [1] * 5000}, {"any": endless}, {"lines": "[" * 10**5}):
        with pytest.raises(CallError) as caught:
            VALIDATOR.check(given)
        assert len(str(caught.value)) < 300


def test_a_schema_may_leave_its_root_open():
    for schema in ({"type": "object"}, {"properties": {}, "additionalProperties": True}):
        assert Validator(schema).check({"a": 1}) == {"a": 1}


def test_schema_problem():
    assert schema_problem(LINE) is None
    assert "Did you mean string?" in schema_problem({"properties": {"a": {"type": "strng"}}})
    assert "regex" in schema_problem({"pattern": "("})
    assert schema_problem({"$ref": "#/gone"})
