"""An agent: a named view of the catalog, and the limits that its calls run under."""

import re
from collections.abc import Iterable

from msgspec import Struct

from toolcrib.core.approval_rules import ApprovalEntries, rules_in
from toolcrib.core.pins import version_order
from toolcrib.core.tool import BUILTIN_TOOLKIT, Json, Tool
from toolcrib.core.toolkit import scoped
from toolcrib.core.wildcards import exact_names, matches, wildcards

ADVISED_TOOLS = 20  # with more, a model chooses worse

_SECONDS = {
    "s": 1,
    "sec": 1,
    "second": 1,
    "m": 60,
    "min": 60,
    "minute": 60,
    "h": 3600,
    "hour": 3600,
    "d": 86400,
    "day": 86400,
}


def parse_rate(text: str) -> tuple[int, int]:
    """`60/minute` or `5 per 10 seconds`, as calls and seconds."""
    found = re.fullmatch(r"([1-9]\d{0,8}) *(?:/|per) *([1-9]\d{0,5})? *([a-z]+?)s?", text.strip().lower())
    if not found or found[3] not in _SECONDS or text.strip().endswith("ms"):
        raise ValueError("expected calls per second, minute, hour or day, such as 60/minute")
    return int(found[1]), int(found[2] or 1) * _SECONDS[found[3]]


class Agent(Struct, frozen=True, kw_only=True, omit_defaults=True):
    slug: str
    owner: str | None = None
    source: str = ""
    in_portal: bool = False
    description: str = ""
    instructions: str = ""
    tools: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()  # those that it may enable, and whose events it may read
    users: tuple[str, ...] = ()  # who may sign in to it with an MCP client
    enabled: bool = True
    read_only: bool = False
    allowed_domains: tuple[str, ...] = ()
    private_domains: bool = True  # whether a domain typed in full may be loopback or private
    allowed_paths: tuple[str, ...] = ()
    fixed: Json = {}
    bound: dict[str, str] = {}  # argument -> the fact about the caller that it is set to
    require_approval: ApprovalEntries = ()
    self_approval: bool = False
    rate_limit: str | None = None
    discovery: bool = False
    code_mode: bool = False
    max_name_length: int | None = None  # of the names that MCP clients are given
    max_output_bytes: int | None = None
    toolkit_versions: dict[str, str] = {}
    proxy: dict[str, tuple[str, ...]] = {}  # toolkit -> the methods granted
    # Entries of `tools` whose tool was deleted, in lower case: its toolkit's id, and the last version that had it.
    deleted_tools: dict[str, tuple[str, str]] = {}

    @property
    def id(self) -> str:
        return scoped(self.owner, self.slug)

    def admits(self, person: str) -> bool:
        return person == self.owner if self.owner else matches(self.users, person)

    def lists(self, tool: Tool, patterns: tuple[str, ...] | None = None) -> bool:
        """Whether the allowlist names the tool. A wildcard reaches no built-in and crosses no owner."""
        patterns, slug = self.tools if patterns is None else patterns, tool.slug.lower()
        if slug in exact_names(patterns) and not self._is_namesake(slug, tool):
            return tool.owner in (None, self.owner)
        if tool.owner != self.owner or tool.toolkit == BUILTIN_TOOLKIT or not wildcards(patterns).match(slug):
            return False
        return all(wildcards(patterns).match(successor.slug) for successor in tool.successors)

    def hears(self, trigger: str, owner: str | None = None) -> bool:
        """`owner` is that of the trigger's toolkit."""
        return self.enabled and owner in (None, self.owner) and matches(self.triggers, trigger)

    def _is_namesake(self, slug: str, tool: Tool) -> bool:
        """Whether it only has the name of a tool that was granted, and then deleted."""
        if slug not in self.deleted_tools:
            return False
        toolkit, last = self.deleted_tools[slug]
        return scoped(tool.owner, tool.toolkit) != toolkit or version_order(tool.version) > version_order(
            last
        )

    def needs_approval(self, tool: Tool) -> bool:
        """Whether one of its own rules guards some calls of the tool."""
        return any(rule.guards(tool) for rule in rules_in(self.require_approval))

    def offered(self, tools: Iterable[Tool]) -> list[Tool]:
        if not self.enabled:
            return []
        return [tool for tool in tools if self.lists(tool) and (tool.read_only or not self.read_only)]
