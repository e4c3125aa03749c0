"""Search, the meta tools, and results that are kept."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.outside import missing
from toolcrib import Toolcrib, providers
from toolcrib.shaping.paging import page_of

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    "query", ['cancelling "orders', "cancel AND NOT (", "cancel* NEAR/2 ^:-", "CancelOrder", "cancel\0\ud800"]
)
def test_search_text_is_text(orders, query):
    assert orders.crib().search_tools(query)[0].slug == "cancelOrder"


def test_search_stays_inside_the_filters(orders):
    orders.agent(tools=["getOrder"])
    assert [tool["slug"] for tool in orders.json("search", "cancel", "order", "--agent", "support")] == [
        "getOrder"
    ]
    crib = orders.crib()
    assert [tool.slug for tool in crib.list_tools(search="cancel order", tags="readOnlyHint", limit=1)] == [
        "getOrder"
    ]
    assert crib.search_tools("the") == crib.search_tools("") == []


def test_embeddings_find_what_shares_no_word_and_are_stored_once(orders, monkeypatch):
    from huggingface_hub import try_to_load_from_cache

    from toolcrib.net.embeddings import Embedder

    if not isinstance(found := try_to_load_from_cache("Xenova/all-MiniLM-L6-v2", "tokenizer.json"), str):
        missing("Xenova/all-MiniLM-L6-v2 is not downloaded; .ci/run shows how")
    name = Path(found).parent
    assert orders.crib().search_tools("annul procurement") == []
    orders.write({"toolcrib.yaml": f"search_model: {name}"})
    assert orders.crib().search_tools("annul procurement")[0].slug == "cancelOrder"
    monkeypatch.delattr(Embedder, "embed")
    assert orders.crib().search_tools("annul procurement")[0].slug == "cancelOrder"


async def test_a_scripted_model_finds_reads_and_calls_a_gitea_tool_over_mcp(workspace, gitea, monkeypatch):
    monkeypatch.setenv("TOKEN", gitea.token)
    workspace.run(
        "import",
        f"{gitea.url}/swagger.v1.json",
        "--name",
        "gitea",
        "--header",
        "Authorization: token ${TOKEN}",
    )
    async with workspace.mcp("--discovery") as client:
        listed = await client.list_tools()
        assert len(listed.tools) == 5 and len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 4000

        async def ask(name, **arguments):
            return (await client.call_tool(name, arguments | {"thought": "ignored"})).structured_content

        found = [
            tool["tool_slug"]
            for tool in (await ask("search_tools", query="get the authenticated user"))["tools"]
        ]
        slug = next(slug for slug in found if slug == "GITEA_USER_GET_CURRENT")
        assert (await ask("get_tool_schemas", tool_slugs=[slug]))["tool_schemas"][slug]["input_schema"][
            "type"
        ] == "object"
        assert (await ask("connect_account", toolkits=["gitea"]))["results"]["gitea"]["status"] == "active"
        assert (await ask("call_tools", tools=[{"tool_slug": slug}]))["results"][0]["response"]["data"][
            "login"
        ] == gitea.user


def test_meta_tools_keep_to_the_allowlist_and_to_one_cap(orders, upstream):
    upstream.on("GET /orders/1", ["x" * 100] * 15)
    provider = providers.OpenAIChat(
        orders.agent(tools=["getOrder"], discovery=True, max_output_bytes=4000).crib(), agent="support"
    )
    assert provider.tools()[0]["function"]["name"] == "search_tools"
    assert "cancelOrder" not in provider.call("search_tools", {"query": "cancel order"}).to_text()
    assert not provider.call("get_tool_schemas", {"tool_slugs": ["cancelOrder"]}).successful
    refused = provider.call(
        "call_tools", {"tools": [{"tool_slug": slug} for slug in ("cancelOrder", "call_tools")]}
    )
    assert all("has no tool" in one["error"] for one in refused.data["results"]) and not upstream.seen
    many = provider.call("call_tools", {"tools": [{"tool_slug": "getOrder", "arguments": {"id": 1}}] * 10})
    assert len(upstream.seen) == 10 and len(many.to_text()) <= 4000 and "_kept" in many.data


def test_one_fact_from_the_end_of_a_5_mb_reply(orders, upstream):
    rows = [{"n": n, "text": "x" * 240} for n in range(20_000)]
    upstream.on("GET /orders/1", {"rows": [*rows, {"fact": "the last"}]})
    crib = orders.agent("other", tools=["*"]).crib()
    provider = providers.Anthropic(crib, agent="support", user_id="ann")
    cut = provider.call("getOrder", {"id": 1})
    assert cut.data["_kept"]["outline"]["rows"][0] == "array of 20001"
    kept = {"handle": cut.data["_kept"]["handle"]}
    fact, page = (
        provider.call("read_result", kept | more) for more in ({"path": "rows[-1].fact"}, {"offset": 100})
    )
    assert fact.data == {"result": "the last"} and page.data["result"] == rows[100 : page.data["next_offset"]]
    assert max(len(result.to_text().encode()) for result in (cut, fact, page)) <= 65536
    assert "JMESPath" in provider.call("read_result", kept | {"path": "rows[["}).error
    for user, agent in (("bob", "support"), ("ann", "other"), (None, None)):
        assert "No result is kept" in crib.execute("read_result", kept, user, agent).error


@given(
    st.text(max_size=3000).map(lambda text: text * 20)
    | st.lists(st.text(max_size=40)).map(lambda items: items * 30)
)
def test_pages_fit_and_add_up_to_the_whole(value):
    joined, offset = value[:0], 0
    while offset is not None:
        page = page_of(value, offset, 1024)
        assert len(json.dumps(page, ensure_ascii=False, separators=(",", ":")).encode()) <= 1024
        joined, offset = joined + page["result"], page.get("next_offset")
    assert joined == value


def test_a_workspaces_own_tool_keeps_a_meta_tools_name():
    with Toolcrib() as crib:
        crib.register(lambda: "mine", slug="search_tools", description="Search the hardware shop.")
        assert crib.execute("search_tools").data == {"result": "mine"}
        assert crib.execute("search_tools", {"query": "hardware"}, discovery=True).data["tools"]
