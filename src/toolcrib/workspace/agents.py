"""Makes each Agent, and checks that what it names is there."""

from collections.abc import Iterable

from msgspec.structs import replace

from toolcrib.core.agent import ADVISED_TOOLS, Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.fixed import fixed_arguments, wire_names
from toolcrib.core.tool import Json, Tool
from toolcrib.core.trigger import BUILT_IN_TRIGGERS
from toolcrib.core.wildcards import is_wildcard, matches
from toolcrib.workspace.as_typed import arguments_as_typed
from toolcrib.workspace.declarations import Declarations, Declared
from toolcrib.workspace.fixed_arguments import FixedArguments
from toolcrib.workspace.rules import approval_entries, unbinding_rules, unfilled_placeholders


def build_agent(declared: Declared) -> Agent:
    keys = {key: value for key, value in declared.keys.items() if value is not None}
    keys["tools"] = [*keys.get("tools", ()), *keys.pop("optional_tools", ())]
    keys["proxy"] = {name.lower(): tuple(methods) for name, methods in keys.get("proxy", {}).items()}
    keys["toolkit_versions"] = {name.lower(): pin for name, pin in keys.get("toolkit_versions", {}).items()}
    keys["require_approval"] = approval_entries(keys.get("require_approval", ()))
    frozen: Json = {key: tuple(value) if isinstance(value, list) else value for key, value in keys.items()}
    return Agent(slug=declared.slug, source=declared.location.file, **frozen)


def with_typed_fixed(
    agent: Agent, declared: Declared, tools: Iterable[Tool], arguments: FixedArguments
) -> Agent:
    if all(isinstance(value, str) for value in agent.fixed.values()):
        return agent
    typed = arguments_as_typed(
        declared.location, "fixed", arguments.samples(agent, filter(agent.lists, tools))
    )
    return replace(agent, fixed=agent.fixed | typed) if typed else agent


def _check_entries(
    agent: Agent, key: str, declared: Declared, available: dict[str, Tool], found: Declarations
) -> None:
    for index, entry in enumerate(declared.keys.get(key, ())):
        if is_wildcard(entry):
            matched = any(agent.lists(tool, (entry,)) for tool in available.values())
        else:
            matched = entry.lower() in available
        # What a broken file declares cannot be known, and a pinned version may still have the tool.
        if not matched and not found.excuses(entry):
            advice = did_you_mean(entry, [tool.slug for tool in available.values()])
            notes = found.warnings if agent.toolkit_versions else found.problems
            notes.append(declared.location.problem(f"{key}: {entry!r} matches no tool.{advice}", key, index))


def _check_triggers(agent: Agent, declared: Declared, catalog: Catalog, found: Declarations) -> None:
    known = [*BUILT_IN_TRIGGERS, *(trigger.slug for _, trigger in catalog.triggers_of(agent.owner))]
    for index, entry in enumerate(agent.triggers):
        if not (any(matches((entry,), slug) for slug in known) or found.excuses(entry)):
            message = f"triggers: {entry!r} matches no trigger.{did_you_mean(entry, known)}"
            found.problems.append(declared.location.problem(message, "triggers", index))


def _check_guarded(agent: Agent, declared: Declared, available: dict[str, Tool], found: Declarations) -> None:
    notes = found.warnings if agent.toolkit_versions else found.problems
    notes.extend(unbinding_rules(agent.require_approval, available.values(), declared, found))
    for key in (key for key in ("fixed", "bound") if agent.proxy and getattr(agent, key)):
        message = f"`{key}` does not apply to the raw requests that `proxy` allows."
        found.warnings.append(declared.location.problem(message, "proxy"))


def _check_bound(agent: Agent, tools: list[Tool], declared: Declared, found: Declarations) -> None:
    known = _names_in(tools)
    notes = found.problems if _knows_its_tools(agent, declared, found) else found.warnings
    for name in agent.bound:
        if name in agent.fixed:
            found.problems.append(
                declared.location.problem(
                    f"bound: {name} is also under `fixed`. Keep one of the two.", "bound", name
                )
            )
        elif name not in known:
            message = f"bound: none of the agent's tools has an argument {name!r}.{did_you_mean(name, known)}"
            notes.append(declared.location.problem(message, "bound", name))


def _knows_its_tools(agent: Agent, declared: Declared, found: Declarations) -> bool:
    """A rule may be meant for a tool that a program registers, or that cannot be known just now."""
    return not (declared.keys.get("optional_tools") or any(map(found.excuses, agent.tools)))


def _names_in(tools: list[Tool]) -> set[str]:
    return {name for tool in tools for pair in wire_names(tool).items() for name in pair}


def _check_fixed(
    agent: Agent, tools: list[Tool], declared: Declared, found: Declarations, arguments: FixedArguments
) -> None:
    samples = arguments.samples(agent, tools)
    known = _names_in(samples)
    known = known if known >= agent.fixed.keys() else _names_in(tools)
    is_certain = _knows_its_tools(agent, declared, found)
    for name in agent.fixed.keys() - known:
        message = f"fixed: none of the agent's tools has an argument {name!r}.{did_you_mean(name, known)}"
        found.warnings.append(
            replace(declared.location.problem(message, "fixed", name), fails_check=is_certain)
        )
    for tool in samples:
        for name, value in fixed_arguments(tool, agent).items():
            try:
                arguments.check(tool, name, value)
            except CallError as error:
                message = f"fixed: a value is not valid for {tool.slug}. {error}"
                found.problems.append(declared.location.problem(message, "fixed", name))
                return


def check_agent(agent: Agent, declared: Declared, catalog: Catalog, found: Declarations) -> None:
    available = catalog.available_to(agent)
    _check_entries(agent, "tools", declared, available, found)
    _check_guarded(agent, declared, available, found)
    _check_triggers(agent, declared, catalog, found)
    toolkits = {toolkit.slug for toolkit in catalog.toolkits_of(agent.owner)}
    for key, names in (("proxy", agent.proxy), ("toolkit_versions", agent.toolkit_versions)):
        for name in names.keys() - toolkits - found.broken:
            message = f"{key}: there is no toolkit {name!r}.{did_you_mean(name, toolkits)}"
            found.problems.append(declared.location.problem(message, key, name))
    tools = agent.offered(available.values())
    is_all_offered = agent.enabled and not agent.read_only
    listed = tools if is_all_offered else list(filter(agent.lists, available.values()))
    if agent.fixed and listed:
        _check_fixed(agent, listed, declared, found, catalog.memo.setdefault("fixed", FixedArguments()))
        found.warnings.extend(unfilled_placeholders(declared))
    if agent.bound and listed:
        _check_bound(agent, listed, declared, found)
    if len(tools) > ADVISED_TOOLS and not (agent.discovery or agent.code_mode):
        message = f"the agent {agent.slug} has {len(tools)} tools. Models choose best among 5 to 15."
        found.warnings.append(declared.location.problem(message, "tools"))
    if agent.read_only and agent.enabled:
        offered = {tool.slug.lower() for tool in tools}
        if hidden := [entry for entry in agent.tools if entry.lower() in available.keys() - offered]:
            message = (
                f"read_only hides {', '.join(hidden)}. Mark a tool `read_only: true` if it changes nothing."
            )
            found.warnings.append(declared.location.problem(message, "read_only"))
