"""From what a service sent to the data of events. It is pure."""

from collections.abc import Mapping as Headers
from typing import Any
from urllib.parse import parse_qsl

from msgspec import Struct

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.media import FORM, essence
from toolcrib.core.tool import Json
from toolcrib.core.trigger import Trigger
from toolcrib.shaping.conditions import compiled, is_true
from toolcrib.shaping.mapping import Mapping

MOST_ITEMS = 10_000  # in one request, or one page of a poll
_MOST_FIELDS = 10_000


class Outcome(Struct, frozen=True):
    """What became of one item. With neither `data` nor `error`, `when` left it out."""

    data: Json | None = None
    error: str | None = None


def form_fields(text: str) -> list[tuple[str, str]]:
    return parse_qsl(text, keep_blank_values=True, max_num_fields=_MOST_FIELDS)


def is_form(body: bytes, media_type: str) -> bool:
    """curl labels everything as a form unless it is told otherwise."""
    return essence(media_type) == FORM and not body.lstrip().startswith((b"{", b"["))


def read_body(body: bytes, media_type: str) -> Any:
    """Raises ValueError for a body that is neither JSON nor a form."""
    if not is_form(body, media_type):
        return parse_json(body) if body.strip() else {}
    fields: Json = {}
    for name, value in form_fields(body.decode(errors="replace")):
        fields.setdefault(name, []).append(value)
    fields = {name: values if len(values) > 1 else values[0] for name, values in fields.items()}
    # GitHub, Gitea and Slack wrap their JSON so.
    wrapped = fields.get("payload") if len(fields) == 1 else None
    return parse_json(wrapped) if isinstance(wrapped, str) and wrapped.startswith(("{", "[")) else fields


def context_of(body: Any, arguments: Json, headers: Headers[str, str], query: Headers[str, str]) -> Json:
    """The names that every expression of a trigger may use, at any depth."""
    lowered = {name.lower(): value for name, value in headers.items()}
    return {"_body": body, "_args": arguments, "_headers": lowered, "_query": dict(query)}


def pick(key: str, expression: str | Json, value: Any, context: Json, *, is_strict: bool = False) -> Any:
    mapping = compiled(expression) if isinstance(expression, str) else Mapping(expression)
    try:
        return mapping.apply(value, variables=context, is_strict=is_strict)
    except CallError as error:
        raise CallError(f"`{key}`{str(error).removeprefix('The mapping')}".replace("\0", "")) from None


def items_of(trigger: Trigger, body: Any, context: Json) -> list[Any]:
    """Raises CallError where `items` gives no list."""
    expression = (trigger.poll or trigger.webhook).items  # type: ignore[union-attr]
    if expression:
        items = pick("items", expression, body, context)
    elif not trigger.poll:
        return [body]
    else:
        lists = [body] if isinstance(body, list) else []
        lists += [each for each in body.values() if isinstance(each, list)] if isinstance(body, dict) else []
        if len(lists) > 1:
            raise CallError("The result contains several lists. Set `items` to the one to read.")
        items = lists[0] if lists else None
    if not isinstance(items, list | None):
        raise CallError(f"`items` must give a list, and gave {type(items).__name__}.")
    if len(items or ()) > MOST_ITEMS:
        raise CallError(f"`items` gave more than {MOST_ITEMS:,} items at once.")
    return items or []


def outcome_of(trigger: Trigger, item: Any, context: Json) -> Outcome:
    try:
        if trigger.when and not is_true(pick("when", trigger.when, item, context, is_strict=True)):
            return Outcome()
        data = pick("mapping", trigger.mapping, item, context) if trigger.mapping else item
    except CallError as error:
        return Outcome(error=str(error))
    return Outcome(data if isinstance(data, dict) else {"result": data})
