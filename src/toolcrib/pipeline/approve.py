"""approve: a call that needs a person's consent runs once for each consent, and only exactly as they saw it."""

import asyncio
import hashlib
import unicodedata
from contextlib import suppress
from functools import partial

from toolcrib.capacity.threads import heavy
from toolcrib.core.approval_rules import ApprovalRule
from toolcrib.core.errors import CallError
from toolcrib.core.fixed import wire_names
from toolcrib.core.http import Request
from toolcrib.core.large_json import encode_json, encode_sorted
from toolcrib.core.records import Approval
from toolcrib.core.tool import Json, Tool
from toolcrib.net.client import HttpClient
from toolcrib.people.principals import Principals
from toolcrib.pipeline.approval_webhook import ApprovalWebhook
from toolcrib.pipeline.run import shown_requests
from toolcrib.policy.approvals import approvers_of, awaited, unmet, votes_of
from toolcrib.shaping.conditions import holds, keys_read
from toolcrib.sources.base import Source
from toolcrib.sources.execution import Execution
from toolcrib.store.approvals import Approvals

Applying = dict[ApprovalRule, str]  # each with what the approver is told of it


def _is_met(when: str, arguments: Json) -> bool:
    """Pasted text can have split accents and no-break spaces, which look the same as what a model sends."""
    if holds(when, arguments):
        return True
    plain = when if when.isascii() else unicodedata.normalize("NFC", when).replace("\xa0", " ")
    return plain != when and holds(plain, arguments)


def _applying(rules: tuple[ApprovalRule, ...], tool: Tool, arguments: Json) -> Applying:
    """A condition that cannot be evaluated counts as met."""
    applying = {}
    for rule in rules:
        try:
            if rule.when and (tool.successors or tool.lookalikes):
                _need_todays_arguments(rule.when, tool)
            if not rule.when or _is_met(rule.when, arguments):
                applying[rule] = str(rule)
        except CallError:
            applying[rule] = f"{rule}, which could not be evaluated"
    return applying


def may_need_approval(execution: Execution, arguments: Json) -> bool:
    """Most calls are settled by this, with no thread."""
    rules = execution.rules.of_agent + execution.rules.of_toolkits
    return bool(rules and (execution.has_large_arguments or _applying(rules, execution.tool, arguments)))


def _need_todays_arguments(when: str, tool: Tool) -> None:
    """An earlier version may take the same value under another name."""
    today = {name for each in (*tool.successors, *tool.lookalikes) for name in wire_names(each)}
    if (keys_read(when) & today) - {*wire_names(tool), *tool.fixed, *tool.bound}:
        raise CallError("This version of the tool lacks an argument that the condition uses.")


def _fingerprint(execution: Execution, sent: Json | Request) -> str:
    call, tool, agent, brought = execution.call, execution.tool, execution.agent, execution.call.brought
    # Content that no sync has numbered has no version to stand for it.
    runs = (tool.api, tool.mcp or tool.spec, execution.toolkit.files)
    credential = (brought.auth_params, brought.connection_data) if brought else (None, None)
    who = (agent and agent.id, call.principal.user_id, execution.account_id, *credential)
    what = (tool.slug, tool.owner, tool.version, runs, sent)
    # An account that is connected again keeps its id, and may be for another tenant.
    where = [dict(values)] if (values := execution.account_variables) else []
    return hashlib.sha256(encode_json([list(what), who, *where], encode_sorted)).hexdigest()


def _asked(
    execution: Execution, source: Source, arguments: Json, of_agent: Applying, of_toolkits: Applying
) -> Approval:
    call, tool, agent, requests = execution.call, execution.tool, execution.agent, list[Json]()
    with suppress(CallError):  # the call itself will say why no request can be made of these
        requests = shown_requests(execution, source, arguments)
    shown = execution.redactor.arguments(arguments) if execution.redactor else arguments
    return Approval(
        tool=f"{tool.slug} ({execution.toolkit.slug})" if call.proxy else tool.slug,
        toolkit=execution.toolkit.id,
        version=tool.version or None,
        agent=agent.id if agent else None,
        user_id=call.principal.user_id,
        account_id=execution.account_id,
        arguments=encode_json(execution.masker.data(shown)).decode(),
        requests=tuple(execution.masker.data(requests)),
        self_approval=bool(agent and agent.self_approval and not of_toolkits),
        rules=tuple((of_agent | of_toolkits).values()),
        by_toolkit=bool(of_toolkits),
        approvers=approvers_of(of_agent, of_toolkits),
        log_payloads=execution.logs_payloads,
    )


class ApprovalStep:
    def __init__(
        self, approvals: Approvals, principals: Principals, webhook: ApprovalWebhook, http: HttpClient
    ) -> None:
        self._approvals, self._principals, self._webhook, self._http = approvals, principals, webhook, http

    async def approve(
        self, execution: Execution, source: Source, arguments: Json, proxied: Request | None
    ) -> str | None:
        """Who approved the call, if it needed that."""
        tool, catalog, rules, replay = (
            execution.tool,
            execution.catalog,
            execution.rules,
            execution.call.replay,
        )
        if replay and replay.replaying:
            return None
        of_agent, of_toolkits = await heavy(
            lambda: (
                _applying(rules.of_agent, tool, arguments),
                _applying(rules.of_toolkits, tool, arguments),
            ),
        )
        if not (of_agent or of_toolkits):
            return None
        asked, fingerprint = await heavy(
            lambda: (
                _asked(execution, source, arguments, of_agent, of_toolkits),
                _fingerprint(execution, proxied or arguments),
            )
        )

        def stands(approval: Approval) -> bool:
            """Whoever approved it could do so today."""
            return not unmet(
                approval, votes_of(approval, partial(self._principals.decider, catalog=catalog)), catalog
            )

        seconds = catalog.settings.approval_minutes * 60
        approval, is_new = await asyncio.to_thread(
            self._approvals.present, fingerprint, asked, seconds, stands, execution.as_parent.log_id
        )
        if approval.status == "used":
            return approval.decided_by
        data = {"approval_id": approval.id, "status": approval.status}
        if approval.status == "denied":
            why = f" Their reason: {approval.reason}" if approval.reason else ""
            data |= {"reason": approval.reason} if approval.reason else {}
            raise CallError(
                f"A person denied this call of {tool.slug}. Do not repeat it.{why}", "forbidden", data
            )
        if is_new and (webhook := catalog.settings.approval_webhook):
            await self._webhook.tell(self._http, webhook, approval)
        whose = (
            f"the approval of {awaited(approval.approvers)}"
            if any(approval.approvers)
            else "a person's approval"
        )
        raise CallError(
            f"{tool.slug} has not run: it waits for {whose} ({approval.id}). Tell the user so. "
            "Once it is approved, repeat this call with the same arguments.",
            "approval_required",
            data,
        )
