"""Errors, sorted by who can act on them.

ToolcribError
├── DefinitionError     the author of a file or description
├── UsageError          the programmer
│   ├── NotFoundError
│   ├── ConflictError
│   ├── AuthenticationError
│   ├── ForbiddenError
│   └── VersionRequiredError
├── StoreError          the operator
├── ServerError         the operator of a remote server
└── CallError           the model or its user; the pipeline turns it into a failed result
"""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Literal

from msgspec import Struct

_SHORTLIST = 5

Failure = Literal[
    "unknown_tool",
    "unknown_version",
    "forbidden",
    "invalid_arguments",
    "approval_required",
    "rate_limited",
    "busy",
    "credential",
    "not_connected",
    "address_refused",
    "unreachable",
    "timeout",
    "cancelled",
    "reply_too_large",
    "upstream_error",
    "tool_error",
    "model_error",
    "store_error",
]


class Problem(Struct, frozen=True):
    """Something wrong or fixed in a file, and where."""

    message: str
    file: str = ""
    line: int | None = None
    column: int | None = None
    fails_check: bool = False  # a warning that stops `sync --check`, and a save in the portal

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place}: {self.message}" if place else self.message


class ToolcribError(Exception):
    """The base of every error that Toolcrib raises."""


class DefinitionError(ToolcribError):
    """A description, tool file or agent file cannot be used."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = tuple(Problem(p) if isinstance(p, str) else p for p in problems)
        super().__init__("\n".join(map(str, self.problems)))


class UsageError(ToolcribError):
    """The library or a command was asked for something that makes no sense."""


class NotFoundError(UsageError):
    """No tool, toolkit, agent, secret or other record has that name."""


class ConflictError(UsageError):
    """The name is taken, or someone else changed the record first."""


class AuthenticationError(UsageError):
    """A server does not accept the key."""


class ForbiddenError(UsageError):
    """The person or key that asked may not do that."""


class VersionRequiredError(UsageError):
    """A remote call would run whatever `latest` is."""


class StoreError(ToolcribError):
    """The database or the encryption key cannot be used."""


class ServerError(ToolcribError):
    """A server could not be reached, or failed, and repeating the request did not help."""


class CallError(ToolcribError):
    """Ends a call as a failed result. A handler may raise it to word its own failure."""

    def __init__(
        self, message: str, code: Failure = "tool_error", data: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.code: Failure = code
        self.data = data or {}


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that names the closest known word, with a leading space, or nothing."""
    word, spellings = word[:128].lower(), {name.lower(): name for name in known}
    names = list(spellings)
    if len(names) > _SHORTLIST:
        from rapidfuzz import fuzz, process

        # difflib takes a tenth of a millisecond for each name. This score is never below its own.
        likely = process.extract(word, names, scorer=fuzz.ratio, limit=_SHORTLIST, score_cutoff=60)
        names = [name for name, *_ in likely]
    closest = get_close_matches(word, names, n=1)
    return f" Did you mean {spellings[closest[0]]}?" if closest else ""
