"""Who may enable a trigger, read an event or subscribe, and whether what was enabled earlier still stands."""

from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.events import EnabledTrigger, Event, Subscription
from toolcrib.core.meta import SUMMARY_CHARACTERS, WAIT_FOR_EVENT
from toolcrib.core.principal import Principal
from toolcrib.core.records import Person, Secret
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import BUILT_IN_TRIGGERS, Trigger
from toolcrib.policy.calls import is_privileged
from toolcrib.policy.identity import agent_of, need_admin
from toolcrib.policy.records import is_for, owner_of


def definition_of(one: EnabledTrigger, catalog: Catalog) -> tuple[Toolkit, Trigger] | None:
    """Today's. A trigger that has moved, or become another kind, is another trigger."""
    toolkit = catalog.toolkits.get(one.toolkit)
    for trigger in toolkit.triggers if toolkit else ():
        if toolkit and trigger.slug.lower() == one.trigger.lower() and trigger.kind == one.kind:
            return toolkit, trigger
    return None


def _tools(toolkit: Toolkit, trigger: Trigger, catalog: Catalog) -> list[Tool]:
    found = (catalog.tool(call.tool, toolkit.owner) for call in trigger.calls.values())
    return [tool for tool in found if tool]


def takes_privilege(toolkit: Toolkit, trigger: Trigger, catalog: Catalog) -> bool:
    """Whether it uses a secret of the organization, or runs code."""
    has_secret = trigger.webhook and trigger.webhook.secret and toolkit.secret_owner is None
    return bool(has_secret) or any(is_privileged(tool, catalog) for tool in _tools(toolkit, trigger, catalog))


def triggers_of(principal: Principal, catalog: Catalog) -> list[tuple[Toolkit, Trigger]]:
    agent, scope = agent_of(principal, catalog), principal.scope
    return [
        (toolkit, trigger)
        for toolkit, trigger in catalog.triggers_of(principal.personal_owner)
        if (agent is None or agent.hears(trigger.slug, toolkit.owner))
        and (
            scope is None or (scope.toolkits.admits(toolkit.slug) if agent else scope.has_whole(toolkit.slug))
        )
    ]


def waiting_tool(principal: Principal, agent: Agent, catalog: Catalog) -> Tool | None:
    """`wait_for_event`, with a line for each trigger that the agent hears."""
    scope, set_by_agent = principal.scope, agent.fixed.keys() | agent.bound.keys()
    if WAIT_FOR_EVENT.slug in catalog.view(agent) or (scope and not scope.meta.admits(WAIT_FOR_EVENT.slug)):
        return None
    lines = []
    for _, trigger in triggers_of(principal, catalog):
        schema = trigger.input_parameters
        names = [name for name in schema.get("properties", ()) if name not in set_by_agent]
        shown = ", ".join(name + "?" * (name not in schema.get("required", ())) for name in names)
        lines.append(f"{trigger.slug}({shown}): {trigger.description[:SUMMARY_CHARACTERS]}")
    lines += [f"{slug}(): {text}" for slug, text in BUILT_IN_TRIGGERS.items() if agent.hears(slug)]
    text = "\n".join([f"{WAIT_FOR_EVENT.description} The triggers, with their arguments:", *lines])
    tool: Tool = catalog.memo.setdefault(("waiting", text), replace(WAIT_FOR_EVENT, description=text))
    return tool if lines else None


def check_enabling(principal: Principal, toolkit: Toolkit, trigger: Trigger, catalog: Catalog) -> None:
    if not principal.privileged and takes_privilege(toolkit, trigger, catalog):
        raise ForbiddenError(
            f"{trigger.slug} uses a secret of the organization or runs code, so only an admin can enable it."
        )
    if principal.kind == "person" and principal.user_id is None:
        need_admin(principal, "enable a trigger for the organization")
    if agent := agent_of(principal, catalog):
        for tool in _tools(toolkit, trigger, catalog):
            if agent.needs_approval(tool) or (agent.read_only and not tool.read_only):
                raise ForbiddenError(
                    f"Enabling {trigger.slug} calls {tool.slug}, which the agent {agent.slug} may not call "
                    "by itself. A person must enable it."
                )


