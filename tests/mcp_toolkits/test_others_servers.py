"""Two servers that we did not write, behind our allowlists, credentials and log."""

import base64
import sys

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.node import NODE_FOLDER, node_with
from support.notes import notes_server
from support.server import running_server
from toolcrib import Toolcrib

EVERYTHING = "@modelcontextprotocol/server-everything"


@pytest.fixture(scope="module")
def notes():
    with notes_server() as url:
        yield url


@pytest.fixture
def everything():
    return [
        node_with(EVERYTHING),
        str(NODE_FOLDER / "node_modules" / EVERYTHING / "dist" / "index.js"),
        "stdio",
    ]


@pytest.mark.anyio
async def test_both_are_imported_narrowed_and_called_over_rest_and_mcp(workspace, notes, everything):
    workspace.run("import", "--mcp", notes, "--name", "notes")
    workspace.run("import", "--mcp", "--name", "every", "--", *everything)
    allowed = [
        "EVERY_GET_SUM",
        "EVERY_GET_TINY_IMAGE",
        "EVERY_TRIGGER_LONG_RUNNING_OPERATION",
        "NOTES_SKETCH",
        "inbox",
    ]
    workspace.tools(
        inbox={"extends": "NOTES_FIND_NOTES", "fixed": {"folder": "in"}, "mapping": "notes[].folder"}
    )
    workspace.agent(tools=allowed)
    with running_server(workspace.root) as server:
        key = server.key(agent="support")

        def execute(slug, **arguments):
            return server.rest(key).post(f"/tools/execute/{slug}", json={"arguments": arguments})

        assert execute("EVERY_GET_SUM", a=2, b=3).json()["data"] == {"result": "The sum of 2 and 3 is 5."}
        assert execute("inbox").json()["data"] == {"result": ["in", "in"]}
        assert execute("EVERY_GET_ENV").status_code == execute("NOTES_DELETE_NOTE", id=1).status_code == 404

        for mode in ("auto", "legacy"):
            heard = []

            async def hear(progress, total, message, heard=heard):
                heard.append((progress, total, message))

            async with (
                httpx2.AsyncClient(headers={"x-api-key": key}, trust_env=False, timeout=30) as http,
                Client(
                    streamable_http_client(f"{server.url}/mcp/support", http_client=http), mode=mode
                ) as client,
            ):
                assert {tool.name for tool in (await client.list_tools()).tools} == {*allowed, "read_result"}
                image = await client.call_tool("EVERY_GET_TINY_IMAGE", {})
                assert base64.b64decode(image.content[1].data).startswith(b"\x89PNG")
                sketch = await client.call_tool("NOTES_SKETCH", {}, progress_callback=hear)
                assert base64.b64decode(sketch.content[1].data) == b"\x89PNG-sketch"
                assert heard == [(1, 2, "stroke 1"), (2, 2, "stroke 2")]
                slow = {"duration": 0.3, "steps": 3}
                await client.call_tool("EVERY_TRIGGER_LONG_RUNNING_OPERATION", slow, progress_callback=hear)
                assert [step[:2] for step in heard[2:4]] == [(1, 3), (2, 3)]
                assert (await client.call_tool("inbox", {"folder": "out"})).is_error
    assert {"inbox", "EVERY_GET_SUM", "NOTES_SKETCH"} <= {row["tool"] for row in workspace.json("logs")}


def test_hints_are_believed_only_where_the_toolkit_says_so(notes):
    with Toolcrib() as crib:
        crib.import_mcp(notes, "doubted")
        crib.import_mcp(notes, "trusted", trust_hints=True)
        doubted, trusted = crib.get_tool("DOUBTED_FIND_NOTES"), crib.get_tool("TRUSTED_FIND_NOTES")
        assert (doubted.read_only, doubted.destructive) == (False, True)
        assert (trusted.read_only, trusted.destructive) == (True, False)
        assert crib.execute("TRUSTED_DELETE_NOTE", {"id": 3}).data == {"result": "deleted 3"}
        failed = crib.execute("TRUSTED_DELETE_NOTE", {"id": -1})
        assert (failed.code, failed.error) == ("upstream_error", "There is no such note.")
        assert crib.execute("TRUSTED_DELETE_NOTE", {"id": "x"}).code == "invalid_arguments"


