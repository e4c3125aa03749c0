"""What the log holds and reports."""

import random
import time
from typing import Any, Literal

from msgspec import Struct

Outcome = Literal["succeeded", "waiting", "failed", "failed_inside"]
ERRORS = ("failed", "failed_inside")
WAITING = "approval_required"
AGENT_DISABLED = "agent_disabled"  # in the log only: the caller is told `unknown_tool`


def outcome_of(code: str | None, failed_inside: int | None) -> Outcome:
    """`store/log_filters.py` says the same in SQL."""
    if code not in (None, WAITING):
        return "failed"
    return "failed_inside" if failed_inside else "waiting" if code else "succeeded"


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
    failed_inside: int | None = None  # how many of the calls inside it failed

    @property
    def outcome(self) -> Outcome:
        return outcome_of(None if self.successful else self.code or "failed", self.failed_inside)


class ToolStats(Struct, frozen=True):
    tool: str
    calls: int
    errors: int
    p50_ms: float
    p95_ms: float
    mean_output_bytes: float
    # `calls` and `errors` are of calls that were made directly, and these of calls inside another.
    inner_calls: int = 0
    inner_errors: int = 0


class Bucket(Struct, frozen=True):
    """One step of a chart."""

    start: float
    calls: int
    errors: int
    p50_ms: float
    p95_ms: float
    waiting: int = 0


class Series(Struct, frozen=True):
    steps: list[Bucket]
    total: Bucket


class CallFilter(Struct, frozen=True, kw_only=True):
    """Names match in any letter case, apart from `user_id`, since two users' ids may differ in that alone."""

    tool: str | None = None
    agent: str | None = None
    user: str | None = None
    user_id: str | None = None
    successful: bool | None = None
    outcome: Literal["succeeded", "waiting", "failed"] | None = None  # `failed` takes in `failed_inside`
    since: float | None = None
    until: float | None = None
    is_counted: bool = False  # leaves out calls inside another, unless a tool is named


_random = random.Random()  # a program that seeds the global generator must not get the same ids twice


def new_log_id() -> str:
    """Sorts by time. It is a name and not a key: it can be guessed."""
    return f"log_{time.time_ns():016x}{_random.getrandbits(32):08x}"


class AuditFilter(Struct, frozen=True, kw_only=True):
    """Names match in any letter case."""

    actor: str | None = None  # a key also goes by its name alone
    action: str | None = None  # or the part before the dot
    target: str | None = None  # an id or a name
    via: str | None = None
    since: float | None = None
    until: float | None = None


class FieldChange(Struct, frozen=True):
    field: str  # a dotted path
    before: Any = None
    after: Any = None


class AuditRecord(Struct, frozen=True):
    id: int
    at: float
    actor: str | None
    action: str  # as in `key.create`
    target: str | None
    detail: Any
    name: str | None = None  # the target's, where that is an id
    via: str | None = None  # the front door
    changes: tuple[FieldChange, ...] = ()
