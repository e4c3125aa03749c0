"""Which declaration of a slug wins, and what each `extends` refers to."""

from collections import defaultdict

from msgspec.structs import replace

from toolcrib.core.errors import DefinitionError, did_you_mean
from toolcrib.core.tool import Tool
from toolcrib.workspace.building import Built, build
from toolcrib.workspace.declarations import Declarations, Declared
from toolcrib.workspace.source_checks import SourceChecks

MAX_CHAIN = 50
_RANK = {"builtin": 0, "shared": 1, "workspace": 2, "agent": 3, "portal": 4}


def in_layer_order(declarations: list[Declared]) -> list[Declared]:
    """Lowest first. A layer's imported tools and apps lie just under those written in it by hand."""
    return sorted(
        declarations, key=lambda d: (_RANK[d.layer], d.compiled is None, not d.is_app, d.location.file)
    )


def warn_of_twins(stack: list[Declared], kind: str, found: Declarations) -> None:
    for lower, upper in zip(stack, stack[1:], strict=False):  # noqa: RUF007
        if (lower.layer, lower.agent, lower.compiled is None, lower.is_app) == (
            upper.layer,
            upper.agent,
            upper.compiled is None,
            upper.is_app,
        ):
            message = (
                f"the {kind} {upper.slug} is also declared in {lower.location.file}. This one overrides it."
            )
            found.warnings.append(upper.location.problem(message))


def _seen_by(stack: list[Declared], agent: str | None) -> list[Declared]:
    """An agent's own tool replaces another only for that agent, but fills a gap for all."""
    return [declared for declared in stack if declared.agent in (None, agent)] or stack


class Layers:
    def __init__(self, found: Declarations, sources: SourceChecks) -> None:
        self._found, self._sources = found, sources
        self._built: dict[Declared, Built | None] = {}
        self._stacks: dict[str, list[Declared]] = defaultdict(list)
        for declared in in_layer_order(found.tools):
            self._stacks[declared.slug.lower()].append(declared)

    def _below(self, declared: Declared) -> list[Declared]:
        stack = _seen_by(self._stacks[declared.slug.lower()], declared.agent)
        return stack[: stack.index(declared)]

    def _parent_of(self, declared: Declared, name: str) -> Declared:
        same_slug = name.lower() == declared.slug.lower()
        stack = (
            self._below(declared)
            if same_slug
            else _seen_by(self._stacks.get(name.lower(), []), declared.agent)
        )
        if stack:
            return stack[-1]
        if self._found.excuses(name):
            raise DefinitionError()
        others = [stack[0].slug for slug, stack in self._stacks.items() if slug != declared.slug.lower()]
        where = " in a lower layer" if same_slug else ""
        raise declared.location.error(
            f"{declared.slug} extends {name}, but there is no such tool{where}.{did_you_mean(name, others)}",
            "extends",
        )

    def _build(self, declared: Declared, children: tuple[Declared, ...] = ()) -> Built | None:
        """None where it, or a tool that it extends, is broken."""
        if declared in self._built:
            return self._built[declared]
        built = None
        with self._found.collecting():
            if declared in children:
                cycle = children[children.index(declared) :]
                path = " -> ".join(link.slug for link in (*cycle, declared))
                raise DefinitionError(
                    *(link.location.problem(f"`extends` forms a cycle: {path}", "extends") for link in cycle)
                )
            if len(children) > MAX_CHAIN:
                raise children[0].location.error(
                    f"`extends` goes more than {MAX_CHAIN} tools deep.", "extends"
                )
            name = declared.keys.get("extends")
            parent = self._build(self._parent_of(declared, name), (*children, declared)) if name else None
            if parent or not name:
                replaces = tuple(lower.location.file for lower in reversed(self._below(declared)))
                built = build(declared, parent, replaces, self._sources)
        if built is None:
            self._found.broken.add(declared.slug.lower())
        self._built[declared] = built
        return built

    def winners(self) -> list[tuple[Declared, Tool]]:
        """Every tool that someone can see, disabled ones included. Those that are replaced are still checked."""
        tools = []
        for stack in self._stacks.values():
            warn_of_twins(stack, "tool", self._found)
            everyones = _seen_by(stack, None)[-1]
            agents_own = {declared.agent: declared for declared in stack if declared.agent}
            for declared in stack:
                built = self._build(declared)
                if built and declared is everyones:
                    tools.append((declared, built.tool))
                elif built and declared in agents_own.values():
                    tools.append((declared, replace(built.tool, only_for=declared.agent)))
        return tools
