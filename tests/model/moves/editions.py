"""Toolkits that follow a description. Their edits, renames and going back are the moves of any toolkit."""

from dataclasses import replace

from model.doors import documents
from model.moves import names
from model.moves.toolkits import published, save
from model.reference import permissions
from model.reference.state import Actor, Tool, Toolkit, ToolkitDefinition
from model.reference.tools import offers
from model.run import compare
from support.workspace import description

OPERATIONS = {"a8": "GET", "a9": "POST", "b9": "GET"}


def _admin(run):
    """The scripted APIs are on a private address, which takes one."""
    return Actor("portal", person=run.state.people[names.FIRST_ADMIN])


def _in_edition(run, toolkit, word, base_path):
    """The tool of an operation, and the operation's id. An operation that is a tool already may get another."""
    path, described = f"/{toolkit.name}/{word}", ("note", *run.some(names.OPTIONAL_ARGUMENTS, 0.7))
    known = next((tool for tool in toolkit.tools if tool.path == path), None)
    tool = known or Tool(names.imported(path), OPERATIONS[word], path)
    has = {*described, *tool.added} - set(tool.removed)
    arguments = tuple(name for name in ("note", *names.OPTIONAL_ARGUMENTS) if name in has)
    id = run.unique(word) if known and run.chance(0.3) else word
    return replace(tool, base_path=base_path, described=described, arguments=arguments), id


def _import(run, toolkit):
    base_path, words = run.pick(["/v1", "/v2"]), run.some(OPERATIONS, 0.8) or ("a8",)
    found = [_in_edition(run, toolkit, word, base_path) for word in words]
    operations = {
        id: (
            f"{tool.method} {tool.path}",
            {"parameters": documents.parameters(replace(tool, arguments=tool.described))},
        )
        for tool, id in found
    }
    edition = description(run.hosts[toolkit.definition.host].url + base_path, **operations)
    definition = replace(toolkit.definition, tools=tuple(tool for tool, _ in found), left_out=frozenset())
    save(run, _admin(run), toolkit, definition, "toolkit.import", "import_edition", toolkit, edition)


def import_edition(run):
    toolkit = run.pick(each for each in run.state.toolkits.values() if each.is_imported)
    name, actor = run.pick(names.TOOLKITS), _admin(run)
    if toolkit is None and permissions.may_create_toolkit(run.state, actor, None, name):
        toolkit = Toolkit(name, None, False, ToolkitDefinition(0), is_imported=True)
        run.attempt(actor, "create_toolkit", None, name, 0, action="toolkit.create")
        published(run, actor, toolkit, toolkit.definition)
    if toolkit:
        _import(run, toolkit)


def abandon_deletion(run):
    """The calls and reads that follow show that it changed nothing."""
    toolkit = run.pick(each for each in run.state.toolkits.values() if not (each.in_files or each.owner))
    if toolkit:
        actor = _admin(run)
        run.attempt(actor, "review_deletion", toolkit)
        seen = [agent for agent in run.state.agents.values() if agent.owner is None]
        compare(
            "Agents in the review", run.answer, {agent.name for agent in seen if offers([toolkit], agent)}
        )
        run.touched = toolkit


MOVES = {import_edition: 3, abandon_deletion: 0.5}
