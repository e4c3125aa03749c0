"""What a key or a person amounts to today, and whom they may act as."""

from collections.abc import Mapping

from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.inputs import check_user
from toolcrib.core.principal import Principal
from toolcrib.core.records import Consent, Key, Person
from toolcrib.core.toolkit import scoped


def of_person(person: Person) -> Principal:
    """At the portal."""
    return Principal(
        kind="person",
        name=person.name,
        via="portal",
        admin=person.is_admin,
        approver=person.is_approver,
        privileged=person.is_admin,
        user_id=person.name,
        is_user=True,
    )


def of_sign_in(consent: Consent, person: Person, catalog: Catalog) -> Principal | None:
    """An MCP client that a person let act as them. None once the agent no longer admits them."""
    agent = catalog.agents.get(consent.agent)
    if not (agent and person.enabled and agent.admits(person.name)):
        return None
    return Principal(
        kind="key",
        name=person.name,
        key_id=consent.id,
        privileged=_lends_privilege(agent, person.is_admin),
        user_id=person.name,
        agent=agent.id,
        is_user=True,
        is_agent=True,
    )


def of_key(key: Key, people: Mapping[str, Person], catalog: Catalog) -> Principal | None:
    """None where it could not be made today. `people` are the members that it names."""
    maker = people.get(key.made_by or "")
    if key.status != "active" or not all(person.enabled for person in people.values()):
        return None
    is_members = maker is not None and not maker.is_admin
    if maker and is_members and key_guard(maker.name, catalog.agents.get(key.agent or ""), key.user_id):
        return None
    return Principal(
        kind="key",
        name=f"key {key.name} ({key.id})",
        via="rest",
        key_id=key.id,
        key_name=key.name,
        admin=key.admin,
        approver=key.admin or key.approver,
        privileged=not is_members,
        user_id=key.user_id,
        agent=key.agent,
        is_user=key.user_id is not None,
        is_agent=key.agent is not None,
    )


def key_guard(member: str, agent: Agent | None, user_id: str | None) -> str | None:
    """Why this member could not hold such a key, as an admin could."""
    if user_id != member:
        return "create a key that is not bound to a user"
    return (
        None
        if agent and agent.admits(member)
        else "create a key for an agent whose `users` does not include you"
    )


def _lends_privilege(agent: Agent, is_admin: bool) -> bool:
    """The organization's agents hold what an admin gave them. A person's own holds no more than they do."""
    return is_admin or agent.owner is None


def is_open_to(agent: Agent, person: Principal) -> bool:
    return agent.admits(person.name) or (person.admin and agent.owner is None)


def user_for(principal: Principal, user_id: str | None) -> str | None:
    """Whom a request is for. A bound key acts only as its own user, even if that is nobody."""
    if not user_id or user_id == principal.user_id:
        return principal.user_id
    if principal.is_user or principal.is_agent:
        own = principal.user_id
        raise ForbiddenError(
            f"This key acts {f'only as {own}' if own else 'as no user, so leave out user_id'}."
        )
    check_user(user_id)
    return user_id


def acting_as(
    principal: Principal, catalog: Catalog, user_id: str | None = None, agent: str | None = None
) -> Principal:
    """The principal's own user and agent, or those asked for where it has the choice."""
    own = principal.agent
    if own and agent and agent not in (own, own.rpartition("/")[2]):
        raise ForbiddenError("This key is bound to another agent.")
    if (user_id := user_for(principal, user_id)) != principal.user_id:
        principal = replace(principal, user_id=user_id)
    if own or not agent:
        return principal
    found = agent_named(agent, principal, catalog)
    if principal.kind != "person":
        return replace(principal, agent=found.id)
    if not is_open_to(found, principal):
        raise ForbiddenError(f"You do not have access to the agent {found.slug}. Ask an admin.")
    return replace(principal, agent=found.id, privileged=_lends_privilege(found, principal.admin))


def agent_named(name: str, principal: Principal, catalog: Catalog) -> Agent:
    """To a user, a name means their own agent first, so that none of the organization takes over its URL."""
    own = (
        catalog.agents.get(scoped(principal.user_id, name))
        if principal.is_user and principal.kind == "key"
        else None
    )
    return own or catalog.agent(name, principal.personal_owner)


def agent_of(principal: Principal, catalog: Catalog) -> Agent | None:
    return None if principal.agent is None else catalog.agent(principal.agent, principal.personal_owner)


def need_admin(principal: Principal, what: str | None = "do this") -> None:
    """With no `what`, anyone may."""
    if what and not principal.admin:
        advice = "This needs an admin key. Create one with: toolcrib key create NAME --admin"
        raise ForbiddenError(advice if principal.kind == "key" else f"Only an admin can {what}.")


def need_owner(principal: Principal, what: str) -> None:
    if principal.kind != "owner":
        raise ForbiddenError(f"Only the workspace's owner can {what}, with the command or the library.")


def need_no_agent(principal: Principal, what: str) -> None:
    if principal.is_agent:
        raise ForbiddenError(f"An agent's key cannot {what}.")


def need_backend(principal: Principal, what: str) -> None:
    if principal.is_agent or principal.is_user:
        raise ForbiddenError(f"A key that is bound to an agent or a user cannot {what}.")
