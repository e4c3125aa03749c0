"""Secrets, connected accounts and auth configs."""

import os

from model.moves import names
from model.reference import changes, permissions
from model.reference.callers import find
from model.reference.state import Account, Actor, AuthConfig, Secret

EVERY_DOOR = ("library", "command", "rest", "portal")


def set_up(run):
    for name in names.SECRETS[:2]:
        secret = Secret(name, None, run.unique("secret"))
        run.attempt(Actor("library"), "set_secret", name, None, secret.value, False, action="secret.set")
        run.state.credentials.append(secret)


def set_secret(run):
    state, actor = (
        run.state,
        run.actor(*EVERY_DOOR, "portal", prefer=lambda each: each.is_admin or each.person),
    )
    user = run.pick([None, actor.user, actor.user] if actor.person else [None, None, *names.USERS])
    toolkit = run.pick(each for each in state.toolkits.values() if each.definition.per_user or not user)
    name = run.pick([toolkit.name, toolkit.definition.secret or toolkit.name] if toolkit else names.SECRETS)
    value, secret = run.unique("secret"), state.secret(name, user)
    allowed = permissions.may_change_secret(actor, user, secret)
    if run.attempt(
        actor, "set_secret", name, user, value, bool(secret), allowed=allowed, action="secret.set"
    ):
        if secret is None:
            state.credentials.append(secret := Secret(name, user, value))
        secret.value, secret.variable = value, None
        secret.is_personal |= bool(actor.person and user)
        run.touched, run.touched_user = toolkit, user


def keep_secret_elsewhere(run):
    """Or, where it is kept there already, change it there."""
    name, actor = run.pick(names.SECRETS), run.actor("library", "command", "rest")
    variable, value, secret = names.variable_of(name), run.unique("secret"), run.state.secret(name, None)
    os.environ[variable] = value
    if secret and secret.variable:
        run.trace.append(f"{variable} = {value}")
    elif not run.attempt(
        actor, "keep_secret_in", name, variable, allowed=actor.is_owner, action="secret.set"
    ):
        return
    if secret is None:
        run.state.credentials.append(secret := Secret(name, None, value))
    secret.value, secret.variable = value, variable
    run.touched = run.pick(each for each in run.state.toolkits.values() if each.definition.secret == name)


def delete_secret(run):
    actor = run.actor(*EVERY_DOOR, prefer=lambda actor: actor.is_admin)
    if secret := run.pick(
        each for each in run.state.secrets if not actor.person or each.user in (None, actor.user)
    ):
        allowed = permissions.may_change_secret(actor, secret.user, secret)
        if run.attempt(
            actor, "delete_secret", secret.name, secret.user, allowed=allowed, action="secret.delete"
        ):
            run.state.credentials.remove(secret)


def _site(run, toolkit):
    return (
        run.pick(names.SITES)
        if run.chance(0.7 if toolkit and toolkit.definition.has_site else 0.05)
        else None
    )


def connect_account(run):
    state, user, name = run.state, run.pick(names.USERS), run.pick(names.TOOLKITS)
    doors = ("library", "command", "rest", "rest", "rest", "rest")
    actor = run.actor(*doors, prefer=lambda actor: permissions.may_manage_accounts(actor, user))
    config = run.pick(state.configs) if actor.key and run.chance(0.7) else None
    toolkit = config.toolkit if config else find(state.toolkits, actor, name, user)
    allowed = toolkit and permissions.may_manage_accounts(actor, user) and (not config or config.enabled)
    value, site = run.unique("account"), _site(run, toolkit)
    allowed = allowed and permissions.fits_site(toolkit, site)
    if run.attempt(
        actor, "connect_account", name, user, value, config, site, allowed=allowed, action="account.create"
    ):
        state.credentials.append(Account(toolkit.id, user, value, config, site=site, id=run.answer))
        run.touched, run.touched_user = toolkit, user


def _account(run, *doors):
    recent = run.state.accounts[-8:]
    account = run.pick((run.chance(0.6) and [each for each in recent if each.status == "INACTIVE"]) or recent)
    return account, account and run.actor(
        *doors, prefer=lambda actor: permissions.sees_account(actor, account)
    )


def switch_account(run):
    account, actor = _account(run, *EVERY_DOOR)
    if account:
        enabled = run.chance(0.2 if account.status == "ACTIVE" else 0.9)
        allowed = permissions.may_switch_account(run.state, actor, account, enabled)
        action = "account.enable" if enabled else "account.disable"
        if run.attempt(actor, "switch_account", account, enabled, allowed=allowed, action=action):
            changes.switch_account(account, enabled=enabled)
            run.touched, run.touched_user = run.state.toolkits.get(account.toolkit_id), account.user


def renew_account(run):
    """It keeps its id, and gets a new key and perhaps another site."""
    account, actor = _account(run, "rest")
    if not account:
        return
    toolkit = run.state.toolkits.get(account.toolkit_id)
    value, site = (
        run.unique("account"),
        _site(run, toolkit) if toolkit and toolkit.definition.has_site else None,
    )
    allowed = permissions.may_renew_account(run.state, actor, account) and permissions.fits_site(
        toolkit, site
    )
    if run.attempt(actor, "renew_account", account, value, site, allowed=allowed, action="account.connect"):
        account.value, account.site = value, site or account.site
        account.status = "INACTIVE" if account.status == "INACTIVE" else "ACTIVE"
        run.touched, run.touched_user = toolkit, account.user


def revoke_account(run):
    account, actor = _account(run, "library", "command", "rest")
    allowed = account and permissions.sees_account(actor, account)
    if account and run.attempt(actor, "revoke_account", account, allowed=allowed, action="account.revoke"):
        account.status, account.follows_config = "REVOKED", False


def delete_account(run):
    account, actor = _account(run, "rest", "portal")
    allowed = account and permissions.sees_account(actor, account)
    if account and run.attempt(actor, "delete_account", account, allowed=allowed, action="account.delete"):
        run.state.credentials.remove(account)


def _change_config(run, method, *arguments, action):
    actor = run.actor("rest", prefer=permissions.may_change_configs)
    return run.attempt(
        actor, method, *arguments, allowed=permissions.may_change_configs(actor), action=action
    )


def create_config(run):
    toolkit = run.pick(each for each in run.state.toolkits.values() if each.owner is None)
    if toolkit and _change_config(run, "create_config", toolkit, action="auth_config.create"):
        run.state.configs.append(AuthConfig(toolkit, id=run.answer))


def switch_config(run):
    if config := run.pick(run.state.configs):
        action = "auth_config.disable" if config.enabled else "auth_config.enable"
        if _change_config(run, "switch_config", config, not config.enabled, action=action):
            changes.switch_config(run.state, config, enabled=not config.enabled)


def delete_config(run):
    config = run.pick(run.state.configs)
    if config and _change_config(run, "delete_config", config, action="auth_config.delete"):
        changes.delete_config(run.state, config)


MOVES = {
    set_secret: 4,
    keep_secret_elsewhere: 1.5,
    delete_secret: 0.7,
    connect_account: 5,
    switch_account: 4,
    renew_account: 1.5,
    revoke_account: 0.4,
    delete_account: 0.5,
    create_config: 1.2,
    switch_config: 2,
    delete_config: 0.2,
}
