"""The fields that an imported tool asks for by default: enough to be useful, and no more."""

import re
from collections.abc import Callable, Iterable

from graphql import (
    GraphQLField,
    GraphQLInterfaceType,
    GraphQLNamedType,
    GraphQLObjectType,
    GraphQLSchema,
    GraphQLUnionType,
    get_named_type,
    get_nullable_type,
    is_leaf_type,
    is_list_type,
    is_required_argument,
)

Tree = dict[str, "Tree"]  # a field, or `... on Type`, with what is selected under it

TYPENAME = "__typename"
FRAGMENT = "... on "
MOST_SCALARS = 30
MOST_NEAR_OBJECTS = 10

_IDENTIFYING = (
    *("id", "_id", "uuid", "identifier", "number", "login", "username", "name", "title"),
    *("key", "slug", "code", "oid", "displayName", "label", "nodeId"),
)
_MOST_IDENTIFYING = 3
_MOST_OF_A_VALUE = 6  # of an object with no identity, such as a price or an error
_MOST_WRAPPED = 4
_MOST_MEMBERS = 25
_MOST_NEAR_MEMBERS = 4


def printed(tree: Tree) -> str:
    fields = (f"{name} {printed(under)}" if under else name for name, under in tree.items())
    return f"{{ {' '.join(fields)} }}" if tree else ""


def fields_of(kind: GraphQLNamedType) -> dict[str, GraphQLField]:
    return kind.fields if isinstance(kind, GraphQLObjectType | GraphQLInterfaceType) else {}


def root_fields(schema: GraphQLSchema, operation: str) -> dict[str, GraphQLField]:
    root = schema.mutation_type if operation == "mutation" else schema.query_type
    return root.fields if root else {}


def is_connection(kind: GraphQLNamedType) -> bool:
    return "pageInfo" in (fields := fields_of(kind)) and ("nodes" in fields or "edges" in fields)


def _is_edge(kind: GraphQLNamedType) -> bool:
    return {"cursor", "node"} <= fields_of(kind).keys()


def is_namespace(field: GraphQLField) -> bool:
    """Some schemas group mutations under a root field. Selecting the group's fields would run them all."""
    kind = get_named_type(field.type)
    if re.search(r"(Mutations?|Ops|Operations)$", kind.name):
        return bool(fields_of(kind))
    return not field.args and any(
        any(map(is_required_argument, each.args.values())) for each in fields_of(kind).values()
    )


def items_of(connection: GraphQLNamedType) -> tuple[tuple[str, ...], GraphQLNamedType]:
    """The path from a connection to its items, and their type."""
    fields = fields_of(connection)
    name = "nodes" if "nodes" in fields else "edges"
    kind = get_named_type(fields[name].type)
    if name == "edges" and (node := fields_of(kind).get("node")):
        return ("edges", "node"), get_named_type(node.type)
    return (name,), kind


def page_info(connection: GraphQLNamedType) -> Tree:
    has = fields_of(get_named_type(fields_of(connection)["pageInfo"].type))
    return {"pageInfo": {name: {} for name in ("hasNextPage", "endCursor") if name in has} or {TYPENAME: {}}}


def around_items(connection: GraphQLNamedType, tree: Tree) -> Tree:
    for name in reversed(items_of(connection)[0]):
        tree = {name: tree}
    return tree | page_info(connection)


def _plain_fields(kind: GraphQLNamedType) -> dict[str, GraphQLField]:
    return {
        name: field
        for name, field in fields_of(kind).items()
        if not field.deprecation_reason
        and name != "clientMutationId"
        and not any(map(is_required_argument, field.args.values()))
    }


def _main(names: Iterable[str], most: int) -> list[str]:
    """In their own order. The basic fields of a type have the short names, as `state` and not `viewerCanReopen`."""
    names = list(names)
    kept = set(sorted(names, key=lambda name: (name not in _IDENTIFYING, len(name)))[:most])
    return [name for name in names if name in kept]


