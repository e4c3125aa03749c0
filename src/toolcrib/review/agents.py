"""What changed in what an agent may do, and in the settings."""

import math
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from toolcrib.core.agent import Agent, parse_rate
from toolcrib.core.approval_rules import rules_in
from toolcrib.core.catalog import Catalog
from toolcrib.core.pins import LATEST
from toolcrib.core.settings import Settings
from toolcrib.core.tool import PROXY, Json, Tool
from toolcrib.core.trigger import BUILT_IN_TRIGGERS
from toolcrib.review.change import Finding, Kind, fixed_changes, grants, listed
from toolcrib.review.rules import approval_changes

_GRANTING_SETTINGS = (
    "allowed_domains",
    "allowed_paths",
    "sign_in_members",
    "sign_in_approvers",
    "sign_in_admins",
)
# Each decides who sees or vouches for what passes.
_TRUSTING_SETTINGS = (
    "sign_in_issuer",
    "sign_in_secret",
    "outbound_proxy",
    "outbound_proxy_bypass",
    "sign_in_recheck_minutes",
    "ca_bundle",
    "approval_webhook",
    "hooks",
)
_RAW_REQUESTS = (Tool(slug=PROXY, read_only=True), Tool(slug=PROXY), Tool(slug=PROXY, destructive=True))
_NOTHING_GRANTED: Json = {"users": (), "allowed_domains": (), "allowed_paths": (), "proxy": {}}


def agent_changes(
    old: Agent | None, new: Agent | None, before: Catalog, after: Catalog
) -> Iterator[tuple[Finding, Collection[str]]]:
    """Each with the tools that it concerns."""
    had, has = before.view(old) if old else {}, after.view(new) if new else {}
    gained, lost = (
        [ours[slug].slug for slug in ours if slug not in theirs] for ours, theirs in ((has, had), (had, has))
    )
    if gained:
        yield ("widens", f"may now call {listed(gained)}"), gained
    if new is None:
        yield ("breaking", "agent removed"), lost
        return
    yield from (
        (finding, ()) for finding in grants("trigger", _triggers_of(old, before), _triggers_of(new, after))
    )
    if lost:
        yield ("breaking", f"may no longer call {listed(lost)}"), lost
    if old is None:
        yield ("safe", "agent added"), ()
    by_finding: dict[Finding, list[str]] = {}
    for slug in (slug for slug in has if old and slug in had):
        for finding in _rule_changes(old or new, new, had[slug], has[slug]):
            by_finding.setdefault(finding, []).append(has[slug].slug)
    yield from (
        ((kind, f"{message} for {listed(slugs)}"), slugs) for (kind, message), slugs in by_finding.items()
    )
    everything = [tool.slug for tool in has.values()]
    yield from (
        (finding, everything) for finding in _limit_changes(old or replace(new, **_NOTHING_GRANTED), new)
    )


def _triggers_of(agent: Agent | None, catalog: Catalog) -> list[str]:
    if not (agent and agent.triggers):
        return []
    slugs = [*BUILT_IN_TRIGGERS, *(trigger.slug for _, trigger in catalog.triggers_of(agent.owner))]
    return list(filter(agent.hears, slugs))


def _rule_changes(old: Agent, new: Agent, was: Tool, now: Tool) -> Iterator[Finding]:
    if old.require_approval or new.require_approval:
        yield from approval_changes(
            *(
                [rule for rule in rules_in(agent.require_approval) if rule.guards(tool)]
                for agent, tool in ((old, was), (new, now))
            )
        )
    if old.fixed or new.fixed or was.only_for != now.only_for:
        yield from fixed_changes(was.fixed, now.fixed)
    if old.bound or new.bound or was.only_for != now.only_for:
        yield from fixed_changes(was.bound, now.bound, "bound")


def _limit_changes(old: Agent, new: Agent) -> Iterator[Finding]:
    for key in ("users", "allowed_domains", "allowed_paths"):
        yield from grants(f"`{key}`", getattr(old, key), getattr(new, key))
    yield from grants(
        "`proxy` grant",
        *(
            [f"{method} {kit}" for kit, methods in each.proxy.items() for method in methods]
            for each in (old, new)
        ),
    )
    if new.proxy and any(old.needs_approval(raw) and not new.needs_approval(raw) for raw in _RAW_REQUESTS):
        yield "widens", "no longer needs approval for proxy"
    if old.read_only != new.read_only:
        yield ("breaking", "is now read-only") if new.read_only else ("widens", "is no longer read-only")
    if old.self_approval != new.self_approval:
        yield (
            ("widens", "users may now approve their own calls")
            if new.self_approval
            else ("breaking", "users may no longer approve their own calls")
        )
    if old.rate_limit != new.rate_limit:
        message = f"rate limit changed from {old.rate_limit or 'none'} to {new.rate_limit or 'none'}"
        (was, was_seconds), (now, now_seconds) = (
            parse_rate(each.rate_limit) if each.rate_limit else (math.inf, 1) for each in (old, new)
        )
        is_more, is_less = (
            now > was or now / now_seconds > was / was_seconds,
            now < was or now / now_seconds < was / was_seconds,
        )
        kinds: dict[Kind, bool] = {"widens": is_more, "breaking": is_less, "safe": not (is_more or is_less)}
        yield from ((kind, message) for kind, holds in kinds.items() if holds)
    if old.discovery != new.discovery:
        yield (
            "breaking",
            "now lists the meta tools instead of its tools"
            if new.discovery
            else "no longer lists the meta tools",
        )
    if old.max_name_length != new.max_name_length:
        yield "breaking", "MCP clients may get other names for its tools"
    if old.code_mode != new.code_mode:
        yield ("widens", "may now run code") if new.code_mode else ("breaking", "may no longer run code")
    for toolkit in sorted(old.toolkit_versions.keys() | new.toolkit_versions.keys()):
        if (was_pin := old.toolkit_versions.get(toolkit, LATEST)) != (
            pin := new.toolkit_versions.get(toolkit, LATEST)
        ):
            yield "breaking", f"moves from {toolkit} {was_pin} to {pin}, which may differ"
    for key in ("description", "instructions", "max_output_bytes"):
        if getattr(old, key) != getattr(new, key):
            yield "safe", f"{key} changed"


def settings_changes(old: Settings, new: Settings) -> Iterator[Finding]:
    for name, now in vars(new).items():
        if name in _GRANTING_SETTINGS:
            yield from grants(f"`{name}`", getattr(old, name), now)
        elif name == "hook_files":
            if now != old.hook_files and old.hooks == new.hooks:
                yield "widens", "the code of the hooks changed"
        elif now != getattr(old, name) and name != "environments":  # each is reviewed as a catalog of its own
            yield "widens" if name in _TRUSTING_SETTINGS else "safe", f"{name} changed"
