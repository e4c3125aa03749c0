"""Tells the setting `approval_webhook` of each waiting call and each decision. It is tried once."""

import asyncio
import logging
import os
import time

import msgspec

from toolcrib.core.errors import CallError, StoreError
from toolcrib.core.records import Approval
from toolcrib.credentials.vault import Vault
from toolcrib.net.client import HttpClient
from toolcrib.net.webhooks import send_webhook, webhook_secret
from toolcrib.policy.approvals import approval_event, private_to
from toolcrib.store.approvals import Approvals

logger = logging.getLogger("toolcrib")

WEBHOOK_SECONDS = 3.0


def _body(approval: Approval) -> bytes:
    event = approval_event(approval)
    text = {
        "pending": f"waits for approval: toolcrib approvals approve {approval.id}",
        "approved": f"was approved by {approval.decided_by}.",
        "denied": f"was denied by {approval.decided_by}. {approval.reason or ''}".strip(),
    }[approval.status]
    whose = approval.user_id or approval.agent
    return msgspec.json.encode(
        {
            "event": event.trigger,
            "text": f"A call of {approval.tool} {text}",
            "for": whose,
            "approval": event.data,
        }
    )


class ApprovalWebhook:
    def __init__(self, approvals: Approvals, vault: Vault) -> None:
        self._approvals, self._vault = approvals, vault

    def secret(self) -> str:
        """Every server derives the same one, so it is stored nowhere. It blocks."""
        return webhook_secret(
            bytes.fromhex(self._vault.sign(self._approvals.webhook_salt().encode(), "approval webhook"))
        )

    async def tell(self, http: HttpClient, webhook: str, approval: Approval) -> None:
        if private_to(approval):
            return
        url, id = os.path.expandvars(webhook), f"{approval.id}_{approval.status}_{time.time_ns():x}"
        try:
            secret = await asyncio.to_thread(self.secret)
        except StoreError as error:
            secret = None
            logger.warning("The message to the approval_webhook is not signed. %s", error)
        try:
            status = await send_webhook(
                http, url, id, _body(approval), secret, seconds=WEBHOOK_SECONDS, allow_private=True
            )
            if not 200 <= status < 300:
                logger.warning("The approval_webhook answered %s.", status)
        except ValueError:
            logger.warning("The approval_webhook is not a URL, or names a variable that is not set.")
        except CallError as error:
            logger.warning("The message to the approval_webhook could not be sent. %s", error)
