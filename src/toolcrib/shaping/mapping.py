"""JMESPath over a reply, within a budget of work, since a model may write the expression."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.visitor import Options, TreeInterpreter

from toolcrib.core.errors import CallError, DefinitionError, did_you_mean
from toolcrib.core.tool import Json
from toolcrib.shaping.allowance import MAX_DEPTH, Allowance, RunawayError, require
from toolcrib.shaping.functions import MoreFunctions
from toolcrib.shaping.reply import is_file

MAX_EXPRESSION = 10_000  # characters

_FUNCTIONS: dict[str, Any] = MoreFunctions.FUNCTION_TABLE
_OPTIONS = Options(custom_functions=MoreFunctions())
_SIMPLE = (
    "field",
    "literal",
    "subexpression",
    "comparator",
    "and_expression",
    "or_expression",
    "not_expression",
)
# Steps that can repeat a value, and so make one that is far larger than the reply.
_MULTIPLYING = frozenset(
    {
        "multi_select_list",
        "multi_select_dict",
        "function_expression",
        "projection",
        "filter_projection",
        "value_projection",
    }
)


class Mapping:
    """One expression, or a map of them, nested at will, that gives an object of the same shape."""

    def __init__(self, spec: str | Json) -> None:
        self._plan = _compile(spec, ())

    @cached_property
    def _fields(self) -> frozenset[str]:
        return frozenset(_looked_up(self._plan))

    @cached_property
    def _is_simple(self) -> bool:
        """Whether each of its steps runs once at most, and makes nothing."""
        return not isinstance(self._plan, dict) and all(
            node["type"] in _SIMPLE for node in _nodes(self._plan)
        )

    def trim(self, reply: Any, named: Iterable[Any] = ()) -> Any:
        """`apply` for a reply, in which text or a file would give nulls. `named` are the replies that it holds."""
        if reply is None and self._fields:
            return None
        if self._fields and _is_not_json(reply) and (isinstance(reply, str) or self._fields - reply.keys()):
            raise _needs_json(reply)
        return self.apply(reply, [part for part in named if _is_not_json(part)])

    def apply(
        self,
        value: Any,
        not_json: Sequence[Any] = (),
        *,
        is_strict: bool = False,
        variables: Json | None = None,
    ) -> Any:
        """JMESPath gives null for `<` between values that have no order. If it `is_strict`, that is an error.

        `variables` are names that mean the same at any depth, also inside a filter.
        """
        try:
            if (
                is_strict and self._is_simple and not variables
            ):  # a rule's condition, which every call of its tool pays for
                return _STRICT.visit(self._plan.parsed, value)
            interpreter = _Metered(not_json, is_strict, variables or {})
            result = _evaluate(self._plan, value, interpreter)
            return interpreter.allowance.made(result) if isinstance(self._plan, dict) else result
        except RunawayError as error:
            raise CallError(f"The mapping was stopped: {error}.") from None
        except RecursionError:
            raise CallError("The mapping was stopped: it is nested too deeply.") from None
        except JMESPathTypeError as error:
            expected = " or ".join(error.expected_types)
            message = (
                f"The mapping failed: {error.function_name}() takes {expected}, got {error.actual_type}."
            )
            raise CallError(message) from None
        except (ValueError, TypeError, ArithmeticError) as error:
            raise CallError(f"The mapping failed: {str(error)[:300]}.") from None


def _is_not_json(reply: Any) -> bool:
    return isinstance(reply, str) or is_file(reply)


def _needs_json(reply: Any) -> CallError:
    kind = "text" if isinstance(reply, str) else f"a file ({str(reply['mimetype'])[:100]})"
    advice = "Check the URL and the credential, or use a template instead of the mapping."
    return CallError(f"The mapping needs JSON, but the reply is {kind}. {advice}", "upstream_error")


def _looked_up(plan: Any) -> Iterator[str]:
    """The keys that the expressions look up. An empty one stands for any item of a list."""
    if isinstance(plan, dict):
        yield from (name for part in plan.values() for name in _looked_up(part))
        return
    for node in _nodes(plan):
        if node["type"] == "field":
            yield node["value"]
        elif node["type"].endswith(("index", "slice", "projection")):
            yield ""


def _nodes(plan: Any) -> list[Any]:
    nodes = [plan.parsed]
    for node in nodes:
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return nodes


class _Interpreter(TreeInterpreter):
    def __init__(self, is_strict: bool) -> None:
        super().__init__(_OPTIONS)
        self._is_strict = is_strict

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        kind = node["type"]
        return node["value"] if kind == "literal" else getattr(self, f"visit_{kind}")(node, args[0])

    def visit_comparator(self, node: Any, value: Any) -> Any:
        if (result := super().visit_comparator(node, value)) is None and self._is_strict:
            raise ValueError("it compares a value that is missing, or is not a number")
        return result


_STRICT = _Interpreter(is_strict=True)


class _Metered(_Interpreter):
    def __init__(self, not_json: Sequence[Any], is_strict: bool, variables: Json) -> None:
        super().__init__(is_strict)
        self._variables = variables
        self._not_json = not_json
        self.allowance = Allowance()

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        kind = node["type"]
        if kind == "field":
            if node["value"] in self._variables:
                return self._variables[node["value"]]
            found = args[0].get(node["value"]) if isinstance(args[0], dict) else None
            if found is None and any(args[0] is reply for reply in self._not_json):
                raise _needs_json(args[0])
            return found
        self.allowance.step()
        result = getattr(self, f"visit_{kind}")(node, *args)
        return self.allowance.made(result) if kind in _MULTIPLYING else result

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        arguments = [self.visit(child, value) for child in node["children"]]
        if node["value"] == "join" and isinstance(arguments[0], str) and isinstance(arguments[1], list):
            require(len(arguments[0]) * len(arguments[1]))
        result = self._functions.call_function(node["value"], arguments)  # type: ignore[attr-defined]
        return None if isinstance(result, float) and not math.isfinite(result) else result


def _evaluate(plan: Any, value: Any, interpreter: _Metered) -> Any:
    if isinstance(plan, dict):
        return {key: _evaluate(part, value, interpreter) for key, part in plan.items()}
    return interpreter.visit(plan.parsed, value)


def _compile(spec: Any, path: tuple[str, ...]) -> Any:
    where = f"{'.'.join(path)}: " if path else ""
    if isinstance(spec, dict) and len(path) < MAX_DEPTH:
        return {str(key): _compile(part, (*path, str(key))) for key, part in spec.items()}
    if not isinstance(spec, str):
        raise DefinitionError(f"{where}expected a JMESPath expression in quotes, or a map of them")
    if len(spec) > MAX_EXPRESSION:
        raise DefinitionError(f"{where}the expression is longer than {MAX_EXPRESSION:,} characters")
    try:
        compiled = jmespath.compile(spec)
        _check(compiled.parsed, False)
    except RecursionError:
        raise DefinitionError(f"{where}the expression is nested too deeply") from None
    except (JMESPathError, ValueError) as error:
        cause = str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":")
        advice = " Leave out the leading `$.`, which is JSONPath." if spec.startswith("$") else ""
        raise DefinitionError(f"{where}{spec[:80]!r} is not valid JMESPath: {cause[:200]}{advice}") from None
    return compiled


def _check(node: Any, is_argument: bool) -> None:
    if node["type"] == "expref" and not is_argument:
        raise ValueError("& belongs only in a function's arguments")
    name = node["value"] if node["type"] == "function_expression" else None
    if name is not None:
        if name not in _FUNCTIONS:
            raise ValueError(f"no function is named {name}.{did_you_mean(name, _FUNCTIONS)}")
        signature, given = _FUNCTIONS[name]["signature"], len(node["children"])
        if given < len(signature) or (given > len(signature) and not signature[-1].get("variadic")):
            raise ValueError(f"{name}() takes {len(signature)} arguments, not {given}")
    for child in node["children"]:
        if isinstance(child, dict):
            _check(child, name in ("map", "sort_by", "min_by", "max_by"))
