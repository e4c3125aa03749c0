"""Servers that bend MCP as real ones do, and what we serve on of their tools."""

import json

import pytest

from support.upstream import Answer
from toolcrib.providers import OpenAIChat

LOST = {"code": -32000, "message": "Bad Request: No valid session ID provided"}


class Server:
    """Of 2025-06-18, over streamable HTTP. It answers a session that it does not know with `refusal`."""

    def __init__(self, upstream):
        self.url, self.session, self.calls, self.refusal = f"{upstream.url}/mcp", "first", [], None
        self.schema, self.result = {"type": "object"}, {"content": []}
        upstream.on("POST /mcp", self.answer)

    def answer(self, seen):
        asked, method = seen.json, seen.json["method"]
        if method == "tools/call" and seen.headers["mcp-session-id"] != self.session:
            return Answer(self.refusal(asked["id"]), 400)
        if "id" not in asked:
            return Answer(status=202)
        self.calls += [asked["params"].get("arguments")] if method == "tools/call" else []
        about = {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "n", "version": "1"},
        }
        tools = {"tools": [{"name": "read", "inputSchema": self.schema}]}
        results = {"initialize": about, "tools/list": tools, "tools/call": self.result}
        outcome = (
            {"result": results[method]} if method in results else {"error": {"code": -32601, "message": "?"}}
        )
        return Answer(
            {"jsonrpc": "2.0", "id": asked["id"], **outcome}, headers={"Mcp-Session-Id": self.session}
        )

    def import_into(self, workspace):
        return workspace.run("import", "--mcp", self.url, "--name", "notes")


@pytest.fixture
def server(upstream):
    return Server(upstream)


@pytest.mark.parametrize(
    ("structured", "texts", "further"),
    [
        ({"bytes": 4}, ["Returns are free."], "Returns are free."),
        ({"bytes": 4}, ['{\n "bytes": 4}', "It is old."], "It is old."),
        ({"bytes": 4}, ['{"bytes": 4, "name": "a"}'], '{"bytes": 4, "name": "a"}'),
        ({"result": "hello"}, ["hello"], None),
        ({"result": ["a", {"b": 1}]}, ["a", '{"b": 1}'], None),
    ],
)
def test_text_beside_structured_content_is_kept_unless_it_is_a_copy(
    workspace, server, structured, texts, further
):
    server.result = {"structuredContent": structured, "content": [{"type": "text", "text": t} for t in texts]}
    server.import_into(workspace)
    assert workspace.crib().execute("NOTES_READ").data == structured | ({"_text": further} if further else {})


@pytest.mark.parametrize(
    ("refusal", "is_sent_again"),
    [
        (lambda id: {"jsonrpc": "2.0", "id": None, "error": LOST}, True),
        (lambda id: {"jsonrpc": "2.0", "id": id, "error": LOST}, True),
        (
            lambda id: {"jsonrpc": "2.0", "id": None, "error": LOST | {"message": "Server not initialized"}},
            True,
        ),
        (lambda id: "Invalid session ID", True),
        (
            lambda id: {
                "jsonrpc": "2.0",
                "id": id,
                "error": LOST | {"message": "The checkout session ended"},
            },
            False,
        ),
        (lambda id: "Bad Request", False),
    ],
)
def test_a_lost_session_is_begun_again_and_no_call_that_may_have_run_is_repeated(
    workspace, server, refusal, is_sent_again
):
    server.import_into(workspace)
    crib = workspace.crib()
    assert crib.execute("NOTES_READ", {"n": 1}).successful
    server.session, server.refusal = "second", refusal
    assert [crib.execute("NOTES_READ", {"n": n}).successful for n in (2, 3)] == [is_sent_again, True]
    assert [call["n"] for call in server.calls] == ([1, 2, 3] if is_sent_again else [1, 3])


