import pytest

from support.descriptions import imported, load, posting
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.http import Reply
from toolcrib.core.validation import Validator
from toolcrib.openapi.importer import import_tools
from toolcrib.openapi.request import build_request
from toolcrib.shaping.reply import as_data, read_reply


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def request(tool, arguments):
    return build_request(tool.api[""], Validator(tool.input_parameters).check(arguments))


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ({"type": "String"}, {"type": "string"}),
        ({"type": "int", "default": "5"}, {"type": "integer", "default": 5}),
        ({"type": "integer", "default": "many"}, {"type": "integer"}),
        ({"type": "Money"}, {}),
        ({"type": "string", "enum": [1, True, "1"]}, {"type": "string", "enum": ["1", "true"]}),
        (
            {"type": "string", "enum": ["a"], "nullable": True},
            {"type": ["string", "null"], "enum": ["a", None]},
        ),
        ({"type": "array"}, {"type": "array", "items": {}}),
        ({"type": "array", "enum": ["a"]}, {"type": "array", "items": {"enum": ["a"]}}),
        ({"minimum": 1, "exclusiveMinimum": True, "maximum": "9"}, {"exclusiveMinimum": 1, "maximum": 9}),
        ({"pattern": "/^\\d+$/"}, {"pattern": "^\\d+$"}),
        ({"pattern": "^[\\w-.]+$"}, {"pattern": "^[\\w\\-.]+$"}),
        ({"pattern": "(", "description": None}, {}),
        ({"description": "${HOME}"}, {"description": "${HOME}"}),
        (True, {}),
        (ref("Missing"), {}),
    ],
)
def test_a_schema_is_mended(written, mended):
    [tool] = imported(posting({"properties": {"a": written}})).tools
    assert tool.input_parameters["properties"] == {"a": mended}


def test_closed_allof_branches_accept_each_others_properties():
    schemas = {"Base": {"properties": {"id": {"readOnly": True}, "a": {}}, "additionalProperties": False}}
    child = {"allOf": [ref("Base"), {"properties": {"b": {}}, "required": ["id", "b"]}]}
    [tool] = imported(posting({"properties": {"c": child}}), components={"schemas": schemas}).tools
    assert request(tool, {"c": {"a": 1, "b": 2}}).body == b'{"c":{"a":1,"b":2}}'


def test_a_definition_is_shared_only_when_it_is_used_twice():
    large = {"properties": {"street": {"type": "string", "description": "x" * 200}}}
    body = {"properties": {"a": ref("Twice"), "b": ref("Twice"), "c": ref("Once")}}
    [tool] = imported(
        posting(body), components={"schemas": {"Twice": large, "Once": large, "Unused": large}}
    ).tools
    assert list(tool.input_parameters["$defs"]) == ["Twice"]
    assert "street" in tool.input_parameters["properties"]["c"]["properties"]


def test_a_discriminator_offers_the_children():
    pet = {"properties": {"kind": {}}, "discriminator": {"propertyName": "kind", "mapping": {"cat": "Cat"}}}
    schemas = {"Pet": pet, "Cat": {"allOf": [ref("Pet"), {"properties": {"lives": {"type": "integer"}}}]}}
    [tool] = imported(posting({"properties": {"pet": ref("Pet")}}), components={"schemas": schemas}).tools
    assert request(tool, {"pet": {"kind": "cat", "lives": "9"}}).body == b'{"pet":{"kind":"cat","lives":9}}'
    [tool] = imported(posting(ref("Pet")), components={"schemas": schemas}).tools
    assert request(tool, {"kind": "cat", "lives": 9}).body == b'{"kind":"cat","lives":9}'


def test_a_long_chain_of_references_is_cut_at_the_budget():
    schemas = {f"S{n}": {"properties": {"a": ref(f"S{n + 1}"), "b": ref(f"S{n + 1}")}} for n in range(5000)}
    result = imported(posting(ref("S0")), components={"schemas": schemas})
    assert 1000 < len(result.tools[0].input_parameters["$defs"]) < 3000
    assert "very large" in result.warnings[0].message


def test_only_the_unreadable_operation_is_skipped():
    result = imported(
        {"/a": {"get": {"parameters": [{"$ref": "#/gone"}]}, "post": {}}, "/b": {"$ref": "#/gone"}}
    )
    assert list(result.slugs) == ["POST /a"]
    assert [problem.message for problem in result.skipped] == [
        "GET /a was skipped: the $ref #/gone cannot be resolved",
        "/b was skipped: the $ref #/gone cannot be resolved",
    ]


@pytest.mark.parametrize(
    ("path", "name", "url"),
    [
        ("/a/{id}", None, "/a/7"),
        ("/a/:id", "id", "/a/7"),
        ("/a/{id}", "ID", "/a/7"),
        ("a b/{+id}#variant", "id", "/a%20b/7"),
        ("/a/{id}?full=1", "id", "/a/7?full=1"),
    ],
)
def test_a_path_and_its_parameters_are_made_to_agree(path, name, url):
    [tool] = imported({path: {"get": {"parameters": [{"name": name, "in": "path"}]}}}).tools
    assert request(tool, {"id": "7"}).url == url


def test_a_description_cannot_set_the_headers_that_frame_a_request():
    names = ["Host", "content-length", "Transfer-Encoding", "X-HTTP-Method-Override", "a\r\nb", "X-Fine"]
    [tool] = imported(
        {"/a": {"get": {"parameters": [{"name": name, "in": "header"} for name in names]}}}
    ).tools
    assert list(tool.input_parameters["properties"]) == ["X-Fine"]


