"""Which tools a caller has, today or at a pinned version, and the rules that each runs under."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from model.reference.state import CALLER, Tool, Toolkit


@dataclass(frozen=True)
class Offer:
    """A tool as one caller has it."""

    toolkit: Toolkit
    tool: Tool
    version: str
    fixed: dict
    needs_approval: bool  # because the agent names it
    writes: bool
    misses_fixed: bool  # today's `fixed` names an argument that this old tool lacks


def matches(patterns, slug):
    return any(fnmatchcase(slug.lower(), pattern.lower()) for pattern in patterns)


def named(tools, slug):
    return next((tool for tool in tools if tool.slug == slug), None)


def uses_shared_secret(toolkit):
    return toolkit.owner is None and bool(toolkit.definition.secret) and not toolkit.definition.per_user


def needs_admin(toolkit, tool):
    return tool.is_code or uses_shared_secret(toolkit)


def is_same_request(tool, other):
    return (tool.method, tool.path) == (other.method, other.path)


def successors(old, today):
    """Today's tool of the same slug, and the one that it was renamed to."""
    return [tool for tool in today if tool.slug == old.slug or is_same_request(tool, old)]


def _lists(agent, toolkit, tool, version, heirs):
    entries = agent.definition.tools
    if not agent.by_admin and needs_admin(toolkit, tool):
        return False
    # A member's agent keeps an entry only while it names a tool that a member may grant.
    if tool.slug in entries and (agent.by_admin or named(toolkit.tools, tool.slug)):
        home, versions = agent.lapsed.get(tool.slug, (toolkit.id, [version]))
        if home == toolkit.id and version in versions:
            return True
    wildcards = [entry for entry in entries if "*" in entry and toolkit.owner == agent.owner]
    return all(matches(wildcards, each.slug) for each in (tool, *heirs))


def _overlaid(fixed, more):
    """What is bound stays so."""
    return fixed | {name: value for name, value in more.items() if fixed.get(name) != CALLER}


def offer(toolkit, slug, agent, version=None):
    """None where the agent does not have it."""
    version = version or toolkit.version
    if version not in toolkit.versions or version in toolkit.withdrawn:
        return None
    then = toolkit.tools if version == toolkit.version else toolkit.versions[version]
    if (tool := named(then, slug)) is None or slug in toolkit.definition.left_out:
        return None
    heirs = successors(tool, toolkit.tools)
    lenders = heirs or [t for t in toolkit.tools if t.method == tool.method and not named(then, t.slug)]
    fixed = {} if heirs else dict(tool.fixed)
    for lender in lenders:
        lent = {name: value for name, value in lender.fixed.items() if heirs or name in tool.arguments}
        fixed = _overlaid(fixed, lent)
    needs_approval = False
    if agent:
        rules = agent.definition
        if not (rules.enabled and _lists(agent, toolkit, tool, version, heirs)):
            return None
        if rules.read_only and not all(each.read_only for each in (tool, *lenders)):
            return None
        bound = {name for each in (tool, *heirs) for name in each.arguments}
        fixed = _overlaid(fixed, {name: value for name, value in rules.fixed.items() if name in bound})
        needs_approval = any(matches(rules.require_approval, each.slug) for each in (tool, *lenders))
    writes = not all(each.read_only for each in (tool, *lenders))
    return Offer(
        toolkit, tool, version, fixed, needs_approval, writes, not fixed.keys() <= set(tool.arguments)
    )


def within_reach(state, owner):
    """The toolkits whose tools an agent of this owner may list."""
    return [toolkit for toolkit in state.toolkits.values() if toolkit.owner in (None, owner)]


def offers(toolkits, agent):
    """Today's."""
    found = (offer(toolkit, tool.slug, agent) for toolkit in toolkits for tool in toolkit.tools)
    return [each for each in found if each]


def pins_of(agent, pins=None):
    return (agent.definition.toolkit_versions if agent else {}) | (pins or {})


def has_broken_pin(state, agent, pins=None):
    pins = pins_of(agent, pins)
    pinned = [(state.toolkits.get((None, name)), pin) for name, pin in pins.items()]
    return any(
        toolkit and (pin not in toolkit.versions or pin in toolkit.withdrawn) for toolkit, pin in pinned
    )
