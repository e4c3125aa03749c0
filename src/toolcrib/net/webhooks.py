"""Messages to a URL that the owner named, signed as Standard Webhooks."""

from base64 import b64encode
from datetime import UTC, datetime

from toolcrib.core.http import Request
from toolcrib.core.media import JSON


def webhook_secret(key: bytes) -> str:
    return f"whsec_{b64encode(key).decode()}"


def webhook_request(url: str, id: str, body: bytes, secret: str | None) -> Request:
    from standardwebhooks import Webhook

    now = datetime.now(UTC)
    headers = {"Content-Type": JSON, "webhook-id": id, "webhook-timestamp": str(int(now.timestamp()))}
    signed = {"webhook-signature": Webhook(secret).sign(id, now, body.decode())} if secret else {}
    return Request("POST", url, headers | signed, body)