def test_an_exploded_object_cannot_overrule_another_argument():
    parameters = [
        {"name": "owner", "in": "query"},
        {"name": "more", "in": "query", "schema": {"type": "object"}},
    ]
    [tool] = imported({"/a": {"get": {"parameters": parameters}}}).tools
    with pytest.raises(CallError, match=r"more\.owner"):
        request(tool, {"owner": "acme", "more": {"owner": "other"}})


@pytest.mark.parametrize(("key", "value"), [("content_base64", "not base64!"), ("mimetype", "a/b\r\nX: 1")])
def test_a_bad_file_is_refused(key, value):
    [tool] = imported(posting({"properties": {"f": {"format": "binary"}}}, "multipart/form-data")).tools
    assert tool.input_parameters["properties"]["f"]["file_uploadable"] is True
    with pytest.raises(CallError, match=rf"f\.{key}"):
        request(tool, {"f": {"content_base64": "aGk=", key: value}})


@pytest.mark.parametrize("kind", ["string", "array"])
def test_a_multipart_body_that_is_no_object_can_still_be_sent(kind):
    [tool] = imported(posting({"type": kind}, "multipart/form-data")).tools
    assert b'name="title"' in request(tool, {"body": {"title": "Tea"}}).body


def test_a_new_operation_renames_no_other():
    same = {"get": {"operationId": "listHTTPThings"}}
    first = imported({"/b": same, "/c": same, "/users/{id}": {"get": {}}}).slugs
    assert list(first.values()) == ["API_LIST_HTTP_THINGS", "API_LIST_HTTP_THINGS_2", "API_GET_USERS_BY_ID"]
    second = imported({"/a": same, "/b": same, "/c": same, "/users/{id}": {"get": {}}}, first).slugs
    assert second == {"GET /a": "API_LIST_HTTP_THINGS_3", **first}


def test_a_tool_carries_what_the_operation_says():
    reply = {"200": {"content": {"application/json": {"schema": {"type": "array"}}}}}
    operation = {
        "summary": "Drop",
        "description": "For good.",
        "tags": ["a"],
        "deprecated": True,
        "responses": reply,
    }
    [tool] = imported(
        {"/a": {"delete": operation}}, security=[{"o": ["write"]}], servers=[{"url": "/v1/"}]
    ).tools
    assert (tool.name, tool.description, tool.url) == ("Drop", "Drop\n\nFor good.", "/v1/a")
    assert (tool.tags, tool.scopes, tool.deprecated) == (("a",), ("write",), True)
    assert (tool.read_only, tool.destructive, tool.idempotent) == (False, True, True)
    assert tool.output_parameters["properties"] == {"result": {"type": "array", "items": {}}}
    assert request(tool, {}).headers == {"Accept": "application/json"}


@pytest.mark.parametrize(
    ("entry", "target", "place", "is_read"),
    [
        ("a/b/c/api.json", "../../s.yaml", "a/s.yaml", True),
        ("api.json", "../x/s.json", "../x/s.json", True),
        ("/home/.work/api.json", "s.json", "/home/.work/s.json", True),
        ("a/b/c/api.json", "../../../s.json", "s.json", False),
        ("a/b/c/api.json", "%2e%2e/%2e%2e/%2e%2e/s.json", "s.json", False),
        ("api.json", "../../../s.json", "../../../s.json", False),
        ("a/b/c/api.json", "/s.json", "/s.json", False),
        ("a/b/c/api.json", "../.docker/s.json", "a/b/.docker/s.json", False),
        ("a/b/c/api.json", "s.txt", "a/b/c/s.txt", False),
        ("a/b/c/api.json", "https://h.test/s.json", "https://h.test/s.json", False),
        ("https://h.test/v/api.json", "../s", "https://h.test/s", True),
        ("https://h.test/api.json", "https://h.test:8/s.json", "https://h.test:8/s.json", False),
        ("https://h.test/api.json", "//other.test/s.json", "https://other.test/s.json", False),
        ("https://h.test/api.json", "file:///s.json", "file:///s.json", False),
    ],
)
def test_where_a_reference_may_go(entry, target, place, is_read):
    document = {"openapi": "3.1.0", "paths": posting({"$ref": target})}
    description = load({entry: document, place: {"properties": {"inside": {}}}}, entry)
    [tool] = import_tools(description, "api").tools
    assert ("inside" in tool.input_parameters["properties"]) == is_read
    assert bool(description.warnings) != is_read
    assert len(description.export()) == 1 + is_read


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"[1]", "no `openapi`"),
        (b"asyncapi: 3.0.0", "AsyncAPI"),
        (b"swaggerVersion: 1.2", "Swagger 1"),
    ],
)
def test_what_is_no_description_is_named(content, cause):
    with pytest.raises(DefinitionError, match=f"^api.yaml:1: .*{cause}"):
        load({"api.yaml": content}, "api.yaml")


@pytest.mark.parametrize(
    ("media_type", "body", "data"),
    [
        ("application/json", b'\xef\xbb\xbf{"a": 18446744073709551617}', {"a": 2**64 + 1}),
        ("application/json", b'{"a": "\\ud83d"}', {"a": "\ufffd"}),
        ("application/json; charset=latin-1", b'"\xe9"', {"result": "é"}),
        ("application/json", b"<h1>Oops</h1>", {"result": "<h1>Oops</h1>"}),
        ("application/json", b"[" * 5000, {"result": "[" * 5000}),
        ("application/problem+json", b"false", {"result": False}),
        ("text/plain; charset=nonsense", b"[1", {"result": "[1"}),
        ("", b'{"a": 1}', {"a": 1}),
        (
            "",
            b"\0\xff",
            {"result": {"name": "file", "mimetype": "application/octet-stream", "content_base64": "AP8="}},
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_reply_becomes_data(media_type, body, data):
    assert as_data(read_reply(Reply(200, {"content-type": media_type}, body))) == data
