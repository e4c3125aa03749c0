"""Fixed and bound arguments: set by a tool or an agent, and hidden from the model."""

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


def _by_argument(tool: Tool, values: Json) -> Json:
    """An agent's value also holds where the argument was renamed, as `owner` is to `owner_path`."""
    pairs = wire_names(tool).items() if values else ()
    return {argument: values[name] for argument, wire in pairs for name in (wire, argument) if name in values}


def bound_arguments(tool: Tool, agent: Agent | None) -> dict[str, str]:
    """The tool's own binding wins, so that nobody undoes it with an agent of their own."""
    return _by_argument(tool, agent.bound) | tool.bound if agent and agent.bound else tool.bound


def fixed_arguments(tool: Tool, agent: Agent | None) -> Json:
    """Without those that are bound."""
    values = tool.fixed | _by_argument(tool, agent.fixed) if agent and agent.fixed else tool.fixed
    if values and (bound := bound_arguments(tool, agent)):
        return {name: value for name, value in values.items() if name not in bound}
    return values


def as_shown(tool: Tool, agent: Agent | None) -> Tool:
    """The tool as a caller sees it, without its fixed and bound arguments."""
    fixed, bound = fixed_arguments(tool, agent), bound_arguments(tool, agent)
    if not (hidden := fixed | bound):
        return tool
    schema = dict(tool.input_parameters)
    schema["properties"] = {k: v for k, v in schema.get("properties", {}).items() if k not in hidden}
    if required := [name for name in schema.pop("required", ()) if name not in hidden]:
        schema["required"] = required
    return replace(tool, input_parameters=schema, fixed=fixed, bound=bound)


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
    """For each of the agent's fixed and bound arguments, the tools that do not have it."""
    names = {tool.slug: {name for pair in wire_names(tool).items() for name in pair} for tool in tools}
    return {
        name: [slug for slug, known in names.items() if name not in known]
        for name in agent.fixed | agent.bound
    }
