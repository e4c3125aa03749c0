"""A JSON Schema as linked nodes, with its references followed, and what checking a value against it can cost."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

import jsonschema_rs

from toolcrib.core.large_json import extent
from toolcrib.core.patterns import BACKTRACK_LIMIT, Pattern
from toolcrib.core.tool import Json

# The keywords that look at one value and not into its members, in the order in which a refusal names them.
SIMPLE = (
    *("type", "const", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
    *("required", "dependentRequired"),
)
_ONE = (
    *("not", "if", "then", "else", "additionalProperties", "propertyNames", "items", "contains"),
    *("unevaluatedProperties", "unevaluatedItems"),
)
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_MAPS = ("properties", "patternProperties", "dependentSchemas", "dependencies")
_REFERENCES = ("$ref", "$dynamicRef")
_NOT_SIMPLE = frozenset({*_ONE, *_LISTS, *_MAPS, *_REFERENCES, "pattern", "uniqueItems"})
_BASE = "https://schema.invalid/"
_PATTERNS = jsonschema_rs.FancyRegexOptions(backtrack_limit=BACKTRACK_LIMIT)


def compile_schema(schema: Json) -> jsonschema_rs.Draft202012Validator:
    """Raises ValueError. Nothing is ever fetched, and `format` is only a hint."""
    return jsonschema_rs.Draft202012Validator(
        schema, offline=True, validate_formats=False, pattern_options=_PATTERNS
    )


class Node:
    """One schema. Its parts are made when a value first reaches them."""

    def __init__(self, graph: "Graph", schema: Any, base: str) -> None:
        self._graph, self._base = graph, base
        self.is_false = schema is False
        self.schema: Json = schema if isinstance(schema, dict) else {}
        self.is_simple = _NOT_SIMPLE.isdisjoint(self.schema)
        self._rules: dict[str, jsonschema_rs.Draft202012Validator] = {}
        self._costs: dict[int, float] = {}

    @cached_property
    def simple(self) -> jsonschema_rs.Draft202012Validator:
        """All of its simple keywords at once."""
        rules = {keyword: self.schema[keyword] for keyword in SIMPLE if keyword in self.schema}
        return compile_schema({"not": {}} if self.is_false else rules)

    def rule(self, keyword: str) -> jsonschema_rs.Draft202012Validator:
        if keyword not in self._rules:
            self._rules[keyword] = compile_schema({keyword: self.schema[keyword]})
        return self._rules[keyword]

    @cached_property
    def pattern(self) -> Pattern | None:
        return Pattern(self.schema["pattern"]) if "pattern" in self.schema else None

    @cached_property
    def one(self) -> dict[str, "Node"]:
        return {keyword: self._node(self.schema[keyword]) for keyword in _ONE if keyword in self.schema}

    @cached_property
    def lists(self) -> dict[str, list["Node"]]:
        return {key: list(map(self._node, self.schema[key])) for key in _LISTS if key in self.schema}

    @cached_property
    def properties(self) -> dict[str, "Node"]:
        return {name: self._node(part) for name, part in self.schema.get("properties", {}).items()}

    @cached_property
    def patterned(self) -> list[tuple[Pattern, "Node"]]:
        return [
            (Pattern(p), self._node(part)) for p, part in self.schema.get("patternProperties", {}).items()
        ]

    @cached_property
    def dependent(self) -> list[tuple[str, "Node"]]:
        """Schemas for an object that has a certain key."""
        pairs = [
            *self.schema.get("dependentSchemas", {}).items(),
            *self.schema.get("dependencies", {}).items(),
        ]
        return [(name, self._node({"required": on} if isinstance(on, list) else on)) for name, on in pairs]

    @cached_property
    def referred(self) -> list["Node"]:
        return [
            self._graph.follow(key, self.schema[key], self._base) for key in _REFERENCES if key in self.schema
        ]

    @cached_property
    def has_others(self) -> bool:
        """Whether further schemas apply to the very value that this one does."""
        return next(self._in_place(), None) is not None

    def _node(self, schema: Any) -> "Node":
        return self._graph.node(schema, self._base)

    def _in_place(self) -> Iterator["Node"]:
        yield from self.referred
        yield from (node for key, nodes in self.lists.items() if key != "prefixItems" for node in nodes)
        yield from (node for key, node in self.one.items() if key in ("not", "if", "then", "else"))
        yield from (node for _, node in self.dependent)

    def cost(self, depth: int) -> float:
        """At most how many rules are tried on any one value, down to this depth, if nothing is remembered."""
        if depth not in self._costs:
            self._costs[depth] = math.inf  # which stands where a schema includes itself
            patterns = [*filter(None, [self.pattern]), *(pattern for pattern, _ in self.patterned)]
            own = 1 + sum(math.inf if pattern.backtracks else 4 * pattern.size for pattern in patterns)
            choices = self.schema.get("enum", ())
            own += extent([choice for choice in choices if isinstance(choice, dict | list)], 10**6)[0]
            own += 50 * ("multipleOf" in self.schema) + 50 * ("uniqueItems" in self.schema)
            if depth:
                named = [*self.properties.values(), *self.lists.get("prefixItems", ())]
                others = [node for key, node in self.one.items() if key not in ("not", "if", "then", "else")]
                own += max((node.cost(depth - 1) for node in named), default=0)
                own += sum(node.cost(depth - 1) for node in (*others, *(node for _, node in self.patterned)))
            own += sum(node.cost(depth) for node in self._in_place())
            is_repeated = "unevaluatedProperties" in self.one or "unevaluatedItems" in self.one
            self._costs[depth] = own * (4 if is_repeated else 1)
        return self._costs[depth]


class Foreign(Node):
    """A meta-schema, which only the library knows."""

    def __init__(self, graph: "Graph", address: str) -> None:
        super().__init__(graph, {}, address)
        self.simple = compile_schema({"$ref": address})


class Graph:
    """Of a schema that `compile_schema` accepts."""

    def __init__(self, schema: Json) -> None:
        self._schema = schema
        self._nodes: dict[tuple[int, str], Node] = {}
        self.root = self.node(schema, _BASE)

    def node(self, schema: Any, base: str) -> Node:
        if (node := self._nodes.get(key := (id(schema), base))) is None:
            node = self._nodes[key] = Node(self, schema, _base_of(schema, base))
        return node

    def follow(self, keyword: str, reference: str, base: str) -> Node:
        address, fragment = urldefrag(_joined(base, reference))
        fragment = unquote(fragment)
        if fragment and not fragment.startswith("/"):
            outermost = self._named.get(f"{_base_of(self._schema, _BASE)}#{fragment}")
            is_dynamic = keyword == "$dynamicRef" and outermost and "$dynamicAnchor" in outermost[0]
            found, steps = outermost if is_dynamic else self._named.get(f"{address}#{fragment}"), []
        else:
            is_root = address == _base_of(self._schema, _BASE)
            found = (self._schema, _BASE) if is_root else self._named.get(address)
            steps = fragment.split("/")[1:]
        if found is None:
            return Foreign(self, _joined(base, reference))
        schema, base = found
        for step in steps:
            base = _base_of(schema, base)
            name = step.replace("~1", "/").replace("~0", "~")
            schema = schema[int(name) if isinstance(schema, list) else name]
        return self.node(schema, base)

    @cached_property
    def _named(self) -> dict[str, tuple[Json, str]]:
        """Each schema that has an `$id` or an anchor, with the base that it stands under."""
        named, waiting = {}, [(self._schema, _BASE)]
        for schema, outer in waiting:
            base = _base_of(schema, outer)
            if "$id" in schema:
                named[base] = (schema, outer)
            for anchor in filter(None, (schema.get("$anchor"), schema.get("$dynamicAnchor"))):
                named[f"{base}#{anchor}"] = (schema, outer)
            parts = [schema.get(keyword) for keyword in (*_ONE, "contentSchema")]
            parts += [part for keyword in _LISTS for part in schema.get(keyword, ())]
            parts += [
                part for key in (*_MAPS, "$defs", "definitions") for part in schema.get(key, {}).values()
            ]
            waiting += [(part, base) for part in parts if isinstance(part, dict)]
        return named


def _joined(base: str, reference: str) -> str:
    # urljoin leaves a fragment by itself where the base is a URN.
    return base + reference if reference.startswith("#") else urljoin(base, reference)


def _base_of(schema: Any, outer: str) -> str:
    own = schema.get("$id") if isinstance(schema, dict) else None
    return urldefrag(_joined(outer, own))[0] if isinstance(own, str) else outer
