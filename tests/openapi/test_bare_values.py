"""YAML means what was typed."""

import pytest

from support.descriptions import imported, load, posting
from support.workspace import description
from toolcrib.openapi.description import load_description
from toolcrib.openapi.importer import import_tools

HEAD = """\
openapi: 3.1.0
servers: [{url: "https://shop.test/{v}", variables: {v: {default: 2.10}}}]
components: {schemas: {Release: {type: string}}}
paths:
  /a:
    get:
      parameters:
        - name: v
          in: query
          """


def tools_of(parameter, **files):
    found = load({"a/b/c/api.yaml": (HEAD + parameter).encode(), **files}, "a/b/c/api.yaml")
    return found, import_tools(found, "api")


@pytest.mark.parametrize(
    ("parameter", "keyword", "value"),
    [
        ("schema: {type: string, default: 1.10}", "default", "1.10"),
        ("schema: {default: 1e3, type: [string, 'null']}", "default", "1e3"),
        ("schema: {type: string, const: +49}", "const", "+49"),
        (
            "schema: {type: string, enum: [1.9, 1.10, 0x1F, TRUE, 2.0]}",
            "enum",
            ["1.9", "1.10", "0x1F", "TRUE", "2.0"],
        ),
        ("schema: {enum: [1.10, latest]}", "enum", ["1.10", "latest"]),
        ("schema: {type: array, items: {type: string}, default: [1.10]}", "default", ["1.10"]),
        ("schema: {$ref: '#/components/schemas/Release', default: 1.10}", "default", "1.10"),
        ("schema: {$ref: 'other.yaml'}", "default", "3.10"),
        ("schema: {x-v: &v 1.10, type: string, default: *v}", "default", "1.10"),
        ("schema: {<<: {default: 1.10}, type: string}", "default", "1.10"),
        ("default: 1.10", "default", "1.10"),
        ("schema: {type: number, default: 1.10}", "default", 1.1),
        ("schema: {type: [string, number], default: 1.10}", "default", 1.1),
    ],
)
def test_a_bare_number_stays_as_typed_where_text_is_expected(parameter, keyword, value):
    found, result = tools_of(parameter, **{"a/b/c/other.yaml": b"{type: string, default: 3.10}"})
    again = import_tools(load_description("_openapi.json", found.export().__getitem__), "api")
    for (tool,) in (result.tools, again.tools):
        assert tool.input_parameters["properties"]["v"][keyword] == value
        assert tool.url == "https://shop.test/2.10/a"


def test_an_unquoted_ref_is_named():
    found, _ = tools_of("schema:\n            $ref: #/components/schemas/Release")
    (warning,) = found.warnings
    assert "Put it in quotes: paths./a.get.parameters.0.schema" in warning.message
    assert not tools_of("schema: {properties: {$ref: }, example: {$ref: }}")[0].warnings


def test_import_says_which_arguments_it_renames():
    paths = posting({"properties": {"a b": {}}})
    paths["/x"]["post"]["parameters"] = [{"name": "match[]", "in": "query"}, {"name": "step", "in": "query"}]
    (warning,) = imported(paths).warnings
    assert warning.message.endswith("POST /x (match[] is match), POST /x (a b is a_b)")


def test_a_whole_float_is_sent_as_an_integer_where_one_is_expected(workspace, upstream):
    line = {"type": "object", "properties": {"n": {"type": ["integer", "null"]}, "price": {"type": "number"}}}
    lines = {"type": "array", "items": {"anyOf": [{"type": "string"}, line]}}
    body = {"properties": {"lines": lines, "stock": {"additionalProperties": {"type": "integer"}}}}
    create = ("POST /orders", {"requestBody": {"content": {"application/json": {"schema": body}}}})
    workspace.write({"api.json": description(upstream.url, create=create)})
    workspace.run("import", workspace.root / "api.json", "--name", "shop", "--allow-private")
    workspace.crib().execute("SHOP_CREATE", {"lines": [{"n": 3.0, "price": 2.0}], "stock": {"MUG": 1e3}})
    assert upstream.seen[0].body == b'{"lines":[{"n":3,"price":2.0}],"stock":{"MUG":1000}}'
