"""Enabling a trigger, sending it webhooks, and reading the events."""

from dataclasses import replace

from model.doors.answers import Refused
from model.moves import names, syncing
from model.reference.state import EnabledTrigger
from model.run import compare

SLUGS = ("pinged", "pingedAgain")


def rename_trigger(run):
    state = run.state
    state.trigger = next(slug for slug in SLUGS if slug != state.trigger)
    run.files.save_trigger(state.trigger)
    actor = syncing.sync(run, f"the trigger is called {state.trigger}")
    for one in (one for one in state.enabled_triggers if one.enabled):
        one.enabled = False
        state.record(actor, "trigger.disable")


def let_agent_hear(run):
    if run.state.trigger and (agent := run.pick(each for each in run.state.agents.values() if each.in_files)):
        agent.definition = replace(agent.definition, triggers=() if agent.definition.triggers else ("ping*",))
        run.files.save_agent(agent.name, agent.definition)
        syncing.sync(run, f"{agent.name} hears {agent.definition.triggers}")


def _without_agent(run):
    actor = run.actor("rest", prefer=lambda each: not each.key.agent)
    return None if actor.key.agent else actor


def enable_trigger(run):
    state = run.state
    if not state.trigger:
        rename_trigger(run)
    if not (actor := _without_agent(run)):
        return
    asked = run.pick([None, *names.USERS])
    user = asked or actor.user
    allowed = actor.user in (None, user) and not state.is_disabled(user)
    if run.attempt(actor, "enable_trigger", state.trigger, asked, allowed=allowed, action="trigger.enable"):
        same = (one for one in state.enabled_triggers if (one.slug, one.user) == (state.trigger, user))
        if one := next(same, None):
            compare("Its id and path", run.answer, (one.id, one.path))
            one.enabled = True
        else:
            state.enabled_triggers.append(one := EnabledTrigger(state.trigger, user, True, *run.answer))
        send_webhook(run, one)


def stop_trigger(run):
    if not ((one := run.pick(run.state.enabled_triggers)) and (actor := _without_agent(run))):
        return
    method, allowed = run.pick(["disable_trigger", "delete_trigger"]), actor.user in (None, one.user)
    allowed &= not (actor.user and one.user is None)
    if run.attempt(actor, method, one, allowed=allowed, action="trigger.disable"):
        one.enabled = False
        if method == "delete_trigger":
            run.state.record(actor, "trigger.delete")
            run.state.enabled_triggers.remove(one)
    send_webhook(run, one)


def send_webhook(run, one=None):
    if not (one := one or run.pick(run.state.enabled_triggers)):
        return
    id = (run.chance(0.4) and run.pick(one.deliveries)) or run.unique("delivery")
    run.trace.append(f"webhook {id} for {one}")
    reply = run.http.ask("POST", one.path, {"idempotency-key": id}, body={"id": id})
    is_heard = one.enabled and not run.state.is_disabled(one.user)
    compare("The webhook's status", reply.status, 200 if is_heard else 404)
    run.tally[
        f"webhook: {'refused' if not is_heard else 'a repeat' if id in one.deliveries else 'stored'}"
    ] += 1
    if is_heard and id not in one.deliveries:
        one.deliveries.append(id)
        run.state.events.append((one.slug, one.user, id))
    read_events(run)


def _heard(state, key):
    """None where the key is refused."""
    if not key.agent:
        return [event for event in state.events if key.user in (None, event[1])]
    if not key.agent.definition.enabled:
        return None
    listed = [state.trigger] if key.agent.definition.triggers else []
    return [event for event in state.events if event[0] in listed and event[1] in (None, key.user)]


def read_events(run):
    actor = run.actor("rest", prefer=lambda each: each.key.agent or each.user)
    run.trace.append(f"{actor}.events()")
    try:
        found = [each for each in run.door(actor).events() if each["trigger"] in SLUGS]
        actual = [(each["trigger"], each["user_id"], each["data"]["id"]) for each in found]
    except Refused:
        actual = None
    expected = None if run.state.is_disabled(actor.user) else _heard(run.state, actor.key)
    compare("The events", actual, expected)
    run.tally["events: some are withheld"] += bool(expected) and expected != run.state.events


MOVES = {enable_trigger: 1.5, send_webhook: 1.5, stop_trigger: 0.4, rename_trigger: 0.15, let_agent_hear: 0.4}
