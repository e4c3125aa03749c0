"""Asks the user to approve their own call, where the agent allows that and the client can ask."""

import asyncio
from typing import TYPE_CHECKING, Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from toolcrib.core.call import Result
from toolcrib.core.caller import Caller
from toolcrib.core.errors import UsageError
from toolcrib.runtime import Runtime

if TYPE_CHECKING:
    from toolcrib.core.records import Approval

Context = ServerRequestContext[Any, Any]

_PREFIX = "approve:"
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Run this call"}},
}


def _decide(runtime: Runtime, caller: Caller, id: str, answer: types.ElicitResult) -> None:
    """The id may come from the client, so it counts only if the approval is this caller's to give."""
    if answer.action == "cancel" or caller.agent is None:
        return
    approvals, agent = runtime.services.approvals, runtime.catalog.agent(caller.agent, caller.user_id)
    try:
        approval = approvals.get(id)
        if agent.self_approval and (approval.agent, approval.user_id) == (agent.id, caller.user_id):
            agrees = answer.action == "accept" and (answer.content or {}).get("approve", True) is True
            approvals.decide(id, approve=agrees, by=caller.user_id or "the MCP client's user")
    except UsageError:
        return  # gone or decided already: the call that follows says where it stands


async def take_answers(runtime: Runtime, caller: Caller, params: types.CallToolRequestParams) -> bool:
    """Since 2026-07-28 an answer comes with a repeat of the call. Says whether there was one."""
    answers = {
        key.removeprefix(_PREFIX): answer
        for key, answer in (params.input_responses or {}).items()
        if key.startswith(_PREFIX) and isinstance(answer, types.ElicitResult)
    }
    for id, answer in answers.items():
        await asyncio.to_thread(_decide, runtime, caller, id, answer)
    return bool(answers)


def _question(approval: "Approval") -> str:
    return f"Approve this call of {approval.tool}?\n{approval.arguments}"


async def ask(
    ctx: Context, runtime: Runtime, caller: Caller, waiting: Result
) -> types.InputRequiredResult | bool:
    """The question to return, or whether an answer has been had."""
    offered = ctx.session.client_capabilities and ctx.session.client_capabilities.elicitation
    if not offered or (offered.url and not offered.form) or "approval_id" not in waiting.data:
        return False
    approval = await asyncio.to_thread(runtime.services.approvals.get, waiting.data["approval_id"])
    if not approval.self_approval:
        return False
    if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
        form = types.ElicitRequestFormParams(message=_question(approval), requested_schema=_FORM)
        return types.InputRequiredResult(
            input_requests={_PREFIX + approval.id: types.ElicitRequest(params=form)}
        )
    if not ctx.session.can_send_request:
        return False
    answer = await ctx.session.elicit_form(_question(approval), _FORM, ctx.request_id)
    await asyncio.to_thread(_decide, runtime, caller, approval.id, answer)
    return True
