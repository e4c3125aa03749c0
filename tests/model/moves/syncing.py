"""Publishing the files."""

from dataclasses import replace

from model.reference.state import CALLER, Actor
from model.reference.tools import matches


def with_known_entries(definition, toolkits, renamed=None):
    """Without what names no tool of these definitions, by toolkit. That would be refused for another reason."""
    slugs, renamed = [tool.slug for each in toolkits.values() for tool in each.tools], renamed or {}

    def known(entries):
        entries = dict.fromkeys(renamed.get(entry, entry) for entry in entries)
        return tuple(entry for entry in entries if any(matches([entry], slug) for slug in slugs))

    listed = [
        tool
        for each in toolkits.values()
        for tool in each.tools
        if matches(known(definition.tools), tool.slug)
    ]
    return replace(
        definition,
        fixed={
            name: value
            for name, value in definition.fixed.items()
            if value != CALLER or any(name in tool.arguments for tool in listed)
        },
        tools=known(definition.tools),
        require_approval=known(definition.require_approval),
        toolkit_versions={
            name: pin for name, pin in definition.toolkit_versions.items() if (None, name) in toolkits
        },
    )


def mend_agents(run, toolkit, definition, renamed=None):
    """The agents in files follow a change to a toolkit in files. A `definition` of None removes it."""
    toolkits = {each.id: each.definition for each in run.state.toolkits.values() if each.in_files}
    toolkits = {id: each for id, each in (toolkits | {toolkit.id: definition}).items() if each}
    for agent in run.state.agents.values():
        if agent.in_files:
            agent.definition = with_known_entries(agent.definition, toolkits, renamed)
            run.files.save_agent(agent.name, agent.definition)


def sync(run, what):
    """Gives the actor. A server on a shared store has no files to publish."""
    doors = ["library", "library", "command", *["rest"] * run.deployment.has_own_store]
    actor = Actor(door := run.pick(doors), run.state.keys[0] if door == "rest" else None)
    run.trace.append(f"files: {what}")
    run.attempt(actor, "sync", action="catalog.sync")
    run.deployment.library.reload()
    return actor


def switch_hook(run):
    run.state.has_hook = not run.state.has_hook
    run.files.set_hook(run.state.has_hook)
    sync(run, f"the hook is {'on' if run.state.has_hook else 'off'}")


MOVES = {switch_hook: 0.7}
