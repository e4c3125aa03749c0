"""The reference's definitions and calls, as Toolcrib's formats spell them."""

from dataclasses import asdict

from model.doors.http import given
from model.reference.state import CALLER, DEFAULT_SITE, AgentDefinition

SITE_KEYS = {"variables": {"site": {"default": DEFAULT_SITE}}, "headers": {"X-Site": "{site}"}}


def parameters(tool):
    return [{"name": name, "in": "query", "type": "string"} for name in tool.arguments]


def fixed_keys(values):
    fixed = {name: value for name, value in values.items() if value != CALLER}
    return given(fixed=fixed, bound=dict.fromkeys(values.keys() - fixed.keys(), "user_id"))


def rules(definition):
    return [
        given(writes=rule.writes, when=rule.note and f"note == '{rule.note}'", approvers=rule.approvers)
        for rule in definition.rules
    ]


def tools(definition):
    return {
        tool.slug: {
            "description": "Does a thing.",
            "api": f"{tool.method} {tool.path}",
            "parameters": parameters(tool),
        }
        | fixed_keys(tool.fixed)
        | ({"read_only": False} if tool.marked_as_writing else {})
        for tool in definition.tools
        if not tool.is_code
    }


def toolkit_keys(definition, hosts):
    return {
        "base_url": hosts[definition.host].url,
        "secret": definition.secret,
        "per_user": definition.per_user or None,
        "require_approval": rules(definition) or None,
        "redact": ["note"] * definition.redacts_note or None,
        "log_payloads": None if definition.log_payloads else False,
    } | (SITE_KEYS if definition.has_site else {})


def agent_keys(definition):
    defaults = asdict(AgentDefinition())
    keys = {
        key: value
        for key, value in asdict(definition).items()
        if value != defaults[key] and key not in ("rules", "fixed")
    }
    approvals = [*definition.require_approval, *rules(definition)]
    return keys | fixed_keys(definition.fixed) | ({"require_approval": approvals} if approvals else {})


def connection_data(token, toolkit=None):
    return token and {"authScheme": "BEARER_TOKEN", "val": {"token": token}} | (
        {"toolkitSlug": toolkit} if toolkit else {}
    )


CODE = """\
for slug in {slugs}:
    try:
        await call(slug, {arguments})
    except ToolError:
        pass
"""


def slug_and_arguments(call):
    if run := call.run:
        code = CODE.format(slugs=run.slugs, arguments=call.arguments)
        return "run_code", {"resume": run.handle} if run.handle else {"code": code}
    if len(call.slugs) == 1:
        return call.slugs[0], call.arguments
    return "call_tools", {"tools": [{"tool_slug": slug, "arguments": call.arguments} for slug in call.slugs]}
