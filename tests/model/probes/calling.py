"""A random call, and the comparison of all that comes of it."""

from model.moves import names
from model.reference import calls, views
from model.reference.callers import Refusal, caller_of, is_open_to, toolkits_of, works
from model.reference.state import Actor, Agent, Call, Key, LoggedCall
from model.reference.tools import matches, named, needs_admin, offer, offers
from model.run import compare


def random_caller(run, focus=None):
    """An actor, a user and an agent's name. Mostly they fit each other, and reach the `focus`."""
    state, fits = run.state, run.chance(0.92)
    agent = (
        focus
        if isinstance(focus, Agent)
        else run.pick(state.agents.values())
        if run.chance(0.2 if run.touched_user else 0.7)
        else None
    )
    owner = agent.owner if agent else getattr(focus, "owner", None)
    keys = [key for key in state.keys if works(key)] if fits else state.keys
    if fits and (agent or owner):
        keys = [key for key in keys if key.agent in (None, agent) and is_open_to(Actor("rest", key), owner)]
    if run.touched_user:
        keys = [key for key in keys if not key.agent and key.user in (None, run.touched_user)]
    key = focus if isinstance(focus, Key) else run.pick(keys) or state.keys[0]
    connected = [each.user for each in state.accounts[-3:] if each.status == "ACTIVE"]
    users = [None, *names.USERS, *names.MEMBERS, *connected * 2]
    user = (
        owner
        or run.touched_user
        or run.pick(each for each in users if not (fits and state.is_disabled(each)))
    )
    is_local = not fits or (agent or focus or run.pick(state.toolkits.values()) or key) in _in_files(state)
    if is_local and key is not focus and run.chance(0.45):
        return Actor(run.pick(["library"] * 4 + ["command"])), user, agent and agent.name
    door = "mcp" if key.is_sign_in or run.chance(0.2) else "rest"
    if fits and key.agent:
        return Actor(door, key), None, None
    return Actor(door, key), None if fits and key.user else user, agent and agent.name


def _in_files(state):
    return [each for each in (*state.toolkits.values(), *state.agents.values()) if each.in_files]


def _in_portal(run, focus):
    """A call from a tool's page, if there is one to try."""
    state, actor = run.state, run.actor("portal")
    toolkits = [each for each in state.toolkits.values() if each.owner in (None, actor.user) and each.tools]
    if (toolkit := focus if focus in toolkits else run.pick(toolkits)) is None:
        return None
    tool = run.pick(toolkit.tools)
    agents = views.agents_to_try(state, actor, tool.slug)
    is_direct = actor.is_admin or not needs_admin(toolkit, tool)
    agent = None if is_direct and run.chance(0.4) else run.pick(agents)
    if agent and not agent.owner and (actor.user, agent.name) in state.agents:
        return None  # a call names its agent, and here the name means their own
    return Call(
        actor, (tool.slug,), _arguments(run, toolkit, tool), agent=agent and agent.name, toolkit=toolkit
    )


def _plain_slugs(run, toolkit):
    """For an inner call: of the same toolkit, or of any."""
    toolkits = [toolkit] if run.chance(0.35) else run.state.toolkits.values()
    return [tool.slug for each in toolkits for tool in each.tools if not tool.is_code]


def _arguments(run, toolkit, tool):
    if tool and tool.is_code:
        return {"note": run.pick(names.NOTES), "target": run.pick(_plain_slugs(run, toolkit)) or "missing"}
    return {"note": run.pick(names.NOTES)}


def _version(run, toolkit):
    """Mostly a recent one."""
    gone = run.state.removed_versions(toolkit)
    return run.pick(gone[-3:] if gone and run.chance(0.15) else list(toolkit.versions)[-4:])


def _tools_at(run, toolkit, version):
    for each in [toolkit, *run.state.removed_toolkits]:
        if each.id == toolkit.id and version in each.versions:
            return each.versions[version]
    return toolkit.tools


