"""Checks of what people type at every door."""

from datetime import UTC, date, datetime

from toolcrib.core.errors import UsageError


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
