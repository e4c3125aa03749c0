"""Asks the user to approve their own call, where the agent allows that and the client can ask."""

import asyncio
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from toolcrib.app.app import App
from toolcrib.core.call import Result
from toolcrib.core.principal import Principal
from toolcrib.core.records import Approval

Context = ServerRequestContext[Any, Any]

_PREFIX = "approve:"
_PAUSED = "paused:"
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Run this call"}},
}


def _decide(app: App, principal: Principal, id: str, answer: types.ElicitResult) -> None:
    if answer.action != "cancel":
        agrees = answer.action == "accept" and (answer.content or {}).get("approve", True) is True
        app.approvals.decide_own(principal, id, approve=agrees)


async def take_answers(app: App, principal: Principal, params: types.CallToolRequestParams) -> set[str]:
    """Since 2026-07-28 an answer comes with a repeat of the call. Gives the ids that were answered."""
    answers = {
        key.removeprefix(_PREFIX): answer
        for key, answer in (params.input_responses or {}).items()
        if key.startswith(_PREFIX) and isinstance(answer, types.ElicitResult)
    }
    for id, answer in answers.items():
        await asyncio.to_thread(_decide, app, principal, id, answer)
    return set(answers)


def as_repeated(params: types.CallToolRequestParams) -> types.CallToolRequestParams:
    """The client repeats its first request, but code that was paused must go on from where it was."""
    if not (params.request_state or "").startswith(_PAUSED):
        return params
    return params.model_copy(
        update={"arguments": {"resume": (params.request_state or "").removeprefix(_PAUSED)}}
    )


def _question(approval: Approval) -> str:
    return f"Approve this call of {approval.tool}?\n{approval.arguments}"


async def ask(
    ctx: Context, app: App, principal: Principal, waiting: Result
) -> types.InputRequiredResult | bool:
    """The question to return, or whether an answer has been had."""
    offered = ctx.session.client_capabilities and ctx.session.client_capabilities.elicitation
    if not offered or (offered.url and not offered.form) or "approval_id" not in waiting.data:
        return False
    if not (approval := await asyncio.to_thread(app.approvals.own, principal, waiting.data["approval_id"])):
        return False
    if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
        form = types.ElicitRequestFormParams(message=_question(approval), requested_schema=_FORM)
        return types.InputRequiredResult(
            input_requests={_PREFIX + approval.id: types.ElicitRequest(params=form)},
            request_state=_PAUSED + waiting.resuming["resume"] if waiting.resuming else None,
        )
    if not ctx.session.can_send_request:
        return False
    answer = await ctx.session.elicit_form(_question(approval), _FORM, ctx.request_id)
    await asyncio.to_thread(_decide, app, principal, approval.id, answer)
    return True