def why_paused(
    one: EnabledTrigger, catalog: Catalog, people: dict[str, Person], account: Secret | None
) -> str | None:
    """`people` are the members that it names, and `account` is its own if that still exists."""
    if (found := definition_of(one, catalog)) is None:
        return f"The trigger {one.trigger} is not in the catalog."
    for person in (person for person in people.values() if not person.enabled):
        return f"The member {person.name} is disabled."
    if one.account_id and (account is None or account.status in ("INACTIVE", "REVOKED", "FAILED")):
        return f"Its account {one.account_id} is {'disabled or revoked' if account else 'deleted'}."
    if one.agent and not (
        (agent := catalog.agents.get(one.agent)) and agent.hears(one.trigger, found[0].owner)
    ):
        return f"The agent {one.agent}, which enabled it, is disabled or no longer lists it."
    member = people.get(one.member or "")
    if not (one.privileged and (member is None or member.is_admin)) and takes_privilege(*found, catalog):
        return "It uses a secret of the organization or runs code, so an admin must enable it again."
    return None


def caller_of(one: EnabledTrigger) -> Principal:
    """Whom its calls are made as."""
    return Principal(
        kind="key",
        name=f"trigger {one.trigger} ({one.id})",
        via="trigger",
        privileged=one.privileged,
        user_id=one.user_id,
        is_user=one.user_id is not None,
    )


def visible_users(principal: Principal) -> tuple[str | None, ...] | None:
    """Whose events and triggers it sees. None is everyone's, and None among them is the organization."""
    if principal.agent:
        return tuple(dict.fromkeys((principal.user_id, None)))
    is_overseeing = principal.kind == "person" and principal.admin
    return None if is_overseeing or principal.user_id is None else (principal.user_id,)


def fits(arguments: Json, pinned: Json) -> bool:
    return all(arguments.get(name) == value and value is not None for name, value in pinned.items())


def sees_enabled(principal: Principal, one: EnabledTrigger) -> bool:
    users = visible_users(principal)
    return (users is None or one.user_id in users) and is_for(principal, owner_of(one.toolkit))


def sees_event(principal: Principal, event: Event) -> bool:
    """An agent's list and its fixed arguments narrow this further."""
    users = visible_users(principal)
    if not ((users is None or event.user_id in users) and is_for(principal, event.private_to)):
        return False
    if event.trigger not in BUILT_IN_TRIGGERS:
        return not (event.error and principal.agent)  # that holds what its mapping would have left out
    if principal.agent:
        return event.user_id == principal.user_id and (
            event.agent == principal.agent or not event.is_approval
        )
    return (
        not event.is_approval
        or principal.approver
        or (principal.is_user and event.user_id == principal.user_id)
    )


def sees_subscription(principal: Principal, subscription: Subscription) -> bool:
    users = visible_users(principal)
    is_theirs = subscription.is_users and subscription.user_id == principal.personal_owner
    is_theirs |= subscription.made_by == f"key:{principal.key_id}"
    # Its URL often holds a token, and an admin's may reach a private address.
    is_open = principal.admin or not (subscription.allow_private or subscription.hears_approvals)
    return is_theirs or (is_open and not principal.is_user) or (principal.admin and users is None)


def why_unsubscribed(subscription: Subscription, maker: Principal | None) -> str | None:
    """`maker` is what its `made_by` amounts to today."""
    if subscription.made_by and maker is None:
        return "The key or member that created this subscription is no longer active."
    if maker and maker.kind == "person" and not maker.admin and not subscription.is_users:
        return "The member who created this subscription is no longer an admin."
    return None
