"""From what to what, for the audit trail. Whatever may be a credential shows only that it changed."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from toolcrib.core.http import CREDENTIAL_NAME
from toolcrib.core.log_records import FieldChange
from toolcrib.core.masking import MASK

MOST_CHANGES = 2000
LONGEST_VALUE = 4000  # characters of JSON

_MAY_HOLD_CREDENTIALS = ("headers", "env", "fixed", "variables", "options", "args_fixture")
_PASSWORD = re.compile("passw|signature", re.IGNORECASE)
_REFERENCE = re.compile(r"(\w+ )?\$\{[\w.]+\}")
_USER_INFO = re.compile(r"(?<=://)[^/@\s]+(?=@)")
_URL_PATH = re.compile(r"(?<=\w)/.*")

_Path = tuple[str, ...]


def _masked(path: _Path, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked((*path, str(key)), item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(path, item) for item in value]
    if value is None or isinstance(value, bool) or not path or _REFERENCE.fullmatch(str(value)):
        return value
    is_given = any(step in _MAY_HOLD_CREDENTIALS for step in path[:-1])
    if is_given and (CREDENTIAL_NAME.search(path[-1]) or _PASSWORD.search(path[-1])):
        return MASK
    if path[-1].endswith("webhook"):  # a chat service's is a credential
        return _URL_PATH.sub(f"/{MASK}", _USER_INFO.sub(MASK, str(value)))
    return _USER_INFO.sub(MASK, value) if isinstance(value, str) else value


def _shown(path: _Path, value: Any) -> Any:
    text = msgspec.json.encode(masked := _masked(path, value)).decode()
    return (
        masked if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}… ({len(text):,} characters in all)"
    )


def _changes(path: _Path, before: Any, after: Any) -> Iterator[FieldChange]:
    if isinstance(before, dict | None) and isinstance(after, dict | None) and (before or after):
        old, new = before or {}, after or {}
        for key in old | new:
            if old.get(key) != new.get(key):
                yield from _changes((*path, str(key)), old.get(key), new.get(key))
        return
    if isinstance(before, list | tuple) and isinstance(after, list | tuple):
        was, now = (dict.fromkeys(map(msgspec.json.encode, each)) for each in (before, after))
        if sum(map(len, (*was, *now))) > LONGEST_VALUE:  # only the entries that went and came
            before, after = (
                [msgspec.json.decode(item) for item in ours if item not in theirs]
                for ours, theirs in ((was, now), (now, was))
            )
    if before != after and (before not in (None, {}) or after not in (None, {})):
        yield FieldChange(".".join(path), _shown(path, before), _shown(path, after))


def field_changes(before: Any, after: Any) -> list[FieldChange]:
    """Between two JSON objects, either of which may be None."""
    found = _changes((), before, after)
    changes = list(islice(found, MOST_CHANGES))
    rest = sum(1 for _ in found)
    return [*changes, FieldChange("…", None, f"{rest:,} more changes")] if rest else changes
