"""The ranking, on an API of near twins and on tools that have no HTTP method."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.workspace import description
from toolcrib import Tool, Toolcrib
from toolcrib.search import bm25
from toolcrib.search.tools import ToolIndex

REQUESTS = {
    "open an issue": "create_issue",
    "list issues": "list_issues",
    "show an issue": "get_issue",
    "edit an issue": "update_issue",
    "remove an issue": "delete_issue",
    "add a comment to an issue": "create_issue_comment",
    "list comments": "list_issue_comments",
    "report a bug": "create_issue",
}
ROUTES = {
    "create_issue_comment": "POST /issues/{id}/comments",
    "list_issue_comments": "GET /issues/{id}/comments",
    "delete_issue": "DELETE /issues/{id}",
    "update_issue": "PATCH /issues/{id}",
    "get_issue": "GET /issues/{id}",
    "list_issues": "GET /issues",
    "create_issue": "POST /issues",
}


@pytest.fixture(scope="module")
def forges(tmp_path_factory):
    path = tmp_path_factory.mktemp("forge") / "forge.json"
    path.write_text(json.dumps(description("http://127.0.0.1:9", **ROUTES)))
    with Toolcrib() as crib:
        for name in ("forge", "my-tracker"):
            crib.import_openapi(path, name)
        yield crib


@pytest.mark.parametrize(("ask", "operation"), REQUESTS.items())
def test_the_verb_and_the_number_tell_twins_apart(forges, ask, operation):
    assert forges.search_tools(ask, toolkit="forge")[0].slug == f"FORGE_{operation.upper()}"
    assert forges.search_tools(f"{ask} in my tracker")[0].slug == f"MY_TRACKER_{operation.upper()}"


@pytest.mark.parametrize(
    "spelled",
    [str, lambda name: f"FORGE_{name.upper()}", lambda name: "".join(map(str.title, name.split("_")[::-1]))],
    ids=["mcp", "app", "graphql"],
)
def test_a_slug_is_enough_without_a_method(spelled):
    index = ToolIndex([Tool(slug=spelled(name), toolkit="forge") for name in ROUTES])
    assert {ask: index.rank(ask, 1)[0].slug for ask in REQUESTS} == {
        ask: spelled(name) for ask, name in REQUESTS.items()
    }


def test_a_deprecated_twin_comes_last():
    old, new = Tool(slug="send_mail", deprecated=True), Tool(slug="send_mail_v2")
    assert ToolIndex([old, new]).rank("send mail", 2) == [new, old]


def test_keywords_find_a_tool_until_they_are_removed(orders):
    orders.tools(undo={"extends": "cancelOrder", "keywords": ["storno", "changed my mind", 404]})
    crib = orders.crib()
    for ask in ("storno", "I changed my mind about the order", "404"):
        assert crib.search_tools(ask)[0].slug == "undo"
    orders.tools(undo={"extends": "cancelOrder"})
    crib.reload()
    assert crib.search_tools("storno") == []


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from([*" ".join(REQUESTS).split(), "s", "of", "how", "to", "want", "forge", "é"]),
        max_size=7,
    ),
    st.integers(1, 14),
)
def test_a_shorter_list_is_the_start_of_a_longer_one(forges, words, limit):
    assert forges.search_tools(" ".join(words), limit) == forges.search_tools(" ".join(words), 99)[:limit]


def test_common_words_still_count_in_a_long_request(monkeypatch):
    monkeypatch.setattr(bm25, "_MOST_POSTINGS", 1)
    tools = [Tool(slug=f"t{n}", description=f"Zebra {'okapi' if n > 298 else 'lion'}.") for n in range(900)]
    tools[300] = Tool(slug="wanted", description="Zebra okapi gnu.")
    assert ToolIndex(tools).rank("gnu okapi zebra", 3)[0].slug == "wanted"
