"""Members, keys and MCP sign-ins."""

from model.moves import names
from model.reference import changes, permissions
from model.reference.callers import admits, find
from model.reference.state import Actor, Key, Person


def _admin(run):
    return run.actor("portal", prefer=lambda actor: actor.is_admin)


def _join(run, name, role):
    person = run.state.people[name] = Person(name, role)
    run.attempt(actor := Actor("portal", person=person), "join", run.answer, action="member.join")
    run.state.record(actor, "member.sign_in")


def _make(run, actor, key, allowed):
    if run.attempt(actor, "make_key", key, allowed=allowed, action="key.create"):
        key.id, key.token = run.answer
        run.state.keys.append(key)
        run.touched = key


def set_up(run):
    """The first admin and the first key, which no step takes away."""
    run.attempt(Actor("command"), "welcome_link", names.FIRST_ADMIN, "admin", action="member.link")
    _join(run, names.FIRST_ADMIN, "admin")
    _make(run, Actor("command"), Key("first", admin=True), True)


def invite(run):
    actor, role = _admin(run), run.pick([*names.ROLES, "admin"])
    name = run.pick(name for name in names.MEMBERS if name not in run.state.people) or run.pick(names.MEMBERS)
    allowed = actor.is_admin and name not in run.state.people
    if run.attempt(actor, "invite", name, role, allowed=allowed, action="member.invite"):
        _join(run, name, role)


def _member(run):
    makers = [key.maker for key in run.state.keys[-5:] if not key.revoked]
    people = (*run.state.people.values(), *makers)
    return run.pick(each for each in people if each and each.name in names.MEMBERS)


def _touch_key_of(run, person):
    made = [key for key in run.state.keys if key.maker is person and not key.revoked]
    run.touched = run.pick(made or [key for key in run.state.keys[-12:] if key.user == person.name])


def change_role(run, person=None):
    if person := person or _member(run):
        actor, role = (
            _admin(run),
            run.pick(role for role in (*names.ROLES, "member", "admin") if role != person.role),
        )
        if run.attempt(
            actor, "change_member", person, "role", role, allowed=actor.is_admin, action="member.role"
        ):
            person.role = role
            _touch_key_of(run, person)


def disable_member(run, person=None):
    actor, person = _admin(run), person or _member(run)
    if not (person and person.enabled):
        return
    if run.attempt(
        actor, "change_member", person, "disable", allowed=actor.is_admin, action="member.disable"
    ):
        changes.disable_member(run.state, actor, person)
        _touch_key_of(run, person)
        run.touched_user = person.name


def enable_member(run):
    actor, person = _admin(run), run.pick(each for each in run.state.people.values() if not each.enabled)
    if person:
        returning = Actor("portal", person=person)
        run.attempt(returning, "sign_in", allowed=False)
        run.state.record(returning, "member.refuse")
        if run.attempt(
            actor, "change_member", person, "enable", allowed=actor.is_admin, action="member.enable"
        ):
            person.enabled = True
            run.attempt(returning, "sign_in", action="member.sign_in")


def make_key(run):
    """By command or over REST."""
    state, actor = run.state, run.actor("command", "rest", "rest", prefer=lambda actor: actor.is_admin)
    key = Key(run.unique("key"), user=run.pick([None, *names.USERS, *names.MEMBERS]))
    agent = run.pick(each for each in state.agents.values() if each.owner in (None, key.user))
    if agent and run.chance(0.35):
        key.agent = state.agents.get((None, agent.name), agent)
    else:
        key.approver, key.admin = run.chance(0.4), key.user is None and run.chance(0.4)
    _make(run, actor, key, permissions.may_make_key(state, actor, key))


def make_key_in_portal(run):
    actor = run.actor("portal", prefer=lambda actor: actor.user in names.MEMBERS)
    agents = [each for each in run.state.agents.values() if each.owner in (None, actor.user)]
    allowed = [
        each for each in agents if permissions.may_make_key(run.state, actor, Key("", each, actor.user))
    ]
    if agent := run.pick((run.chance(0.7) and allowed) or agents):
        user = actor.user if agent.owner or run.chance(0.8) else None
        key = Key(run.unique("key"), agent, user, maker=actor.person)
        _make(run, actor, key, permissions.may_make_key(run.state, actor, key))


def sign_in_client(run):
    actor, name = (
        run.actor("portal", prefer=lambda actor: actor.user in names.MEMBERS),
        run.pick(names.AGENTS),
    )
    agent = find(run.state.agents, actor, name, actor.user, own_first=True)
    if run.attempt(
        actor, "sign_in_client", name, allowed=agent and admits(agent, actor.user), action="consent.give"
    ):
        key = run.touched = Key(run.unique("sign-in"), agent, actor.user, is_sign_in=True)
        key.id, key.token = run.answer
        run.state.keys.append(key)


def revoke_key(run, key=None):
    if (key := key or run.pick(key for key in run.state.keys[1:] if not key.revoked)) is None:
        return
    doors = ["portal"] if key.is_sign_in else ["command", "rest", *["portal"] * bool(key.agent)]
    actor = run.actor(*doors, prefer=lambda actor: permissions.may_revoke_key(actor, key))
    if actor.person and not key.is_sign_in and key.agent.owner not in (None, actor.user):
        return  # it is on no page of theirs
    action = "consent.revoke" if key.is_sign_in else "key.revoke"
    if run.attempt(actor, "revoke_key", key, allowed=permissions.may_revoke_key(actor, key), action=action):
        key.revoked, run.touched = True, key


MOVES = {
    invite: 0.5,
    change_role: 4,
    disable_member: 0.8,
    enable_member: 6,
    make_key: 3,
    make_key_in_portal: 4,
    sign_in_client: 2,
    revoke_key: 1.5,
}
