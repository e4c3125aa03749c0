"""A trigger: frozen data that says how to find out about something that happens in a service."""

from typing import Any, Literal

from msgspec import Struct

from toolcrib.core.tool import DEFAULT_TOOLKIT, Json

# Toolcrib's own events. No slug holds a dot, so no trigger of a toolkit can take one of these names.
BUILT_IN_TRIGGERS = {
    "approval.waiting": "A call waits for a person's approval.",
    "approval.approved": "A person approved a call.",
    "approval.denied": "A person denied a call.",
    "account.expired": "A connected account stopped working, and its user must connect again.",
}


class Verification(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A way to know a webhook's sender that a file spells out."""

    type: Literal["hmac", "token"] = "hmac"
    header: str | None = None
    field: str | None = None  # JMESPath to a token in the body or the query
    prefix: str = ""
    digest: str = "sha256"
    encoding: Literal["hex", "base64"] = "hex"
    key: Literal["text", "base64", "hex"] = "text"
    signed: str = "{body}"
    timestamp: str | None = None  # a header


class HookCall(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A call that registers a webhook at the service, or removes it."""

    tool: str
    arguments: Json = {}
    id: str | None = None
    secret: str | None = None


class Webhook(Struct, frozen=True, kw_only=True, omit_defaults=True):
    verify: str | Verification
    secret: str | None = None
    items: str | None = None
    id: str | None = None
    challenge: str | None = None
    echo_header: str | None = None
    register: HookCall | None = None
    remove: HookCall | None = None


class Poll(Struct, frozen=True, kw_only=True, omit_defaults=True):
    tool: str
    arguments: Json = {}
    every: float = 300.0  # seconds
    items: str | None = None
    id: str = "id"
    changed: str | None = None
    cursor: str | None = None
    next_page: str | None = None
    newest_first: bool = False
    max_pages: int = 100


class Trigger(Struct, frozen=True, kw_only=True, omit_defaults=True):
    slug: str
    name: str = ""
    description: str = ""
    toolkit: str = DEFAULT_TOOLKIT
    input_parameters: Json = {}
    webhook: Webhook | None = None
    poll: Poll | None = None
    when: str | None = None
    mapping: str | Json | None = None
    redact: tuple[str, ...] = ()
    sample: Any = None
    sample_headers: dict[str, str] = {}
    args_fixture: Json | None = None

    @property
    def kind(self) -> Literal["webhook", "poll"]:
        return "poll" if self.poll else "webhook"

    @property
    def calls(self) -> dict[str, HookCall | Poll]:
        """The calls that it makes, by the key that names each."""
        hook = self.webhook
        named = {"poll": self.poll, "register": hook and hook.register, "remove": hook and hook.remove}
        return {key: call for key, call in named.items() if call}

    @property
    def payload_schema(self) -> Json:
        """The JSON Schema of an event's `data`."""
        names = self.mapping if isinstance(self.mapping, dict) else ()
        return {"type": "object", "properties": {name: {} for name in names}}
