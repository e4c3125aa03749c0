"""What the log holds and reports."""

import random
import time
from typing import Any

from msgspec import Struct


class CallRecord(Struct, kw_only=True, gc=False):
    id: str
    at: float
    tool: str
    toolkit: str | None = None
    version: str | None = None
    agent: str | None = None
    user_id: str | None = None
    key_id: str | None = None
    account_id: str | None = None
    via: str | None = None
    parent: str | None = None
    successful: bool = True
    code: str | None = None
    error: str | None = None
    status: int | None = None  # the upstream's
    duration_ms: float = 0.0
    output_bytes: int = 0
    approved_by: str | None = None
    # JSON text, already masked and capped.
    arguments: str | None = None
    request: str | None = None
    reply: str | None = None
    result: str | None = None
    # Later fields come last, since programs read `logs --csv` by position.
    private_to: str | None = None  # the person who alone may read what passed
    environment: str | None = None


class ToolStats(Struct, frozen=True):
    tool: str
    calls: int
    errors: int
    p50_ms: float
    p95_ms: float
    mean_output_bytes: float


class Bucket(Struct, frozen=True):
    """One step of a chart."""

    start: float
    calls: int
    errors: int
    p50_ms: float
    p95_ms: float


_random = random.Random()  # a program that seeds the global generator must not get the same ids twice


def new_log_id() -> str:
    """Sorts by time. It is a name and not a key: it can be guessed."""
    return f"log_{time.time_ns():016x}{_random.getrandbits(32):08x}"


class AuditRecord(Struct, frozen=True):
    id: int
    at: float
    actor: str | None
    action: str  # as in `key.create`
    target: str | None
    detail: Any
