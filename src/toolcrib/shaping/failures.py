"""Failures that an API reports inside a successful reply: `fails_when` and `error_from`."""

import re
from functools import lru_cache
from typing import Any

from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.large_json import encode_json
from toolcrib.shaping.mapping import Mapping
from toolcrib.shaping.reply import is_file

FAILURE_KEYS = ("fails_when", "error_from")
MESSAGE_CHARACTERS = 1000

_LITERALS = re.compile(r"`[^`]*+`|'[^']*+'")
# JMESPath reads both as the name of a field, so the comparison would be with null.
_BARE_WORD = re.compile(r"[=!]=\s*+(true|false|null)\b(?![.\[])", re.IGNORECASE)
_DOUBLE_QUOTED = re.compile(r'[=!]=\s*+"([^"]*+)"(?![.\[])')
_FLAGS = ("ok", "success", "succeeded", "Success")
_STATES = ("status", "result", "stat", "Status")
_ERRORS = ("error", "errors", "errcode", "error_code", "errorCode", "error_message", "errorMessage", "Error")
_MESSAGES = ("error.message", "errors[0].message", "error_description", "error_message", "errorMessage")
_VAGUER_MESSAGES = ("errmsg", "error", "errors", "message", "msg", "description")


@lru_cache(maxsize=512)
def _compiled(expression: str) -> Mapping:
    return Mapping(expression)


def check_expression(expression: str) -> None:
    """A condition that can never hold would pass every failure in silence."""
    _compiled(expression)
    outside_literals = _LITERALS.sub("''", expression)
    if word := _BARE_WORD.search(outside_literals):
        raise DefinitionError(f"a bare {word[1]} names a field. Write it in backticks: `{word[1].lower()}`")
    if text := _DOUBLE_QUOTED.search(outside_literals):
        raise DefinitionError(f"double quotes name a field. Write text in single quotes: '{text[1][:40]}'")


def _holds(value: Any) -> bool:
    """As JMESPath has it, where 0 is true."""
    return bool(value) or (value == 0 and value is not False)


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
        found = _compiled(error_from).apply(value) if error_from and _is_json(value) else None
    except CallError:
        return ""  # the failure matters more than its wording
    return _as_message(found) if _holds(found) else ""


def failure_in(value: Any, status: int, fails_when: str, error_from: str | None) -> CallError | None:
    if not _is_json(value):
        return None
    data = {"status_code": status, "body": value}
    try:
        if not _holds(_compiled(fails_when).apply(value)):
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
