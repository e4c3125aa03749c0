"""A random look at a list or at the log."""

from model.doors.answers import Refused
from model.probes.calling import random_caller
from model.reference import views
from model.reference.callers import Refusal, caller_of
from model.reference.state import Actor
from model.reference.tools import has_broken_pin
from model.run import compare

# Each has a method of its name at these doors, and a function in `views`.
LISTS = {
    "agents": ("rest", "portal"),
    "secrets": ("library", "command", "rest", "rest", "portal"),
    "accounts": ("library", "command", "rest", "rest", "portal"),
    "auth_configs": ("rest",),
    "keys": ("command", "rest", "rest"),
    "sign_ins": ("portal",),
    "approvals": ("library", "command", "rest", "rest", "portal"),
}


def _or_refused(read, *arguments):
    try:
        return read(*arguments)
    except (Refused, Refusal):
        return "refused"


def _ask(run, actor, method, *arguments):
    run.trace.append(f"{actor}.{method}{arguments}")
    run.tally[f"read: {method}"] += 1
    return _or_refused(getattr(run.door(actor), method), *arguments)


def read_list(run):
    name = run.pick(LISTS)
    actor = run.actor(*LISTS[name], prefer=lambda actor: not (actor.key and actor.key.agent))
    compare(name, _ask(run, actor, name), _or_refused(getattr(views, name), run.state, actor))


def read_tools(run):
    state, (actor, user, agent) = run.state, random_caller(run, run.touched)
    expected = _or_refused(views.tools, state, actor, user, agent)
    if expected != "refused":
        caller = caller_of(state, actor, user, agent)
        if state.is_disabled(caller.user) or has_broken_pin(state, caller.agent):
            return  # none of these tools runs, and no rule says whether they are listed
    actual = _ask(run, actor, "tools", user, agent)
    if "refused" not in (actual, expected):
        unable = [slug for slug, arguments in expected.items() if arguments is None]
        actual, expected = (
            {slug: v for slug, v in each.items() if slug not in unable} for each in (actual, expected)
        )
    compare("Tools", actual, expected)


def read_log(run):
    private = [each for each in run.state.log if each.is_private]
    if logged := run.pick((run.chance(0.5) and private[-10:]) or run.state.log[-30:]):
        actor = run.actor("rest", "portal", prefer=lambda actor: actor.is_admin or actor.user == logged.user)
        if logged.door == "library":
            run.door(Actor("library")).flush_log()
        expected = _or_refused(views.shows_payload, actor, logged)
        if actor.key and expected is True:
            expected = logged.has_payloads
            if logged.note:
                compare(
                    "Is its note in the log?",
                    logged.note in run.door(actor).log_row(logged),
                    not logged.hides_note,
                )
                run.tally["log row: its note is hidden"] += logged.hides_note
        compare("Is the call's payload shown?", _ask(run, actor, "shows_payload", logged), expected)
        run.tally[f"log row: {({True: 'shown', False: 'withheld'}).get(expected, expected)}"] += 1


READS = (read_list, read_tools, read_log)
