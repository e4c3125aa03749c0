"""Code that makes several calls, its pause at a guarded one, and resuming it."""

import re
from dataclasses import replace

from model.moves import approvals
from model.probes.calling import check_call, random_call, random_caller
from model.reference import calls
from model.reference.state import Actor, PausedRun


def _is_signed_in(call):
    """An MCP client's token does not work over REST."""
    return bool(call.actor.key and call.actor.key.is_sign_in)


def _check(run, call, paused):
    """The code's door is the library or REST, which can ask for code mode whatever the agent."""
    actor = Actor("rest", call.actor.key) if call.actor.key else Actor("library")
    answer = check_call(
        run,
        replace(call, actor=actor, slugs=("run_code",), pin=None, brought=None, brought_for=None, run=paused),
    )
    if paused.is_paused:
        paused.handle = paused.handle or re.search(r"run_[0-9a-f]{32}", answer.text)[0]
        run.tally["code: paused"] += 1


def run_code(run):
    state = run.state
    guarding = [each for each in (*state.agents.values(), *state.toolkits.values()) if each.definition.rules]
    guarding += [agent for agent in state.agents.values() if agent.definition.require_approval]
    focus = run.pick(guarding)
    tried = [random_call(run, focus, slugs=("**",)) for _ in range(8)]
    tried = [call for call in tried if call.arguments.keys() == {"note"} and not _is_signed_in(call)]
    if call := next((each for each in tried if calls.would_wait(state, each)), run.pick(tried)):
        plain = [
            tool.slug for toolkit in state.toolkits.values() for tool in toolkit.tools if not tool.is_code
        ]
        slugs = [run.pick(plain) or "missing", call.slugs[0], run.pick([call.slugs[0], *plain])]
        state.runs.append(paused := PausedRun(call, slugs))
        _check(run, call, paused)
        if paused.is_paused and run.chance(0.7):
            resume_code(run, paused)


def resume_code(run, paused=None):
    known = [each for each in run.state.runs if each.handle]
    if paused := paused or run.pick(
        (run.chance(0.8) and [each for each in known if each.is_paused]) or known
    ):
        if paused.approval.status == "pending" and run.chance(0.8):
            approvals.decide(run, paused.approval, repeat=False)
        call = paused.call
        if run.chance(0.25):
            actor, user, agent = random_caller(run)
            call = replace(call, actor=actor, user=user, agent=agent)
        if not _is_signed_in(call):
            _check(run, call, paused)


MOVES = {run_code: 4, resume_code: 2}
