"""approve: a call that needs a person's consent runs once for each consent, and only exactly as they saw it."""

import asyncio
import hashlib
import logging
import os
import time

import msgspec

from toolcrib.capacity.threads import heavy_if
from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.agent import Agent
from toolcrib.core.errors import CallError
from toolcrib.core.http import Request
from toolcrib.core.large_json import encode_json, encode_sorted
from toolcrib.core.masking import Masker
from toolcrib.core.records import Approval
from toolcrib.core.tool import Json
from toolcrib.net.client import HttpClient
from toolcrib.people.principals import Principals
from toolcrib.policy.calls import needs_approval
from toolcrib.policy.records import SELF
from toolcrib.sources.execution import Execution
from toolcrib.store.approvals import Approvals

logger = logging.getLogger("toolcrib")

WEBHOOK_SECONDS = 3.0


def _fingerprint(execution: Execution, agent: Agent, sent: Json | Request) -> str:
    call, tool, brought = execution.call, execution.tool, execution.call.brought
    # Content that no sync has numbered has no version to stand for it.
    runs = (tool.api, tool.mcp or tool.spec, execution.toolkit.files)
    credential = (brought.auth_params, brought.connection_data) if brought else (None, None)
    who = (agent.id, call.principal.user_id, execution.account_id, *credential)
    what = (tool.slug, tool.owner, tool.version, runs, sent)
    return hashlib.sha256(encode_json([list(what), who], encode_sorted)).hexdigest()


async def _announce(http: HttpClient, webhook: str, approval: Approval) -> None:
    """The body holds no arguments: those are for whoever may approve."""
    url, who = os.path.expandvars(webhook), approval.user_id or approval.agent
    fields = {name: value for name, value in msgspec.structs.asdict(approval).items() if name != "arguments"}
    text = f"A call of {approval.tool} waits for approval: toolcrib approvals approve {approval.id}"
    body = msgspec.json.encode({"event": "approval.waiting", "text": text, "for": who, "approval": fields})
    try:
        reply = await http.send(
            Request("POST", url, {"Content-Type": "application/json"}, body),
            AddressRule((origin_of(url),), (origin_of(url),)),
            deadline=time.monotonic() + WEBHOOK_SECONDS,
            masker=Masker([url]),
        )
        if not reply.ok:
            logger.warning("The approval_webhook answered %s.", reply.status)
    except ValueError:
        logger.warning("The approval_webhook is not a URL, or names a variable that is not set.")
    except CallError as error:
        logger.warning("The approval_webhook could not be told. %s", error)


class ApprovalStep:
    def __init__(self, approvals: Approvals, principals: Principals, http: HttpClient) -> None:
        self._approvals, self._principals, self._http = approvals, principals, http

    async def approve(
        self, execution: Execution, agent: Agent, arguments: Json, proxied: Request | None
    ) -> str | None:
        """Who approved the call, if it needed that."""
        call, tool, catalog = execution.call, execution.tool, execution.catalog
        is_replayed = call.replay and call.replay.replaying
        if is_replayed or not needs_approval(agent, tool, execution.toolkit, is_proxy=proxied is not None):
            return None
        shown, fingerprint = await heavy_if(
            execution.has_large_arguments or proxied,
            lambda: (
                encode_json(execution.masker.data(arguments)),
                _fingerprint(execution, agent, proxied or arguments),
            ),
        )
        asked = Approval(
            tool=f"{tool.slug} ({execution.toolkit.slug})" if proxied else tool.slug,
            version=tool.version or None,
            agent=agent.id,
            user_id=call.principal.user_id,
            account_id=execution.account_id,
            arguments=shown.decode(),
            self_approval=agent.self_approval,
        )

        def stands(approval: Approval) -> bool:
            """Whoever approved it could do so today."""
            if approval.decider in (None, SELF):
                return approval.decider is None or agent.self_approval
            decider = self._principals.decider(approval.decider or "", catalog)
            return decider is not None and decider.approver

        seconds = catalog.settings.approval_minutes * 60
        approval, is_new = await asyncio.to_thread(
            self._approvals.present, fingerprint, asked, seconds, stands
        )
        if approval.status == "used":
            return approval.decided_by
        data = {"approval_id": approval.id, "status": approval.status}
        if approval.status == "denied":
            raise CallError(
                f"A person refused this call of {tool.slug}. Do not repeat it.", "forbidden", data
            )
        if is_new and (webhook := catalog.settings.approval_webhook):
            await _announce(self._http, webhook, approval)
        raise CallError(
            f"{tool.slug} has not run: it waits for a person's approval ({approval.id}). Tell the user so. "
            "Once it is approved, repeat this call with the same arguments.",
            "approval_required",
            data,
        )
