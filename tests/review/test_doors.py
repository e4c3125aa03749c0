"""The same review through the library and REST, and `request_changes` in files."""

import io
import zipfile

import pytest

from support.server import running_server
from support.workspace import description
from toolcrib import Toolcrib
from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit


def kinds(changes):
    return {(change["kind"], change["slug"], change["message"]) for change in changes}


def test_over_rest_a_dry_run_changes_nothing(shop):
    shop.tools(ping={"toolkit": "shop", "api": "GET /ping"}).agent(tools=["ping"], require_approval=["ping"])
    with running_server(shop.root) as server:
        key, dry = server.key(admin=True), {"dry_run": True}
        rest, api = server.rest(key), description("https://a.example", find="GET /things")
        rest.put("/toolkits/stock", json={"openapi": api}).raise_for_status()
        rest.put("/agents/clerk", json={"tools": ["STOCK_FIND"]}).raise_for_status()
        before = [rest.get(path).json() for path in ("/toolkits", "/agents")]
        asked = [
            rest.put("/toolkits/stock", params=dry, json={"toolkit": {"secret": "root"}}),
            rest.delete("/toolkits/stock", params=dry),
            rest.put("/agents/clerk", params=dry, json={"tools": ["STOCK_FIND", "ping"]}),
            rest.delete("/agents/clerk", params=dry),
        ]
        wanted = [
            ("widens", "toolkit stock", "uses the secret root"),
            ("breaking", "agent clerk", "may no longer call STOCK_FIND"),
            ("widens", "agent clerk", "may now call ping"),
            ("breaking", "agent clerk", "agent removed"),
        ]
        for answer, change in zip(asked, wanted, strict=True):
            assert change in kinds(answer.json()["changes"])
        assert [rest.get(path).json() for path in ("/toolkits", "/agents")] == before

        shop.agent(tools=["ping"])
        with Toolcrib(url=server.url, api_key=key) as remote:
            for crib in (remote, shop.crib()):
                (change,) = crib.review()
                assert (change.kind, change.agents, change.tools) == ("widens", ("support",), ("ping",))
        names = zipfile.ZipFile(io.BytesIO(rest.get("/toolkits/stock/export").content)).namelist()
        assert "tools/stock/stock.yaml" in names
        assert [server.rest().get(path).status_code for path in ("/review", "/toolkits/stock/export")] == [
            403,
            403,
        ]


def changed(workspace, upstream, operation, **keys):
    api = description(upstream.url, make=("POST /things", operation))
    api["components"] = {"schemas": {"Node": {"properties": {"next": {"$ref": "#/components/schemas/Node"}}}}}
    toolkit = {"openapi": "_api.json", "base_url": upstream.url}
    tools = {"mine": {"extends": "SHOP_MAKE", **keys}}
    return workspace.write(
        {"tools/_api.json": api, "tools/shop.yaml": {"toolkits": {"shop": toolkit}, "tools": tools}}
    )


BODY = {"properties": {"tree": {"$ref": "#/components/schemas/Node"}, "note": {"type": "string"}}}
MAKE = {
    "parameters": [{"name": "a", "in": "query"}, {"name": "b", "in": "query", "required": True}],
    "requestBody": {"content": {"application/json": {"schema": BODY}}},
}


def test_request_changes_leave_all_else_exactly_as_imported(workspace, upstream):
    note = {"content": {"application/json": {"schema": {"properties": {"note": {"description": "Mine."}}}}}}
    rows = {"query b": None, "query gone": {"required": True}, "header c": {"name": "c", "in": "header"}}
    keys = {"request_changes": {"parameters": rows, "request_body": note}, "headers": {"X-Mode": "fast"}}
    crib = changed(workspace, upstream, MAKE, **keys).crib()
    parent, mine = (crib.get_tool(slug).input_parameters for slug in ("SHOP_MAKE", "mine"))
    assert (set(mine["properties"]), "required" in mine) == ({"a", "c", "tree", "note"}, False)
    assert (mine["$defs"], mine["properties"]["tree"]) == (parent["$defs"], parent["properties"]["tree"])
    assert mine["properties"]["note"] == {"type": "string", "description": "Mine."}
    assert crib.execute("mine", {"a": "1", "c": "2", "note": "n"}).successful
    (seen,) = upstream.seen
    assert (seen.query, seen.headers["c"], seen.headers["x-mode"], seen.json) == (
        {"a": "1"},
        "2",
        "fast",
        {"note": "n"},
    )


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"request_changes": {"parameter": {}}}, "but not parameter"),
        ({"request_changes": {"parameters": [{"name": "a"}]}}, "is a map"),
        ({"request_changes": {"api": "GET /x"}, "api": "GET /y"}, "either it or `api`"),
        ({"request_changes": {"api": "GET https://elsewhere.example/x"}}, "not among the `origins`"),
        ({"headers": {"Authorization": "${TOKEN}"}}, "only in a toolkit's"),
        ({"headers": {"Host": "elsewhere.example"}}, "set by the HTTP client"),
    ],
)
def test_a_wrong_change_is_named(workspace, upstream, keys, said):
    assert said in changed(workspace, upstream, MAKE, **keys).run("sync", status=1).output


def test_checking_a_draft_leaves_the_view_of_its_agent_alone():
    agent = Agent(slug="clerk", tools=("a",))
    catalog = Catalog([Toolkit(slug="workspace", tools=(Tool(slug="a"), Tool(slug="b")))], [agent])
    assert [list(catalog.view(each)) for each in (Agent(slug="clerk", tools=("*",)), agent)] == [
        ["a", "b"],
        ["a"],
    ]
