"""All that the reference knows. Things that have an identity compare by it, so a namesake is never equal."""

from dataclasses import dataclass, field

CALLER = "the caller's id"  # as a value in `fixed`, it stands for `bound`
DEFAULT_SITE = "main"


@dataclass(frozen=True)
class Rule:
    """An entry of `require_approval` that names no tool."""

    writes: bool = False
    note: str | None = None  # its condition: the argument `note` is this
    approvers: tuple = ()


@dataclass(frozen=True)
class Tool:
    slug: str
    method: str | None = None  # None for the Python tool, which calls the tool that its `target` names
    path: str | None = None
    arguments: tuple = ()
    fixed: dict = field(default_factory=dict)
    marked_as_writing: bool = False
    # Of an imported tool: its edition's base path, the arguments there, and what an edit did to them.
    base_path: str = ""
    described: tuple = ()
    added: tuple = ()
    removed: tuple = ()

    @property
    def is_code(self):
        return self.method is None

    @property
    def read_only(self):
        return self.method == "GET" and not self.marked_as_writing


@dataclass(frozen=True)
class ToolkitDefinition:
    host: int
    tools: tuple = ()
    secret: str | None = None
    per_user: bool = False
    left_out: frozenset = frozenset()  # imported tools that were deleted, which no pin reaches either
    rules: tuple = ()
    redacts_note: bool = False
    log_payloads: bool = True
    has_site: bool = False  # the variable `site`, which fills a header


@dataclass(eq=False)
class Toolkit:
    name: str
    owner: str | None
    in_files: bool
    definition: ToolkitDefinition = field(repr=False)
    version: str = field(default="", repr=False)
    versions: dict = field(default_factory=dict, repr=False)  # the tools of each
    withdrawn: set = field(default_factory=set, repr=False)
    is_imported: bool = False
    left_out_in: dict = field(default_factory=dict, repr=False)  # by version

    @property
    def id(self):
        return self.owner, self.name

    @property
    def tools(self):
        return self.definition.tools


@dataclass(frozen=True)
class AgentDefinition:
    """Its fields are the keys of an agent's file, but `rules` are further entries of `require_approval`."""

    tools: tuple = ()
    users: tuple = ()
    enabled: bool = True
    read_only: bool = False
    fixed: dict = field(default_factory=dict)
    require_approval: tuple = ()
    rules: tuple = ()
    self_approval: bool = False
    rate_limit: str | None = None
    toolkit_versions: dict = field(default_factory=dict)
    triggers: tuple = ()


@dataclass(eq=False)
class Agent:
    name: str
    owner: str | None
    in_files: bool
    definition: AgentDefinition = field(repr=False)
    by_admin: bool = field(default=True, repr=False)
    # For each entry whose tool was deleted or renamed: its toolkit, and the versions that there were then.
    lapsed: dict = field(default_factory=dict, repr=False)

    @property
    def id(self):
        return self.owner, self.name


@dataclass(eq=False)
class Person:
    name: str
    role: str
    enabled: bool = True

    @property
    def is_admin(self):
        return self.role == "admin"


@dataclass(eq=False)
class Key:
    """An API key, or an MCP sign-in."""

    name: str
    agent: Agent | None = None
    user: str | None = None
    admin: bool = False
    approver: bool = False
    maker: Person | None = None  # who made it in the portal
    is_sign_in: bool = False
    revoked: bool = False
    id: str = field(default="", repr=False)
    token: str = field(default="", repr=False)


@dataclass(frozen=True)
class Actor:
    """The workspace's owner at the library or the command, a key at REST or MCP, or a person in the portal."""

    door: str
    key: Key | None = None
    person: Person | None = None

    @property
    def is_owner(self):
        return not (self.key or self.person)

    @property
    def is_admin(self):
        return self.is_owner or (self.key.admin if self.key else self.person.is_admin)

    @property
    def user(self):
        """The user that it is bound to."""
        return self.key.user if self.key else self.person and self.person.name

    @property
    def name(self):
        """As the audit trail has it."""
        if self.key:
            return f"key {self.key.name} ({self.key.id})"
        return self.person.name if self.person else "owner"

    def __repr__(self):
        return f"{self.door}({self.key or self.person or ''})"


