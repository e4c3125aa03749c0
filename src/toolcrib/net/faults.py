"""How a request fails. Messages name the origin alone, since a query may hold a credential."""

from toolcrib.core.addresses import AddressKind
from toolcrib.core.errors import CallError

BROKEN = "sent a reply that was cut off or cannot be decoded"
MAY_HAVE_ACTED = " The request may have taken effect, so it was not retried. Check before you repeat it."


class Fault(Exception):
    """An exchange that gave no whole reply. The text reads on from the origin."""

    def __init__(self, reason: str, *, sent: bool = True, passing: bool = True, stale: bool = False) -> None:
        super().__init__(reason)
        self.sent = sent  # the server may have seen the request
        self.passing = passing  # another attempt may go better
        self.stale = stale  # it went over a kept connection, which the server may have closed before


def refusal(origin: str, kind: AddressKind | None) -> CallError:
    if kind == "private":
        return CallError(
            f"{origin} has a private or loopback address. To allow it, the workspace's owner must list this "
            "origin as the toolkit's base_url or in allowed_domains, or import with --allow-private.",
            "address_refused",
        )
    message = f"{origin} has a link-local, multicast or cloud metadata address, which is always blocked."
    return CallError(message, "address_refused")


def too_large(origin: str, limit: int) -> CallError:
    return CallError(
        f"The reply from {origin} is larger than {limit:,} bytes. Ask for less, or raise max_reply_bytes.",
        "reply_too_large",
    )
