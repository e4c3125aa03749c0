"""The review itself: every difference between two catalogs, with the agents and tools that it affects."""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, partial

from msgspec.structs import replace

from toolcrib.core.catalog import Catalog
from toolcrib.core.tool import BUILTIN_TOOLKIT, DEFAULT_TOOLKIT, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.openapi.description import Description
from toolcrib.openapi.outputs import output_digest
from toolcrib.openapi.stored import read_description, stored_file
from toolcrib.policy.rules import rules_of
from toolcrib.review.agents import agent_changes, settings_changes
from toolcrib.review.change import KINDS, Change
from toolcrib.review.rules import approval_changes, privacy_changes
from toolcrib.review.tools import new_tool_changes, tool_changes, toolkit_changes
from toolcrib.review.triggers import trigger_changes

_Key = tuple[str | None, str, str | None]  # a tool's owner, its slug, and the one agent that it is for


def _key(tool: Tool) -> _Key:
    return tool.owner, tool.slug.lower(), tool.only_for


def _tools(catalog: Catalog) -> dict[_Key, Tool]:
    return {_key(tool): tool for toolkit in catalog.toolkits.values() for tool in toolkit.tools}


def _users(*catalogs: Catalog) -> dict[_Key, set[str]]:
    users: dict[_Key, set[str]] = defaultdict(set)
    for catalog in catalogs:
        for agent in catalog.agents.values():
            for tool in catalog.view(agent).values():
                users[_key(tool)].add(agent.id)
    return users


def _output_comparer(
    old: Toolkit, new: Toolkit, before: Catalog, after: Catalog
) -> Callable[[str, str], bool]:
    """Whether two operations surely answer alike. Building both output schemas would take far longer."""
    if old.files == new.files and old.openapi == new.openapi:
        return operator.eq

    @cache
    def descriptions() -> list[Description]:
        return [
            read_description(kit.openapi or "", partial(stored_file, kit, catalog.read_blob))
            for kit, catalog in ((old, before), (new, after))
        ]

    return lambda was, now: output_digest(descriptions()[0], was) == output_digest(descriptions()[1], now)


def review(before: Catalog, after: Catalog) -> list[Change]:
    """The breaking changes first, then the widening ones."""
    old_tools, new_tools, users = _tools(before), _tools(after), _users(before, after)
    comparers = cache(
        lambda was, now: _output_comparer(before.toolkits[was], after.toolkits[now], before, after)
    )
    changes = []
    for key in sorted(
        old_tools.keys() | new_tools.keys(), key=lambda key: (key[1], key[0] or "", key[2] or "")
    ):
        old, new = old_tools.get(key), new_tools.get(key)
        if key[2]:  # an agent's own variant stands in for the plain tool
            old, new = old or old_tools.get((*key[:2], None)), new or new_tools.get((*key[:2], None))
        if old and new:
            homes = before.toolkit_of(old), after.toolkit_of(new)
            if old is new and homes[0] is homes[1]:
                continue
            was, now = old.deferred_output, new.deferred_output
            is_same = old.output_schema == new.output_schema and was is now
            if was and now and old.output_schema == new.output_schema:
                is_same = comparers(homes[0].id, homes[1].id)(was.key, now.key)
            findings = list(tool_changes(old, new, *homes, has_same_output=is_same))
            had, has = rules_of(old, None, before), rules_of(new, None, after)
            findings += [*approval_changes(had.of_toolkits, has.of_toolkits), *privacy_changes(had, has)]
        else:
            findings = list(new_tool_changes(new)) if new else [("breaking", "tool removed")]
        slug = next(tool.slug for tool in (new, old) if tool)
        changes += [Change.of(slug, finding, [slug], users.get(key, ())) for finding in findings]
    for id, toolkit in after.toolkits.items():
        agents = {name for tool in toolkit.tools for name in users.get(_key(tool), ())}
        agents |= {agent.id for agent in after.agents.values() if id in agent.proxy}
        found = toolkit_changes(before.toolkits.get(id) or Toolkit(slug=toolkit.slug), toolkit)
        changes += [
            Change.of(f"toolkit {id}", finding, {tool.slug for tool in toolkit.tools}, agents)
            for finding in found
        ]
    for id in sorted(before.toolkits.keys() - after.toolkits.keys() - {BUILTIN_TOOLKIT, DEFAULT_TOOLKIT}):
        slugs = {tool.slug for tool in before.toolkits[id].tools}
        agents = {name for tool in before.toolkits[id].tools for name in users.get(_key(tool), ())}
        changes.append(Change.of(f"toolkit {id}", ("breaking", "toolkit removed"), slugs, agents))
    changes += trigger_changes(before, after)
    for id in sorted(before.agents.keys() | after.agents.keys()):
        concerning = agent_changes(before.agents.get(id), after.agents.get(id), before, after)
        changes += [Change.of(f"agent {id}", finding, tools, [id]) for finding, tools in concerning]
    changes += [
        Change.of("settings", finding) for finding in settings_changes(before.settings, after.settings)
    ]
    return sorted(dict.fromkeys(changes), key=lambda change: KINDS.index(change.kind))


def without_repeats(plain: list[Change], by_environment: Mapping[str, list[Change]]) -> list[Change]:
    """The plain catalog's changes, and those that only one environment has."""
    known = set(plain)
    own = [
        replace(change, environment=name)
        for name, changes in by_environment.items()
        for change in changes
        if change not in known
    ]
    return sorted(plain + own, key=lambda change: KINDS.index(change.kind))
