"""What a call comes to: its outcome, the requests that reach the API, and the approvals that it waits for."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from model.reference.callers import (
    Caller,
    Refusal,
    caller_of,
    find_offer,
    is_members_key,
    is_open_to,
    offers_of,
    toolkits_of,
)
from model.reference.permissions import still_needed
from model.reference.state import CALLER, DEFAULT_SITE, Account, Approval
from model.reference.tools import has_broken_pin, named, needs_admin, offer, uses_shared_secret


class Request(NamedTuple):
    host: int
    method: str
    path: str
    arguments: list  # sorted pairs
    token: str | None
    site: str | None


@dataclass
class Outcome:
    codes: tuple = ("ran",)  # any one of them is right
    requests: list = field(default_factory=list)
    waits_for: list = field(default_factory=list)
    is_resolved: bool = False  # its caller was let in, so the log has a row for it
    is_private: bool = False
    user: str | None = None
    hides_note: bool = False
    has_payloads: bool = True
    notes: list = field(default_factory=list)  # which rules came into play, for the tally


def _users_credentials(state, caller, toolkit):
    """Newest first."""
    definition = toolkit.definition
    by_slug = caller.user not in state.people  # a member's own could be for another host
    secret_name = definition.per_user and (definition.secret or (by_slug and toolkit.name))

    def serves(each):
        if isinstance(each, Account):
            return each.toolkit_id == toolkit.id and not each.is_left_over
        return each.name == secret_name

    return [
        each
        for each in reversed(state.credentials)
        if caller.user and each.user == caller.user and serves(each)
    ]


def _stored_credential(state, caller, toolkit):
    definition = toolkit.definition
    if not (definition.secret or definition.per_user):
        return None
    own = _users_credentials(state, caller, toolkit)
    for credential in own:
        if credential.status == "ACTIVE":
            return credential
    if own or definition.per_user:
        raise Refusal("not_connected")
    if secret := state.secret(definition.secret, toolkit.owner):
        return secret
    raise Refusal("credential")


def _may_be_personal(state, caller, slug):
    """Of a call that found no tool."""
    is_members = caller.user in state.people and is_open_to(caller.actor, caller.user)
    shared = toolkits_of(state, Caller(caller.actor, None, None))
    return is_members and not any(named(toolkit.tools, slug) for toolkit in shared)


def _approvers(rules, found, given):
    """The lists of names that one author's rules ask for."""
    met = [rule for rule in rules if (found.writes or not rule.writes) and rule.note in (None, given["note"])]
    return [rule.approvers for rule in met if rule.approvers] or [()] * bool(met)


