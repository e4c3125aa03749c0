"""A source: each method of a JSON-RPC 2.0 server is a tool. The server lists them at OpenRPC's `rpc.discover`."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from toolcrib import CallError, Tool, Toolkit
from toolcrib.plugins import (
    Access,
    Described,
    Execution,
    FileKeys,
    Output,
    Reply,
    Request,
    Source,
    Url,
    assign_slugs,
)

Json = dict[str, Any]


class Server(FileKeys):
    url: Url = Field(title="URL", description="Where its calls are posted.")


class JsonRpc(Source):
    title = "a JSON-RPC server"
    toolkit_key = "jsonrpc"
    tool_key = "rpc"
    is_listed = True

    @classmethod
    def key_types(cls) -> dict[str, tuple[Any, str]]:
        return {
            "jsonrpc": (Server, "A JSON-RPC server, whose methods are read at `sync`."),
            "rpc": (str, "The method to call, for one that the server does not list."),
        }

    @classmethod
    def urls(cls, settings: Json) -> list[str]:
        return [settings["url"]]

    @classmethod
    async def fetch(cls, toolkit: Toolkit, access: Access, root: Path | None, deadline: float) -> Json:
        listing = _result(await access.send(_request(toolkit, "rpc.discover", {}), deadline=deadline))
        if not (isinstance(listing, dict) and isinstance(listing.get("methods"), list)):
            raise CallError("The server's answer to rpc.discover has no list of methods.", "upstream_error")
        return listing

    @classmethod
    def describe(
        cls, slug: str, settings: Json, path: str, read: Callable[[str], bytes], locked: Mapping[str, str]
    ) -> Described:
        methods = {method["name"]: method for method in json.loads(read(path))["methods"]}
        slugs = assign_slugs(slug, {name: name for name in methods}, locked)
        tools = tuple(_tool(slug, tool_slug, methods[name]) for name, tool_slug in slugs.items())
        return Described(Toolkit(slug=slug, tools=tools), slugs)

    def preview(self, execution: Execution, arguments: Json) -> list[Request]:
        return [_request(execution.toolkit, execution.tool.spec, arguments)]

    async def run(self, execution: Execution, arguments: Json) -> Output:
        [request] = self.preview(execution, arguments)
        return Output(value=_result(await execution.send(request)))


def _tool(toolkit: str, slug: str, method: Json) -> Tool:
    parameters = method.get("params", [])
    schema = {
        "type": "object",
        "properties": {each["name"]: each.get("schema", {}) for each in parameters},
        "required": [each["name"] for each in parameters if each.get("required")],
    }
    description = method.get("summary") or method["name"]
    return Tool(
        slug=slug,
        name=method["name"],
        description=description,
        toolkit=toolkit,
        input_parameters=schema,
        spec=method["name"],
    )


def _request(toolkit: Toolkit, method: str, parameters: Json) -> Request:
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}).encode()
    return Request("POST", toolkit.settings["url"], {"Content-Type": "application/json"}, body)


def _result(reply: Reply) -> Any:
    try:
        answer = json.loads(reply.body)
        if "error" not in answer:
            return answer["result"]
        message = f"The server refused the call: {answer['error']['message']}"
    except (ValueError, KeyError, TypeError):
        message = f"The server answered {reply.status}, and not in JSON-RPC."
    raise CallError(message, "upstream_error")
