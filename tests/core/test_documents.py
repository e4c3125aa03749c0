import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.core.documents import MAX_BYTES, line_of, parse_document, parse_json
from toolcrib.core.errors import DefinitionError

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
TOWER = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(("name", "text"), [("a.yaml", "a: |\r\n  é\r\n"), ("a.json", '{\r\n"a": "é\\n"}')])
def test_a_file_reads_the_same_however_it_was_saved(name, text, encoding):
    assert parse_document(text.encode(encoding), name) == {"a": "é\n"}


def test_yaml_scalars_follow_1_2():
    text = b"{on: no, 200: 2030-01-15, a: [=, 1e3, 0x1F, 007, 1_000, 12:30, .nan, ~, True, '5', !!str 5]}"
    expected = ["=", 1000.0, 31, "007", "1_000", "12:30", ".nan", None, True, "5", "5"]
    assert parse_document(text, "a.yaml") == {"on": "no", "200": "2030-01-15", "a": expected}


def test_a_merge_key_gives_way_to_the_mappings_own():
    text = b"a: &a {x: 1, y: 1, z: 1}\nb: {x: 2, <<: *a, y: 2}"
    assert parse_document(text, "a.yaml", unique_keys=True)["b"] == {"x": 2, "y": 2, "z": 1}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('a: "\\ud83d\\ude00"', "😀"),
        ("a: |\n  \tx\n", "\tx\n"),
        ("a: b\x80", "b\ufffd"),
        ("---\na: b\n---\n", "b"),
    ],
)
def test_yaml_as_generators_write_it(text, value):
    assert parse_document(text.encode(), "a.yaml") == {"a": value}


@given(
    st.recursive(
        st.none() | st.integers() | st.text("ab :#-\n'\"é"),
        lambda v: st.lists(v) | st.dictionaries(st.text("ab :"), v),
        max_leaves=20,
    )
)
def test_what_is_dumped_reads_back(value):
    for name, text in (("a.yaml", yaml.safe_dump({"v": value})), ("a.json", json.dumps({"v": value}))):
        assert parse_document(text.encode(), name, unique_keys=True) == {"v": value}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.yaml", b"a: 1\nb: caf\xe9", "a.yaml:2: byte 0xE9 is not UTF-8"),
        ("a.yaml", b"a: 1\nb: c: d", "a.yaml:2:5: not valid YAML"),
        ("a.yaml", b"```yaml\na: 1\n```", "Markdown"),
        ("a.yaml", "a:\xa01\nb: 2".encode(), "non-breaking space"),
        ("a.yaml", b"a: 1\na: 2", "a.yaml:2:1: the key 'a' is repeated"),
        ("a.json", b'{"a": 1,\n "a": 2}', "a.json:2:2: the key 'a' is repeated"),
        ("a.json", b'{"a": 1,\n}', "a.json:1:8: not valid JSON: remove the comma"),
        ("a.json", b"[1,\n 2, ]", "a.json:2:3: not valid JSON: remove the comma"),
        ("a.json", b'[", ]" 2]', "a.json:1:8: not valid JSON: Expecting ','"),
        ("a.json", b"\n<!DOCTYPE html><html>", "a.json:1:1: this is an HTML page"),
        ("a.yaml", b"a: {{ b }}", "a.yaml:1:5: a key must be text"),
        ("a.yaml", b"a: !!python/name:os.system", "a.yaml:1:4: the tag"),
        ("a.yaml", b"a: 1\n---\nb: 2", "a second document"),
        ("a.yaml", b"a: &a [*a]", "does not refer to an anchor"),
        ("a.yaml", LAUGHS.encode(), "aliases expand"),
        ("a.yaml", TOWER.encode(), "nested more than 200"),
        ("a.yaml", b"[" * 200_000, "nested more than 200"),
        ("a.json", b"[" * 200_000, "nested more than 200"),
        ("a.json", b"[" * 201 + b"]" * 201, "nested more than 200"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_is_one_line_that_says_where(name, data, message):
    with pytest.raises(DefinitionError) as caught:
        parse_document(data, name, unique_keys=True)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_the_limits_are_exact():
    assert parse_json("[" * 200 + "]" * 200)
    with pytest.raises(ValueError, match="nested"):
        parse_json("[" * 201 + "]" * 201)
    with pytest.raises(DefinitionError, match="100 MB"):
        parse_document(bytes(MAX_BYTES + 1), "a.json")


@pytest.mark.parametrize(
    "data", [b"x: {b: 1}\na:\n  - 1\n  - b: 2", b'{"x": {"b": 1},\n\t"a": [\n1,\n{"b": 2}]}']
)
def test_line_of(data):
    assert [line_of(data, path) for path in (["a"], ["a", 0], ["a", 1, "b"], ["a", 5], ["b"])] == [
        2,
        3,
        4,
        2,
        None,
    ]
