"""One finding of a review."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from toolcrib.core.tool import Json

Kind = Literal["breaking", "widens", "safe"]
KINDS: tuple[Kind, ...] = ("breaking", "widens", "safe")
Finding = tuple[Kind, str]

_MOST_NAMED = 8


class Change(Struct, frozen=True):
    slug: str  # a tool's, or `toolkit NAME`, `agent NAME` or `settings`
    breaking: bool
    message: str
    kind: Kind = "safe"  # `breaking`: a caller may stop working. `widens`: someone may do more than before.
    tools: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    environment: str | None = None  # where it happens in that environment alone

    @classmethod
    def of(
        cls, subject: str, finding: Finding, tools: Iterable[str] = (), agents: Iterable[str] = ()
    ) -> "Change":
        kind, message = finding
        return cls(subject, kind == "breaking", message, kind, tuple(sorted(tools)), tuple(sorted(agents)))


def listed(names: Iterable[object]) -> str:
    """A few by name, and a count of the rest."""
    texts = [str(name) for name in names]
    return ", ".join(texts[:_MOST_NAMED]) + f" and {len(texts) - _MOST_NAMED:,} more" * (
        len(texts) > _MOST_NAMED
    )


def grants(noun: str, old: Iterable[str], new: Iterable[str]) -> Iterator[Finding]:
    """For a list in which each entry allows something."""
    before, after = set(old), set(new)
    if gained := sorted(after - before):
        yield "widens", f"{noun} added: {listed(gained)}"
    if lost := sorted(before - after):
        yield "breaking", f"{noun} removed: {listed(lost)}"


def fixed_changes(old: Json, new: Json, state: str = "fixed") -> Iterator[Finding]:
    """Values stay out of the messages, which may be posted where others read them."""
    for name in sorted(old.keys() | new.keys()):
        if name not in new:
            yield "widens", f"{name} is no longer {state}"
        elif name not in old:
            yield "breaking", f"{name} is now {state}, so a caller may no longer give it"
        elif old[name] != new[name]:
            yield "widens", f"{name} is {state} to another value"
