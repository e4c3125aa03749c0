"""Who calls at an MCP URL: /mcp or /mcp/<agent>, and `?user_id=` where the key leaves the choice.

A session's URL is /mcp?session=ID.
"""

from msgspec.structs import replace
from starlette.datastructures import QueryParams
from starlette.types import Scope

from toolcrib.core.caller import Caller
from toolcrib.core.errors import UsageError
from toolcrib.server.asker import Asker
from toolcrib.server.sessions import open_session


async def caller_at(asker: Asker, scope: Scope) -> Caller:
    agent = scope["path"].removeprefix("/mcp").strip("/")
    if not scope["query_string"]:
        caller = asker.caller(None, agent)
    else:
        query = QueryParams(scope["query_string"])
        if "session" in query:
            if agent or len(query) > 1:
                raise UsageError("A session has its own agent and user. Use its MCP URL as it came.")
            return (await open_session(asker, query["session"]))[1]
        caller = replace(
            asker.caller(query.get("user_id"), agent), discovery=query.get("discovery") == "true"
        )
    asker.agent_of(caller)
    return caller
