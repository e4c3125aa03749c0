import json
import time
from pathlib import Path

import httpx2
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

    return await cpu_per_call(once)


async def load(description, warm_up):
    await server_for(warm_up, NOWHERE).list_tools()
    start = time.process_time()
    tools = await server_for(description, NOWHERE).list_tools()
    return {"seconds": time.process_time() - start, "tools": len(tools), "megabytes": peak_megabytes()}


def stdio(description):
    server_for(description, NOWHERE).run()


main(globals())
