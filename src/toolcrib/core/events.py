"""What the store keeps of triggers: those that are enabled, their events, and where the events go."""

import re
from typing import Any, Literal

from msgspec import Struct

from toolcrib.core.errors import UsageError
from toolcrib.core.tool import Json
from toolcrib.core.wildcards import matches

HOOKS_PATH = "/hooks/"
MAX_WEBHOOK_BYTES = 5 * 1024 * 1024
MAX_EVENT_BYTES = 256 * 1024
EVENT_ID = re.compile(r"evt_[0-9a-f]{24}")
NOW = "now"  # in place of an id: only what happens from here on

DeliveryStatus = Literal["pending", "delivered", "failed"]


def event_id(position: int, salt: str = "0" * 12) -> str:
    """It holds the event's place in the order, so a reader can resume from one that has been deleted since."""
    return f"evt_{position:012x}{salt}"


def position_of(id: str) -> int:
    if not EVENT_ID.fullmatch(id):
        raise UsageError(f"{id[:80]!r} is not an event id. An event id looks like {event_id(1)}.")
    return int(id[4:16], 16)


class Event(Struct, frozen=True, kw_only=True):
    id: str = ""
    trigger: str
    user_id: str | None = None  # None is the organization
    at: float = 0.0
    data: Json = {}
    toolkit: str | None = None
    trigger_id: str | None = None  # of the enabled trigger
    arguments: Json = {}  # with which that was enabled
    account_id: str | None = None
    agent: str | None = None  # of an approval: whose call it is
    private_to: str | None = None  # the person whose own toolkit or agent it comes from
    error: str | None = None  # `when` or `mapping` failed, and `data` holds what they were given

    @property
    def is_approval(self) -> bool:
        return self.trigger.startswith("approval.")

    def to_dict(self) -> Json:
        names = ("id", "trigger", "user_id", "at", "data", "toolkit", "trigger_id", "arguments", "account_id")
        return {name: getattr(self, name) for name in names} | ({"error": self.error} if self.error else {})


class EnabledTrigger(Struct, frozen=True, kw_only=True):
    """A trigger that someone turned on. Disabling keeps the record, and with it the webhook's path."""

    id: str
    trigger: str
    toolkit: str
    kind: Literal["webhook", "poll"]
    user_id: str | None = None
    account_id: str | None = None
    arguments: Json = {}
    agent: str | None = None  # that enabled it, and with which it stops
    member: str | None = None  # who enabled it in the portal
    privileged: bool = False  # whoever enabled it could use the organization's secrets
    enabled: bool = True
    is_withdrawn: bool = False  # a person disabled it, so no agent may enable it again
    path: str | None = None
    url: str | None = None  # as the service was told
    hook_id: Any = None  # what the service calls the hook, while it is registered
    created_at: float = 0.0
    updated_at: float = 0.0
    next_poll_at: float | None = None
    polled_at: float | None = None
    failures: int = 0  # polls in a row
    error: str | None = None  # of the last poll or request, or why it was disabled
    paused: str | None = None  # why it hears nothing today, although it is enabled. It is not stored.
    secret: str | None = None  # given once, where someone must enter it at the service. Likewise.

    @property
    def status(self) -> str:
        return (
            "disabled" if not self.enabled else "paused" if self.paused else "failing" if self.error else "ok"
        )


class Subscription(Struct, frozen=True, kw_only=True):
    id: str
    url: str
    triggers: tuple[str, ...] = ()  # slugs, with wildcards; none is all
    user_id: str | None = None  # only this user's events
    types: tuple[str, ...] = ()  # Composio's names for kinds of event, where its SDK made this
    allow_private: bool = False
    made_by: str | None = None  # `key:ID` or `person:NAME`. It stops when they could not make it any more.
    is_users: bool = False  # its user made it, so it gets what is private to them
    hears_approvals: bool = False
    enabled: bool = True
    reason: str | None = None  # why it was paused
    created_at: float = 0.0
    updated_at: float = 0.0
    secret: str | None = None  # given once, when it is made or replaced

    def wants(self, event: Event) -> bool:
        return (
            self.user_id in (None, event.user_id)
            and (event.private_to is None or (self.is_users and event.private_to == self.user_id))
            and (self.hears_approvals or not event.is_approval)
            and (not self.triggers or matches(self.triggers, event.trigger))
            and (not self.types or composio_type(event.trigger) in self.types)
        )


class DeliveryAttempt(Struct, frozen=True):
    at: float
    duration_ms: float
    status: int | None = None
    error: str | None = None


class Delivery(Struct, frozen=True, kw_only=True):
    subscription_id: str
    event_id: str
    status: DeliveryStatus
    next_attempt_at: float | None = None
    attempts: tuple[DeliveryAttempt, ...] = ()


def composio_type(trigger: str) -> str:
    """Composio's verifier reads only types that start with its name."""
    if trigger == "account.expired":
        return "composio.connected_account.expired"
    return f"composio.{trigger}" if "." in trigger else "composio.trigger.message"
