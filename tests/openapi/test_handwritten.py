# Pasted text keeps its own line breaks.
import pytest

from toolcrib.core.errors import DefinitionError
from toolcrib.core.validation import Validator
from toolcrib.openapi.request import build_request
from toolcrib.sources.http.curl import parse_curl
from toolcrib.sources.http.handwritten import compile_api


def requests(arguments, *keys):
    endpoints, schema = compile_api(*keys)
    checked = Validator(schema).check(arguments)
    return [build_request(endpoint, checked) for endpoint in endpoints.values()]


@pytest.mark.parametrize(
    "parameters",
    [
        {"type": "object", "properties": {"id": {"type": "integer"}, "n": {"type": "integer"}}},
        {"properties": {"id": {"type": "integer", "required": True}, "n": {"type": "integer"}}},
        [{"name": "id", "type": "integer", "required": True}, {"name": "n", "type": "int"}],
        {"id": "integer", "n": {"type": "integer"}},
        "  parameters:\r\n    - {name: id, in: path, schema: {type: integer}}\r\n    - {name: n, type: integer}",
        '"parameters": [{"name": "id", "type": "integer"}, {"name": "n", "type": "integer"}],',
    ],
)
def test_every_spelling_of_parameters_gives_the_same_requests(parameters):
    [get] = requests({"id": 7, "n": "2"}, "get /orders/{id}", parameters)
    [post] = requests({"id": 7, "n": 2}, "POST https://shop.test/v1/orders/:id", parameters)
    assert (get.method, get.url, get.body) == ("GET", "/orders/7?n=2", None)
    assert (post.url, post.body) == ("https://shop.test/v1/orders/7", b'{"n":2}')
    assert compile_api("GET /orders/{id}", parameters)[1]["required"] == ["id"]
    assert set(compile_api(None, parameters)[1]["properties"]) == {"id", "n"}


@pytest.mark.parametrize("parameters", [None, {"properties": {"size": {"type": "string"}}}])
def test_a_query_in_the_line(parameters):
    line = "GET /find?v=2&q=repo:{repo}+open&per_page={size}"
    assert requests({"repo": "a&b"}, line, parameters)[0].url == "/find?v=2&q=repo:a%26b+open"
    assert requests({"repo": "a", "size": "5"}, line, parameters)[0].url.endswith("&per_page=5")


def test_named_requests_each_take_their_own_path_arguments():
    found = requests({"a": "1", "b": "2", "q": "x"}, {"one": "GET /a/{a}", "two": "GET /b/{b}"}, ["q"])
    assert [request.url for request in found] == ["/a/1?q=x", "/b/2?q=x"]


def test_a_content_type_written_by_hand_counts():
    header = {"name": "Content-Type", "in": "header", "example": "application/x-www-form-urlencoded"}
    body = "requestBody:\n  content:\n    application/json:\n      schema: {properties: {a: {type: string}}}"
    for keys in (([header, "a"],), ([header], body)):
        [request] = requests({"a": "b c"}, "POST /x", *keys)
        assert (request.headers, request.body) == ({"Content-Type": header["example"]}, b"a=b%20c")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (("GTE /a",), "api: GTE is not an HTTP method. Did you mean GET?"),
        (("GET orders",), "api: the URL must start"),
        (("GET https://{host}/a",), "api: expected a fixed host"),
        (("GET /a\u200b/b",), "api: the URL contains an invisible character"),
        (("GET /a/{id",), "api: a brace"),
        (("GET /a/{order_id}", ["orderId"]), "api: no parameter is named order_id. Did you mean {orderId}?"),
        (
            ("GET /a", [{"name": "a", "requird": True}]),
            "parameters: a: unknown key requird. Did you mean required?",
        ),
        (
            ("GET /a", [{"name": "a", "type": "strng"}]),
            "parameters: a: strng is not a type. Did you mean string?",
        ),
        (
            ("GET /a", {"properties": {"a": {"type": "strng"}}}),
            'parameters: properties.a.type: "strng" is not',
        ),
        (("GET /a", {"properties": {"a": {"$ref": "#/gone"}}}), "parameters: "),
        (("GET /a", [{"name": "a", "in": "path"}]), "parameters: a is in: path, but"),
        (("GET /a", [{"name": "Host", "in": "header"}]), "parameters: Host: only the HTTP client"),
        (("GET /a", "- name: a\n b: ["), "parameters: line 2 of the text"),
        (("POST /a", None, {"a": 1}), "request_body: expected"),
        (("POST /a", None, {"schema": {"$ref": "#/components/schemas/A"}}), "request_body: #/components"),
    ],
)
def test_an_error_starts_with_its_key(keys, message):
    with pytest.raises(DefinitionError) as caught:
        compile_api(*keys)
    assert str(caught.value).startswith(message)


@pytest.mark.parametrize(
    "command",
    [
        """curl 'https://shop.test/orders?dry=1' \\\n -H 'authorization: Bearer s3cret' -H 'x-shop: 4' \\
 -H 'sec-fetch-mode: cors' -H 'content-type: application/json' --data-raw $'{"it\\'s":"a b","n":2}' --compressed""",
        """curl ^"https://shop.test/orders?dry=1^" ^\r\n  -H ^"authorization: Bearer s3cret^" -H ^"x-shop: 4^" ^\r
  --data-raw ^"^{^\\^"it's^\\^":^\\^"a b^\\^",^\\^"n^\\^":2^}^\"""",
        """$ curl -sSXPOST --oauth2-bearer s3cret -Hx-shop:4 -o out --json "{\\"it's\\":\\"\\",\\"n\\":2}" \\
 shop.test/orders?dry=1 | jq .""",
    ],
)
def test_curl_as_browsers_and_docs_write_it(command):
    tool = parse_curl(command)
    assert tool.pop("credentials") == [{"type": "bearer", "token": "s3cret"}]
    assert tool["headers"]["x-shop"] == "4"
    assert "s3cret" not in str(tool)
    keys = (tool["api"], tool["parameters"], tool["request_body"])
    [request] = requests({"dry": "1", "it_s": "x", "n": 2}, *keys)
    assert (request.method, request.url) == ("POST", "https://shop.test/orders?dry=1")
    assert request.body == b'{"it\'s":"x","n":2}'


def test_curl_with_a_file_and_keys():
    tool = parse_curl("curl -u me:pw 'https://h.test/{id}/files?api_key=k1' -F scan=@a.png -F note=hi")
    assert [credential["type"] for credential in tool["credentials"]] == ["basic", "api-key"]
    schema = compile_api(tool["api"], tool["parameters"], tool["request_body"])[1]
    assert list(schema["properties"]) == ["id", "scan", "note"]
    assert schema["properties"]["scan"]["file_uploadable"]


@pytest.mark.parametrize(
    "command", ["wget x", "curl -s", "curl 'https://h.test", "curl ftp://h.test", "curl h -d {"]
)
def test_what_is_no_curl_command_is_refused(command):
    with pytest.raises(DefinitionError, match=r"^curl: "):
        parse_curl(command)