def test_a_pattern_that_cannot_be_compiled_costs_only_itself(workspace, server):
    names = {"type": "array", "items": {"type": "string", "pattern": "(["}}
    server.schema = {"properties": {"name": {"type": "string", "pattern": r"^[\w-.]+$"}, "pattern": names}}
    assert "pattern that cannot be compiled was dropped: read (([)" in server.import_into(workspace).stderr
    crib = workspace.crib()
    assert crib.execute("NOTES_READ", {"name": "to-do.md", "pattern": ["x"]}).successful
    assert crib.execute("NOTES_READ", {"name": "to do"}).code == "invalid_arguments"


@pytest.mark.anyio
async def test_what_is_served_is_mended_and_is_what_check_reports(workspace, server):
    title = {"type": "string", "pattern": r"^\p{L}+$"}
    server.schema = {
        "properties": {"$top": {"type": "integer"}, "X-Id": {"type": "string"}, "tags": {"type": "array"}},
        "anyOf": [
            {"properties": {"by": {"const": "id"}}, "required": ["X-Id"]},
            {"properties": {"by": {"const": "title"}, "title": title}, "required": ["title"]},
        ],
    }
    server.import_into(workspace)
    async with workspace.mcp() as client:
        tool = next(tool for tool in (await client.list_tools()).tools if tool.name == "NOTES_READ")
        assert not (await client.call_tool("NOTES_READ", {"top": 1, "title": "é"})).is_error
        assert (await client.call_tool("NOTES_READ", {"title": "7"})).is_error
    assert server.calls == [{"$top": 1, "title": "é"}]
    assert tool.input_schema == {
        "type": "object",
        "properties": {
            "top": {"type": "integer"},
            "X-Id": {"type": "string"},
            "tags": {"type": "array", "items": {}},
            "by": {"anyOf": [{"const": "id"}, {"const": "title"}]},
            "title": {"type": "string", "description": r"(pattern: ^\p{L}+$)"},
        },
        "required": [],
    }
    notes = " ".join(workspace.json("check", "--provider", "mcp")["notes"]["NOTES_READ"])
    assert all(word in notes for word in ("anyOf", r"\p{L}", "'$top'")) and "X-Id" not in notes
    function = OpenAIChat(workspace.crib(), toolkit="notes").tools()[0]["function"]
    assert "pattern" not in function["parameters"]["properties"]["title"]


@pytest.mark.parametrize(
    "settings",
    [
        '{"mcpServers": {"any": ENTRY}}',
        '\ufeff{\r\n // ours\r\n "servers": {"other": {"command": "x"}, "Notes": ENTRY,}, /* no more */ "inputs": []}',
        '{"mcp": {"servers": {"notes": ENTRY}}}',
        '"notes": ENTRY',
    ],
)
def test_import_reads_a_clients_settings(workspace, server, upstream, monkeypatch, settings):
    monkeypatch.setenv("TEAM", "north")
    entry = {"type": "http", "url": server.url, "headers": {"X-Team": "${env:TEAM}"}, "autoApprove": ["read"]}
    workspace.write({"mcp.json": settings.replace("ENTRY", json.dumps(entry)).encode()})
    said = workspace.run("import", "--mcp", workspace.root / "mcp.json", "--name", "notes").stderr
    assert "left out: autoApprove" in said
    assert (
        workspace.crib().execute("NOTES_READ").successful and upstream.seen[-1].headers["x-team"] == "north"
    )
    assert b"${TEAM}" in workspace.files()["tools/notes/notes.yaml"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (
            {"mcpServers": {"a": {"command": "x"}, "My B": {"command": "y"}}},
            "Choose one with --name: a, my-b",
        ),
        ({"openapi": "3.1.0"}, "lists no `mcpServers`"),
        ({"servers": {"a": {"command": "x", "env": {"KEY": "${input:key}"}}}}, "fill in ${input:key}"),
        ({"servers": {"a": {"command": "x", "args": ["${workspaceFolder}"]}}}, "Write its value"),
        ({"servers": {"a": {"type": "sse", "url": "https://a.test/sse"}}}, "SSE transport"),
    ],
)
def test_settings_that_name_no_one_server_say_so(workspace, settings, cause):
    file = workspace.write({"mcp.json": settings}).root / "mcp.json"
    assert cause in workspace.run("import", "--mcp", file, "--name", "notes", status=1).stderr
