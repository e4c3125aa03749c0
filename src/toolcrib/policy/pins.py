"""An earlier version under today's rules. A tool is followed through a rename by what it does."""

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.approval_rules import written_entries
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Draft
from toolcrib.core.errors import CallError
from toolcrib.core.fixed import bound_arguments, carried_over, fixed_arguments
from toolcrib.core.selection import names
from toolcrib.core.tool import BUILTIN_TOOLKIT, Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.wildcards import matches


def _operation(tool: Tool) -> Hashable:
    lines = sorted(
        (each.method, re.sub(r"\{.*?\}", "{}", each.path), each.query) for each in tool.api.values()
    )
    return *lines, tool.mcp, tool.function, repr(tool.spec), None if lines or tool.mcp else tool.handler


def _shape(tool: Tool) -> Hashable:
    return tool.source_name, tool.method


class Successors:
    """Which of today's tools stand for each tool of an earlier version."""

    def __init__(self, old: Toolkit, catalog: Catalog) -> None:
        self._today = {
            (t.slug.lower(), t.only_for): t for t in catalog.toolkits.get(old.id, Toolkit(slug="")).tools
        }
        self._before = {(tool.slug.lower(), tool.only_for): _operation(tool) for tool in old.tools}
        self._catalog = catalog

    @cached_property
    def _newcomers(self) -> list[tuple[Hashable, Tool]]:
        today = ((key, _operation(tool), tool) for key, tool in self._today.items())
        return [(operation, tool) for key, operation, tool in today if self._before.get(key) != operation]

    def of(self, tool: Tool) -> tuple[Tool, ...]:
        """The tool of its slug, and any that has since taken over its request."""
        operation, slug = _operation(tool), tool.slug.lower()
        namesake = self._today.get((slug, tool.only_for)) or self._today.get((slug, None))
        if namesake and _operation(namesake) == operation:
            return (namesake,)
        renamed = [
            new for its, new in self._newcomers if its == operation and new.only_for in (None, tool.only_for)
        ]
        return (*filter(None, [namesake]), *renamed) or self._moved(tool, operation)

    def _moved(self, tool: Tool, operation: Hashable) -> tuple[Tool, ...]:
        others = (
            kit
            for kit in self._catalog.toolkits.values()
            if kit.owner == tool.owner and kit.slug != tool.toolkit
        )
        candidates = (
            new for kit in others for new in kit.tools if new.url == tool.url and not (new.mcp or new.kind)
        )
        return tuple(new for new in candidates if _operation(new) == operation)

    def lookalikes(self, tool: Tool) -> tuple[Tool, ...]:
        """For a tool with no successor: it may have been renamed and changed at once."""
        fresh = (new for _, new in self._newcomers if (new.slug.lower(), new.only_for) not in self._before)
        return tuple(new for new in fresh if _shape(new) == _shape(tool))


def under_todays_rules(old: Toolkit, catalog: Catalog) -> Toolkit:
    """Schemas, requests and code are the version's. Origins, secrets, rules and a lost `read_only` are today's."""
    today, lineage = catalog.toolkits[old.id], Successors(old, catalog)
    then, now = old.base_origin, today.base_origin
    if (old.plain_base_url, today.plain_base_url) != (
        None,
        None,
    ) and old.plain_base_path == today.plain_base_path:
        then, now = old.base_url or "", today.base_url or ""  # an environment's path is no part of a version

    def moved(url: str) -> str:
        return now + url.removeprefix(then) if then and now and f"{url}/".startswith(f"{then}/") else url

    def ruled(tool: Tool) -> Tool:
        successors = lineage.of(tool)
        lookalikes = () if successors else lineage.lookalikes(tool)
        fixed, bound = ({}, {}) if successors else (dict(tool.fixed), dict(tool.bound))
        for new in (*successors, *lookalikes):
            fixed |= carried_over(new.fixed, new, tool)[0]
            bound |= carried_over(new.bound, new, tool)[0]
        return replace(
            tool,
            api={
                name: replace(endpoint, server=moved(endpoint.server)) for name, endpoint in tool.api.items()
            },
            fixed=fixed,
            bound=bound,
            secrets=successors[0].secrets if successors else tool.secrets,
            read_only=all(each.read_only for each in (tool, *successors, *lookalikes)),
            successors=successors,
            lookalikes=lookalikes,
        )

    # An agent's own variant of a tool binds that agent also in the versions from before it was written.
    tools = {(tool.slug.lower(), tool.only_for): tool for tool in old.tools}
    for new in today.tools:
        if new.only_for and (plain := tools.get((new.slug.lower(), None))):
            tools.setdefault((new.slug.lower(), new.only_for), replace(plain, only_for=new.only_for))
    return replace(
        today,
        version=old.version,
        base_url=old.base_url and moved(old.base_url),
        logo=old.logo,
        openapi=old.openapi,
        files=old.files,
        tools=tuple(ruled(tool) for (slug, _), tool in tools.items() if slug not in today.disabled),
    )


