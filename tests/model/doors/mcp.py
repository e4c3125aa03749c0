"""MCP over HTTP, with a key or a sign-in."""

from model.doors import documents
from model.doors.answers import Answer, Refused, shown_arguments
from model.doors.http import given
from model.doors.rest import refusal_answer


class Mcp:
    def __init__(self, http, key):
        self._http, self._key = http, key

    def _ask(self, method, params, user, agent):
        agent = agent or (self._key.is_sign_in and self._key.agent.name)
        headers = {"authorization": f"Bearer {self._key.token}", "accept": "application/json"}
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        path = f"/mcp/{agent}" if agent else "/mcp"
        return self._http.ask("POST", path, headers, query=given(user_id=user), body=message)

    def call(self, call):
        slug, arguments = documents.slug_and_arguments(call)
        reply = self._ask("tools/call", {"name": slug, "arguments": arguments}, call.user, call.agent)
        if reply.status >= 400:
            return refusal_answer(reply)
        if "error" in reply.json:
            return Answer("unknown_tool", reply.text)
        return Answer(None if reply.json["result"].get("isError") else "ran", reply.text)

    def tools(self, user, agent):
        if "error" in (reply := self._ask("tools/list", {}, user, agent)).json:
            raise Refused(reply.text)
        return shown_arguments((tool["name"], tool["inputSchema"]) for tool in reply.json["result"]["tools"])
