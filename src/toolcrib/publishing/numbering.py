"""Gives each toolkit its version: the one it has if its content is unchanged, else the next of the day."""

from collections.abc import Iterable
from datetime import UTC, datetime

from toolcrib.core.records import Version


def next_version(taken: Iterable[str], today: str | None = None) -> str:
    day = today or f"{datetime.now(UTC):%Y%m%d}"
    numbers = [
        int(number)
        for date, _, number in (v.partition("_") for v in taken)
        if date == day and number.isdigit()
    ]
    return f"{day}_{max(numbers, default=0) + 1:02}"


def version_for(
    digest: str,
    history: list[Version],
    retired: list[Version],
    *,
    locked: str | None,
    published: str | None,
    last: str = "",
) -> str:
    """`locked` is the lock file's version where its hash is `digest`, and `last` whatever it says.

    `retired` are those of deleted toolkits of the same name. Only a lock file brings one back.
    """
    stored = {version.version: version for version in (*history, *retired)}
    if locked and locked not in stored:
        return locked
    for candidate in (locked, published):
        known = stored.get(candidate or "")
        if known and known.hash == digest and not known.withdrawn:
            return known.version
    return next_version([*stored, last])