def refuse_unfixable(tool: Tool, agent: Agent | None) -> None:
    """An earlier version that lacks an argument which is fixed or bound today would run without that limit."""
    for new in tool.successors:
        hidden = fixed_arguments(new, agent) | bound_arguments(new, agent)
        # The tool is as its caller sees it, so its schema no longer shows the arguments that it sets itself.
        if lacking := [
            name for name in carried_over(hidden, new, tool)[1] if name not in tool.fixed | tool.bound
        ]:
            message = (
                f"{lacking[0]} is now a fixed argument, but version {tool.version} of {tool.slug} has no "
                "such argument."
            )
            raise CallError(f"{message} Use version {new.version}.", "forbidden")


def following_renames(entries: Any, renamed: Mapping[str, Sequence[str]]) -> list[Any]:
    """`require_approval` as it was written. What guarded a tool also guards the new slugs that it is `renamed` to."""

    def gained(patterns: tuple[str, ...]) -> list[str]:
        lost = (new for old, slugs in renamed.items() if matches(patterns, old) for new in slugs)
        return [slug for slug in dict.fromkeys(lost) if not matches(patterns, slug)]

    def followed(rule: Json) -> Json:
        tools = tuple(map(str, names(rule.get("tools"))))
        return rule | {"tools": [*tools, *more]} if (more := gained(tools)) else rule

    written = written_entries(entries)
    plain = tuple(str(entry) for entry in written if not isinstance(entry, dict))
    return [*(followed(entry) if isinstance(entry, dict) else entry for entry in written), *gained(plain)]


def following_deletions(draft: Draft, owner: str | None, before: Catalog, after: Catalog) -> Draft:
    """An agent's document once tools are gone: no namesake inherits a grant, and a guard follows a rename."""
    blank, file = Agent(slug="", owner=owner), draft.file
    old, new = before.available_to(blank), after.available_to(blank)
    deleted, guarded, renamed = dict(draft.deleted_tools), written_entries(file.get("require_approval")), {}
    listed = {str(entry).lower() for entry in names(file.get("tools"))}
    patterns = tuple(
        str(slug)
        for each in guarded
        for slug in (names(each.get("tools")) if isinstance(each, dict) else [each])
    )
    for slug, tool in old.items():
        if (slug in new and new[slug].owner == tool.owner) or tool.toolkit == BUILTIN_TOOLKIT:
            continue
        home = before.toolkit_of(tool)
        remains = after.toolkits.get(home.id)
        is_switched_off = remains and not remains.in_portal and slug in remains.disabled
        if slug in listed and not is_switched_off:
            deleted.setdefault(slug, (home.id, tool.version))
        if matches(patterns, slug):
            renamed[slug] = [each.slug for each in Successors(home, after).of(tool)]
    followed = following_renames(guarded, renamed)
    return replace(
        draft,
        file=file if followed == guarded else file | {"require_approval": followed},
        deleted_tools=deleted,
    )
