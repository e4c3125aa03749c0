"""An agent's rules, and the built-in tools."""

import json

import pytest

from toolcrib import NotFoundError


@pytest.fixture
def tools(shop):
    owner = [{"name": "owner"}]
    lines = {"getOrder": "GET /order", "getStock": "GET /stock", "dropOrder": "DELETE /order"}
    return shop.tools(
        **{
            slug: {"toolkit": "shop", "description": "A tool.", "api": api, "parameters": owner}
            for slug, api in lines.items()
        }
    )


@pytest.mark.parametrize(
    ("keys", "offered"),
    [
        ({"tools": ["get*"]}, ["getOrder", "getStock"]),
        ({"tools": ["*"]}, ["dropOrder", "getOrder", "getStock"]),
        ({"tools": ["*order"], "read_only": True}, ["getOrder"]),
        ({"tools": ["*"], "enabled": False}, []),
    ],
)
def test_what_is_not_listed_cannot_be_called(tools, upstream, keys, offered):
    crib = tools.agent(**keys).crib()
    assert [tool.slug for tool in crib.list_tools(agent="support")] == offered
    everything = ["dropOrder", "getOrder", "getStock", "http_request", "list_files"]
    assert [
        slug for slug in everything if crib.execute(slug, agent="support").code != "unknown_tool"
    ] == offered
    assert len(upstream.seen) == len(offered)


def test_an_unknown_agent_is_a_misuse(tools):
    with pytest.raises(NotFoundError, match="Did you mean support"):
        tools.agent(tools=["*"]).crib().execute("getOrder", agent="suport")


def test_fixed_is_hidden_set_and_not_to_be_overridden(tools):
    crib = tools.agent(tools=["*"], fixed={"owner": "acme"}).crib()
    assert crib.get_tool("getOrder", agent="support").input_parameters["properties"] == {}
    assert crib.execute("getOrder", agent="support").data["query"] == {"owner": "acme"}
    assert crib.execute("getOrder", {"owner": "other"}, agent="support").code == "invalid_arguments"


def test_the_cap_holds_for_an_agent_and_not_for_a_program(tools, upstream):
    upstream.on("GET /order", ["é" * 50] * 2000)
    crib = tools.agent(tools=["*"], max_output_bytes=2000).crib()
    assert len(crib.execute("getOrder").data["result"]) == 2000
    text = crib.execute("getOrder", agent="support").to_text()
    assert len(text.encode()) <= 2000 and "_truncated" in json.loads(text)


def test_http_request_is_held_to_allowed_domains(workspace, upstream):
    from support.upstream import Answer

    port = upstream.url.rpartition(":")[2]
    upstream.on("GET /away", Answer(status=302, headers={"Location": f"http://localhost:{port}/there"}))
    workspace.agent(tools=["http_request"], allowed_domains=["127.0.0.1"]).agent(
        "bare", tools=["http_request"]
    )
    crib = workspace.crib()

    def fetch(url, agent="support"):
        return crib.execute("http_request", {"url": url}, agent=agent)

    assert fetch(f"{upstream.url}/a").data["body"]["path"] == "/a"
    refused = [
        fetch(f"http://localhost:{port}/b"),
        fetch(f"{upstream.url}/away"),
        fetch(f"{upstream.url}/c", "bare"),
    ]
    assert {result.code for result in refused} == {"address_refused"}
    assert [seen.path for seen in upstream.seen] == ["/a", "/away"] and crib.list_tools() == []


@pytest.mark.parametrize(
    "path",
    [
        "../outside.txt",
        "data/../../outside.txt",
        "data/link",
        "tools/a.py",
        "TOOLS/a.py",
        "agents/support/agent.yaml",
        "toolcrib.yaml",
        ".toolcrib/secret.key",
    ],
)
def test_the_file_tools_stay_inside_and_never_touch_the_rules(workspace, path):
    outside = workspace.root.parent / "outside.txt"
    outside.write_text("private")
    workspace.write({"data/a.txt": "a"}).agent(
        tools=["read_file", "write_file", "list_files"], allowed_paths=["."]
    )
    (workspace.root / "data/link").symlink_to(outside)
    crib = workspace.crib()
    assert crib.execute("read_file", {"path": path}, agent="support").code == "forbidden"
    assert crib.execute("write_file", {"path": path, "content": "x"}, agent="support").code == "forbidden"
    assert crib.execute("write_file", {"path": "data/b.txt", "content": "é"}, agent="support").successful
    listed = crib.execute("list_files", {"path": "data"}, agent="support").to_text()
    assert "data/b.txt" in listed and "link" not in listed and outside.read_text() == "private"


def test_knowledge_is_ranked_and_names_its_sources(workspace):
    workspace.run("init", "--example")
    found = (
        workspace.crib().execute("searchFaq", {"query": 'when do "refunds" (arrive) OR *'}).data["passages"]
    )
    assert (found[0]["source"], found[0]["heading"]) == ("faq/returns.md", "Refunds")


@pytest.mark.parametrize("saved", ["# Cities\rZürich has a lake.\r", "# Cities\r\nZu\u0308rich has a lake."])
def test_knowledge_is_found_however_it_was_saved(workspace, saved):
    workspace.write({"knowledge/towns/a.md": saved.encode()}).tools(ask={"extends": "get_knowledge"})
    [passage] = workspace.crib().execute("ask", {"query": "zürich"}).data["passages"]
    assert passage["heading"] == "Cities"
