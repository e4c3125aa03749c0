"""Failures that an API reports inside a successful reply: `fails_when` and `error_from`."""

from typing import Any

from toolcrib.core.errors import CallError
from toolcrib.core.large_json import encode_json
from toolcrib.shaping.conditions import compiled, is_true
from toolcrib.shaping.reply import is_file

FAILURE_KEYS = ("fails_when", "error_from")
MESSAGE_CHARACTERS = 1000

_FLAGS = ("ok", "success", "succeeded", "Success")
_STATES = ("status", "result", "stat", "Status")
_ERRORS = ("error", "errors", "errcode", "error_code", "errorCode", "error_message", "errorMessage", "Error")
_MESSAGES = ("error.message", "errors[0].message", "error_description", "error_message", "errorMessage")
_VAGUER_MESSAGES = ("errmsg", "error", "errors", "message", "msg", "description")


def _is_json(value: Any) -> bool:
    return isinstance(value, dict | list) and not is_file(value)


def _as_message(value: Any) -> str:
    text = (
        value
        if isinstance(value, str)
        else encode_json(value)[: MESSAGE_CHARACTERS * 16].decode(errors="ignore")
    )
    return " ".join(text[: MESSAGE_CHARACTERS * 4].split())[:MESSAGE_CHARACTERS]


def message_in(value: Any, error_from: str | None) -> str:
    """Empty where `error_from` finds none."""
    try:
        found = compiled(error_from).apply(value) if error_from and _is_json(value) else None
    except CallError:
        return ""  # the failure matters more than its wording
    return _as_message(found) if is_true(found) else ""


def failure_in(value: Any, status: int, fails_when: str, error_from: str | None) -> CallError | None:
    if not _is_json(value):
        return None
    data = {"status_code": status, "body": value}
    try:
        if not is_true(compiled(fails_when).apply(value)):
            return None
    except CallError as error:
        message = f"The call was made, but `fails_when` could not tell whether it failed. {error}"
        return CallError(message, error.code, data)
    message = message_in(value, error_from) or _as_message(value)
    return CallError(f"The API reported a failure: {message}", "upstream_error", data)


def likely_condition(value: Any) -> str | None:
    """A `fails_when` that holds for this reply, if it looks like a failure."""
    if not isinstance(value, dict):
        return None
    conditions = [f"{key} == `false`" for key in _FLAGS if value.get(key) is False]
    conditions += [
        f"{key} == '{value[key]}'"
        for key in _STATES
        if isinstance(value.get(key), str) and value[key].lower() in ("error", "fail", "failure")
    ]
    conditions += [
        f"{key} && {key} != `0`" if type(value[key]) is int else key for key in _ERRORS if value.get(key)
    ]
    return next(iter(conditions), None)


def suggested_keys(value: Any) -> dict[str, str]:
    """`fails_when` and `error_from` for a reply that looks like a failure, or nothing."""
    if (condition := likely_condition(value)) is None:
        return {}
    path = next((path for path in (*_MESSAGES, *_VAGUER_MESSAGES) if message_in(value, path)), None)
    return {"fails_when": condition} | ({"error_from": path} if path else {})
