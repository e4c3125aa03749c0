"""Hundreds of agents may fix the same few arguments of the same thousand tools. Few of those tools differ in them."""

from collections.abc import Iterable
from typing import Any

from msgspec.json import encode

from toolcrib.core.agent import Agent
from toolcrib.core.fixed import wire_names
from toolcrib.core.tool import Json, Tool
from toolcrib.core.validation import Validator

_ANNOTATIONS = ("description", "title", "examples", "default", "deprecated")


def argument_schema(tool: Tool, name: str) -> Json:
    """The tool's schema, cut down to the rules for one argument."""
    rule = tool.input_parameters.get("properties", {}).get(name, {})
    if isinstance(rule, dict):
        rule = {keyword: part for keyword, part in rule.items() if keyword not in _ANNOTATIONS}
    schema = {"type": "object", "properties": {name: rule}, "required": [name]}
    is_referring = any(keyword in repr(rule) for keyword in ("$ref", "$dynamicRef"))
    return schema | {"$defs": tool.input_parameters.get("$defs", {})} if is_referring else schema


class FixedArguments:
    """For tools that outlive it."""

    def __init__(self) -> None:
        self._ways: dict[tuple[str, ...], dict[int, bytes]] = {}
        self._validators: dict[tuple[int, str], Validator] = {}

    def samples(self, agent: Agent, tools: Iterable[Tool]) -> list[Tool]:
        """The first tool for each way in which these take the agent's fixed arguments."""
        ways, first = self._ways.setdefault(tuple(agent.fixed), {}), dict[bytes, Tool]()
        for tool in tools if agent.fixed else ():
            if (way := ways.get(id(tool))) is None:
                taken = [pair for pair in wire_names(tool).items() if not agent.fixed.keys().isdisjoint(pair)]
                way = ways[id(tool)] = encode([(pair, argument_schema(tool, pair[0])) for pair in taken])
            first.setdefault(way, tool)
        return list(first.values())

    def check(self, tool: Tool, name: str, value: Any) -> None:
        """Raises CallError where the value does not fit."""
        if (validator := self._validators.get((id(tool), name))) is None:
            validator = self._validators[id(tool), name] = Validator(argument_schema(tool, name))
        if validator.accept({name: value}) is None:
            validator.check({name: value})