def test_each_user_has_a_credential_of_their_own(workspace, notes):
    workspace.write({"tools/notes.json": {"toolkits": {"notes": {"mcp": {"url": notes}, "per_user": True}}}})
    crib = workspace.crib()
    crib.sync()
    for user in ("user-1", "user-2"):
        crib.connect_account("notes", user, f"token-of-{user}")
    results = crib.execute_many([{"slug": "NOTES_WHOAMI", "user_id": f"user-{n}"} for n in (1, 2, 3, 1, 2)])
    assert [result.data.get("reversed", "")[::-1] for result in results] == [
        f"Bearer token-of-user-{n}" if n < 3 else "" for n in (1, 2, 3, 1, 2)
    ]
    assert results[2].code == "not_connected"
    assert "token-of" not in results[0].data["token"]


def test_approvals_the_cap_and_recordings_apply(workspace, notes):
    workspace.run("import", notes, "--mcp", "--name", "notes")
    workspace.agent(tools=["NOTES_*"], require_approval=["NOTES_DELETE_NOTE"], max_output_bytes=2000)
    crib = workspace.crib()
    assert crib.execute("NOTES_DELETE_NOTE", {"id": 1}, agent="support").code == "approval_required"
    crib.decide_approval(crib.list_approvals()[0].id, approve=True, by="approver")
    assert crib.execute("NOTES_DELETE_NOTE", {"id": 1}, agent="support").successful
    many = crib.execute("NOTES_FIND_NOTES", {"folder": "in", "limit": 500}, agent="support")
    assert many.successful and len(many.to_text()) <= 2000

    workspace.tools(inbox={"extends": "NOTES_FIND_NOTES", "args_fixture": {"folder": "in"}})
    workspace.run("test-tool", "inbox", "--record")
    toolkit = workspace.root / "tools/notes/notes.yaml"
    toolkit.write_text(toolkit.read_text().replace("http:", "https:"))  # so that nothing could answer
    workspace.run("test-tool", "inbox", "--replay", "--exact")


def test_a_server_that_was_down_is_used_again(workspace):
    with notes_server() as url:
        crib = workspace.crib()
        crib.import_mcp(url, "notes")
        assert crib.execute("NOTES_WHOAMI").successful
    assert crib.execute("NOTES_WHOAMI").code == "unreachable"
    assert "The tools that were last read are kept" in str(crib.sync().warnings[0])
    with notes_server(httpx2.URL(url).port):
        assert crib.execute("NOTES_WHOAMI").successful


def test_a_session_that_the_server_forgot_is_begun_anew(upstream):
    from support.upstream import Answer

    sessions, calls = ["first"], []

    def answer(seen):
        method, session = seen.json["method"], seen.headers.get("mcp-session-id")
        if method == "server/discover" or "id" not in seen.json:
            return Answer(status=400 if "id" in seen.json else 202)
        if session and session != sessions[-1]:
            return Answer(status=404)
        calls.append(method)
        about = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "serverInfo": {"name": "x", "version": "1"},
        }
        results = {
            "initialize": about,
            "tools/list": {"tools": [{"name": "go", "inputSchema": {"type": "object"}}]},
        }
        body = {"jsonrpc": "2.0", "id": seen.json["id"], "result": results.get(method, {"content": []})}
        return Answer(body, headers={"Mcp-Session-Id": sessions[-1]})

    upstream.on("POST /mcp/", answer)
    with Toolcrib() as crib:
        crib.import_mcp(f"{upstream.url}/mcp/?set=a", "old")
        assert crib.execute("OLD_GO").successful
        sessions.append("second")
        assert crib.execute("OLD_GO").successful
    assert calls.count("tools/call") == 2
    assert {seen.raw_query for seen in upstream.seen} == {"set=a"}


def test_a_server_takes_a_url_and_never_a_command(workspace, notes):
    from toolcrib import ToolcribError

    with (
        running_server(workspace.root) as server,
        Toolcrib(url=server.url, api_key=server.key(admin=True)) as crib,
    ):
        toolkit = crib.import_mcp(notes, "notes")
        assert crib.execute("NOTES_DELETE_NOTE", {"id": 1}, version=toolkit.version).successful
        with pytest.raises(ToolcribError, match="only workspace files may name a command"):
            crib.import_mcp([sys.executable, "-V"], "python")
