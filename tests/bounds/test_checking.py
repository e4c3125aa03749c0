"""What checking arguments costs, in steps and bytes."""

import difflib
import random

import pytest

from support import generated
from toolcrib.capacity.matching import match_apart
from toolcrib.core import errors
from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.faults import Search
from toolcrib.core.patterns import match_here
from toolcrib.core.repairs import Repairs
from toolcrib.core.schema_graph import Graph, compile_schema
from toolcrib.core.validation import Validator

PASSWORD = r"(?=.*\d)(?=.*[A-Z]).{8,}"


def taking(rule, definitions=None):
    return {"type": "object", "properties": {"a": rule}, "$defs": definitions or {}}


def refusal(schema, value, slow_match=match_here):
    with pytest.raises(CallError) as caught:
        Validator(schema).check({"a": value}, slow_match)
    assert caught.value.code == "invalid_arguments"
    return str(caught.value)


def steps(schema, value):
    search = Search(match_here, Repairs().of)
    search.faults(Graph(schema).root, {"a": value}, repairs=True)
    return search.steps


def tree(leaf, levels):
    for _ in range(levels):
        leaf = {"of": [leaf], "op": "and"}
    return leaf


def test_the_search_agrees_with_the_library():
    verdicts = []
    for seed in range(600):
        rng = random.Random(seed)
        schema = generated.parameters(rng)
        library, root = compile_schema(schema), Graph(schema).root
        for _ in range(12):
            arguments = {"a": generated.value(rng)}
            faults = Search(match_here, Repairs().of).faults(root, arguments, repairs=False)
            verdicts.append(library.is_valid(arguments))
            assert verdicts[-1] == (not faults), (seed, arguments)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8


def test_what_is_repaired_fits_and_the_original_is_left_alone():
    repaired = 0
    for seed in range(400):
        rng = random.Random(seed)
        schema = generated.parameters(rng)
        validator = Validator(schema)
        for _ in range(12):
            arguments = {"a": generated.value(rng)}
            before = generated.encoded(arguments)
            try:
                cleaned = validator.check(arguments, may_share=True)
            except CallError:
                assert not compile_schema(schema).is_valid(arguments)
            else:
                assert compile_schema(schema).is_valid(cleaned), (seed, arguments)
                repaired += cleaned != arguments
            assert generated.encoded(arguments) == before
    assert repaired > 20


@pytest.mark.parametrize(
    "schema",
    [
        {"$defs": {"x": {"$anchor": "it", "type": "integer"}}, "properties": {"a": {"$ref": "#it"}}},
        {"$defs": {"a/b c": {"type": "integer"}}, "properties": {"a": {"$ref": "#/$defs/a~1b%20c"}}},
        {"$id": "urn:x", "$defs": {"x": {"type": "integer"}}, "properties": {"a": {"$ref": "#/$defs/x"}}},
        {"properties": {"a": {"$id": "in.json", "$ref": "#/$defs/x", "$defs": {"x": {"type": "integer"}}}}},
        {
            "$defs": {"x": {"$dynamicAnchor": "it", "type": "integer"}},
            "properties": {"a": {"$dynamicRef": "#it"}},
        },
        {"properties": {"a": {"$ref": "#/properties/a", "type": "integer"}}},
    ],
)
def test_every_kind_of_reference_is_followed(schema):
    assert Validator(schema).check({"a": "7"}) == {"a": 7}
    assert "a: expected integer" in refusal(schema, "x")


@pytest.mark.parametrize("union", ["anyOf", "oneOf"])
@pytest.mark.parametrize("is_tagged", [True, False])
def test_a_wrong_leaf_costs_work_in_proportion_to_its_depth(union, is_tagged, peak):
    schema = taking({"$ref": "#/$defs/one"}, generated.filter_tree(union, is_tagged=is_tagged))
    assert steps(schema, tree({"id": 1}, 48)) < 3 * steps(schema, tree({"id": 1}, 24)) < 50_000
    with peak() as most:
        message = refusal(schema, tree({"id": 1}, 48))
    assert most[0] < 10_000_000 and len(message) < 2000


