"""The entries of `require_approval`, on an agent or a toolkit."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from toolcrib.core.tool import Tool, hint_tags
from toolcrib.core.wildcards import matches


class ApprovalRule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It guards the tools that meet all of its first four fields."""

    tools: tuple[str, ...] = ()
    writes: bool = False
    destructive: bool = False
    tags: tuple[str, ...] = ()
    when: str | None = None  # JMESPath over the final arguments
    approvers: tuple[str, ...] = ()  # empty: whoever has the role

    def guards(self, tool: Tool) -> bool:
        """A tool passes that on to its children, and to its earlier versions."""
        related = (tool, *tool.successors, *tool.lookalikes)
        slugs = (slug for each in related for slug in (each.slug, *each.extends))
        tags = (tag for each in related for tag in (*each.tags, *hint_tags(each)))
        return (
            not (self.writes and tool.read_only)
            and (not self.destructive or any(each.destructive for each in related))
            and (not self.tools or any(matches(self.tools, slug) for slug in slugs))
            and (not self.tags or any(matches(self.tags, tag) for tag in tags))
        )

    def __str__(self) -> str:
        kind = "destructive calls" if self.destructive else "writes" if self.writes else "calls"
        parts = (
            f"{kind} of {', '.join(self.tools)}" if self.tools else f"all {kind}",
            self.tags and f"tagged {' or '.join(self.tags)}",
            self.when and f"when {self.when}",
            self.approvers and f"(by {' or '.join(self.approvers)})",
        )
        return " ".join(part for part in parts if part)


ApprovalEntries = tuple[str | ApprovalRule, ...]  # a text is a slug or a wildcard


def rules_in(entries: Iterable[str | ApprovalRule]) -> list[ApprovalRule]:
    return [ApprovalRule(tools=(entry,)) if isinstance(entry, str) else entry for entry in entries]


def written_entries(value: Any) -> list[Any]:
    """In a file, one entry may stand without a list around it."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def with_slugs_replaced(entries: Any, new: Mapping[str, str | None]) -> list[Any]:
    """`require_approval` as it was written. `new` is by slug in lower case, and None takes that tool out."""

    def slugs(written: Any) -> list[Any]:
        return [slug for each in written_entries(written) if (slug := new.get(str(each).lower(), each))]

    left: list[Any] = []
    for entry in written_entries(entries):
        if not isinstance(entry, dict):
            left += slugs(entry)
        elif (tools := slugs(entry.get("tools"))) == written_entries(entry.get("tools")):
            left.append(entry)
        elif tools:
            left.append(entry | {"tools": tools})
    return left
