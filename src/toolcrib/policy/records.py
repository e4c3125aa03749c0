"""Who may read and change what the store keeps: calls, secrets, accounts and keys."""

from collections.abc import Iterable

from msgspec.structs import replace

from toolcrib.core.account_values import typed_variables
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.log_records import CallRecord
from toolcrib.core.principal import Principal
from toolcrib.core.records import Key, Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.identity import need_admin, need_no_agent, user_for


def log_user(principal: Principal, user_id: str | None) -> str | None:
    """Whose calls a search of the log covers. None is everyone's."""
    need_no_agent(principal, "read the log")  # it shows fixed arguments and unshaped replies
    if principal.kind == "person":
        return user_id if principal.admin else principal.user_id
    return user_for(principal, user_id)


def is_for(principal: Principal, person: str | None) -> bool:
    """Whether something that is this person's alone, or with None nobody's, is the principal's to see."""
    return person is None or principal.kind == "owner" or person == principal.personal_owner


def shown_call(principal: Principal, call: CallRecord) -> CallRecord:
    """Others see that a private call was made, and nothing of what passed."""
    if is_for(principal, call.private_to):
        return call
    return replace(call, arguments=None, request=None, reply=None, result=None, error=None)


def owner_of(id: str | None) -> str | None:
    """Of a personal toolkit or agent."""
    return (id or "").rpartition("/")[0] or None


def check_secret_change(principal: Principal, owner: str | None, stored: Secret | None) -> None:
    if principal.kind != "person" or owner != principal.user_id:
        need_admin(principal, f"{'change' if stored else 'store'} a secret of the organization")
    if (stored and not sees_secret(principal, stored)) or (
        principal.kind == "person" and not is_for(principal, owner)
    ):
        raise ForbiddenError(f"That is a personal secret of {owner}, so only they can change it.")


def sees_secret(principal: Principal, secret: Secret) -> bool:
    """Its name and kind. Nobody sees a value."""
    if principal.kind == "person":
        return is_for(principal, secret.owner)
    return principal.admin and is_for(principal, secret.owner if secret.personal else None)


def sees_account(principal: Principal, account: Secret) -> bool:
    person = account.owner if account.personal and not account.toolkit else owner_of(account.toolkit)
    return (not principal.is_user or account.owner == principal.user_id) and is_for(principal, person)


def sees_key(principal: Principal, key: Key) -> bool:
    if principal.kind != "person":
        return principal.admin
    return key.owner == principal.name or (principal.admin and is_for(principal, owner_of(key.agent)))


def check_given_variables(principal: Principal, toolkit: Toolkit, names: Iterable[str]) -> None:
    """`bound` takes what the provider says of a user for their identity, so they cannot say it themselves."""
    typed = typed_variables(toolkit, by_oauth=toolkit.uses_oauth)
    for name in (name for name in names if principal.is_user and name not in typed):
        raise ForbiddenError(f"The variable {name} comes from the provider, so leave it out.")
