"""What follows from a change, beyond the change itself."""

from dataclasses import replace

from model.reference.tools import is_same_request, matches, named


def revoke(state, actor, key):
    if not key.revoked:
        key.revoked = True
        state.record(actor, "consent.revoke" if key.is_sign_in else "key.revoke")


def _expire(approvals):
    for approval in approvals:
        approval.status = "used" if approval.status == "used" else "expired"


def disable_member(state, actor, person):
    person.enabled = False
    _expire(each for each in state.approvals if each.user == person.name)
    for key in state.keys:
        if key.maker is person or key.user == person.name:
            revoke(state, actor, key)


def remove_agent(state, actor, agent):
    del state.agents[agent.id]
    for key in state.keys:
        if key.agent is agent:
            revoke(state, actor, key)
    _expire(each for each in state.approvals if each.agent is agent)


def _stored_agents(state, toolkit):
    """Those that are not in files, and could list its tools."""
    return [
        agent
        for agent in state.agents.values()
        if not agent.in_files and toolkit.owner in (None, agent.owner)
    ]


def renames(before, after):
    """New slugs by old ones."""
    gone = [tool for tool in before if not named(after, tool.slug)]
    return {old.slug: new.slug for old in gone for new in after if is_same_request(old, new)}


def _lapse(state, toolkit, remaining):
    for agent in _stored_agents(state, toolkit):
        for tool in toolkit.tools:
            if tool.slug in agent.definition.tools and not named(remaining, tool.slug):
                agent.lapsed.setdefault(tool.slug, (toolkit.id, list(toolkit.versions)))


def publish_toolkit(state, actor, toolkit, definition, version):
    _lapse(state, toolkit, definition.tools)
    for agent in _stored_agents(state, toolkit):
        guarded = agent.definition.require_approval
        renamed = renames(toolkit.tools, definition.tools).items()
        if added := [new for old, new in renamed if matches(guarded, old) and not matches(guarded, new)]:
            agent.definition = replace(agent.definition, require_approval=(*guarded, *added))
            state.record(actor, "agent.change")
    toolkit.definition, toolkit.version = definition, version
    toolkit.versions.setdefault(version, definition.tools)
    toolkit.left_out_in.setdefault(version, definition.left_out)
    state.toolkits[toolkit.id] = toolkit


def go_back(state, toolkit, version):
    """Entries for the tools of that version count again."""
    for agent in _stored_agents(state, toolkit):
        for tool in toolkit.versions[version]:
            home, versions = agent.lapsed.get(tool.slug, (None, ()))
            if home == toolkit.id and version in versions:
                del agent.lapsed[tool.slug]


def remove_toolkit(state, actor, toolkit):
    _lapse(state, toolkit, ())
    _expire(each for each in state.approvals if each.toolkit is toolkit)
    state.removed_toolkits.append(state.toolkits.pop(toolkit.id))
    for config in [config for config in state.configs if config.toolkit is toolkit]:
        state.configs.remove(config)
        state.record(actor, "auth_config.delete")
    for account in state.accounts:
        if account.toolkit_id == toolkit.id and actor.door == "portal":
            state.credentials.remove(account)
            state.record(actor, "account.delete")
        elif account.toolkit_id == toolkit.id and not account.is_left_over:
            state.record(actor, "account.disable")
            switch_account(account, enabled=False)
            account.is_left_over, account.config = True, None


def switch_account(account, *, enabled):
    if account.status != "REVOKED":
        account.status, account.follows_config = "ACTIVE" if enabled else "INACTIVE", False
        account.is_left_over &= not enabled


def switch_config(state, config, *, enabled):
    config.enabled = enabled
    for account in state.accounts:
        if account.config is config and (account.follows_config if enabled else account.status == "ACTIVE"):
            switch_account(account, enabled=enabled)
            account.follows_config = not enabled


def delete_config(state, config):
    state.configs.remove(config)
    for account in state.accounts:
        if account.config is config:
            account.status, account.follows_config, account.config = "REVOKED", False, None
            account.lost_config = True
