"""The keys of a trigger. None is required here, since a trigger that extends another gives only what differs."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, JsonValue, Tag

from toolcrib.core.http import FIELD_NAME
from toolcrib.core.keys import FileKeys, Text, Texts, as_map, key
from toolcrib.core.redaction import checked_path
from toolcrib.workspace.credential_keys import Expression

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_INTERVAL = re.compile(r"(\d{1,8}(?:\.\d+)?) *(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|)")
_SIGNED_PARTS = ("body", "timestamp", "method", "url", "form")


def interval(value: str | float) -> float:
    """`30s`, `5m`, `1h` or `1d`, in seconds."""
    found = _INTERVAL.fullmatch(str(value).strip().lower())
    seconds = float(found[1]) * _UNITS[found[2][:1] or "s"] if found else 0
    if not 1 <= seconds <= 31 * 86400:
        raise ValueError("expected a time between 1s and 31d, such as 30s, 5m or 1h")
    return seconds


def _interval(value: str) -> str:
    interval(value)
    return value


def _header(value: str) -> str:
    if not FIELD_NAME.fullmatch(value):
        raise ValueError("expected the name of a header, such as X-Signature")
    return value


def _signed(value: str) -> str:
    names = re.findall(r"\{([^{}]*)\}", value)
    for name in names:
        if name not in _SIGNED_PARTS and not re.fullmatch(r"header\.[\w-]+", name):
            known = ", ".join(f"{{{part}}}" for part in (*_SIGNED_PARTS, "header.NAME"))
            raise ValueError(f"{{{name}}} is not known. Use {known}")
    if "body" not in names and "form" not in names:
        raise ValueError("a signature must cover {body} or {form}, or anyone could change the event")
    return value


Header = Annotated[str, AfterValidator(_header)]
Arguments = Annotated[dict[str, JsonValue], BeforeValidator(as_map)]


class VerifyKeys(FileKeys):
    type: Literal["hmac", "token"] = key(
        "Use `hmac` if the service sends a signature, and `token` if it sends the secret itself.", "hmac"
    )
    header: Header | None = key("The header that holds the signature or the token.")
    field: Expression | None = key("JMESPath to the token, if it is in the body or in `_query`.")
    prefix: Text = key("The text before the signature or token, such as `sha256=`.", "")
    digest: Literal["sha1", "sha256", "sha384", "sha512"] = key("The hash function of the HMAC.", "sha256")
    encoding: Literal["hex", "base64"] = key("The encoding of the signature.", "hex")
    key_: Literal["text", "base64", "hex"] = key("The encoding of the secret.", "text", alias="key")
    signed: Annotated[str, AfterValidator(_signed)] = key(
        "The text that is signed. It can contain {body}, {timestamp}, {method}, {url}, {form} and {header.NAME}.",
        "{body}",
    )
    timestamp: Header | None = key(
        "The header that holds the time of sending. A request with an old timestamp is refused."
    )


Preset = Literal["github", "slack", "stripe", "standard-webhooks", "bearer", "none"]


def _form_of(value: Any) -> str:
    return "<keys>" if isinstance(value, dict | VerifyKeys) else "<name>"


Verify = Annotated[
    Annotated[Preset, Tag("<name>")] | Annotated[VerifyKeys, Tag("<keys>")], Discriminator(_form_of)
]


class RemoveKeys(FileKeys):
    tool: str | None = key("The tool to call. It must be in the trigger's toolkit.")
    arguments: Arguments = key(
        "The tool's arguments. They can use `{{ args.NAME }}`, `{{ url }}` and `{{ hook_id }}`.", {}
    )


class RegisterKeys(FileKeys):
    tool: str | None = key("The tool to call. It must be in the trigger's toolkit.")
    arguments: Arguments = key(
        "The tool's arguments. They can use `{{ args.NAME }}`, `{{ url }}` and `{{ secret }}`.", {}
    )
    id: Expression | None = key("JMESPath to the new webhook's id in the result. Defaults to `id`.")
    secret: Expression | None = key(
        "JMESPath to the signing secret in the result, if the service chooses the secret."
    )


class WebhookKeys(FileKeys):
    verify: Verify | None = key(
        "How to verify the sender: the name of a preset such as `github`, or the settings of an HMAC or a token."
    )
    secret: str | None = key(
        "The name of the stored secret to verify with. By default, each enabled trigger has its own secret."
    )
    items: Expression | None = key("JMESPath to the list of events, if one request carries several.")
    id: Expression | None = key("JMESPath to an event's id. A repeated delivery with the same id is dropped.")
    challenge: Expression | None = key("JMESPath to the text to send back when the service verifies the URL.")
    echo_header: Header | None = key("The header to send back when the service verifies the URL.")
    register_: RegisterKeys | None = key(
        "The call that `enable` makes to register the webhook with the service.", alias="register"
    )
    remove: RemoveKeys | None = key("The call that `disable` makes to remove the webhook from the service.")


class PollKeys(FileKeys):
    tool: str | None = key("The tool to call. It must be read-only, and in the trigger's toolkit.")
    arguments: Arguments = key(
        "The tool's arguments. They can use placeholders such as `{{ args.NAME }}` and `{{ since }}`.", {}
    )
    every: Annotated[Text, AfterValidator(_interval)] = key("The time between polls.", "5m")
    items: Expression | None = key("JMESPath to the list of items. Defaults to the only list in the result.")
    id: Expression = key("JMESPath to an item's id.", "id")
    changed: Expression | bool | None = key(
        "Also emit an item when this JMESPath gives a new value. `true` watches the whole item."
    )
    cursor: Expression | None = key("JMESPath to a value that the next poll gets as `{{ cursor }}`.")
    next_page: Expression | None = key("JMESPath to a value that the next page gets as `{{ page_token }}`.")
    newest_first: bool = key(
        "Whether the list starts with the newest item. "
        "If so, a poll stops at the first page that has nothing new.",
        False,
    )
    max_pages: int = key("The most pages that one poll reads.", 100, ge=1, le=1000)


class TriggerKeys(FileKeys):
    toolkit: str | None = key("The toolkit whose tools, accounts and version the trigger uses.")
    extends: str | None = key(
        "A trigger to inherit from. Maps are merged key by key, and other values are replaced."
    )
    name: Text | None = key("A display name for people.")
    description: Text | None = key("What has happened when the trigger fires.")
    enabled: bool = key("If false, the trigger is hidden. Other triggers can still extend it.", True)
    parameters: JsonValue = key(
        "The arguments that `enable` takes: a list of rows such as `{name: repo}`, or a JSON Schema."
    )
    webhook: WebhookKeys | None = key("Get events by webhook: the service sends each event to Toolcrib.")
    poll: PollKeys | None = key(
        "Get events by polling: Toolcrib calls a tool at intervals, and emits the items that are new."
    )
    when: Expression | None = key("A JMESPath condition. Only payloads that meet it become events.")
    mapping: JsonValue = key("A JMESPath expression, or a map of them, that makes the event's `data`.")
    redact: Annotated[Texts, AfterValidator(lambda paths: [checked_path(path) for path in paths])] = key(
        "Dotted paths whose values are masked before anything is stored. `*` matches any key or item.", []
    )
    sample: JsonValue = key("A sample webhook body or polled result, which `trigger test` uses.")
    sample_headers: Annotated[dict[str, Text], BeforeValidator(as_map)] = key(
        "The headers of the sample webhook.", {}
    )
    args_fixture: dict[str, JsonValue] | None = key("The arguments that `trigger test` uses.")
