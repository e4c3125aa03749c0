"""The keys and functions that apps brought to every tool file: `sends`, `api_key` and `connect_check`."""

import pytest

from support.apps.rig import body_of
from toolcrib.shaping.mapping import Mapping

ROWS = [{"name": "a"}, {"name": "b", "type": "integer"}, {"name": "plain"}]


@pytest.mark.parametrize(
    ("sends", "arguments", "query", "body"),
    [
        (
            {"json": {"x": {"y": "{{ a }}"}, "z": ["{{ b }}"]}},
            {"b": 0, "plain": "p"},
            {},
            {"z": [0], "plain": "p"},
        ),
        ({"json": {"x": {"kind": "k", "y": "{{ a }}"}, "always": 1}}, {}, {}, {"always": 1}),
        ({"json": {"x": "{{ a }}"}}, {"a": "{{ b }}", "b": 1}, {}, {"x": "{{ b }}", "b": 1}),
        ({"form": {"x": [{"y": "{{ a }}"}]}}, {"a": "1&2"}, {}, {"x[0][y]": "1&2"}),
        (
            {"query": {"q": "is:{{ a }} n:{{ b }}"}},
            {"a": "new", "plain": "p"},
            {"q": "is:new n:"},
            {"plain": "p"},
        ),
        ({"text": "{{ a }} {{ b }} {{ plain }}"}, {"a": "ä", "b": 2, "plain": "p"}, {}, "ä 2 p"),
    ],
)
def test_what_a_tool_sends(shop, upstream, sends, arguments, query, body):
    shop.tools(add={"toolkit": "shop", "api": "POST /things", "parameters": ROWS, "sends": sends})
    assert shop.crib().execute("add", arguments).successful
    assert (upstream.seen[0].query, body_of(upstream.seen[0])) == (query, body)


@pytest.mark.parametrize(
    ("method", "sends", "said"),
    [
        ("POST", {"json": {"x": "{{ plian }}"}}, "Did you mean plain?"),
        ("POST", {"json": {}, "form": {}}, "not both"),
        ("POST", {"text": "{{ a }}"}, "the argument b would not be sent"),
        ("POST", {"json": {"x": "{{ upper(a) }}"}}, "upper"),
        ("GET", {"json": {}}, "has no body"),
    ],
)
def test_a_slip_in_sends_is_named(shop, method, sends, said):
    shop.tools(add={"toolkit": "shop", "api": f"{method} /things", "parameters": ROWS, "sends": sends})
    assert said in shop.run("sync", status=1).output


@pytest.mark.parametrize(
    ("api_key", "sent"),
    [
        ({}, "Bearer name:key-0123"),
        ({"header": "Authorization", "prefix": "Bot"}, "Bot name:key-0123"),
        ({"basic": True}, "Basic bmFtZTprZXktMDEyMw=="),
    ],
)
def test_a_key_goes_where_the_file_says(workspace, upstream, api_key, sent):
    keys = {"base_url": upstream.url, "secret": "desk", "api_key": api_key, "connect_check": "GET /me"}
    workspace.write({"tools/desk.json": {"toolkits": {"desk": keys}}}).tools(
        me={"toolkit": "desk", "api": "GET /"}
    )
    workspace.run("connect", "desk", stdin="name:key-0123")
    assert [(seen.path, seen.headers["authorization"]) for seen in upstream.seen] == [("/me", sent)]


def test_a_trigger_is_switched_off_with_its_tool(shop):
    trigger = {"toolkit": "shop", "poll": {"tool": "orders"}}
    shop.write({"tools/t.json": {"triggers": {"placed": trigger}}})
    shop.tools(orders={"toolkit": "shop", "api": "GET /", "enabled": False})
    assert "placed is switched off, since its tool orders is" in shop.run("sync").output


@pytest.mark.parametrize(
    ("expression", "value", "result"),
    [
        ("base64(x)", "Größe", "R3LDtsOfZQ=="),
        ("from_base64(x)", "R3LDtsOfZQ", "Größe"),
        ("from_base64(x)", "AAEC", None),
        ("split(lower(x), ',')", "A,B", ["a", "b"]),
        ("quote(x)", "it's \\", r"'it\'s \\'"),
        ("escape(x, '*')", "a*'", r"a\*\'"),
        ("html_text(x)", "<p>1 &lt; 2</p><script>x</script><td>a</td><td>b", "1 < 2\na b"),
        ("from_items(items(x))", {"a": 1}, {"a": 1}),
        (
            "compact(x)",
            {"a": 0, "b": False, "c": "", "d": {"e": None}, "f": [None]},
            {"a": 0, "b": False, "f": [None]},
        ),
    ],
)
def test_the_functions(expression, value, result):
    assert Mapping(expression).apply({"x": value}) == result
    assert Mapping(expression).apply({"x": None}) is None
