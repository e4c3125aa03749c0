"""Calls that wait, deciding on them, and repeating them."""

from dataclasses import replace

from model.moves import agents, names, people, toolkits
from model.probes.calling import check_call, random_call
from model.reference import calls, permissions
from model.reference.state import Actor


def request_approval(run):
    state = run.state
    guarding = [each for each in (*state.agents.values(), *state.toolkits.values()) if each.definition.rules]
    naming = [agent for agent in state.agents.values() if agent.definition.require_approval]
    for _ in range(8 * bool(guarding + naming)):
        focus = run.pick(guarding + naming)
        call = random_call(
            run, focus, slugs=focus.definition.require_approval if focus in naming else ("**",)
        )
        if calls.would_wait(state, call):
            check_call(run, call)
            if run.chance(0.5):
                decide(run, state.approvals[-1])
            return


def _take_away_grounds(run, approval):
    """Changes something that the approval rests on."""
    person, key = approval.decider.person, approval.decider.key
    if approval.by_toolkit and run.chance(0.3):
        toolkits.set_rules(run)
    elif run.chance(0.25):
        agents.delete_agent(run, approval.agent)
    elif approval.decider.user and approval.decider.user == approval.user:
        agents.edit_agent(run, approval.agent, self_approval=False)
    elif person and person.name in names.MEMBERS:
        run.pick([people.change_role, people.change_role, people.disable_member])(run, person)
    elif key in run.state.keys[1:]:
        people.revoke_key(run, key)


def decide(run, approval=None, repeat=True):
    waiting = [each for each in run.state.approvals if each.status == "pending"]
    if (approval := approval or run.pick(waiting[-3:] if run.chance(0.9) else run.state.approvals)) is None:
        return
    approve = run.chance(0.85)
    doors = ("library", "command", "rest", "rest", "portal", "portal", "portal")
    actor = run.actor(
        *doors,
        prefer=lambda each: (
            each.user in names.USERS
            and (permissions.may_decide(each, approval, approve=True) or run.chance(0.3))
        ),
    )
    allowed = approval.status == "pending" and permissions.may_decide(actor, approval, approve=approve)
    action = "approval.approve" if approve else "approval.deny"
    if run.attempt(actor, "decide", approval, approve, allowed=allowed, action=action):
        approval.signers, approval.decider = [*approval.signers, actor], actor
        approval.status = (
            "denied" if not approve else "pending" if permissions.still_needed(approval) else "approved"
        )
        if run.chance(0.45):
            _take_away_grounds(run, approval)
        if repeat and run.chance(0.7):
            repeat_call(run, approval)


def repeat_call(run, approval=None):
    decided = [each for each in run.state.approvals if each.decider and not each.call.run]
    unused = [each for each in decided if each.status != "used"]
    approval = approval or run.pick((run.chance(0.7) and unused[-4:]) or decided[-4:])
    if approval and not approval.call.run:
        call = approval.call
        if call.actor.person or (call.actor.key and call.actor.key.revoked):  # the same call, by a backend
            backend = Actor("rest", run.state.keys[0])
            call = replace(
                call,
                actor=backend,
                user=approval.user,
                agent=approval.agent and approval.agent.name,
                toolkit=None,
            )
        check_call(run, call)


MOVES = {request_approval: 10, decide: 5, repeat_call: 3}
