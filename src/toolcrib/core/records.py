"""What the store keeps about credentials, people and approvals. None of it is a secret's value."""

import shlex
import time
from datetime import UTC, datetime
from typing import Literal, get_args

from msgspec import Struct

from toolcrib.core.tool import Json

WARN_SECONDS = 14 * 86400
AccountStatus = Literal["INITIALIZING", "INITIATED", "ACTIVE", "INACTIVE", "FAILED", "EXPIRED", "REVOKED"]
PENDING = ("INITIALIZING", "INITIATED")
PENDING_SECONDS = 900
TOOLKIT_DELETED = "Its toolkit was deleted."  # why an account is INACTIVE
SHORTEST_PASSWORD = 10
SIGN_IN_SECONDS = 7 * 86400  # of a browser
CODE_SECONDS = 120  # for an MCP client to redeem its code
ACCESS_SECONDS = 3600  # of its access token
Role = Literal["member", "approver", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
ApprovalStatus = Literal["pending", "approved", "denied", "used", "expired"]


class Secret(Struct, frozen=True, kw_only=True):
    """All about a secret or a connected account but its value."""

    id: str
    owner: str | None = None  # a user; None is the organization
    name: str
    kind: str
    toolkit: str | None = None  # set on a connected account
    auth_config_id: str | None = None
    alias: str | None = None
    status: AccountStatus = "ACTIVE"
    status_reason: str | None = None
    callback_url: str | None = None
    allow_private: bool = False  # whether its token URL may be a private address
    expires_at: float | None = None
    created_at: float = 0.0
    updated_at: float = 0.0
    personal: bool = False  # its owner stored it themself, so no key may list or change it
    variables: dict[str, str] = {}  # an account's values for its toolkit's variables
    rejected_at: float | None = None  # since when its token has been refused, with no success in between

    @property
    def is_usable(self) -> bool:
        """An account that expired only because it was refused for a while is still tried."""
        return self.status == "ACTIVE" or (self.status == "EXPIRED" and self.rejected_at is not None)

    @property
    def needs_attention(self) -> bool:
        """Whether its user should connect again."""
        return self.status == "EXPIRED" or (self.status == "ACTIVE" and self.rejected_at is not None)

    @property
    def title(self) -> str:
        whose = f" of {self.owner}" if self.owner else ""
        return f"{self.toolkit} account {self.id}{whose}" if self.toolkit else f"secret {self.name}{whose}"

    @property
    def remedy(self) -> str:
        """The command that replaces it."""
        command = f"connect {self.toolkit}" if self.toolkit else f"secret set {self.name}"
        return f"toolcrib {command}{user_flag(self.owner)}"

    @property
    def warning(self) -> str | None:
        """For the command and the library."""
        if self.status == "ACTIVE" and self.status_reason:
            return f"The {self.title} may stop working. {self.status_reason}"
        return self.expiry and f"{self.expiry} Replace it: {self.remedy}"

    @property
    def expiry(self) -> str | None:
        """From two weeks before it expires."""
        if self.expires_at is None or self.status in PENDING or self.expires_at > time.time() + WARN_SECONDS:
            return None
        verb = "expired" if self.expires_at <= time.time() else "expires"
        day = datetime.fromtimestamp(self.expires_at - 0.001, UTC).date()
        return f"The {self.title} {verb} on {day}."


def user_flag(user_id: str | None) -> str:
    return f" --user {shlex.quote(user_id)}" if user_id else ""


class AuthConfig(Struct, frozen=True, kw_only=True):
    id: str
    toolkit: str
    name: str
    scheme: str
    managed: bool  # it follows the toolkit's own settings
    oauth: str | None = None
    enabled: bool = True
    created_at: float = 0.0
    updated_at: float = 0.0


class Person(Struct, frozen=True, kw_only=True):
    name: str
    role: Role
    enabled: bool
    has_password: bool
    subject: str | None
    epoch: int
    created_at: float
    signed_in_at: float | None
    email: str | None = None  # as an admin or the company's provider gave it
    private_origins: tuple[str, ...] = ()  # those that an admin allowed for their personal toolkits

    @property
    def is_admin(self) -> bool:
        return self.role == "admin"

    @property
    def is_approver(self) -> bool:
        return self.role != "member"

    @property
    def verified_email(self) -> str | None:
        """An admin's invitation vouches for a name that is an address. A provider's user name vouches for nothing."""
        return self.email or (self.name if "@" in self.name and self.subject is None else None)

    @property
    def has_joined(self) -> bool:
        return self.has_password or self.subject is not None


class Key(Struct, frozen=True, kw_only=True):
    """All about a key but the key itself."""

    id: str
    name: str
    hint: str = ""
    owner: str | None = None  # the member whose own it is; None is the organization
    made_by: str | None = None  # the member whose standing it depends on
    agent: str | None = None
    user_id: str | None = None
    admin: bool = False
    approver: bool = False
    created_at: float = 0.0
    expires_at: float | None = None
    revoked_at: float | None = None
    created_by: str | None = None  # as the audit trail names them

    @property
    def rights(self) -> dict[str, object]:
        """For the audit trail."""
        return {field: getattr(self, field) for field in ("name", "agent", "user_id", "admin", "approver")}

    @property
    def status(self) -> str:
        if self.revoked_at is not None:
            return "revoked"
        return "expired" if self.expires_at is not None and self.expires_at <= time.time() else "active"


class Consent(Struct, frozen=True, kw_only=True):
    id: str = ""
    person: str
    agent: str
    resource: str  # the URL that its tokens are good for
    client_id: str
    client_name: str
    access_until: float | None = None
    expires_at: float = 0.0
    created_at: float = 0.0
    renewed_at: float = 0.0

    @property
    def title(self) -> str:
        return f"{self.client_name} as {self.person} through {self.agent}"

    @property
    def summary(self) -> dict[str, str]:
        return {"person": self.person, "agent": self.agent, "client": self.client_name}


class Signature(Struct, frozen=True):
    """One person's yes."""

    by: str
    decider: str | None = None  # `person:NAME`, `key:ID` or `self`, where the right to decide can be lost


class Approval(Struct, frozen=True, kw_only=True):
    id: str = ""
    status: ApprovalStatus = "pending"
    tool: str
    version: str | None = None
    agent: str | None = None
    user_id: str | None = None
    account_id: str | None = None
    arguments: str  # as they will be sent, in JSON
    self_approval: bool = False  # whether the user may decide it
    created_at: float = 0.0
    expires_at: float = 0.0
    decided_by: str | None = None
    decided_at: float | None = None
    toolkit: str | None = None  # its id
    requests: tuple[Json, ...] = ()  # as they will be sent, with credentials masked
    rules: tuple[str, ...] = ()  # why it waits, in words
    by_toolkit: bool = False  # one of those is a toolkit's, which no agent loosens
    # It needs one person from each of these lists. An empty list stands for whoever has the role.
    approvers: tuple[tuple[str, ...], ...] = ((),)
    signatures: tuple[Signature, ...] = ()
    reason: str | None = None  # of a denial
    log_id: str | None = None  # of the call that used it
    outcome: str | None = None  # of that call: `succeeded`, or the code of its failure
    log_payloads: bool = True  # False: its arguments and requests are erased once it is over


class Version(Struct, frozen=True):
    toolkit: str
    version: str
    hash: str
    created_at: float
    withdrawn: bool


class Window(Struct, frozen=True, kw_only=True):
    """A page of records in the order of one of their times, and then of their ids."""

    order_by: Literal["created_at", "updated_at"] = "created_at"
    descending: bool = True
    after: tuple[float, str] | None = None  # the time and id of the last on the page before
    limit: int | None = None
