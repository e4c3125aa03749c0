"""Sends one request of a tool, and reads its reply as the tool's author meant it."""

import re

from toolcrib.capacity.memory import free_later
from toolcrib.capacity.threads import SMALL_BYTES, heavy
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.remedies import CredentialError, connecting
from toolcrib.core.tool import Tool
from toolcrib.shaping.exchanges import upstream_failure
from toolcrib.shaping.reply import read_with_gap
from toolcrib.shaping.reply_headers import is_about_pages, telling_headers
from toolcrib.sources.base import Output
from toolcrib.sources.execution import Execution

STILL_OPEN = (
    "The stream was still open when the call had to end, so the result has only what arrived until then."
)
_NAMES_SCOPE = re.compile(rb"(?i)(?:missing|insufficient)_scope")
_MAY_MEAN_SCOPE = re.compile(rb"(?i)scope|not accessible by|ErrorAccessDenied|INVALID_PERMISSIONS")


async def ask(execution: Execution, request: Request) -> Output:
    tool = execution.tool
    try:
        reply = await execution.send(request, repeatable=tool.read_only or None, keeps_partial=True)
    except CallError as error:
        return Output(failure=error)
    if len(reply.body) > SMALL_BYTES:
        output = await heavy(_read, tool, reply)
        free_later(output.failure.data if output.failure else output.value)
        return output
    output = await heavy(_read, tool, reply) if tool.fails_when or tool.error_from else _read(tool, reply)
    execution.small_value = output.value
    if output.failure and tool.scopes and _lacks_scope(reply):
        output.failure = _with_scopes(execution, output.failure)
    return output


def _lacks_scope(reply: Reply) -> bool:
    said = reply.headers.get("www-authenticate", "").encode() + reply.body[:4096]
    return bool(_NAMES_SCOPE.search(said) or (reply.status == 403 and _MAY_MEAN_SCOPE.search(said)))


def _with_scopes(execution: Execution, failure: CallError) -> CallError:
    principal, toolkit = execution.call.principal, execution.toolkit
    user_id = principal.user_id if toolkit.per_user else None
    fault = f"{str(failure).rstrip('.')}. This tool needs the scope {' and '.join(execution.tool.scopes)}."
    remedy = connecting("again", toolkit.slug, user_id, " --key" * (not toolkit.uses_oauth))
    return CallError(CredentialError(fault, remedy).at(principal), failure.code, failure.data)


def _read(tool: Tool, reply: Reply) -> Output:
    if not reply.ok:
        # A template that looks at the status decides what the model sees of an error.
        with_body = not tool.template or "status_code" not in tool.template
        failure = upstream_failure(reply, with_body=with_body, error_from=tool.error_from)
        return Output(reply=reply, failure=failure, headers=telling_headers(reply, None))
    value, gap = read_with_gap(reply)
    headers = telling_headers(reply, value)
    if tool.fails_when:
        from toolcrib.shaping.failures import failure_in

        if reported := failure_in(value, reply.status, tool.fails_when, tool.error_from):
            return Output(reply=reply, failure=reported, headers=headers)
    if headers and tool.is_shaped:
        headers = {name: text for name, text in headers.items() if is_about_pages(name)}
    incomplete = STILL_OPEN if reply.is_partial else None
    return Output(value=value, reply=reply, headers=headers, gap=gap, incomplete=incomplete)
