"""Messages to a URL that someone subscribed, signed as Standard Webhooks."""

import hmac
import time
from base64 import b64decode, b64encode

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.http import Request
from toolcrib.core.masking import Masker
from toolcrib.core.media import JSON
from toolcrib.net.client import HttpClient

_PREFIX = "whsec_"
_MOST_REPLY_BYTES = 1024 * 1024


def webhook_secret(key: bytes) -> str:
    return f"{_PREFIX}{b64encode(key).decode()}"


def _headers(id: str, body: bytes, secret: str | None, for_composio: bool) -> dict[str, str]:
    now = str(int(time.time()))
    headers = {"Content-Type": JSON, "webhook-id": id, "webhook-timestamp": now}
    if not secret:
        return headers
    # The standard's key is what the secret encodes, and Composio's is its text. A receiver accepts any that fits.
    keys = [b64decode(secret.removeprefix(_PREFIX)), *[secret.encode()] * for_composio]
    digests = (hmac.digest(key, f"{id}.{now}.".encode() + body, "sha256") for key in keys)
    return headers | {"webhook-signature": " ".join(f"v1,{b64encode(each).decode()}" for each in digests)}


async def send_webhook(
    http: HttpClient,
    url: str,
    id: str,
    body: bytes,
    secret: str | None,
    *,
    seconds: float,
    allow_private: bool,
    for_composio: bool = False,
) -> int:
    """The reply's status. A redirect is not followed, since most would turn the message into a GET."""
    origins = (origin_of(url),)
    reply = await http.send(
        Request("POST", url, _headers(id, body, secret, for_composio), body),
        AddressRule(origins, origins if allow_private else ()),
        deadline=time.monotonic() + seconds,
        masker=Masker([url]),
        max_bytes=_MOST_REPLY_BYTES,
        follows_redirects=False,
    )
    return reply.status
