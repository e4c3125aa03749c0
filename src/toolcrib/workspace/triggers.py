"""Makes each Trigger from its keys, and checks it against the tools of its toolkit."""

import re
from collections import defaultdict
from dataclasses import replace as replace_field

import msgspec
from msgspec.structs import replace

from toolcrib.core.errors import CallError, DefinitionError, did_you_mean
from toolcrib.core.patches import merged
from toolcrib.core.tool import DEFAULT_TOOLKIT, Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import HookCall, Poll, Trigger, Verification, Webhook
from toolcrib.core.validation import Validator, schema_problem
from toolcrib.shaping.conditions import check_expression
from toolcrib.shaping.mapping import Mapping
from toolcrib.shaping.placeholders import placeholders, variables_used
from toolcrib.sources.http.handwritten import compile_api
from toolcrib.workspace.building import blaming
from toolcrib.workspace.declarations import Declarations, Declared
from toolcrib.workspace.layers import MAX_CHAIN, in_layer_order, warn_of_twins
from toolcrib.workspace.trigger_keys import interval

_VARIABLES = {
    "poll": ("args", "user_id", "cursor", "since", "since_unix", "page", "offset", "page_token"),
    "register": ("args", "user_id", "url", "secret"),
    "remove": ("args", "user_id", "url", "hook_id"),
}


def _extends_itself(declared: Declared) -> bool:
    return (declared.keys.get("extends") or "").lower() == declared.slug.lower()


def _inherited(
    declared: Declared, stacks: dict[str, list[Declared]], found: Declarations, depth: int = 0
) -> Json:
    keys = declared.keys
    if not (name := keys.get("extends")):
        return keys
    if depth > MAX_CHAIN:
        raise DefinitionError("extends: the triggers form a cycle")
    stack = stacks.get(name.lower(), [])
    stack = stack[: stack.index(declared)] if _extends_itself(declared) else stack
    if not stack:
        if found.excuses(name):
            raise DefinitionError()
        others = [each[0].slug for slug, each in stacks.items() if slug != declared.slug.lower()]
        raise DefinitionError(f"extends: there is no other trigger {name}.{did_you_mean(name, others)}")
    parent = _inherited(stack[-1], stacks, found, depth + 1)
    displaced = {"enabled", *(["name"] * (not _extends_itself(declared)))}
    displaced |= {rival for own, rival in (("poll", "webhook"), ("webhook", "poll")) if keys.get(own)}
    both: Json = merged({key: value for key, value in parent.items() if key not in displaced}, keys)
    # A child adds to its parent's paths, so that adding one uncovers no other.
    return both | {"redact": list(dict.fromkeys([*parent.get("redact", ()), *keys.get("redact", ())]))}


def winning_triggers(found: Declarations) -> dict[str, list[Declared]]:
    """By toolkit, each with the keys that it inherits. An edit lies over what it extends, even in one layer."""
    stacks: dict[str, list[Declared]] = {}
    for declared in sorted(in_layer_order(found.triggers), key=_extends_itself):
        stacks.setdefault(declared.slug.lower(), []).append(declared)
    winners = defaultdict(list)
    for stack in stacks.values():
        warn_of_twins([each for each in stack if not _extends_itself(each)], "trigger", found)
        with found.collecting(stack[-1].slug), blaming(stack[-1]):
            keys = _inherited(stack[-1], stacks, found)
            if keys.get("enabled", True):
                winners[(keys.get("toolkit") or DEFAULT_TOOLKIT).lower()].append(
                    replace_field(stack[-1], keys=keys)
                )
    return winners


def _given(keys: Json) -> Json:
    return {key: value for key, value in keys.items() if value is not None}


def _verification(keys: Json) -> Verification:
    way = Verification(**_given(keys))
    if way.type == "token":
        if bool(way.header) == bool(way.field):
            raise DefinitionError("webhook: verify: say where the token is, with either `header` or `field`")
        if stray := [key for key in ("digest", "encoding", "key", "signed") if key in keys]:
            raise DefinitionError(f"webhook: verify: `{stray[0]}` is for `type: hmac`")
    elif not way.header or way.field:
        raise DefinitionError("webhook: verify: an HMAC needs the `header` that holds it, and no `field`")
    if "{timestamp}" in way.signed and not way.timestamp:
        raise DefinitionError("webhook: verify: {timestamp} needs `timestamp`, the header that holds it")
    return way


def _webhook(keys: Json) -> Webhook:
    keys = _given(keys)
    if "verify" not in keys:
        ways = "github, slack, stripe, standard-webhooks, bearer, none, or the keys of an HMAC or a token"
        raise DefinitionError(f"webhook: say how the sender is verified, with `verify`: {ways}")
    if keys["verify"] == "none" and "secret" in keys:
        raise DefinitionError("webhook: `verify: none` uses no secret. Leave out one of the two")
    if isinstance(keys["verify"], dict):
        keys["verify"] = _verification(keys["verify"])
    for name in (name for name in ("register", "remove") if name in keys):
        if not keys[name].get("tool"):
            raise DefinitionError(f"webhook: {name}: name the `tool` to call")
        keys[name] = HookCall(**_given(keys[name]))
    if "remove" in keys and "register" not in keys:
        raise DefinitionError("webhook: `remove` needs `register`")
    return Webhook(**keys)


def _poll(keys: Json) -> Poll:
    keys = _given(keys)
    if "tool" not in keys:
        raise DefinitionError("poll: name the `tool` to call")
    changed = {True: "@", False: None}.get(keys.get("changed", False), keys.get("changed"))
    keys |= {"every": interval(keys.get("every", "5m")), "changed": changed}
    return Poll(**keys)


