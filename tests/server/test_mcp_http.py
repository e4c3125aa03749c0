"""MCP over HTTP, with the official client on the newest revision and on the one before."""

import asyncio
import threading
from base64 import b64decode

import pytest
from mcp import MCPError, types

from support.depot import PNG, mcp_client
from support.server import eventually

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("mode", ["2026-07-28", "legacy"])]


async def test_an_agents_tools(depot, mode):
    reports = []

    async def report(progress, total, message):
        reports.append(message)

    async with mcp_client(f"{depot.url}/mcp/support?user_id=ann", depot.key(), mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "getSlow" not in tools
        assert (tools["getOrder"].annotations.read_only_hint, tools["getOrder"].output_schema) == (True, None)
        result = await client.call_tool("getOrder", {"id": 7}, progress_callback=report)
        assert (result.structured_content, reports) == ({"id": 7, "state": "paid"}, ["Looking up order 7"])
        assert (await client.call_tool("getOrder", {"id": "seven"})).is_error
        images = [block for block in (await client.call_tool("getLabel")).content if block.type == "image"]
        assert b64decode(images[0].data) == PNG
        with pytest.raises(MCPError, match="has no tool 'getSlow'"):
            await client.call_tool("getSlow")
    record = depot.rest().get("/logs", params={"tool": "getLabel"}).json()["items"][0]
    assert (record["via"], record["agent"], record["user_id"]) == ("mcp", "support", "ann")


async def test_a_call_is_cancelled(depot, mode):
    release, rest = threading.Event(), depot.rest()
    depot.upstream.on("GET /slow", lambda _: {"waited": release.wait(20)})
    try:
        async with mcp_client(f"{depot.url}/mcp?user_id={mode}", depot.key(), mode=mode) as client:
            call = asyncio.create_task(client.call_tool("getSlow"))
            await asyncio.to_thread(eventually, lambda: depot.upstream.seen)
            call.cancel()
            rows = await asyncio.to_thread(
                eventually, lambda: rest.get(f"/logs?user_id={mode}").json()["items"]
            )
            assert rows[0]["code"] == "cancelled"
            assert not (await client.call_tool("getOrder", {"id": 7})).is_error
    finally:
        release.set()


async def test_list_changes_are_announced(depot, mode):
    admin, told = depot.rest(admin=True), asyncio.Event()

    async def hear(message):
        if isinstance(message, types.ToolListChangedNotification):
            told.set()

    async def change():
        await asyncio.to_thread(admin.put, "/agents/passing", json={"tools": ["getOrder"]})
        await asyncio.to_thread(admin.delete, "/agents/passing")

    async with mcp_client(f"{depot.url}/mcp", depot.key(), mode=mode, message_handler=hear) as client:
        async with asyncio.timeout(10):
            if mode == "legacy":
                assert client.server_capabilities.tools.list_changed
                await client.list_tools()
                await change()
                await told.wait()
            else:
                async with client.listen(tools_list_changed=True) as changes:
                    await change()
                    assert type(await anext(aiter(changes))).__name__ == "ToolsListChanged"


async def test_bad_requests(depot, mode):
    client = depot.rest()
    version = {"mcp-protocol-version": "2025-11-25" if mode == "legacy" else mode}
    headers = version | {"accept": "application/json, text/event-stream", "content-type": "application/json"}
    for body in (b"{", b"[" * 100_000 + b"]" * 100_000, b'{"jsonrpc":"2.0","id":{},"method":"tools/call"}'):
        assert client.post(f"{depot.url}/mcp", content=body, headers=headers).status_code == 400
    nameless = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"arguments": 3}}
    assert "error" in client.post(f"{depot.url}/mcp", json=nameless, headers=headers).json()
    assert client.post(f"{depot.url}/mcp/nobody", json=nameless, headers=headers).status_code == 404
