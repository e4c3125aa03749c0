"""Who calls at an MCP URL: /mcp or /mcp/<agent>, and `?user_id=` where the key leaves the choice."""

from msgspec.structs import replace
from starlette.datastructures import QueryParams
from starlette.types import Scope

from toolcrib.core.caller import Caller
from toolcrib.server.asker import Asker


async def caller_at(asker: Asker, scope: Scope) -> Caller:
    agent = scope["path"].removeprefix("/mcp").strip("/")
    if not scope["query_string"]:
        caller = asker.caller(None, agent)
    else:
        query = QueryParams(scope["query_string"])
        caller = replace(
            asker.caller(query.get("user_id"), agent), discovery=query.get("discovery") == "true"
        )
    asker.agent_of(caller)
    return caller