def _scalars(kind: GraphQLNamedType) -> list[str]:
    return [name for name, field in _plain_fields(kind).items() if is_leaf_type(get_named_type(field.type))]


def _identifying(kind: GraphQLNamedType) -> list[str]:
    scalars = _scalars(kind)
    return [name for name in _IDENTIFYING if name in scalars][:_MOST_IDENTIFYING]


class Selections:
    def __init__(self, schema: GraphQLSchema) -> None:
        self._schema = schema
        self.roots = (schema.query_type, schema.mutation_type, schema.subscription_type)

    def default(self, field: GraphQLField, *, is_mutation: bool) -> Tree:
        kind = get_named_type(field.type)
        if is_leaf_type(kind):
            return {}
        if kind in self.roots or (is_mutation and is_namespace(field)):
            return {TYPENAME: {}}
        if is_connection(kind):
            total: Tree = {name: {} for name in _scalars(kind) if name == "totalCount"}
            return around_items(kind, self._whole(items_of(kind)[1], self.near)) | total
        objects = self._objects(kind)
        # A payload or a page has no identity. What it wraps is the answer.
        is_wrapper = not _identifying(kind) and len(objects) <= _MOST_WRAPPED

        def wrapped(inner: GraphQLNamedType) -> Tree:
            return self._whole(inner, None if is_mutation else self.near)

        return self._whole(kind, wrapped if is_wrapper else self.near)

    def near(self, kind: GraphQLNamedType) -> Tree:
        """What tells one object from another."""
        own = _identity(kind)
        if isinstance(kind, GraphQLUnionType):
            return self._with_members(kind, own, _identity, _MOST_NEAR_MEMBERS)
        return own or {TYPENAME: {}}

    def _objects(self, kind: GraphQLNamedType) -> dict[str, GraphQLNamedType]:
        """A list that takes arguments may be long, and so may a connection."""
        return {
            name: named
            for name, field in _plain_fields(kind).items()
            if not is_leaf_type(named := get_named_type(field.type))
            and not (named in self.roots or is_connection(named) or _is_edge(named))
            and not (field.args and is_list_type(get_nullable_type(field.type)))
        }

    def _whole(self, kind: GraphQLNamedType, of_object: Callable[[GraphQLNamedType], Tree] | None) -> Tree:
        if is_leaf_type(kind):
            return {}
        tree = _all_scalars(kind)
        if of_object:
            objects = self._objects(kind)
            tree |= {name: of_object(objects[name]) for name in _main(objects, MOST_NEAR_OBJECTS)}
        if isinstance(kind, GraphQLUnionType | GraphQLInterfaceType):
            are_few = len(self._schema.get_possible_types(kind)) <= _MOST_NEAR_MEMBERS
            return self._with_members(kind, tree, _all_scalars if are_few else _identity, _MOST_MEMBERS)
        return tree or {TYPENAME: {}}

    def _with_members(
        self,
        kind: GraphQLUnionType | GraphQLInterfaceType,
        common: Tree,
        of_member: Callable[[GraphQLNamedType], Tree],
        most: int,
    ) -> Tree:
        tree: Tree = {TYPENAME: {}, **common}
        members = self._schema.get_possible_types(kind)
        types: dict[str, str] = {}
        for member in members if len(members) <= most else ():
            own: Tree = {}
            for name in (name for name in of_member(member) if name not in common):
                # One name may not have two types in a reply, even in different members.
                spelled = str(member.fields[name].type)
                own[
                    name if types.setdefault(name, spelled) == spelled else f"{name}Of{member.name}: {name}"
                ] = {}
            tree |= {FRAGMENT + member.name: own} if own else {}
        return tree


def _all_scalars(kind: GraphQLNamedType) -> Tree:
    return {name: {} for name in _main(_scalars(kind), MOST_SCALARS)}


def _identity(kind: GraphQLNamedType) -> Tree:
    scalars = _scalars(kind)
    is_value = "message" in scalars and "id" not in scalars
    return {name: {} for name in (not is_value and _identifying(kind)) or _main(scalars, _MOST_OF_A_VALUE)}
