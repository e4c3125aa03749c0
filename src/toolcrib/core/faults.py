"""Finds where a value breaks a schema, within a bound of work.

The library builds every error of every alternative before it gives the first, and cannot be interrupted. So it
judges single values here, and this module goes from value to value: it stops when it has found enough, never
repeats a large piece of work, and lets other threads run.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, repeat
from typing import Any

from msgspec import Struct

from toolcrib.core.large_json import encode_json
from toolcrib.core.patterns import Pattern, SlowMatch
from toolcrib.core.schema_graph import SIMPLE, Node

MAX_SECONDS = 5.0  # of CPU, for all the passes over one call's arguments
MAX_FAULTS = 200  # of one value and all that is in it
MAX_REPAIRS = 100_000

_ALL_FAULTS = 2000  # with those of alternatives. After that, only the first of each is looked for.
_WORTH_REMEMBERING = 32  # steps, at first
_MOST_REMEMBERED = 10_000  # results, of about 400 bytes each

Path = tuple[str | int, ...]
Repair = tuple[Path, Any]


class Fault(Struct, gc=False):
    node: Node
    keyword: str
    path: Path
    value: Any
    name: str = ""  # the key that is missing or unknown
    branches: Sequence[list["Fault"]] = ()  # the faults of each alternative, where none matched
    repairs: Sequence[Repair] = ()  # the changes that would answer it


class TooCostlyError(Exception):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(cause)
        self.path = path


class _Found(list[Fault]):
    """`room` is how many more that cannot be repaired are wanted. `steps` is the work of finding them again."""

    __slots__ = ("room", "steps")
    room: int
    steps: int


_Key = tuple[Node, Path, int, bool]


class Search:
    """For one call's arguments. `repair` gives what would answer a fault."""

    def __init__(self, slow_match: SlowMatch, repair: Callable[[Fault], Sequence[Repair]]) -> None:
        self.steps = 0
        self._slow_match, self._repair = slow_match, repair
        self._deadline = time.thread_time() + MAX_SECONDS
        self._look_at = 0
        self._matches: dict[tuple[str, str], bool] = {}
        self._begin(repairs=False)

    def _begin(self, *, repairs: bool) -> None:
        self._is_repairing, self._faults, self._repairs = repairs, 0, 0
        self._remembered: dict[_Key, _Found] = {}
        self._remembered_steps, self._worth = 0, _WORTH_REMEMBERING

    def faults(self, node: Node, value: Any, *, repairs: bool) -> list[Fault]:
        self._begin(repairs=repairs)
        return self._of(node, value, (), (), explains=True)

    def _fits(self, node: Node, value: Any, path: Path, entered: tuple[Node, ...] = ()) -> bool:
        if node.is_simple:
            self._step(path)
            return node.simple.is_valid(value)
        return not self._of(node, value, path, entered, explains=False)

    def _step(self, path: Path, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self._look_at:
            self._look_at = self.steps + 256
            if time.thread_time() > self._deadline:
                raise TooCostlyError(path[:1], f"checking it took more than {MAX_SECONDS:g} seconds")

    def _of(
        self, node: Node, value: Any, path: Path, entered: tuple[Node, ...], *, explains: bool
    ) -> list[Fault]:
        """`entered` are the schemas that are being applied to this same value."""
        if node in entered:
            return []
        key = (node, path, id(value), explains)
        if (entered or node.has_others) and (known := self._remembered.get(key)) is not None:
            return known
        began = self.steps - self._remembered_steps
        self._step(path)
        found = _Found()
        found.room = MAX_FAULTS if explains and self._faults < _ALL_FAULTS else 1
        for fault in self._own(node, value, path, explains):
            if not self._add(found, fault, explains):
                break
        else:
            if not node.is_simple:
                self._inside(found, node, value, path, explains)
            if node.has_others and found.room > 0:
                self._others(found, node, value, path, (*entered, node), explains)
            if found.room > 0 and ("unevaluatedProperties" in node.one or "unevaluatedItems" in node.one):
                self._unevaluated(found, node, value, path, explains)
        found.steps = self.steps - self._remembered_steps - began
        if (entered or node.has_others) and (
            found.steps > self._worth or (explains and found and 0 < self._faults < _ALL_FAULTS)
        ):
            self._remember(key, found)
        return found

    def _remember(self, key: _Key, found: _Found) -> None:
        # Steps that are remembered once do not count again, so memory grows far more slowly than work.
        self._remembered[key] = found
        self._remembered_steps += found.steps
        while len(self._remembered) > _MOST_REMEMBERED:
            self._worth *= 2
            self._remembered = {at: each for at, each in self._remembered.items() if each.steps > self._worth}

    def _add(self, found: _Found, fault: Fault, explains: bool) -> bool:
        """Whether to look further."""
        found.append(fault)
        if explains and self._is_repairing and (repairs := self._repair(fault)):
            fault.repairs, fault.branches = repairs, ()
            self._repairs += fault.keyword not in ("anyOf", "oneOf")
            if self._repairs > MAX_REPAIRS:
                cause = (
                    f"more than {MAX_REPAIRS:,} values are null, or are text where another type is expected"
                )
                raise TooCostlyError(fault.path[:1], cause)
            return True
        self._faults += explains
        found.room -= 1
        return found.room > 0

    def _include(self, found: _Found, faults: list[Fault]) -> bool:
        self.steps += len(faults) // 16
        if found and faults and found[-1] is faults[-1]:  # the same schema, named twice
            return True
        found += faults
        found.room -= sum(not fault.repairs for fault in faults)
        if len(found) > 2 * MAX_REPAIRS:
            found[:] = {id(fault): fault for fault in found}.values()
        return found.room > 0

    def _own(self, node: Node, value: Any, path: Path, explains: bool) -> Iterator[Fault]:
        schema, is_too_long = node.schema, False
        if not node.simple.is_valid(value):
            broken = [
                key for key in SIMPLE if explains and key in schema and not node.rule(key).is_valid(value)
            ]
            for keyword in broken or ["falseSchema" if node.is_false else "$ref"]:
                if keyword in ("required", "dependentRequired"):
                    wanted = schema[keyword]
                    if keyword != "required":
                        wanted = [name for key, names in wanted.items() if key in value for name in names]
                    yield from (Fault(node, "required", path, value, n) for n in wanted if n not in value)
                else:
                    yield Fault(node, keyword, path, value)
            is_too_long = "maxLength" in broken
        if type(value) is str:
            if (pattern := node.pattern) and not self._match(pattern, value, path, is_optional=is_too_long):
                yield Fault(node, "pattern", path, value)
        elif type(value) is list and schema.get("uniqueItems") and self._has_repeats(value, path):
            yield Fault(node, "uniqueItems", path, value)

    def _match(self, pattern: Pattern, text: str, path: Path, *, is_optional: bool = False) -> bool:
        self._step(path, 64 if pattern.backtracks else 1 + min(len(text) * pattern.size // 1000, 256))
        if (matches := pattern.quick_match(text)) is not None:
            return matches
        if is_optional:
            return True
        if (matches := self._matches.get((pattern.source, text))) is None:
            began = time.monotonic()
            if (matches := self._slow_match(pattern.source, text)) is None:
                cause = f"matching its {len(text):,} characters against {pattern.source[:200]} took too long"
                raise TooCostlyError(path, cause)
            self._deadline -= time.monotonic() - began  # it was spent elsewhere
            self._matches[pattern.source, text] = matches
            self._step(path, 256)
        return matches

    def _has_repeats(self, items: list[Any], path: Path) -> bool:
        # As JSON, since numbers can be chosen to have the same hash, and text cannot.
        seen = set()
        for item in items:
            if (spelled := encode_json(self._comparable(item, path))) in seen:
                return True
            seen.add(spelled)
        return False

    def _comparable(self, value: Any, path: Path) -> Any:
        self._step(path)
        if type(value) is dict:
            return {key: self._comparable(value[key], path) for key in sorted(value)}
        if type(value) is list:
            return [self._comparable(item, path) for item in value]
        return int(value) if type(value) is float and value.is_integer() else value

    def _members(
        self, found: _Found, members: Iterable[tuple[Any, Any, Node]], path: Path, explains: bool
    ) -> None:
        for step, member, node in members if found.room > 0 else ():
            if node.is_simple and node.simple.is_valid(member):
                self._step(path)
            elif faults := self._of(node, member, (*path, step), (), explains=explains):
                if self._faults >= _ALL_FAULTS:
                    found.room = min(found.room, 1)
                if not self._include(found, faults):
                    return

    def _inside(self, found: _Found, node: Node, value: Any, path: Path, explains: bool) -> None:
        if type(value) is list:
            rest = repeat(node.one["items"]) if "items" in node.one else ()
            nodes = chain(node.lists.get("prefixItems", ()), rest)
            self._members(found, zip(range(len(value)), value, nodes, strict=False), path, explains)
            if found.room > 0 and "contains" in node.one:
                count, most = (
                    sum(1 for _ in self._contained(node, value, path)),
                    node.schema.get("maxContains", len(value)),
                )
                if not node.schema.get("minContains", 1) <= count <= most:
                    self._add(found, Fault(node, "contains", path, value), explains)
        elif type(value) is dict:
            properties, other = node.properties, node.one.get("additionalProperties")
            names = value if len(value) <= 4 * len(properties) else properties
            named = [
                (key, value[key], properties[key]) for key in names if key in properties and key in value
            ]
            if (
                not explains
            ):  # a wrong `type` or `op` rules an alternative out before its large members are read
                named.sort(key=lambda member: type(member[1]) in (dict, list))
            self._members(found, named, path, explains)
            if found.room > 0 and (other or node.patterned):
                self._members(found, self._unnamed(found, node, value, path, explains), path, explains)
            keys = node.one.get("propertyNames")
            if found.room > 0 and keys and not all(self._fits(keys, key, path) for key in value):
                self._add(found, Fault(node, "propertyNames", path, value), explains)

    def _unnamed(
        self, found: _Found, node: Node, value: dict[str, Any], path: Path, explains: bool
    ) -> Iterator[tuple[str, Any, Node]]:
        other = node.one.get("additionalProperties")
        for key, member in value.items():
            matching = [each for pattern, each in node.patterned if self._match(pattern, key, path)]
            yield from ((key, member, each) for each in matching)
            if other and not matching and key not in node.properties:
                if not other.is_false:
                    yield key, member, other
                elif not self._add(found, Fault(node, "additionalProperties", path, value, key), explains):
                    return

    def _contained(self, node: Node, items: list[Any], path: Path) -> Iterator[int]:
        wanted = node.one["contains"]
        return (index for index, item in enumerate(items) if self._fits(wanted, item, (*path, index)))

    def _applying(self, node: Node, value: Any, path: Path, entered: tuple[Node, ...]) -> Iterator[Node]:
        """The further schemas that the value must fit."""
        yield from node.referred
        yield from node.lists.get("allOf", ())
        if type(value) is dict:
            yield from (each for name, each in node.dependent if name in value)
        if "if" in node.one:
            chosen = node.one.get("then" if self._fits(node.one["if"], value, path, entered) else "else")
            yield from [chosen] if chosen else ()

    def _others(
        self, found: _Found, node: Node, value: Any, path: Path, entered: tuple[Node, ...], explains: bool
    ) -> None:
        for other in self._applying(node, value, path, entered):
            faults = self._of(other, value, path, entered, explains=explains)
            if faults and not self._include(found, faults):
                return
        for keyword in ("anyOf", "oneOf"):
            fitting, branches = 0, node.lists.get(keyword, ())
            for branch in branches:
                fitting += self._fits(branch, value, path, entered)
                if fitting == (1 if keyword == "anyOf" else 2):
                    break
            if branches and fitting != 1:
                fault = Fault(node, keyword, path, value)
                for branch in branches if explains and not fitting else ():
                    fault.branches = (*fault.branches, self._of(branch, value, path, entered, explains=True))
                if not self._add(found, fault, explains):
                    return
        banned = node.one.get("not")
        if banned and banned not in entered and self._fits(banned, value, path, entered):
            self._add(found, Fault(node, "not", path, value), explains)

    def _unevaluated(self, found: _Found, node: Node, value: Any, path: Path, explains: bool) -> None:
        keyword = "unevaluatedProperties" if type(value) is dict else "unevaluatedItems"
        if type(value) not in (dict, list) or (rest := node.one.get(keyword)) is None:
            return
        keys: Sequence[Any] = list(value) if type(value) is dict else range(len(value))
        left = bytearray([1]) * len(keys)  # a set of a million indexes would take 50 times the list's text
        applied = {node: None}
        waiting = [node]
        for each in waiting:
            self._step(path, 1 + len(left) // 16)
            takes_all = "additionalProperties" if type(value) is dict else "items"
            if takes_all in each.one or (each is not node and keyword in each.one):
                return
            if type(value) is dict:
                seen: Iterable[int] = [
                    place
                    for place, key in compress(enumerate(keys), left)
                    if key in each.properties or any(self._match(p, key, path) for p, _ in each.patterned)
                ]
            else:
                contained = self._contained(each, value, path) if "contains" in each.one else ()
                seen = chain(keys[: len(each.lists.get("prefixItems", ()))], contained)
            for place in seen:
                left[place] = 0
            optional = [*each.lists.get("anyOf", ()), *each.lists.get("oneOf", ()), each.one.get("if")]
            fitting = [other for other in optional if other and self._fits(other, value, path, (each,))]
            for other in chain(self._applying(each, value, path, (each,)), fitting):
                if other not in applied:
                    applied[other] = None
                    waiting.append(other)
        for key in compress(keys, left):
            if not self._fits(rest, value[key], (*path, key)):
                if type(value) is list:
                    self._add(found, Fault(node, keyword, path, value), explains)
                    return
                if not self._add(found, Fault(node, keyword, path, value, key), explains):
                    return
