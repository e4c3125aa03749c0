"""Whoever asks, and the user and agent that they act as. `policy/identity.py` makes every one but the owner."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.scope import Scope


class Principal(Struct, frozen=True, kw_only=True):
    kind: Literal["owner", "person", "key"]  # an MCP client's sign-in counts as a key
    name: str = ""  # for the audit trail
    via: str = "library"  # the front door, for the log
    key_id: str | None = None
    key_name: str | None = None
    admin: bool = False
    approver: bool = False
    privileged: bool = False  # it may call tools that use the organization's secrets or run code
    user_id: str | None = None
    agent: str | None = None
    is_user: bool = False  # it is that user, and does not merely act for them
    is_agent: bool = False  # it is bound to that agent
    scope: Scope | None = None  # of the session that it came through
    discovery: bool = False  # it was shown the meta tools, so their names mean them

    @property
    def personal_owner(self) -> str | None:
        """The person whose own toolkits and agents it may use."""
        return self.user_id if self.is_user or self.kind == "owner" else None


def as_owner(
    via: str = "library",
    user_id: str | None = None,
    agent: str | None = None,
    scope: Scope | None = None,
    discovery: bool = False,
) -> Principal:
    """Whoever runs this process on the workspace. They may act as anyone."""
    return Principal(
        kind="owner",
        via=via,
        admin=True,
        approver=True,
        privileged=True,
        user_id=user_id,
        agent=agent,
        scope=scope,
        discovery=discovery,
    )


def for_organization(person: Principal) -> Principal:
    """A person who deals with the organization's own account, and not with theirs. Changing it takes an admin."""
    return replace(person, user_id=None, is_user=False)