def test_the_wrong_leaf_is_named():
    schema = taking({"$ref": "#/$defs/one"}, generated.filter_tree())
    assert "a.of[0].of[0].id: expected string, got 1" in refusal(schema, tree({"id": 1}, 2))


def test_a_schema_that_names_one_part_twice_at_each_level_is_checked_once():
    definitions = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    schema = taking({"$ref": "#/$defs/d0"}, definitions | {"d40": {"type": "integer", "minimum": 5}})
    assert steps(schema, 7) < 5000 and steps(schema, 1) < 5000
    assert refusal(schema, 1) == "Invalid arguments. a: expected at least 5, got 1."


@pytest.mark.parametrize(
    "item", [{"enum": [f"code-{n}" for n in range(250)]}, {"anyOf": [{"const": n} for n in range(20)]}]
)
def test_many_wrong_items_cost_no_more_than_right_ones(item, peak):
    schema, right = taking({"items": item}), item.get("enum", [0])[0]
    assert steps(schema, ["x"] * 20_000) < steps(schema, [right] * 20_000)
    with peak() as most:
        message = refusal(schema, ["x"] * 20_000)
    assert most[0] < 3_000_000 and "a[2]: expected" in message and "more" in message


def test_numbers_with_one_hash_cost_a_step_each():
    numbers = [2**70 + n * (2**61 - 1) for n in range(5000)]
    assert steps(taking({"uniqueItems": True}), numbers) < 5100
    assert "no repeated items" in refusal(taking({"uniqueItems": True}), [*numbers, {"a": 1}, {"a": 1.0}])


def test_text_that_is_too_long_is_not_matched():
    def never(*_):
        raise AssertionError

    assert "at most 100 characters" in refusal(
        taking({"maxLength": 100, "pattern": PASSWORD}), "a" * 40_000, never
    )


def test_a_slow_match_is_stopped_and_the_next_one_works():
    schema = taking({"pattern": PASSWORD})
    assert "took too long" in refusal(schema, "a" * 400_000, match_apart)
    assert Validator(schema).check({"a": "A1" + "a" * 400_000}, match_apart)
    assert "expected text that matches" in refusal(schema, "a" * 300, match_apart)


def test_only_small_and_right_arguments_are_accepted_at_once():
    validator = Validator(taking({"items": {"type": "integer"}}))
    for arguments in ({"a": [1]}, {"a": [1] * 5000}, {"a": ["1"]}):
        validator.check(arguments)
    assert validator.accept({"a": [1]}) == {"a": [1]}
    assert validator.accept({"a": [1] * 5000}) is validator.accept({"a": ["1"]}) is None
    slow = Validator(taking({"pattern": PASSWORD}))
    assert slow.check({"a": "Passw0rd"}) and slow.accept({"a": "Passw0rd"}) is None


def test_a_wrong_name_is_compared_closely_with_few(monkeypatch):
    compared = []

    def counting(word, names, n):
        compared.extend(names)
        return difflib.get_close_matches(word, names, n)

    monkeypatch.setattr(errors, "get_close_matches", counting)
    names = [f"FORGE_LIST_THINGS_{n}" for n in range(5000)] + ["FORGE_CREATE_ISSUE"]
    assert did_you_mean("forge_create_isue", names) == " Did you mean FORGE_CREATE_ISSUE?"
    assert len(compared) <= 5


def test_a_long_list_is_checked_without_a_list_of_its_indexes(peak):
    listed = {"contains": {"const": 0}, "unevaluatedItems": {"type": "integer"}}
    validator, zeros = Validator({"type": "object", "properties": {"a": listed}}), [0] * 50_000
    with peak() as most:
        assert validator.check({"a": zeros})["a"] == zeros
    assert most[0] < 20 * len(zeros)


@pytest.mark.parametrize("item", [{"anyOf": [{"maxLength": 9}]}, {"anyOf": [{"pattern": "^(?!x)"}]}])
def test_what_is_remembered_of_a_long_list_is_bounded(peak, item):
    listed = {"prefixItems": [{"type": "boolean"}], "items": item}
    validator, texts = Validator({"type": "object", "properties": {"a": listed}}), ["a"] * 40_000
    with peak() as most, pytest.raises(CallError, match=r"a\[0\]: expected"):
        validator.check({"a": texts})
    assert most[0] < 6_000_000
