"""The fields that a model asks for in place of the default ones. They are parsed, checked and printed anew."""

from graphql import (
    FieldNode,
    GraphQLError,
    GraphQLNamedType,
    GraphQLSchema,
    InlineFragmentNode,
    NoUnusedFragmentsRule,
    OperationDefinitionNode,
    SelectionSetNode,
    VariableNode,
    Visitor,
    get_named_type,
    is_leaf_type,
    parse,
    print_ast,
    specified_rules,
    validate,
    visit,
)

from toolcrib.core.errors import did_you_mean
from toolcrib.sources.graphql.selection import (
    FRAGMENT,
    TYPENAME,
    Selections,
    Tree,
    around_items,
    fields_of,
    is_connection,
    items_of,
    page_info,
    printed,
    root_fields,
)

MAX_DEPTH = 6
MAX_TOKENS = 1000
_MOST_NAMED = 60


class ChoiceError(ValueError):
    pass


class _NoVariables(Visitor):
    def enter_variable(self, node: VariableNode, *_: object) -> None:
        raise ChoiceError(f"${node.name.value[:80]} is a variable. Write the value itself.")


def _parsed(text: str) -> SelectionSetNode:
    text = text.strip()
    try:
        document = parse(text if text.startswith("{") else f"{{{text}\n}}", max_tokens=MAX_TOKENS)
    except GraphQLError as error:
        raise ChoiceError(f"{error.message} Write a selection such as `id author {{ name }}`.") from None
    except RecursionError:
        raise ChoiceError(f"it goes more than {MAX_DEPTH} levels deep.") from None
    first, *others = document.definitions
    if others or not isinstance(first, OperationDefinitionNode):
        raise ChoiceError("give only the fields, with no operation or named fragment.")
    visit(document, _NoVariables())
    return first.selection_set


def _reached(tree: Tree) -> Tree:
    """With the fields of its fragments as its own."""
    inner = (under for name, under in tree.items() if name.startswith(FRAGMENT))
    return {name: under for each in (tree, *inner) for name, under in each.items()}


def _merged(first: Tree, second: Tree) -> Tree:
    return first | {name: _merged(first.get(name, {}), under) for name, under in second.items()}


class _Choice:
    def __init__(self, schema: GraphQLSchema) -> None:
        self._schema, self.selections = schema, Selections(schema)

    def tree(self, kind: GraphQLNamedType, chosen: SelectionSetNode, depth: int, within: Tree | None) -> Tree:
        """`within` is the part of the default selection whose objects may not be left."""
        if depth > MAX_DEPTH:
            raise ChoiceError(f"it goes more than {MAX_DEPTH} levels deep.")
        tree: Tree = {}
        for node in chosen.selections:
            if node.directives or not isinstance(node, FieldNode | InlineFragmentNode):
                raise ChoiceError("directives and named fragments cannot be used here.")
            if isinstance(node, FieldNode):
                tree = _merged(tree, self._field(kind, node, depth, within))
                continue
            name = node.type_condition.name.value if node.type_condition else kind.name
            if (member := self._schema.get_type(name)) is None:
                raise ChoiceError(f"there is no type {name[:80]}.{did_you_mean(name, self._schema.type_map)}")
            tree = _merged(tree, {FRAGMENT + name: self.tree(member, node.selection_set, depth + 1, within)})
        return tree or {TYPENAME: {}}

    def _field(self, kind: GraphQLNamedType, node: FieldNode, depth: int, within: Tree | None) -> Tree:
        name, fields = node.name.value, fields_of(kind)
        if name == TYPENAME:
            return {name: {}}
        if kind in self.selections.roots:
            raise ChoiceError(f"{name[:80]} is a field of {kind.name}. Call its own tool.")
        if name not in fields:
            known = ", ".join(list(fields)[:_MOST_NAMED]) + ", …" * (len(fields) > _MOST_NAMED)
            advice = f"Its fields are {known}." if fields else "Choose a member with `... on Type { … }`."
            raise ChoiceError(f"{kind.name} has no field {name[:80]}.{did_you_mean(name, fields)} {advice}")
        inner = get_named_type(fields[name].type)
        if within is not None:
            is_reached = is_leaf_type(inner) or name in _reached(within)
            if node.alias or node.arguments or not is_reached:
                raise ChoiceError(
                    f"{name} cannot be chosen like this. This tool has fixed arguments or redacts values, so it "
                    "gives only plain fields of the objects that it returns by default."
                )
            within = _reached(within).get(name, {})
        arguments = f"({', '.join(map(print_ast, node.arguments))})" if node.arguments else ""
        key = f"{node.alias.value}: " if node.alias else ""
        if node.selection_set:
            under = self.tree(inner, node.selection_set, depth + 1, within)
        elif is_connection(inner):
            under = around_items(inner, self.selections.near(items_of(inner)[1]))
        else:
            under = {} if is_leaf_type(inner) else self.selections.near(inner)
        return {f"{key}{name}{arguments}": under}


def chosen_selection(
    schema: GraphQLSchema, operation: str, name: str, text: str, *, is_confined: bool
) -> str:
    """For the root field `name`. Raises ChoiceError.

    Other objects may belong to someone else, and another path may not be redacted. So a tool with such rules
    `is_confined` to the objects of its default selection.
    """
    field = root_fields(schema, operation)[name]
    kind, chosen, choice = get_named_type(field.type), _parsed(text), _Choice(schema)
    within = choice.selections.default(field, is_mutation=operation == "mutation") if is_confined else None
    names = [node.name.value if isinstance(node, FieldNode) else "" for node in chosen.selections]
    if not is_connection(kind):
        tree = choice.tree(kind, chosen, 1, within)
    elif set(names) <= fields_of(kind).keys():
        tree = _merged(choice.tree(kind, chosen, 1, within), page_info(kind))
    else:
        path, item = items_of(kind)
        for step in path if within else ():
            within = (within or {})[step]
        tree = around_items(kind, choice.tree(item, chosen, 1, within))
    _validate(schema, f"fragment Chosen on {kind.name} {printed(tree)}")
    return printed(tree)


def _validate(schema: GraphQLSchema, fragment: str) -> None:
    rules = [rule for rule in specified_rules if rule is not NoUnusedFragmentsRule]
    document = parse(fragment, no_location=True)
    if errors := validate(schema, document, rules, max_errors=3):
        raise ChoiceError(" ".join(error.message for error in errors[:3]))
