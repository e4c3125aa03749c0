"""Checks of what people type at every door."""

import hashlib
import io
import json
import logging
import re
from datetime import UTC, date, datetime
from typing import Any

from toolcrib.core.errors import UsageError

logger = logging.getLogger("toolcrib")

USER_NAME = re.compile(r"[a-z0-9][a-z0-9_.@+-]{0,99}")
EMAIL = re.compile(r"[^@\s\0]{1,64}@[^@\s\0]{1,255}")
SECRET_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")
_MOST_EXPANDED = 1 << 20  # characters


def parse_expiry(when: str | date | float | None) -> float | None:
    """A day lasts to its end, in UTC."""
    if isinstance(when, str):
        try:
            text = when.strip()
            when = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            raise UsageError(f"{when!r} is not a date. Write it as 2030-12-31.") from None
    if isinstance(when, datetime):
        return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
    if isinstance(when, date):
        return datetime(when.year, when.month, when.day, tzinfo=UTC).timestamp() + 86400
    return when


def check_user(user_id: str | None) -> None:
    # An empty id is how the table spells the organization.
    if user_id is not None and not (0 < len(user_id) <= 256 and user_id.isprintable()):
        raise UsageError("A user id must have 1 to 256 printable characters.")


def digest(token: str) -> str:
    """Tokens are 256 random bits, so a fast hash is enough to keep them out of the store."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def user_name(typed: str) -> str:
    if not USER_NAME.fullmatch(name := typed.strip().lower()):
        raise UsageError("A user name may have up to 100 letters, digits and _ . @ + -, and no spaces.")
    return name


def read_pairs(text: str, *, is_env_file: bool = True) -> Any:
    """A JSON object, or KEY=value lines. A message repeats none of it."""
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise UsageError("The pairs start as a JSON object, but are not valid JSON.") from None
    return _env_file(text) if is_env_file else _as_they_stand(text, 1)


def _as_they_stand(text: str, first: int) -> dict[str, str]:
    pairs = {}
    for number, line in enumerate(filter(str.strip, text.splitlines()), first):
        key, equals, value = map(str.strip, line.strip().removeprefix("export ").partition("="))
        if not (key and equals):
            raise UsageError(f"Pair {number} is not written as KEY=value.")
        pairs[key] = value[1:-1] if len(value) > 1 and value[0] == value[-1] in "\"'" else value
    return pairs


def _env_file(text: str) -> dict[str, str]:
    """As dotenv and Docker Compose read it. `${KEY}` stands for an earlier pair, never for our environment."""
    from dotenv.parser import parse_stream

    pairs: dict[str, str] = {}
    room = _MOST_EXPANDED

    def earlier(reference: re.Match[str]) -> str:
        nonlocal room
        if (room := room - len(value := pairs.get(reference[1], reference[0]))) < 0:
            raise UsageError("The pairs become too large when ${...} is filled in.")
        return value

    unread = []
    entries = (entry for entry in parse_stream(io.StringIO(text, newline=None)) if entry.key or entry.error)
    for number, entry in enumerate(entries, 1):
        if entry.key is None or entry.value is None:  # release 1.0.0 took any line that has a key and =
            pairs |= _as_they_stand(entry.original.string, number)
            unread.append(number)
        elif entry.original.string.partition("=")[2].lstrip().startswith("'"):
            pairs[entry.key] = entry.value
        else:
            pairs[entry.key] = re.sub(r"\$\{(\w++)\}", earlier, entry.value)
    if unread:
        logger.warning("Pair %d has a stray quote or a space in its key. It was used as written.", unread[0])
    return pairs
