"""Jinja2 that reaches only plain data, with every step held to the rendering's allowance."""

import functools
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, ValuesView
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context, LoopContext, Macro, Undefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Cycler, Namespace
from jinja2.visitor import NodeTransformer

from toolcrib.shaping.allowance import CURRENT, check_growth, require, require_bits

_STRING_METHODS = """
    capitalize casefold center count endswith find format index isalnum isalpha isdecimal isdigit islower
    isnumeric isspace istitle isupper join ljust lower lstrip partition removeprefix removesuffix replace
    rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title upper zfill
"""
_METHODS: tuple[tuple[Any, Iterable[str]], ...] = (
    (str, frozenset(_STRING_METHODS.split())),
    (dict, ("get", "items", "keys", "values")),
    (list | tuple, ("count", "index")),
    (float, ("is_integer",)),
)
# These hand back a part of what they were given, which needs no weighing.
_SELECTORS = frozenset({"get", "first", "last", "default", "d", "random", "min", "max"})
_JINJA_KEYWORDS = ("_loop_vars", "_block_vars")


class _Namespace(Namespace):
    def __repr__(self) -> str:
        return "<Namespace>"  # what it holds changes, so it cannot be weighed


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self) -> None:
        super().__init__(extensions=["jinja2.ext.loopcontrols"], optimized=False)
        self.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
        del self.globals["lipsum"]
        self.globals["namespace"] = _Namespace
        self.filters["attr"] = lambda value, name: self.getattr(value, name)
        self.filters = {name: _metered(name, function) for name, function in self.filters.items()}
        self.tests = {name: _metered(name, function) for name, function in self.tests.items()}
        # No template can spell these names.
        self.filters |= {"@made": _made, "@step": _step, "@each": _each, "@write": _write, "@method": _method}

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A key wins over a method, so that `order.items` is the order's items."""
        if isinstance(obj, dict):
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        is_group = isinstance(obj, tuple) and attribute in ("grouper", "list")
        if is_group or isinstance(obj, LoopContext | Namespace | Cycler | Undefined):
            return super().getattr(obj, attribute)
        return self.undefined(obj=obj, name=attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        CURRENT.get().step()
        try:
            return obj[argument]
        except (TypeError, LookupError):
            if isinstance(argument, str):
                return self.getattr(obj, argument)
            return self.undefined(obj=obj, name=argument)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(function, _Method):
            return function.run(self, args, {k: v for k, v in kwargs.items() if k not in _JINJA_KEYWORDS})
        allowance = CURRENT.get()
        if isinstance(function, LoopContext) and args:
            args = (_each(context, args[0]), *args[1:])
        elif isinstance(function, Macro) and (function.catch_varargs or function.catch_kwargs):
            # The macro gets these as values of its own, `varargs` and `kwargs`.
            allowance.made([args, {k: v for k, v in kwargs.items() if k not in _JINJA_KEYWORDS}])
        result = super().call(context, function, *args, **kwargs)
        return allowance.made(result)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        allowance = CURRENT.get()
        measure = None
        if operator == "+" and isinstance(left, list | tuple) and isinstance(right, list | tuple):
            (first, first_depth), (second, second_depth) = allowance.measure(left), allowance.measure(right)
            measure = (first + second, max(first_depth, second_depth))
        elif operator == "*":
            for value, times in ((left, right), (right, left)):
                if isinstance(value, str | list | tuple) and isinstance(times, int):
                    require(allowance.measure(value)[0] * times)
        elif operator == "%" and isinstance(left, str):
            check_growth("format", left, [right])
        elif operator == "**" and isinstance(left, int) and isinstance(right, int):
            require_bits((left.bit_length() - 1) * right)
        return allowance.made(self.binop_table[operator](left, right), measure)


class _Method:
    def __init__(self, owner: Any, name: str) -> None:
        self._owner = owner
        self._name = name

    def run(self, sandbox: Sandbox, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        owner, name, given = self._owner, self._name, [*args, *kwargs.values()]
        if name == "join" and given:
            check_growth(name, given[0], [owner])
        else:
            check_growth(name, owner, given)
        method = getattr(owner, name)
        return _settled(name, (sandbox.wrap_str_format(method) or method)(*args, **kwargs))


class Metering(NodeTransformer):
    """Routes whatever repeats, builds or writes through the allowance."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        self.generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _through("@each", node.iter)
        elif isinstance(node, nodes.Output):
            node.nodes = [_through("@write", part) for part in node.nodes]
        elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            node.node = _through("@method", node.node.node, nodes.Const(node.node.attr))
        elif isinstance(node, nodes.Concat):
            parts = _through("@made", nodes.List(node.nodes, lineno=node.lineno))
            return _through("join", parts)
        elif isinstance(node, nodes.Compare | nodes.Test):
            return _through("@step", node)
        elif (
            isinstance(node, nodes.List | nodes.Dict)
            or (isinstance(node, nodes.Tuple) and node.ctx == "load")
            or (isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice))
        ):
            return _through("@made", node)
        return node


def _through(name: str, node: nodes.Node, *arguments: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, list(arguments), [], None, None, lineno=node.lineno)


def _metered(name: str, function: Any) -> Callable[..., Any]:
    at = 1 if hasattr(function, "jinja_pass_arg") else 0

    @functools.wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        CURRENT.get().step()
        check_growth(name, args[at], [*args[at + 1 :], *kwargs.values()])
        return _settled(name, function(*args, **kwargs))

    return metered


def _settled(name: str, result: Any) -> Any:
    if name in _SELECTORS:
        CURRENT.get().step()
        return result
    # A lazy result would do its work later, unweighed.
    return CURRENT.get().made(
        list(result) if isinstance(result, Iterator | KeysView | ValuesView | ItemsView) else result
    )


@pass_context
def _made(_: Context, value: Any) -> Any:
    return CURRENT.get().made(value)


@pass_context
def _step(_: Context, value: Any) -> Any:
    CURRENT.get().step()
    return value


@pass_context
def _write(_: Context, value: Any) -> str:
    return CURRENT.get().write(value if isinstance(value, str) else str(value))


@pass_context
def _each(_: Context, items: Any) -> Iterator[Any]:
    step = CURRENT.get().step
    for item in items:
        step()
        yield item


@pass_context
def _method(context: Context, owner: Any, name: str) -> Any:
    if any(isinstance(owner, kind) and name in names for kind, names in _METHODS):
        return _Method(owner, name)
    if isinstance(owner, list | dict) and hasattr(owner, name) and not name.startswith("_"):
        raise SecurityError(
            f"{name}() is not available. Collect values with namespace(), as in ns.a = ns.a + [x]"
        )
    return context.environment.getattr(owner, name)
