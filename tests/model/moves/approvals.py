"""Deciding on calls that wait, and repeating them."""

from dataclasses import replace

from model.probes.calling import check_call, random_call
from model.reference import calls, permissions
from model.reference.state import Actor


def request_approval(run):
    agents = [agent for agent in run.state.agents.values() if agent.definition.require_approval]
    for _ in range(8 * bool(agents)):
        call = random_call(run, agent := run.pick(agents), slugs=agent.definition.require_approval)
        if calls.would_wait(run.state, call):
            check_call(run, call)
            return


def decide(run):
    waiting = [each for each in run.state.approvals if each.status == "pending"]
    if approval := run.pick(waiting[-3:] if run.chance(0.9) else run.state.approvals):
        approve = run.chance(0.85)
        doors = ("library", "command", "rest", "rest", "portal", "portal", "portal")
        actor = run.actor(
            *doors, prefer=lambda actor: actor.user and permissions.sees_approval(actor, approval)
        )
        if actor.user == approval.user and approval.self_approval != approval.agent.definition.self_approval:
            return  # no rule says which of the two counts here. Today's counts when the call is repeated.
        allowed = approval.status == "pending" and permissions.may_decide(actor, approval, approve=approve)
        action = "approval.approve" if approve else "approval.deny"
        if run.attempt(actor, "decide", approval, approve, allowed=allowed, action=action):
            approval.status, approval.decider = "approved" if approve else "denied", actor


def repeat_call(run):
    decided = [each for each in run.state.approvals if each.decider]
    unused = [each for each in decided if each.status != "used"]
    if approval := run.pick((run.chance(0.85) and unused[-4:]) or decided[-4:]):
        call = approval.call
        if call.actor.person or (call.actor.key and call.actor.key.revoked):  # the same call, by a backend
            backend = Actor("rest", run.state.keys[0])
            call = replace(call, actor=backend, user=approval.user, agent=approval.agent.name, toolkit=None)
        check_call(run, call)


MOVES = {request_approval: 10, decide: 12, repeat_call: 10}
