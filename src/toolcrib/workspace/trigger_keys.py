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
    type: Literal["hmac", "token"] = key("`hmac`: a signature. `token`: the secret itself is sent.", "hmac")
    header: Header | None = key("The header that holds the signature or the token.")
    field: Expression | None = key("For a token in the body or in `_query`: JMESPath to it.")
    prefix: Text = key("The text before the signature or token, such as `sha256=`.", "")
    digest: Literal["sha1", "sha256", "sha384", "sha512"] = key("The hash function of the HMAC.", "sha256")
    encoding: Literal["hex", "base64"] = key("How the signature is written.", "hex")
    key_: Literal["text", "base64", "hex"] = key("How the secret is written.", "text", alias="key")
    signed: Annotated[str, AfterValidator(_signed)] = key(
        "What is signed: text with {body}, {timestamp}, {method}, {url}, {form} and {header.NAME}.", "{body}"
    )
    timestamp: Header | None = key("The header with the time of sending. An old request is refused.")


Preset = Literal["github", "slack", "stripe", "standard-webhooks", "bearer", "none"]


def _form_of(value: Any) -> str:
    return "<keys>" if isinstance(value, dict | VerifyKeys) else "<name>"


Verify = Annotated[
    Annotated[Preset, Tag("<name>")] | Annotated[VerifyKeys, Tag("<keys>")], Discriminator(_form_of)
]


class RemoveKeys(FileKeys):
    tool: str | None = key("A tool of the trigger's toolkit.")
    arguments: Arguments = key("Its arguments, with `{{ args.NAME }}`, `{{ url }}` and `{{ hook_id }}`.", {})


class RegisterKeys(FileKeys):
    tool: str | None = key("A tool of the trigger's toolkit.")
    arguments: Arguments = key("Its arguments, with `{{ args.NAME }}`, `{{ url }}` and `{{ secret }}`.", {})
    id: Expression | None = key("JMESPath to the new hook's id in the result. By default `id`.")
    secret: Expression | None = key("JMESPath to the signing secret, where the service chooses it.")


class WebhookKeys(FileKeys):
    verify: Verify | None = key("How the sender is verified: the name of a known way, or its keys.")
    secret: str | None = key("The stored secret to verify with. By default each enabled trigger has its own.")
    items: Expression | None = key("JMESPath to a list, where one request carries several events.")
    id: Expression | None = key("JMESPath to an event's id, by which a repeated delivery is dropped.")
    challenge: Expression | None = key("JMESPath to a text that the service wants back, to check the URL.")
    echo_header: Header | None = key("A header that the service wants back, to check the URL.")
    register_: RegisterKeys | None = key("The call that `enable` makes to add the hook.", alias="register")
    remove: RemoveKeys | None = key("The call that `disable` makes to remove the hook.")


class PollKeys(FileKeys):
    tool: str | None = key("A read-only tool of the trigger's toolkit.")
    arguments: Arguments = key(
        "Its arguments, with placeholders such as `{{ args.NAME }}` and `{{ since }}`.", {}
    )
    every: Annotated[Text, AfterValidator(_interval)] = key("The time between polls.", "5m")
    items: Expression | None = key("JMESPath to the list. By default the only list in the result.")
    id: Expression = key("JMESPath to an item's id.", "id")
    changed: Expression | bool | None = key(
        "Also emit an item when this JMESPath gives a new value. `true` watches the whole item."
    )
    cursor: Expression | None = key("JMESPath to a value that the next poll gets as `{{ cursor }}`.")
    next_page: Expression | None = key("JMESPath to a value that the next page gets as `{{ page_token }}`.")
    newest_first: bool = key("The list starts with the newest item, so paging may stop early.", False)
    max_pages: int = key("The most pages that one poll reads.", 100, ge=1, le=1000)


class TriggerKeys(FileKeys):
    toolkit: str | None = key("The toolkit whose tools, accounts and version it shares.")
    extends: str | None = key("A trigger to start from. Maps are merged key by key; all else is replaced.")
    name: Text | None = key("A title for people.")
    description: Text | None = key("What has happened when it fires.")
    enabled: bool = key("False hides it. Other triggers may still extend it.", True)
    parameters: JsonValue = key("The arguments that `enable` takes: a JSON Schema, or short rows.")
    webhook: WebhookKeys | None = key("The service sends each event to Toolcrib.")
    poll: PollKeys | None = key("Toolcrib calls a tool from time to time, and emits what is new.")
    when: Expression | None = key("Only payloads for which this JMESPath holds become events.")
    mapping: JsonValue = key("A JMESPath expression, or a map of them, that makes the event's `data`.")
    redact: Annotated[Texts, AfterValidator(lambda paths: [checked_path(path) for path in paths])] = key(
        "Dotted paths, with `*`, whose values are masked before anything is stored.", []
    )
    sample: JsonValue = key("A webhook's body, or a polled tool's result, for `trigger test`.")
    sample_headers: Annotated[dict[str, Text], BeforeValidator(as_map)] = key("The sample's headers.", {})
    args_fixture: dict[str, JsonValue] | None = key("The arguments that `trigger test` uses.")
