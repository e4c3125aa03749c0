import pytest

from toolcrib.core.catalog import Catalog
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.review.catalogs import review

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def compare(old, new):
    catalogs = (Catalog([Toolkit(slug="workspace", tools=tuple(tools))]) for tools in (old, new))
    return [(change.slug, change.breaking, change.message) for change in review(*catalogs)]


def holding(member, **keys):
    return {"type": "object", "properties": {"a": member}, **keys}


def tree(leaf):
    node = {"type": "object", "properties": {"leaf": leaf, "next": {"$ref": "#/$defs/Node"}}}
    return holding({"$ref": "#/$defs/Node"}, **{"$defs": {"Node": node}})


@pytest.mark.parametrize(
    ("old", "new", "breaking", "message"),
    [
        (holding(TEXT), {"type": "object"}, True, "argument a removed"),
        ({"type": "object"}, holding(TEXT), False, "argument a added"),
        (holding(TEXT), holding(TEXT, required=["a"]), True, "argument a is now required"),
        (
            holding({"type": "number"}),
            holding(WHOLE),
            True,
            "argument a: type narrowed from number to integer",
        ),
        (
            holding(TEXT),
            holding({"anyOf": [WHOLE, TEXT]}),
            False,
            "argument a: type widened from string to integer or string",
        ),
        (holding({"enum": [1, 2]}), holding({"enum": [1]}), True, "argument a: enum narrowed, without 2"),
        (holding({"enum": [1]}), holding({"enum": [1, 2]}), False, "argument a: enum widened, with 2"),
        (holding(TEXT), holding(TEXT | {"maxLength": 3}), True, "argument a: maxLength is now 3"),
        (
            holding({"items": holding(TEXT)}),
            holding({"items": {"type": "object"}}),
            True,
            "argument a[].a removed",
        ),
        (tree(TEXT), tree(WHOLE), True, "argument a.leaf: type changed from string to integer"),
        (holding(TEXT), holding(TEXT | {"description": "x"}), False, "input schema changed"),
    ],
)
def test_input_changes(old, new, breaking, message):
    changes = compare([Tool(slug="t", input_parameters=old)], [Tool(slug="t", input_parameters=new)])
    assert changes == [("t", breaking, message)]


def test_a_change_in_a_union_is_read_against_the_same_alternative():
    def union(most):
        members = {"b": TEXT | {"maxLength": most}, "c": TEXT | {"maxLength": most}}
        return holding({"anyOf": [holding(TEXT, required=["a"]), {"type": "object", "properties": members}]})

    changes = compare(
        [Tool(slug="t", input_parameters=union(9))], [Tool(slug="t", input_parameters=union(3))]
    )
    assert [message for _, _, message in changes] == [
        f"argument a.{name}: maxLength is now 3" for name in "bc"
    ]


def test_tools_outputs_and_the_rest():
    old = [Tool(slug="gone"), Tool(slug="kept", output_schema=holding(TEXT), version="1"), Tool(slug="same")]
    new = [Tool(slug="kept", template="x", version="2"), Tool(slug="new"), Tool(slug="same")]
    assert compare(old, new) == [
        ("gone", True, "tool removed"),
        ("kept", True, "output field a removed"),
        ("kept", False, "template added"),
        ("new", False, "tool added"),
    ]
