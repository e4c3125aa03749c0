import json
import socket
import time
from pathlib import Path

import httpx2
import uvicorn
import yaml
from fastmcp import FastMCP
from measuring import CALLS, NOWHERE, cpu_per_call, main, peak_megabytes


def server_for(description, url):
    data = Path(description).read_bytes()
    document = json.loads(data) if description.endswith(".json") else yaml.load(data, yaml.CSafeLoader)
    return FastMCP.from_openapi(document, client=httpx2.AsyncClient(base_url=url))


async def call(description, url, method):
    server = server_for(description, url)
    name = "getOrder" if method == "GET" else "createOrder"

    async def once():
        # Straight to the server: its in-memory client would add the cost of the protocol.
        assert (await server.call_tool(name, CALLS[method])).structured_content["id"] == 7

    await cpu_per_call(once)


async def load(description, warm_up):
    await server_for(warm_up, NOWHERE).list_tools()
    start = time.process_time()
    tools = await server_for(description, NOWHERE).list_tools()
    return {"seconds": time.process_time() - start, "tools": len(tools), "megabytes": peak_megabytes()}


async def search(path):
    from fastmcp.server.transforms.search import BM25SearchTransform
    from fastmcp.tools import Tool

    definitions, asks = json.loads(Path(path).read_bytes())
    tools = [Tool(name=name, description=about, parameters=schema) for name, about, schema in definitions]
    ranking = BM25SearchTransform()
    return [[tool.name for tool in await ranking._search(tools, ask)] for ask in asks]


def http(description, url):
    """Its cheapest way to serve: no sessions, plain JSON replies and no access log."""
    listener = socket.create_server(("127.0.0.1", 0))
    application = server_for(description, url).http_app(stateless_http=True, json_response=True)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(application, access_log=False, log_level="error")).run([listener])


def stdio(description):
    server_for(description, NOWHERE).run()


main(globals())
