"""Who a request acts as, and what of people's own things is open to it."""

from dataclasses import dataclass

from model.reference.state import Actor, Agent
from model.reference.tools import has_broken_pin, needs_admin, offer, pins_of


class Refusal(Exception):
    """Its arguments are the codes that may be given for it."""


@dataclass(frozen=True)
class Caller:
    actor: Actor
    user: str | None
    agent: Agent | None


def is_open_to(actor, owner):
    """Whether something that is personal to `owner`, or the organization's if None, is open to the actor."""
    return owner is None or actor.is_owner or actor.user == owner


def admits(agent, person):
    return person == agent.owner if agent.owner else person in agent.definition.users


def is_members_key(key):
    return bool(key and key.maker and not key.maker.is_admin)


def works(key):
    if key.revoked:
        return False
    if key.is_sign_in or is_members_key(key):
        return key.user is not None and admits(key.agent, key.user)
    return True


def find(things, actor, name, user, *, own_first=False):
    """A toolkit or an agent, by name. The library and the command run the files alone."""
    owners = (user, None) if own_first else (None, user)
    found = [things[owner, name] for owner in owners if (owner, name) in things and is_open_to(actor, owner)]
    return next((each for each in found if each.in_files or not actor.is_owner), None)


def caller_of(state, actor, user, agent_name):
    key = actor.key
    if key and not works(key):
        raise Refusal("unauthorized", "forbidden")
    if key and key.is_sign_in and agent_name not in (None, key.agent.name):
        raise Refusal("unauthorized")
    if key and (key.agent or key.user) and user not in (None, key.user):
        raise Refusal("forbidden")
    user = actor.user or user
    if key and key.agent:
        if agent_name not in (None, key.agent.name):
            raise Refusal("forbidden")
        return Caller(actor, user, key.agent)
    agent = agent_name and find(state.agents, actor, agent_name, user, own_first=bool(actor.user))
    if agent_name and not agent:
        raise Refusal("unknown_agent", *["forbidden"] * state.is_disabled(user))
    return Caller(actor, user, agent)


def toolkits_of(state, caller):
    actor, owner = caller.actor, caller.agent.owner if caller.agent else caller.user
    return [
        toolkit
        for toolkit in state.toolkits.values()
        if toolkit.owner in (None, owner) and is_open_to(actor, toolkit.owner)
        if toolkit.in_files or not actor.is_owner
    ]


def _is_privileged(state, caller):
    """Whether it reaches the organization's secrets and code. A person's own agent has no more than they do."""
    key, owner = caller.actor.key, caller.agent and caller.agent.owner
    if key and not key.is_sign_in:
        return not is_members_key(key)
    return not owner or state.people[owner].is_admin


def find_offer(state, caller, slug, version=None, pins=None):
    """`version` holds for any toolkit, and `pins` for those that it names."""
    pins = pins_of(caller.agent, pins)
    for toolkit in toolkits_of(state, caller):
        found = offer(toolkit, slug, caller.agent, version or pins.get(toolkit.name))
        if (
            found
            and not version
            and has_broken_pin(state, caller.agent, pins)
            and not offer(toolkit, slug, caller.agent)
        ):
            return None  # a tool that is gone today is sought under all the pins at once
        if found and (_is_privileged(state, caller) or not needs_admin(toolkit, found.tool)):
            return found
    return None


def offers_of(state, caller):
    versions = (tools for toolkit in toolkits_of(state, caller) for tools in toolkit.versions.values())
    found = (find_offer(state, caller, slug) for slug in {tool.slug for tools in versions for tool in tools})
    return [each for each in found if each]
