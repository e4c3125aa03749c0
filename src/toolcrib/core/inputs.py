"""Checks of what people type at every door."""

import hashlib
import io
import json
import re
from datetime import UTC, date, datetime
from typing import Any

from toolcrib.core.errors import UsageError

USER_NAME = re.compile(r"[a-z0-9][a-z0-9_.@+-]{0,99}")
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
        raise UsageError("A user id has 1 to 256 printable characters.")


def digest(token: str) -> str:
    """Tokens are 256 random bits, so a fast hash is enough to keep them out of the store."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def user_name(typed: str) -> str:
    if not USER_NAME.fullmatch(name := typed.strip().lower()):
        raise UsageError("A user name has up to 100 letters, digits and _ . @ + -, and no spaces.")
    return name


def read_pairs(text: str) -> Any:
    """A JSON object, or an env file as dotenv and Docker Compose read it. A message repeats none of it.

    `${KEY}` stands for an earlier pair, and never for our own environment.
    """
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise UsageError("The pairs start as a JSON object, but are not valid JSON.") from None
    from dotenv.parser import parse_stream

    pairs: dict[str, str] = {}
    room = _MOST_EXPANDED

    def earlier(reference: re.Match[str]) -> str:
        nonlocal room
        if (room := room - len(value := pairs.get(reference[1], reference[0]))) < 0:
            raise UsageError("The pairs grow too large where ${...} is filled in.")
        return value

    for number, pair in enumerate(
        (p for p in parse_stream(io.StringIO(text, newline=None)) if p.key or p.error), 1
    ):
        if pair.error or pair.key is None or pair.value is None:
            raise UsageError(f"Pair {number} is not written KEY=value, or a quote in it is not closed.")
        is_literal = pair.original.string.partition("=")[2].lstrip().startswith("'")
        pairs[pair.key] = pair.value if is_literal else re.sub(r"\$\{(\w++)\}", earlier, pair.value)
    return pairs