class _Run:
    """One call, with those inside it."""

    def __init__(self, state, call, caller, outcome):
        self.state, self.call, self.caller, self.outcome = state, call, caller, outcome
        self.pins = dict([call.pin]) if call.pin and len(call.slugs) > 1 else {}
        self.brought_to = None  # the toolkit that the brought credential is for

    def note(self, text):
        self.outcome.notes.append(text)

    def find(self, slug, version=None):
        found = find_offer(self.state, self.caller, slug, version, self.pins)
        if is_members_key(self.caller.actor.key):
            self.note(f"member's key: {'has' if found else 'lacks'} the tool")
        self.outcome.is_private |= (
            bool(found.toolkit.owner) if found else _may_be_personal(self.state, self.caller, slug)
        )
        return found

    def direct(self, slug):
        found = self.find(slug, self.call.pin and self.call.pin[1])
        self.brought_to = found and found.toolkit
        self.run(found, self.call.arguments)

    def need_sound_pins(self):
        """For what looks at all of the caller's tools."""
        if has_broken_pin(self.state, self.caller.agent, self.pins):
            raise Refusal("unknown_version")

    def search(self):
        """Its query matches every tool."""
        self.need_sound_pins()
        self.outcome.is_private = any(each.toolkit.owner for each in offers_of(self.state, self.caller))

    def batch(self, slugs):
        found = [find_offer(self.state, self.caller, slug, None, self.pins) for slug in slugs]
        if self.call.brought:
            if not self.call.brought_for:
                self.need_sound_pins()
            toolkits = {each.toolkit for each in found if each}
            toolkits = [each for each in toolkits if self.call.brought_for in (None, each.name)]
            if len(toolkits) > 1:
                self.note("a brought credential for several toolkits")
                raise Refusal("invalid_arguments", "credential", "forbidden")
            self.brought_to = next(iter(toolkits), None)
        for slug in slugs:
            self.inner(self.find(slug), self.call.arguments)

    def code(self, run):
        """Each call is made once, however often the run is resumed, and only by the agent and user who began it."""
        key, whose = self.call.actor.key, (self.caller.agent, self.caller.user)
        if key and key.agent:  # no agent here has code mode of its own
            raise Refusal("unknown_tool", "unknown_version")
        if run.handle and not (run.is_paused and run.whose == whose):
            self.note(f"code: {'resumed by another' if run.is_paused else 'resumed after its end'}")
            raise Refusal("invalid_arguments")
        run.is_paused, run.whose = False, whose
        while run.slugs:
            self.inner(self.find(run.slugs[0]), self.call.arguments)
            if self.outcome.waits_for:
                run.is_paused, run.approval = True, self.outcome.waits_for[0]
                raise Refusal("approval_required")
            run.slugs.pop(0)
        self.outcome.notes += ["code: resumed to its end"] * bool(run.handle)

    def inner(self, found, arguments):
        try:
            self.run(found, arguments)
        except Refusal as refusal:
            self.note(f"inner call: {refusal.args[0]}")
        else:
            self.note(f"inner call: ran{' beside a brought credential' if self.call.brought else ''}")

    def run(self, found, given):
        if found is None:
            raise Refusal("unknown_tool", "unknown_version")
        tool, toolkit = found.tool, found.toolkit
        if found.version != toolkit.version:
            self.note(
                f"pinned tool: {'still there' if named(toolkit.tools, tool.slug) else 'renamed or deleted'}"
            )
        rules, outcome = toolkit.definition, self.outcome
        outcome.has_payloads &= rules.log_payloads
        if rules.redacts_note or not rules.log_payloads:
            outcome.hides_note = True
        if found.misses_fixed:
            self.note("pinned tool: lacks a fixed argument")
            raise Refusal("unknown_tool", "unknown_version", "forbidden")
        if any(name in found.fixed or name not in tool.arguments for name in given):
            raise Refusal("invalid_arguments")
        if CALLER in found.fixed.values():
            self.note(f"bound: {'a user' if self.caller.user else 'no user'}")
            if not self.caller.user:
                raise Refusal("forbidden")
        fixed = {name: self.caller.user if value == CALLER else value for name, value in found.fixed.items()}
        arguments = sorted((given | fixed).items())
        if self.state.has_hook and given["note"] == "vetoed":
            self.note("hook: refused")
            raise Refusal("forbidden")
        token, account = self.credential(toolkit)
        site = ((account and account.site) or DEFAULT_SITE) if rules.has_site else None
        if site and site != DEFAULT_SITE:
            self.note("credential: an account's own variable")
        of_agent = _approvers(self.caller.agent.definition.rules if self.caller.agent else (), found, given)
        of_agent, of_toolkit = of_agent or [()] * found.needs_approval, _approvers(rules.rules, found, given)
        if of_agent or of_toolkit:
            brought = self.call.brought, self.call.brought_for
            host = None if tool.is_code else toolkit.definition.host
            subject = (toolkit.id, tool.slug, found.version, host, arguments, account, site, brought)
            self.approve(found, subject, list(dict.fromkeys(of_agent + of_toolkit)), bool(of_toolkit))
        if tool.is_code:
            # Code calls its own toolkit at its own version, where that has the tool.
            is_sibling = offer(toolkit, given["target"], self.caller.agent, found.version)
            target = self.find(given["target"], found.version if is_sibling else None)
            self.inner(target, {"note": given["note"]})
        else:
            self.outcome.requests.append(
                Request(
                    toolkit.definition.host, tool.method, tool.base_path + tool.path, arguments, token, site
                )
            )

    def credential(self, toolkit):
        """The token that is sent, and the user's own credential if it is that."""
        home = self.brought_to
        is_same_api = home and home.definition.host == toolkit.definition.host and not self.call.brought_for
        if self.call.brought and (toolkit is home or is_same_api):
            return self.call.brought, None
        if self.call.brought and uses_shared_secret(toolkit):
            raise Refusal("credential")
        stored = _stored_credential(self.state, self.caller, toolkit)
        if stored is None:
            return None, None
        self.note(
            f"credential: {'a user' if stored.user else 'the organization'}'s {type(stored).__name__.lower()}"
        )
        if getattr(stored, "variable", None):
            self.note("credential: kept elsewhere")
        return stored.value, stored if stored.user else None

    def approve(self, found, subject, needs, by_toolkit):
        state, agent, user = self.state, self.caller.agent, self.caller.user
        self.note(f"approval: by {'a toolkit' if by_toolkit else 'an agent'}")
        for approval in state.approvals:
            if (approval.agent, approval.user, approval.subject) != (agent, user, subject):
                continue
            if approval.status == "denied":
                self.note("approval: denied")
                raise Refusal("forbidden")
            if approval.status not in ("pending", "approved"):
                continue
            approval.needs, approval.by_toolkit = needs, by_toolkit
            if approval.signers and not still_needed(approval):
                self.note("approval: used")
                self.outcome.notes += ["approval: used, by a named approver"] * any(needs)
                approval.status = "used"
                return
            if approval.status == "approved":
                self.note("approval: its decider could no longer give it")
                approval.status, approval.signers, approval.decider = "pending", [], None
            break
        else:
            approval = Approval(self.call, agent, user, subject, found.toolkit, needs, by_toolkit)
            state.approvals.append(approval)
        self.outcome.waits_for.append(approval)
        raise Refusal("approval_required")


def _caller(state, call):
    actor = call.actor
    if call.toolkit:
        agents = [state.agents.get((owner, call.agent)) for owner in (actor.user, None)]
        agent = next(filter(None, agents), None)
        if not (agent or actor.is_admin) and needs_admin(
            call.toolkit, named(call.toolkit.tools, call.slugs[0])
        ):
            raise Refusal("forbidden")
        return Caller(actor, actor.user, agent)
    caller = caller_of(state, actor, call.user, call.agent)
    if state.is_disabled(caller.user) or (call.brought and actor.key and actor.key.agent):
        raise Refusal("forbidden")
    return caller


def make(state, call):
    """It makes and spends approvals, as the call does."""
    outcome = Outcome()
    try:
        caller = _caller(state, call)
        outcome.is_resolved, outcome.user = True, caller.user
        run = _Run(state, call, caller, outcome)
        if caller.agent and not caller.agent.definition.enabled:
            run.direct("call_tools" if call.slugs[1:] else call.slugs[0])  # it lacks the meta tools too
        elif call.run:
            run.code(call.run)
        elif len(call.slugs) > 1:
            run.batch(call.slugs)
        elif call.slugs == ("search_tools",):
            run.search()
        else:
            run.direct(call.slugs[0])
    except Refusal as refusal:
        outcome.codes = refusal.args
    return outcome


def would_wait(state, call):
    return bool(make(replace(state, approvals=[]), call).waits_for)
