"""Who may change what."""

from dataclasses import replace

from model.reference.callers import admits, is_open_to, works
from model.reference.state import CALLER, Agent
from model.reference.tools import matches, needs_admin, offers, within_reach


def _is_guarded_toolkit(state, id, definition):
    has_accounts = any(account.toolkit_id == id and not account.is_left_over for account in state.accounts)
    has_rules = definition.rules or definition.redacts_note or not definition.log_payloads
    binds = any(CALLER in tool.fixed.values() for tool in definition.tools)
    return id[0] is None and bool(
        definition.secret or definition.per_user or has_accounts or has_rules or binds
    )


def may_change_toolkit(state, actor, toolkit):
    if toolkit.in_files:
        return False
    return actor.is_admin or not _is_guarded_toolkit(state, toolkit.id, toolkit.definition)


def _is_taken(things, owner, name):
    return (owner, name) in things or (None, name) in things


def may_create_toolkit(state, actor, owner, name):
    """Every host here is a private address, which only an admin allows."""
    return actor.is_admin and not _is_taken(state.toolkits, owner, name)


def may_save_toolkit(state, actor, toolkit, definition):
    return may_change_toolkit(state, actor, toolkit) and (
        actor.is_admin
        or (
            definition.host == toolkit.definition.host
            and not _is_guarded_toolkit(state, toolkit.id, definition)
        )
    )


def may_withdraw(state, actor, toolkit, version):
    return version != toolkit.version and (actor.is_admin or may_change_toolkit(state, actor, toolkit))


def listed_by(state, agent):
    """Its tools, whether or not `enabled` or `read_only` hides them."""
    unhidden = replace(agent, definition=replace(agent.definition, enabled=True, read_only=False))
    return offers(within_reach(state, agent.owner), unhidden)


def binds_nothing(state, agent):
    """Whether its `fixed` names an argument that none of its tools has. With no tools, nothing is left unbound."""
    known = {name for each in listed_by(state, agent) for name in each.tool.arguments}
    return bool(known) and not agent.definition.fixed.keys() <= known


def _takes_an_admin(state, agent):
    definition = agent.definition
    return (
        bool(definition.toolkit_versions)
        or (agent.owner is None and any("*" in entry for entry in definition.tools))
        or any(needs_admin(each.toolkit, each.tool) for each in listed_by(state, agent))
    )


def may_change_agent(state, actor, agent):
    if agent.in_files or actor.is_admin:
        return not agent.in_files
    if _takes_an_admin(state, agent):
        return False
    if agent.owner or not agent.by_admin:
        return True
    rules = agent.definition
    has_limit = (
        rules.fixed
        or rules.read_only
        or rules.rate_limit
        or rules.require_approval
        or rules.rules
        or not rules.enabled
    )
    is_per_user = any(each.toolkit.definition.per_user for each in listed_by(state, agent))
    return not has_limit and not is_per_user


def may_save_agent(state, actor, owner, name, definition, *, is_new):
    wanted = Agent(name, owner, False, definition)
    is_unsound = binds_nothing(state, wanted) and (is_new or definition.enabled)  # any may be switched off
    if is_unsound or (not actor.is_admin and _takes_an_admin(state, wanted)):
        return False
    if is_new:
        return not _is_taken(state.agents, owner, name)
    return may_change_agent(state, actor, state.agents[owner, name])


def may_make_key(state, actor, key):
    if state.is_disabled(key.user) or not is_open_to(actor, key.agent and key.agent.owner):
        return False
    if actor.is_admin or not actor.person:
        return actor.is_admin
    return bool(key.user) and may_change_agent(state, actor, key.agent) and admits(key.agent, key.user)


def may_revoke_key(actor, key):
    if key.is_sign_in:
        return actor.user == key.user
    return actor.is_admin or bool(actor.person and actor.person is key.maker and key.user)


def may_change_secret(actor, user, existing):
    if actor.person:
        return user == actor.user or (user is None and actor.is_admin)
    return actor.is_admin and not (existing and existing.is_personal and not actor.is_owner)


def may_manage_accounts(actor, user):
    return not (actor.key and actor.key.agent) and actor.user in (None, user)


def sees_account(actor, account):
    return may_manage_accounts(actor, account.user) and is_open_to(actor, account.toolkit_id[0])


def may_switch_account(state, actor, account, enabled):
    may_serve = account.toolkit_id in state.toolkits and (account.config is None or account.config.enabled)
    return sees_account(actor, account) and account.status != "REVOKED" and (may_serve or not enabled)


def may_renew_account(state, actor, account):
    has_way_in = not (
        account.is_left_over or account.lost_config or (account.config and not account.config.enabled)
    )
    return sees_account(actor, account) and account.toolkit_id in state.toolkits and has_way_in


def fits_site(toolkit, site):
    return site is None or (toolkit.definition.has_site and "{" not in site)


def may_change_configs(actor):
    return not (actor.key.agent or actor.key.user)


def _is_named(actor, names):
    return actor.user is not None and matches(names, actor.user)


def sees_approval(actor, approval):
    is_personal = approval.toolkit.owner or (
        approval.agent and approval.agent.owner and not approval.by_toolkit
    )
    if not is_open_to(actor, approval.user if is_personal else None):
        return False
    if actor.person:
        is_concerned = actor.user == approval.user or any(_is_named(actor, names) for names in approval.needs)
        return actor.person.enabled and (is_concerned or actor.person.role != "member")
    return actor.is_owner or (works(actor.key) and (actor.key.admin or actor.key.approver))


def _counts(actor, approval, names):
    if actor.user is not None and actor.user == approval.user:
        may = approval.toolkit.owner if approval.by_toolkit else approval.agent.definition.self_approval
        return bool(may) and (not names or _is_named(actor, names))
    has_role = not actor.person or actor.person.role != "member"
    return sees_approval(actor, approval) and (_is_named(actor, names) if names else has_role)


def still_needed(approval, *more):
    signers = [*approval.signers, *more]
    return [names for names in approval.needs if not any(_counts(each, approval, names) for each in signers)]


def may_decide(actor, approval, *, approve):
    adds_nothing = (needed := still_needed(approval)) and needed == still_needed(approval, actor)
    return sees_approval(actor, approval) and not (approve and adds_nothing)
