"""Knowing a webhook's sender, from the raw bytes. It is pure."""

import binascii
import hmac
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from toolcrib.core.trigger import Verification, Webhook
from toolcrib.events.payloads import form_fields, is_form

TOLERANCE_SECONDS = 300

_PRESETS = {
    "github": Verification(header="X-Hub-Signature-256", prefix="sha256="),
    "slack": Verification(
        header="X-Slack-Signature",
        prefix="v0=",
        signed="v0:{timestamp}:{body}",
        timestamp="X-Slack-Request-Timestamp",
    ),
    "stripe": Verification(header="Stripe-Signature", prefix="v1=", signed="{timestamp}.{body}"),
    "standard-webhooks": Verification(
        header="webhook-signature",
        prefix="v1,",
        encoding="base64",
        key="base64",
        signed="{header.webhook-id}.{timestamp}.{body}",
        timestamp="webhook-timestamp",
    ),
    "bearer": Verification(type="token", header="Authorization", prefix="Bearer "),
}
# These send several signatures while a secret is being replaced.
_SEPARATORS = {"stripe": ",", "standard-webhooks": " "}
_ID_HEADERS = {"github": "x-github-delivery", "standard-webhooks": "webhook-id"}
_ID_FIELDS = {"slack": "event_id", "stripe": "id"}


class UnverifiedError(Exception):
    """The sender may be told its message."""


class Incoming(Struct, frozen=True):
    method: str
    url: str
    headers: dict[str, str]  # names in lower case
    query: dict[str, str]
    body: bytes

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "")


def way_of(webhook: Webhook) -> Verification | None:
    return _PRESETS.get(webhook.verify) if isinstance(webhook.verify, str) else webhook.verify


def key_of(way: Verification, secret: str) -> bytes:
    """Raises ValueError where the secret is not written as `key` says."""
    if way.key == "text":
        return secret.encode()
    text = secret.removeprefix("whsec_")
    try:
        return (
            bytes.fromhex(text)
            if way.key == "hex"
            else b64decode(text + "=" * (-len(text) % 4), validate=True)
        )
    except (ValueError, binascii.Error):
        raise ValueError(f"its secret is not {way.key}") from None


def _seconds(timestamp: str) -> float:
    if re.fullmatch(r"[0-9]{1,16}(\.[0-9]{1,9})?", timestamp):
        return float(timestamp) / (1000 if float(timestamp) > 1e11 else 1)
    try:
        moment = datetime.fromisoformat(timestamp)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        raise UnverifiedError("The timestamp is missing, or cannot be read.") from None


def _signed(way: Verification, request: Incoming, timestamp: str) -> bytes:
    def part(name: str) -> bytes:
        if name == "body":
            return request.body
        if name == "form":
            if request.body and not is_form(request.body, request.media_type):  # nothing would cover it
                raise UnverifiedError("The signature covers a form, but the body is not a form.")
            try:
                fields = sorted(form_fields(request.body.decode(errors="replace")))
            except ValueError:
                raise UnverifiedError("The form has too many fields.") from None
            return "".join(name + value for name, value in fields).encode()
        known = {"timestamp": timestamp, "method": request.method, "url": request.url}
        return known.get(name, request.headers.get(name.removeprefix("header.").lower(), "")).encode(
            "latin-1", "replace"
        )

    pieces = re.split(r"\{([^{}]*)\}", way.signed)
    return b"".join(part(piece) if index % 2 else piece.encode() for index, piece in enumerate(pieces))


def verify(
    webhook: Webhook, request: Incoming, secret: str, now: float, token_at: Callable[[str], Any]
) -> str | None:
    """Gives the signature, if there is one. `token_at` evaluates JMESPath over the request."""
    if (way := way_of(webhook)) is None:
        return None
    if way.field:
        given = token if isinstance(token := token_at(way.field), str) else ""
    elif (given := request.headers.get((way.header or "").lower(), "").strip()) == "":
        raise UnverifiedError(f"The header {way.header} is missing.")
    separator = _SEPARATORS.get(webhook.verify) if isinstance(webhook.verify, str) else None
    parts = [part.strip() for part in given.split(separator)] if separator else [given]
    timestamp = request.headers.get((way.timestamp or "").lower(), "")
    if webhook.verify == "stripe":
        timestamp = next((part[2:] for part in parts if part.startswith("t=")), "")
    offered = [part[len(way.prefix) :] for part in parts if part.lower().startswith(way.prefix.lower())]
    if way.type == "token":
        expected = secret
    else:
        digest = hmac.digest(key_of(way, secret), _signed(way, request, timestamp), way.digest)
        expected = digest.hex() if way.encoding == "hex" else b64encode(digest).decode()
        offered = [each.lower() for each in offered] if way.encoding == "hex" else offered
    encoding = "utf-8" if way.field else "latin-1"  # which gives back a header's own bytes
    if not any(hmac.compare_digest(each.encode(encoding, "replace"), expected.encode()) for each in offered):
        raise UnverifiedError(f"The {'token' if way.type == 'token' else 'signature'} is wrong.")
    if (way.timestamp or webhook.verify == "stripe") and abs(now - _seconds(timestamp)) > TOLERANCE_SECONDS:
        raise UnverifiedError("The timestamp is more than five minutes away from the server's clock.")
    return None if way.type == "token" else expected


def delivery_id(webhook: Webhook, request: Incoming, body: Any, signature: str | None) -> Any:
    """What is the same when the sender repeats this request, if anything is."""
    name = webhook.verify if isinstance(webhook.verify, str) else ""
    in_body = body.get(_ID_FIELDS.get(name)) if isinstance(body, dict) else None
    in_header = request.headers.get(_ID_HEADERS.get(name, ""))
    return in_header or in_body or signature or request.headers.get("idempotency-key")
