import pytest

from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.shaping import allowance
from toolcrib.shaping.mapping import Mapping

ORDER = {"amount": {"gross": 5}, "lines": [{"sku": "b", "n": 2}, {"sku": "a", "n": 1}]}


def test_a_map_of_expressions_keeps_its_shape():
    spec = {"total": "amount.gross", "more": {"skus": "sort_by(lines, &n)[].sku", "gone": "a.b"}}
    assert Mapping(spec).apply(ORDER) == {"total": 5, "more": {"skus": ["a", "b"], "gone": None}}


def test_many_rows_fit_the_budget():
    rows = [{"id": n, "tags": ["a"]} for n in range(20_000)]
    assert len(Mapping("[?id >= `0`].{id: id, n: length(tags)}").apply(rows)) == 20_000


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("a.", "not valid JMESPath"),
        ("$.a", "JSONPath"),
        ({"a": {"b": 5}}, "^a.b: "),
        ("lenght(a)", "mean length"),
        ("(" * 5000, "too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_mapping_is_refused_when_it_is_defined(spec, message):
    with pytest.raises(DefinitionError, match=message):
        Mapping(spec)


@pytest.mark.parametrize(
    "spec",
    [
        "length(amount.gross)",
        "lines[?sku > `1`]",
        "[@,@]" + "|[@,@]" * 60,
        "[@,@][]" + "|[@,@][]" * 60,
        "'ab'" + "|join('', [@,@])" * 60,
    ],
    ids=lambda value: value[:20],
)
def test_a_failure_or_a_runaway_is_a_call_error(spec, monkeypatch):
    monkeypatch.setattr(allowance, "MAX_SECONDS", 0.2)
    with pytest.raises(CallError, match=r"^The mapping"):
        Mapping(spec).apply(ORDER)