def random_call(run, focus=None, slugs=("*",)):
    state = run.state
    if (
        slugs == ("*",)
        and not isinstance(focus, Key)
        and run.chance(0.12)
        and (call := _in_portal(run, focus))
    ):
        return call
    actor, user, agent_name = random_caller(run, focus)
    try:
        caller = caller_of(state, actor, user, agent_name)
        agent, toolkits = caller.agent, toolkits_of(state, caller)
    except Refusal:
        agent, toolkits = None, []
    if not toolkits or run.chance(0.08):
        toolkits = list(state.toolkits.values())
    useful = [each for each in toolkits if offers([each], agent)]
    toolkit = focus if focus in toolkits else run.pick((run.chance(0.8) and useful) or toolkits)
    if toolkit is None or run.chance(0.03):
        return Call(actor, ("search_tools",), {"query": "thing tool", "limit": 50}, user, agent_name)

    pin = (toolkit.name, _version(run, toolkit)) if actor.door != "mcp" and run.chance(0.4) else None
    version = pin[1] if pin else agent and agent.definition.toolkit_versions.get(toolkit.name)
    tools = _tools_at(run, toolkit, version)
    offered = [
        tool for tool in tools if offer(toolkit, tool.slug, agent, version) and matches(slugs, tool.slug)
    ]
    gone = [tool for tool in tools if not named(toolkit.tools, tool.slug)]
    tool = run.pick((run.chance(0.5) and gone) or (run.chance(0.8) and offered) or tools)
    called, arguments = (
        [tool.slug if tool else run.pick(names.slugs(*toolkit.id))],
        _arguments(run, toolkit, tool),
    )
    is_code = "target" in arguments
    if not is_code and run.chance(0.07):
        arguments["customer"] = "of-caller"
    others = [slug for slug in _plain_slugs(run, toolkit) if slug not in called]
    # Only REST pins by toolkit, and a name that two toolkits share would pin both.
    can_pin_batch = actor.door == "rest" and (actor.user, toolkit.name) not in state.toolkits
    if others and not is_code and (can_pin_batch or not pin) and run.chance(0.2):
        called.append(run.pick(others))
    brings = actor.door in ("library", "rest") and run.chance(0.4 if is_code or called[1:] else 0.08)
    is_named = brings and called[1:] and (actor.user, toolkit.name) not in state.toolkits and run.chance(0.5)
    brought, brought_for = "brought" if brings else None, toolkit.name if is_named else None
    return Call(actor, tuple(called), arguments, user, agent_name, pin, brought, brought_for)


def _requests(hosts):
    """What reached the scripted APIs since the last look."""
    found = []
    for number, host in enumerate(hosts):
        while host.seen:
            seen = host.seen.pop()
            token = seen.headers.get("authorization", "").removeprefix("Bearer ") or None
            arguments, site = sorted(seen.query.items()), seen.headers.get("x-site")
            found.append(calls.Request(number, seen.method, seen.path, arguments, token, site))
    return found


def check_call(run, call):
    run.trace.append(str(call))
    known = {approval.id for approval in run.state.approvals}
    answer, expected = run.door(call.actor).call(call), calls.make(run.state, call)
    run.trace[-1] += f" gives {answer.code}"
    said = f"It answered {answer.text[-600:]}" if call.actor.door != "portal" else ""
    compare(f"Requests. {said}", sorted(_requests(run.hosts), key=str), sorted(expected.requests, key=str))
    if answer.code not in expected.codes and (answer.code or "ran" in expected.codes):
        compare(f"Outcome. {said}", answer.code, expected.codes)
    ids = [id if id in known else "new" for id in answer.approval_ids]
    compare(f"Approvals waited for. {said}", ids, [approval.id or "new" for approval in expected.waits_for])
    for approval, id in zip(expected.waits_for, answer.approval_ids, strict=True):
        approval.id = id
    if answer.log_id and expected.is_resolved and not call.run:
        run.state.log.append(
            LoggedCall(
                answer.log_id,
                expected.user,
                expected.is_private,
                call.actor.door,
                call.arguments.get("note"),
                expected.hides_note,
                expected.has_payloads,
            )
        )
    run.tally.update([f"call: {expected.codes[0]}", f"call at: {call.actor.door}", *expected.notes])
    if "pinned tool: renamed or deleted" in expected.notes:
        run.tally[f"pinned tool: renamed or deleted, {expected.codes[0]}"] += 1
    return answer