def _check_call(trigger: Trigger, key: str, call: HookCall | Poll, tools: dict[str, Tool]) -> None:
    where = key if key == "poll" else f"webhook: {key}"
    if (tool := tools.get(call.tool.lower())) is None:
        advice = did_you_mean(call.tool, [each.slug for each in tools.values()])
        advice = advice or " A trigger calls only the tools of the `toolkit` that it names."
        raise DefinitionError(f"{where}: the toolkit {trigger.toolkit} has no tool {call.tool}.{advice}")
    if key == "poll" and not tool.read_only:
        raise DefinitionError(f"poll: {tool.slug} may change data. If it does not, mark it `read_only: true`")
    schema, hidden = tool.input_parameters, tool.fixed | tool.bound
    known = schema.get("properties", {}).keys() - hidden.keys()
    for name in call.arguments.keys() - known if not schema.get("additionalProperties") else ():
        raise DefinitionError(f"{where}: {tool.slug} has no argument {name!r}.{did_you_mean(name, known)}")
    if missing := [name for name in schema.get("required", ()) if name not in call.arguments | hidden]:
        raise DefinitionError(f"{where}: {tool.slug} needs {', '.join(missing)}. Give it in `arguments`")
    try:
        for expression in placeholders(call.arguments):
            check_expression(expression)
    except DefinitionError as error:
        raise DefinitionError(f"{where}: arguments: {error}") from None
    used = variables_used(call.arguments)
    for name in sorted(used.difference(_VARIABLES[key])):
        raise DefinitionError(f"{where}: {{{{ {name} }}}} is not known. Use {', '.join(_VARIABLES[key])}")
    if isinstance(call, Poll):
        for option, variable in (("cursor", "cursor"), ("next_page", "page_token")):
            if bool(getattr(call, option)) != (variable in used):
                raise DefinitionError(
                    f"poll: `{option}` and {{{{ {variable} }}}} in `arguments` must be given together"
                )


def _check_arguments(trigger: Trigger) -> None:
    """A misspelt name would be null, and the trigger would never fire."""
    known = trigger.input_parameters.get("properties", {})
    texts = {
        "when": trigger.when or "",
        "mapping": msgspec.json.encode(trigger.mapping).decode(),
        trigger.kind: " ".join(
            f" _{name}"
            for call in trigger.calls.values()
            for expression in placeholders(call.arguments)
            for name in re.findall(r"(?<![\w.])args\.\w+", expression)
        ),
    }
    for key, text in texts.items():
        for name in re.findall(r"(?<![\w.])_args\.(\w+)", text):
            if name not in known:
                raise DefinitionError(f"{key}: `parameters` has no {name!r}.{did_you_mean(name, known)}")
    if trigger.args_fixture is not None:
        try:
            Validator(trigger.input_parameters).check(trigger.args_fixture)
        except CallError as error:
            raise DefinitionError(f"args_fixture: {error}") from None


def _build(declared: Declared, toolkit: Toolkit) -> Trigger:
    keys = _given(declared.keys)
    if ("webhook" in keys) == ("poll" in keys):
        raise DefinitionError("give either `webhook` or `poll`, to say how the trigger gets its events")
    if not isinstance(keys.get("mapping", ""), str | dict):
        raise DefinitionError("mapping: expected a JMESPath expression or a map of them, in quotes")
    schema = compile_api(None, keys.get("parameters"))[1]
    if problem := schema_problem(schema):
        raise DefinitionError(f"parameters: {problem}")
    name = keys.get("name") or declared.slug
    return Trigger(
        slug=declared.slug,
        name=name,
        description=keys.get("description", "").strip() or name,
        toolkit=toolkit.slug,
        input_parameters=schema,
        webhook=_webhook(keys["webhook"]) if "webhook" in keys else None,
        poll=_poll(keys["poll"]) if "poll" in keys else None,
        redact=tuple(keys.get("redact", ())),
        **{
            key: keys[key]
            for key in ("when", "mapping", "sample", "sample_headers", "args_fixture")
            if key in keys
        },
    )


def with_triggers(toolkit: Toolkit, declarations: list[Declared], found: Declarations) -> Toolkit:
    tools = {tool.slug.lower(): tool for tool in toolkit.tools if not tool.only_for} if declarations else {}
    triggers = []
    for declared in declarations:
        with found.collecting(declared.slug):
            with blaming(declared):
                trigger = _build(declared, toolkit)
                if off := [
                    call.tool for call in trigger.calls.values() if call.tool.lower() in toolkit.disabled
                ]:
                    if not declared.is_app:  # whoever switches off an app's tool need not know its triggers
                        message = f"{trigger.slug} is switched off, since its tool {off[0]} is."
                        found.warnings.append(declared.location.problem(message))
                    continue
                for key, call in trigger.calls.items():
                    if call.tool.lower() in tools or not found.excuses(call.tool):
                        _check_call(trigger, key, call, tools)
                _check_arguments(trigger)
            with blaming(declared, "mapping"):
                Mapping(trigger.mapping or "@")
            triggers.append(trigger)
    return replace(toolkit, triggers=tuple(sorted(triggers, key=lambda each: each.slug)))


def without_toolkit(declarations: list[Declared], known: list[str], found: Declarations) -> None:
    for declared in declarations:
        found.broken.add(declared.slug.lower())
        if (name := declared.keys["toolkit"].lower()) not in found.broken:
            advice = did_you_mean(name, known) or " Declare it under `toolkits`."
            message = f"{declared.slug}: there is no toolkit {name!r}.{advice}"
            found.problems.append(declared.location.problem(message, "toolkit"))
