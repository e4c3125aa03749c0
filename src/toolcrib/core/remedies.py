"""What to do about a credential that is missing or unusable, in words that can be followed where they are read."""

from typing import NamedTuple

from toolcrib.core.errors import CallError, Failure, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import Secret, user_flag

SIGN_IN_NEEDED = "The MCP server requires an OAuth sign-in."


class SignInNeededError(CallError):
    """Its tools can be read once an account is connected."""

    def __init__(self) -> None:
        super().__init__(
            f"{SIGN_IN_NEEDED} Connect an account, and then read its tools again.", "not_connected"
        )


class Remedy(NamedTuple):
    command: str  # for the workspace's owner, who has the command
    portal: str  # for a person who may make the change
    others: str  # for everyone else: a program with a key, a model, or a person who must ask
    takes_admin: bool = False

    def at(self, principal: Principal | None) -> str:
        if principal and principal.kind == "owner":
            return self.command
        may_act = principal and principal.kind == "person" and (principal.admin or not self.takes_admin)
        return self.portal if may_act else self.others


class CredentialError(UsageError):
    """As it stands, its advice suits someone who is not signed in."""

    def __init__(
        self, fault: str, remedy: Remedy, code: Failure = "credential", account_id: str | None = None
    ) -> None:
        super().__init__(f"{fault} {remedy.others}")
        self.fault, self.remedy, self.code = fault, remedy, code
        self.account_id = account_id  # of an account that connecting again would fix

    def at(self, principal: Principal) -> str:
        return f"{self.fault} {self.remedy.at(principal)}"

    def failure(self, principal: Principal) -> CallError:
        data = {"connected_account_id": self.account_id} if self.account_id else None
        return CallError(self.at(principal), self.code, data)


def setting(verb: str, command: str, owner: str | None) -> Remedy:
    """`verb` is what to do to the secret, such as "Set" or "Replace"."""
    where = "in the portal, under Secrets"
    others = f"{owner} or an admin" if owner else "An admin"
    return Remedy(
        f"{verb} it: {command}{user_flag(owner)}",
        f"{verb} it on the Secrets page.",
        f"{others} can {verb.lower()} it {where}.",
        takes_admin=owner is None,
    )


def connecting(what: str, toolkit: str, user_id: str | None, flags: str = "") -> Remedy:
    """`what` is "one" or "again"."""
    command = f"Connect {what}: toolcrib connect {toolkit}{user_flag(user_id)}{flags}"
    if user_id is None:
        page = "the toolkit's Authentication page"
        return Remedy(command, f"Connect {what} on {page}.", f"An admin can connect {what} on {page}.", True)
    others = f"The user can connect {what} through a connect link, or in the portal if they are a member."
    return Remedy(command, f"Connect {what} on the Connected accounts page.", others)


def replacing(secret: Secret) -> Remedy:
    if secret.toolkit:
        return connecting("again", secret.toolkit.rpartition("/")[2], secret.owner)
    return setting("Replace", f"toolcrib secret set {secret.name}", secret.owner)