@dataclass(eq=False)
class Secret:
    name: str
    user: str | None
    value: str
    is_personal: bool = False  # a person stored it in the portal
    variable: str | None = None  # of the environment, which holds its value
    status = "ACTIVE"
    site = None


@dataclass(eq=False)
class AuthConfig:
    toolkit: Toolkit
    enabled: bool = True
    id: str = field(default="", repr=False)


@dataclass(eq=False)
class Account:
    toolkit_id: tuple
    user: str
    value: str
    config: AuthConfig | None = None
    status: str = "ACTIVE"
    follows_config: bool = False  # it is inactive only because its auth config is
    is_left_over: bool = False  # from a toolkit that was removed
    site: str | None = None
    lost_config: bool = False  # it was deleted
    id: str = field(default="", repr=False)


@dataclass(frozen=True)
class Call:
    """One slug is a direct call, and several go through `call_tools`."""

    actor: Actor
    slugs: tuple
    arguments: dict
    user: str | None = None
    agent: str | None = None
    pin: tuple | None = None  # a toolkit's name and a version
    brought: str | None = None  # a token
    brought_for: str | None = None  # its toolkitSlug
    toolkit: Toolkit | None = None  # on whose page the portal tries it
    run: "PausedRun | None" = None  # for `run_code`, which starts it or, once it has a handle, resumes it


@dataclass(eq=False)
class PausedRun:
    """Code that calls these slugs in turn, and goes on past any that fails."""

    call: Call = field(repr=False)
    slugs: list  # those that are still to come
    is_paused: bool = False
    whose: tuple = field(default=(), repr=False)  # its agent and user
    approval: "Approval | None" = field(default=None, repr=False)
    handle: str = ""


@dataclass(eq=False)
class Approval:
    call: Call = field(repr=False)
    agent: Agent | None
    user: str | None
    subject: tuple = field(repr=False)  # all that the approver agrees to
    toolkit: Toolkit
    needs: list = field(default_factory=list)  # one person from each list of names; an empty one: by role
    by_toolkit: bool = False
    status: str = "pending"
    signers: list = field(default_factory=list)
    decider: Actor | None = None  # the last
    id: str = field(default="", repr=False)


@dataclass
class LoggedCall:
    id: str
    user: str | None
    is_private: bool
    door: str
    note: str | None
    hides_note: bool
    has_payloads: bool


@dataclass(eq=False)
class EnabledTrigger:
    slug: str
    user: str | None
    enabled: bool = True
    id: str = field(default="", repr=False)
    path: str = field(default="", repr=False)
    deliveries: list = field(default_factory=list, repr=False)  # the ids of those that it has stored


@dataclass
class State:
    toolkits: dict = field(default_factory=dict)  # by (owner, name)
    agents: dict = field(default_factory=dict)
    people: dict = field(default_factory=dict)
    keys: list = field(default_factory=list)
    credentials: list = field(default_factory=list)  # secrets and accounts, oldest first
    configs: list = field(default_factory=list)
    approvals: list = field(default_factory=list)
    runs: list = field(default_factory=list)
    log: list = field(default_factory=list)
    has_hook: bool = False
    trigger: str | None = None  # the slug that the one trigger in the files has today
    enabled_triggers: list = field(default_factory=list)
    events: list = field(default_factory=list)  # each as its trigger, its user and its delivery's id
    removed_toolkits: list = field(default_factory=list)
    audit: list = field(default_factory=list)  # the (action, actor) of rows that are due

    @property
    def secrets(self):
        return [each for each in self.credentials if isinstance(each, Secret)]

    @property
    def accounts(self):
        return [each for each in self.credentials if isinstance(each, Account)]

    def secret(self, name, user):
        return next((each for each in self.secrets if (each.name, each.user) == (name, user)), None)

    def removed_versions(self, toolkit):
        """Those of earlier toolkits of its name."""
        return [old for each in self.removed_toolkits if each.id == toolkit.id for old in each.versions]

    def is_disabled(self, user):
        return user in self.people and not self.people[user].enabled

    def record(self, actor, action):
        self.audit.append((action, actor.name))
