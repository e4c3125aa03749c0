"""What each reader is shown."""

from model.reference.callers import (
    Caller,
    Refusal,
    admits,
    caller_of,
    find_offer,
    is_open_to,
    offers_of,
    works,
)
from model.reference.permissions import may_manage_accounts, sees_account, sees_approval
from model.reference.tools import within_reach


def _need(actor, is_allowed):
    if not is_allowed or (actor.key and not works(actor.key)):
        raise Refusal("forbidden")


def tools(state, actor, user, agent_name):
    """The arguments that each shows, by its slug. A tool that a pin leaves unable to run has None."""
    return {
        each.tool.slug: None if each.misses_fixed else sorted(set(each.tool.arguments) - each.fixed.keys())
        for each in offers_of(state, caller_of(state, actor, user, agent_name))
    }


def agents(state, actor):
    _need(actor, True)
    if actor.key and actor.key.agent:
        return [actor.key.agent.name]
    return sorted(agent.name for agent in state.agents.values() if is_open_to(actor, agent.owner))


def agents_to_try(state, actor, slug):
    """Those through which a person may try a tool in the portal."""
    today = dict.fromkeys(name for _, name in state.toolkits)
    return [
        agent
        for agent in state.agents.values()
        if admits(agent, actor.user) or (actor.is_admin and agent.owner is None)
        if find_offer(state, Caller(actor, actor.user, agent), slug, pins=today)
    ]


def entries_in_editor(state, agent):
    """Saving them must grant no namesake of a deleted tool. Short of that, an agent with pins keeps its old tools."""
    today = [tool.slug for toolkit in within_reach(state, agent.owner) for tool in toolkit.tools]
    has_pins = agent.definition.toolkit_versions
    return [
        entry
        for entry in agent.definition.tools
        if entry not in agent.lapsed or (has_pins and entry not in today)
    ]


def secrets(state, actor):
    if actor.person:
        return sorted(
            (each.user or "", each.name) for each in state.secrets if each.user in (None, actor.user)
        )
    _need(actor, actor.is_admin)
    return sorted(
        (each.user or "", each.name) for each in state.secrets if actor.is_owner or not each.is_personal
    )


def accounts(state, actor):
    _need(actor, may_manage_accounts(actor, actor.user))
    return {account.id: account.status for account in state.accounts if sees_account(actor, account)}


def auth_configs(state, actor):
    _need(actor, not actor.key.agent)
    return {config.id: config.enabled for config in state.configs}


def keys(state, actor):
    """Whether each is revoked."""
    _need(actor, actor.is_admin)
    return {key.id: key.revoked for key in state.keys if not key.is_sign_in}


def sign_ins(state, actor):
    return sorted(
        key.id for key in state.keys if key.is_sign_in and key.user == actor.user and not key.revoked
    )


def approvals(state, actor):
    """Those that wait."""
    _need(actor, not actor.key or actor.key.admin or actor.key.approver)
    return sorted(
        each.id for each in state.approvals if each.status == "pending" and sees_approval(actor, each)
    )


def shows_payload(actor, logged):
    """Of a row in the log."""
    is_for_all = actor.is_admin if actor.person else actor.user is None
    _need(actor, not (actor.key and actor.key.agent) and (is_for_all or actor.user == logged.user))
    return not logged.is_private or is_open_to(actor, logged.user)
