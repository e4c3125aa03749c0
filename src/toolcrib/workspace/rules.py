"""Checks that each rule binds something. A misspelt one would pass every call in silence."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec

from toolcrib.core.approval_rules import ApprovalEntries, ApprovalRule, rules_in
from toolcrib.core.errors import Problem, did_you_mean
from toolcrib.core.fixed import wire_names
from toolcrib.core.tool import PROXY, Tool, hint_tags
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.wildcards import matches
from toolcrib.shaping.conditions import keys_read
from toolcrib.workspace.declarations import Declarations, Declared

_PLACEHOLDER = re.compile(r"\{\{.*\}\}|^\$?\{ *(user|account)[\w.]* *\}$")


def approval_entries(written: Iterable[Any]) -> ApprovalEntries:
    entries: ApprovalEntries = msgspec.convert(list(written), ApprovalEntries)
    return entries


def _faults(
    rule: ApprovalRule, tools: Collection[Tool], more: Collection[str], found: Declarations
) -> Iterator[str]:
    slugs = {PROXY, *more, *(slug for tool in tools for slug in (tool.slug, *tool.extends))}
    for entry in rule.tools:
        if not found.excuses(entry) and not any(matches((entry,), slug) for slug in slugs):
            yield f"{entry!r} matches no tool.{did_you_mean(entry, slugs)}"
    if (
        more or found.broken or found.unlisted
    ):  # the rest may be meant for a tool that cannot be known just now
        return
    tags = {tag for tool in tools for tag in (*tool.tags, *hint_tags(tool))} if rule.tags else ()
    for entry in rule.tags:
        if not any(matches((entry,), tag) for tag in tags):
            yield f"no tool has the tag {entry!r}.{did_you_mean(entry, tags)}"
    guarded = list(filter(rule.guards, tools)) if rule.when else ()
    if (
        rule.when
        and guarded
        and not all(tool.input_parameters.get("additionalProperties") for tool in guarded)
    ):
        known = {name for tool in guarded for name in wire_names(tool)}
        for name in sorted(keys_read(rule.when) - known):
            yield f"when: none of the rule's tools has an argument {name!r}.{did_you_mean(name, known)}"
    if rule.tools and (rule.writes or rule.destructive or rule.tags) and not any(map(rule.guards, tools)):
        yield (
            f"no tool matches the whole rule ({rule}). "
            "A tool must match every key of a rule, so write several rules instead."
        )


def unbinding_rules(
    entries: ApprovalEntries, tools: Collection[Tool], declared: Declared, found: Declarations
) -> Iterator[Problem]:
    for index, rule in enumerate(rules_in(entries)):
        for fault in _faults(rule, tools, declared.keys.get("optional_tools", ()), found):
            yield declared.location.problem(f"require_approval: {fault}", "require_approval", index)


def unknown_variables(toolkit: Toolkit, members: Iterable[tuple[Declared | None, Tool]]) -> Iterator[Problem]:
    for declared, tool in members:
        for argument, fact in tool.bound.items():
            kind, _, name = fact.partition(".")
            if declared and kind == "account" and name not in toolkit.variables:
                fault = f"the toolkit {toolkit.slug} has no variable {name!r}.{did_you_mean(name, toolkit.variables)}"
                yield declared.location.problem(f"bound: {fault}", "bound", argument)


def unfilled_placeholders(declared: Declared) -> Iterator[Problem]:
    for name, value in declared.keys.get("fixed", {}).items():
        # Without quotes, YAML reads the braces as a map.
        is_bare = isinstance(value, dict) and list(value.values()) == [None] and "user" in str(value)
        if is_bare or (isinstance(value, str) and _PLACEHOLDER.search(value)):
            message = (
                f"fixed: the value of {name} is sent as it is written, and nothing in it is filled in. "
                f"To send the caller's id, write `bound: {{{name}: user_id}}`."
            )
            yield declared.location.problem(message, "fixed", name)
