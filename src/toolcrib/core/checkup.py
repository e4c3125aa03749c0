"""What `doctor` finds. Pure."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

SOON_DAYS = 14


class Finding(Struct, frozen=True):
    status: Literal["ok", "warning", "failed"]
    subject: str
    message: str  # unless all is well, it says what to do


def expiry(subject: str, expires_at: float | None, now: float, remedy: str) -> list[Finding]:
    """Nothing, where the end is still far off."""
    if expires_at is None or expires_at > now + SOON_DAYS * 86400:
        return []
    day = datetime.fromtimestamp(expires_at - 1, UTC).date()
    said = f"It expired on {day}." if expires_at <= now else f"It expires at the end of {day}."
    return [Finding("warning", subject, f"{said} {remedy}")]
