"""approve: a call that needs a person's consent runs once for each consent, and only exactly as they saw it."""

import asyncio
import hashlib
import logging
import os
import time
from typing import TYPE_CHECKING

import msgspec

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.agent import Agent, matches
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, Request
from toolcrib.core.masking import Masker
from toolcrib.core.tool import PROXY
from toolcrib.pipeline.flight import Flight

if TYPE_CHECKING:
    from toolcrib.core.records import Approval

logger = logging.getLogger("toolcrib")

WEBHOOK_SECONDS = 3.0


def _is_needed(flight: Flight, agent: Agent, proxied: Request | None) -> bool:
    if proxied is None:
        return agent.needs_approval(flight.tool)
    # A raw request could stand in for a guarded tool, in more spellings than could be matched.
    guarded = [tool for tool in flight.toolkit.tools if agent.needs_approval(tool)]
    is_alike = any(proxied.method not in SAFE_METHODS or tool.read_only for tool in guarded)
    return is_alike or matches(agent.require_approval, PROXY)


def _fingerprint(flight: Flight, agent: Agent, proxied: Request | None) -> str:
    call, tool = flight.call, flight.tool
    # Content that no sync has numbered has no version to stand for it.
    runs = (tool.api, tool.mcp, flight.toolkit.files)
    what = (tool.slug, tool.owner, tool.version, runs, proxied or flight.arguments)
    who = (agent.id, call.user_id, flight.account_id, call.custom_auth_params, call.custom_connection_data)
    return hashlib.sha256(msgspec.json.encode((what, who), order="sorted")).hexdigest()


async def _announce(flight: Flight, webhook: str, approval: "Approval") -> None:
    """The body holds no arguments: those are for whoever may approve."""
    url, who = os.path.expandvars(webhook), approval.user_id or approval.agent
    fields = {name: value for name, value in msgspec.structs.asdict(approval).items() if name != "arguments"}
    text = f"A call of {approval.tool} waits for approval: toolcrib approvals approve {approval.id}"
    body = msgspec.json.encode({"event": "approval.waiting", "text": text, "for": who, "approval": fields})
    try:
        reply = await flight.services.http.send(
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


async def approve(flight: Flight, agent: Agent, proxied: Request | None) -> None:
    replay = flight.call.replay
    if not _is_needed(flight, agent, proxied) or (replay and replay.replaying):
        return
    from toolcrib.core.records import Approval

    settings, slug = flight.catalog.settings, flight.tool.slug
    asked = Approval(
        tool=f"{slug} ({flight.toolkit.slug})" if proxied else slug,
        version=flight.tool.version or None,
        agent=agent.id,
        user_id=flight.call.user_id,
        account_id=flight.account_id,
        arguments=msgspec.json.encode(flight.masker.data(flight.arguments)).decode(),
        self_approval=agent.self_approval,
    )
    fingerprint = _fingerprint(flight, agent, proxied)
    approval, is_new = await asyncio.to_thread(
        lambda: flight.services.approvals.present(fingerprint, asked, settings.approval_minutes * 60)
    )
    if approval.status == "used":
        flight.approved_by = approval.decided_by
        return
    data = {"approval_id": approval.id, "status": approval.status}
    if approval.status == "denied":
        raise CallError(f"A person refused this call of {slug}. Do not repeat it.", "forbidden", data)
    if is_new and settings.approval_webhook:
        await _announce(flight, settings.approval_webhook, approval)
    raise CallError(
        f"{slug} has not run: it waits for a person's approval ({approval.id}). Tell the user so. "
        "Once it is approved, repeat this call with the same arguments.",
        "approval_required",
        data,
    )
