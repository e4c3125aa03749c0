"""Reads a hand-written `query`, inline or from a file, with the fragments that it uses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from graphql import (
    DocumentNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    Node,
    OperationDefinitionNode,
    SelectionSetNode,
    Source,
    parse,
)

from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.sources.base import Written

MAX_TOKENS = 20_000

_FILE = re.compile(r"(?i)([^{}\n]+\.(?:graphql|gql))(?:[:#](\w+))?")
_IMPORT = re.compile(r"""(?m)^#\s*import\s+["']([^"'\n]+)["']""")
_INLINE = "the query"  # the name of a source that is no file


def problem_of(error: GraphQLError) -> Problem:
    file = error.source.name if error.source and error.source.name != _INLINE else ""
    return Problem(f"query: {error.message}", file, error.locations[0].line if error.locations else None)


@dataclass(frozen=True)
class Document:
    operation: OperationDefinitionNode
    fragments: dict[str, FragmentDefinitionNode]  # those that it uses

    @property
    def node(self) -> DocumentNode:
        return DocumentNode(definitions=(self.operation, *self.fragments.values()))


def _definitions(text: str, file: str, written: Written, seen: set[str]) -> Iterator[Node]:
    """Its own, then the fragments of each file that an `#import` comment names."""
    try:
        yield from parse(Source(text, file or _INLINE), max_tokens=MAX_TOKENS).definitions
    except GraphQLError as error:
        raise DefinitionError(problem_of(error)) from None
    except RecursionError:
        raise DefinitionError(Problem("query: it is nested too deeply.", file)) from None
    for name in _IMPORT.findall(text):
        path, imported = written.read(name, file)
        if path not in seen:
            seen.add(path)
            nodes = _definitions(imported, path, written, seen)
            yield from (node for node in nodes if isinstance(node, FragmentDefinitionNode))


def _spreads(selected: SelectionSetNode | None) -> Iterator[FragmentSpreadNode]:
    for node in selected.selections if selected else ():
        if isinstance(node, FragmentSpreadNode):
            yield node
        else:
            yield from _spreads(getattr(node, "selection_set", None))


def _operation(nodes: list[Node], wanted: str | None, slug: str) -> OperationDefinitionNode:
    operations = [node for node in nodes if isinstance(node, OperationDefinitionNode)]
    if len(operations) == 1 and not wanted:
        return operations[0]
    named = {node.name.value: node for node in operations if node.name}
    alike = (node for name, node in named.items() if name.lower() == (wanted or slug).lower())
    if found := next(alike, None):
        return found
    if wanted:
        raise DefinitionError(f"query: the file has no operation {wanted}.{did_you_mean(wanted, named)}")
    if not operations:
        raise DefinitionError("query: it has no query or mutation.")
    raise DefinitionError(
        "query: it has several operations. Name one, as in `query: _file.graphql:OpenTickets`."
    )


def read_document(given: str, written: Written) -> Document:
    reference = _FILE.fullmatch(given.strip())
    file, text = written.read(reference[1], "") if reference else ("", given)
    nodes = list(_definitions(text, file, written, {file}))
    operation = _operation(nodes, reference and reference[2], written.tool.slug)
    known = {node.name.value: node for node in reversed(nodes) if isinstance(node, FragmentDefinitionNode)}
    used, pending = dict[str, FragmentDefinitionNode](), list(_spreads(operation.selection_set))
    for spread in pending:
        if (name := spread.name.value) not in known:
            message = f"there is no fragment {name}.{did_you_mean(name, known)}"
            raise DefinitionError(problem_of(GraphQLError(message, spread)))
        if name not in used:
            used[name] = known[name]
            pending += _spreads(known[name].selection_set)
    return Document(operation, used)
