"""A tool as a compact, typed line of Python, for a model that writes code."""

import json
import re
from typing import Any

from toolcrib.core.tool import Json, Tool

_SIMPLE = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_MOST_CHOICES, _MOST_BRANCHES, _MOST_MEMBERS = 12, 4, 80
_NOTE_CHARACTERS = 200
_ARGUMENT_CHARACTERS, _RESULT_CHARACTERS, _SHORT_CHARACTERS = 800, 2000, 400
_MOST_HOPS, _MOST_STEPS = 8, 5000
_ATTEMPTS = ((4, False), (3, False), (2, False), (2, True), (1, False), (0, False))
_IDENTIFYING = re.compile(r'"(id|key|name|title|login|username|slug|email|state|status|type)"\??')


class _Types:
    """Writes the types of one schema, with objects opened down to a given depth."""

    def __init__(self, root: Json) -> None:
        self._root, self._steps = root, 0
        self._is_sketch = False  # the deepest objects show only the members that say which one they are

    def resolved(self, node: Any, hops: int = 0) -> Json:
        """With its reference and its `allOf` merged in."""
        self._steps += 1
        if not isinstance(node, dict) or hops > _MOST_HOPS or self._steps > _MOST_STEPS:
            return {}
        parts = list(node.get("allOf", ()))
        if isinstance(reference := node.get("$ref"), str):
            target: Any = self._root
            for name in reference.split("/")[1:]:
                target = (
                    target.get(name.replace("~1", "/").replace("~0", "~"))
                    if isinstance(target, dict)
                    else None
                )
            parts.append(target)
        merged: Json = {}
        for part in (*(self.resolved(part, hops + 1) for part in parts), node):
            properties = merged.get("properties", {}) | part.get("properties", {})
            required = [*merged.get("required", ()), *part.get("required", ())]
            merged |= part | {"properties": properties, "required": required}
        return merged

    def members(self, node: Json) -> list[tuple[str, Any]]:
        """Each as its quoted name, with `?` if it is optional, and its schema. Required ones come first."""
        named = sorted(node.get("properties", {}).items(), key=lambda pair: pair[0] not in node["required"])
        return [(_literal(name) + "?" * (name not in node["required"]), rule) for name, rule in named]

    def fitting(self, node: Any, characters: int, *, marks_optional: bool = True) -> str:
        """As deep as fits."""
        for depth, self._is_sketch in _ATTEMPTS:
            self._steps = 0
            text = self._type(node, depth, 0, marks_optional)
            if len(text) <= characters and self._steps <= _MOST_STEPS:
                break
        return text

    def _type(self, given: Any, depth: int, hops: int, marks_optional: bool) -> str:
        node = self.resolved(given, hops)

        def inner(rule: Any, levels: int = 0) -> str:
            return self._type(rule, depth - levels, 0 if levels else hops + 1, marks_optional)

        def of_kind(kind: str) -> str:
            if kind == "array":
                return f"list[{inner(node.get('items'))}]"
            if kind != "object":
                return _SIMPLE.get(kind, "Any")
            members = self.members(node)
            # The object around a list, as in {"result": [...]}, is no level of its own to a reader.
            is_wrapper = len(members) == 1 and given is self._root
            count = len(members)
            if self._is_sketch and depth == 1 and count > _MOST_BRANCHES:
                members = [member for member in members if _IDENTIFYING.fullmatch(member[0])]
            if not members or not (depth or is_wrapper):
                return "dict"
            shown = [
                f"{name if marks_optional else name.removesuffix('?')}: {inner(rule, not is_wrapper)}"
                for name, rule in members[:_MOST_MEMBERS]
            ]
            return f"{{{', '.join(shown + ['...'] * (len(shown) < count))}}}"

        if choices := [node["const"]] if "const" in node else node.get("enum"):
            return " | ".join(
                [*map(_literal, choices[:_MOST_CHOICES]), *["..."] * (len(choices) > _MOST_CHOICES)]
            )
        if (branches := node.get("anyOf") or node.get("oneOf")) and not node["properties"]:
            kinds = [inner(branch) for branch in branches[:_MOST_BRANCHES]] + ["..."] * (
                len(branches) > _MOST_BRANCHES
            )
        else:
            stated = node.get("type") or (
                "object" if node.get("properties") else "array" if "items" in node else ""
            )
            kinds = [of_kind(kind) for kind in ([stated] if isinstance(stated, str) else stated)]
        return " | ".join(dict.fromkeys(kinds))


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def short_signature(tool: Tool) -> str:
    """For a list of search results: one line, with as many arguments as fit."""
    types, shown = _Types(tool.input_parameters), list[str]()
    for name, rule in types.members(types.resolved(tool.input_parameters)):
        if sum(map(len, shown)) > _SHORT_CHARACTERS:
            shown.append("...")
            break
        shown.append(f"{name}: {types.fitting(rule, 60)}")
    return f"call({_literal(tool.slug)}, {{{', '.join(shown)}}})"


def signature(tool: Tool) -> str:
    """With a line and a note for each argument, and the type of what the call returns."""
    types, lines = _Types(tool.input_parameters), []
    for name, rule in types.members(types.resolved(tool.input_parameters)):
        kind, facts = types.fitting(rule, _ARGUMENT_CHARACTERS), _Types(tool.input_parameters).resolved(rule)
        notes = [" ".join(str(facts.get("description", "")).split())[:_NOTE_CHARACTERS]]
        notes += [
            f"({key} {_literal(facts[key])[:60]})" for key in ("format", "default", "maximum") if key in facts
        ]
        note = " ".join(filter(None, notes))
        lines.append(f"\n  {name}: {kind}," + f"  # {note}" * bool(note))
    returned = _Types(schema := tool.output_parameters).fitting(
        schema, _RESULT_CHARACTERS, marks_optional=False
    )
    arguments = "".join(lines) + "\n" * bool(lines)
    return f"call({_literal(tool.slug)}, {{{arguments}}}) -> {returned}"
