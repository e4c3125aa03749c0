"""Agents."""

from dataclasses import replace

from model.moves import names
from model.moves.syncing import sync, with_known_entries
from model.reference import changes, permissions, views
from model.reference.state import CALLER, Actor, Agent, AgentDefinition
from model.reference.tools import matches, needs_admin, within_reach
from model.run import compare


def _toolkits(run, agent):
    return [each for each in within_reach(run.state, agent.owner) if each.in_files or not agent.in_files]


def _fresh(run, agent, is_admin):
    toolkits = _toolkits(run, agent)
    slugs = [tool.slug for toolkit in toolkits for tool in toolkit.tools]
    plain = [tool.slug for toolkit in toolkits for tool in toolkit.tools if not needs_admin(toolkit, tool)]
    wildcards = [run.pick(names.wildcards(*each.id)) for each in toolkits if each.owner == agent.owner]
    tools = (*run.some(slugs, 0.6), *run.some(wildcards, 0.4 if is_admin or agent.owner else 0.05))
    if plain and run.chance(0.3 if is_admin else 0.8):
        tools = run.some(plain, 0.7)
    listed = [slug for slug in slugs if matches(tools, slug)]
    pinnable = [each for each in toolkits if is_admin and not agent.owner and not each.owner]
    definition = AgentDefinition(tools, users=() if agent.owner else run.some(names.MEMBERS, 0.7))
    limited = replace(
        definition,
        enabled=run.chance(0.96),
        read_only=run.chance(0.15),
        fixed=dict.fromkeys(
            run.some(names.OPTIONAL_ARGUMENTS, 0.25) + run.some(["custmer"], 0.05), "of-agent"
        )
        | dict.fromkeys(run.some(["customer"], 0.15), CALLER),
        rules=names.rules(run, agent.owner) if run.chance(0.4) else (),
        require_approval=run.some(listed, 0.5) + run.some(wildcards, 0.1),
        self_approval=run.chance(0.4),
        rate_limit="100000/minute" if run.chance(0.05) else None,
        toolkit_versions={each.name: run.pick(each.versions) for each in run.some(pinnable, 0.12)},
    )
    # Often it has one limit or none, since each by itself decides who may change it.
    kept = vars(limited) if run.chance(0.6) else [run.pick(["fixed", "fixed", *vars(limited)])]
    return replace(definition, **{key: getattr(limited, key) for key in kept})


def _edited(run, agent, is_admin):
    fresh = _fresh(run, agent, is_admin)
    taken = run.some(vars(fresh), 0.3)
    return replace(agent.definition, **{key: getattr(fresh, key) for key in taken})


def _save(run, actor, agent, definition):
    """With no actor, it is written to the files."""
    state, is_new = run.state, agent not in run.state.agents.values()
    definition = with_known_entries(definition, {each.id: each.definition for each in _toolkits(run, agent)})
    if agent.owner and (definition.require_approval or definition.rules):
        definition = replace(definition, self_approval=True)  # nobody else sees its calls
    if not definition.tools or definition == agent.definition:
        return
    if actor is None:
        run.files.save_agent(agent.name, definition)
        sync(run, f"{agent.name} = {definition}")
    else:
        allowed = permissions.may_save_agent(state, actor, *agent.id, definition, is_new=is_new)
        allowed = allowed and (actor.is_admin or actor.person)
        action = "agent.save" if actor.key else "agent.create" if is_new else "agent.change"
        if not run.attempt(
            actor, "save_agent", *agent.id, definition, is_new, allowed=allowed, action=action
        ):
            return
    agent.definition, agent.lapsed, agent.by_admin = definition, {}, not actor or actor.is_admin
    state.agents[agent.id] = run.touched = agent


def create_agent(run):
    door = run.pick(["files", "rest", "portal", "portal", "portal"])
    actor = None if door == "files" else run.actor(door, prefer=lambda actor: actor.is_admin or actor.person)
    owner = actor.user if door == "portal" and actor.user in names.MEMBERS and run.chance(0.5) else None
    free = [name for name in names.AGENTS if not {(owner, name), (None, name)} & run.state.agents.keys()]
    if name := run.pick(free) or (door == "portal" and run.chance(0.15) and run.pick(names.AGENTS)):
        agent = Agent(name, owner, door == "files", AgentDefinition())
        _save(run, actor, agent, _fresh(run, agent, not actor or actor.is_admin))


def _editable(run, agent):
    """An agent and who asks to change it, which is None for the files."""
    agents = [each for each in run.state.agents.values() if not run.state.is_disabled(each.owner)]
    agent = agent if agent in agents else run.pick(agents)
    if agent is None or (agent.in_files and run.chance(0.9)):
        return agent, None
    if agent.owner:
        return agent, Actor("portal", person=run.state.people[agent.owner])
    if run.chance(0.45):
        return agent, run.actor("portal", prefer=lambda actor: not actor.is_admin)
    return agent, run.actor("portal", "rest", prefer=lambda actor: actor.is_admin)


def edit_agent(run, agent=None, **keys):
    agent, actor = _editable(run, agent)
    if agent and actor and actor.person and permissions.may_change_agent(run.state, actor, agent):
        shown = run.door(actor).entries_in_editor(agent)
        compare("The editor's entries", shown, views.entries_in_editor(run.state, agent))
    if agent:
        definition = agent.definition if keys else _edited(run, agent, not actor or actor.is_admin)
        _save(run, actor, agent, replace(definition, **keys))


def delete_agent(run, agent=None):
    agent, actor = _editable(run, agent)
    if agent and actor is None:
        run.files.delete_agent(agent.name)
        actor = sync(run, f"{agent.name} is deleted")
    elif agent:
        allowed = permissions.may_change_agent(run.state, actor, agent) and (actor.is_admin or actor.person)
        if not run.attempt(actor, "delete_agent", agent, allowed=allowed, action="agent.delete"):
            return
    if agent:
        changes.remove_agent(run.state, actor, agent)
        if run.chance(0.7):  # a namesake that is the same in every way inherits nothing either
            namesake = Agent(agent.name, agent.owner, agent.in_files, AgentDefinition())
            _save(run, None if agent.in_files else actor, namesake, agent.definition)


def check_files(run):
    agents = [agent for agent in run.state.agents.values() if agent.in_files]
    is_sound = not any(permissions.binds_nothing(run.state, agent) for agent in agents)
    run.attempt(Actor("command"), "check_files", allowed=is_sound)


MOVES = {create_agent: 6, edit_agent: 6, delete_agent: 2.5, check_files: 0.5}
