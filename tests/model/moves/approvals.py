"""Calls that wait, deciding on them, and repeating them."""

from dataclasses import replace

from model.moves import agents, names, people
from model.probes.calling import check_call, random_call
from model.reference import calls, permissions
from model.reference.state import Actor


def request_approval(run):
    guarding = [agent for agent in run.state.agents.values() if agent.definition.require_approval]
    for _ in range(8 * bool(guarding)):
        call = random_call(run, agent := run.pick(guarding), slugs=agent.definition.require_approval)
        if calls.would_wait(run.state, call):
            check_call(run, call)
            if run.chance(0.5):
                decide(run, run.state.approvals[-1])
            return


def _take_away_grounds(run, approval):
    """Changes something that the approval rests on."""
    person, key = approval.decider.person, approval.decider.key
    if run.chance(0.25):
        agents.delete_agent(run, approval.agent)
    elif approval.decider.user and approval.decider.user == approval.user:
        agents.edit_agent(run, approval.agent, self_approval=False)
    elif person and person.name in names.MEMBERS:
        run.pick([people.change_role, people.change_role, people.disable_member])(run, person)
    elif key in run.state.keys[1:]:
        people.revoke_key(run, key)


def decide(run, approval=None):
    waiting = [each for each in run.state.approvals if each.status == "pending"]
    if (approval := approval or run.pick(waiting[-3:] if run.chance(0.9) else run.state.approvals)) is None:
        return
    approve = run.chance(0.85)
    doors = ("library", "command", "rest", "rest", "portal", "portal", "portal")
    actor = run.actor(
        *doors, prefer=lambda each: each.user in names.USERS and permissions.sees_approval(each, approval)
    )
    allowed = approval.status == "pending" and permissions.may_decide(actor, approval, approve=approve)
    action = "approval.approve" if approve else "approval.deny"
    if run.attempt(actor, "decide", approval, approve, allowed=allowed, action=action):
        approval.status, approval.decider = "approved" if approve else "denied", actor
        if run.chance(0.45):
            _take_away_grounds(run, approval)
        if run.chance(0.7):
            repeat_call(run, approval)


def repeat_call(run, approval=None):
    decided = [each for each in run.state.approvals if each.decider]
    unused = [each for each in decided if each.status != "used"]
    if approval := approval or run.pick((run.chance(0.7) and unused[-4:]) or decided[-4:]):
        call = approval.call
        if call.actor.person or (call.actor.key and call.actor.key.revoked):  # the same call, by a backend
            backend = Actor("rest", run.state.keys[0])
            call = replace(call, actor=backend, user=approval.user, agent=approval.agent.name, toolkit=None)
        check_call(run, call)


MOVES = {request_approval: 10, decide: 5, repeat_call: 3}
