"""Fixed arguments: set by a tool or an agent, and hidden from the model."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.tool import Json, Tool


def wire_names(tool: Tool) -> dict[str, str]:
    """Each argument that the tool has, with the name that it goes by upstream."""
    names = {name: name for name in tool.input_parameters.get("properties", {})}
    for endpoint in tool.api.values():
        names |= {parameter.argument: parameter.name for parameter in endpoint.parameters}
        names |= endpoint.body.fields if endpoint.body else {}
    return names


def fixed_arguments(tool: Tool, agent: Agent | None) -> Json:
    """An agent's value also holds where the argument was renamed, as `owner` is to `owner_path`."""
    if agent is None or not agent.fixed:
        return tool.fixed
    values = dict(tool.fixed)
    for argument, wire_name in wire_names(tool).items():
        for name in (wire_name, argument):
            if name in agent.fixed:
                values[argument] = agent.fixed[name]
    return values


def as_shown(tool: Tool, agent: Agent | None) -> Tool:
    """The tool as a caller sees it, without its fixed arguments."""
    fixed = fixed_arguments(tool, agent)
    if not fixed:
        return tool
    schema = dict(tool.input_parameters)
    schema["properties"] = {k: v for k, v in schema.get("properties", {}).items() if k not in fixed}
    if required := [name for name in schema.pop("required", ()) if name not in fixed]:
        schema["required"] = required
    return replace(tool, input_parameters=schema, fixed=fixed)


def carried_over(values: Json, source: Tool, target: Tool) -> tuple[Json, list[str]]:
    """One tool's fixed arguments under the names that another has for them, and those that it lacks."""
    theirs, ours = wire_names(source), wire_names(target)
    carried, lacking = dict[str, Any](), []
    for name, value in values.items():
        alike = [name] if name in ours else [one for one, wire in ours.items() if wire == theirs.get(name)]
        if not alike and name not in theirs and target.input_parameters.get("additionalProperties"):
            alike = [name]
        carried |= dict.fromkeys(alike, value)
        lacking += [] if alike else [name]
    return carried, lacking


def unbound_tools(agent: Agent, tools: Iterable[Tool]) -> dict[str, list[str]]:
    """For each of the agent's fixed arguments, the tools that do not have it."""
    names = {tool.slug: {name for pair in wire_names(tool).items() for name in pair} for tool in tools}
    return {name: [slug for slug, known in names.items() if name not in known] for name in agent.fixed}
