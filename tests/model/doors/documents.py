"""The reference's definitions and calls, as Toolcrib's formats spell them."""

from dataclasses import asdict

from model.reference.state import AgentDefinition


def parameters(tool):
    return [{"name": name, "in": "query", "type": "string"} for name in tool.arguments]


def tools(definition):
    return {
        tool.slug: {
            "description": "Does a thing.",
            "api": f"{tool.method} {tool.path}",
            "parameters": parameters(tool),
        }
        | ({"fixed": tool.fixed} if tool.fixed else {})
        | ({"read_only": False} if tool.marked_as_writing else {})
        for tool in definition.tools
        if not tool.is_code
    }


def toolkit_keys(definition, hosts):
    return {
        "base_url": hosts[definition.host].url,
        "secret": definition.secret,
        "per_user": definition.per_user or None,
    }


def agent_keys(definition):
    defaults = asdict(AgentDefinition())
    return {key: value for key, value in asdict(definition).items() if value != defaults[key]}


def connection_data(token, toolkit=None):
    return token and {"authScheme": "BEARER_TOKEN", "val": {"token": token}} | (
        {"toolkitSlug": toolkit} if toolkit else {}
    )


def slug_and_arguments(call):
    if len(call.slugs) == 1:
        return call.slugs[0], call.arguments
    return "call_tools", {"tools": [{"tool_slug": slug, "arguments": call.arguments} for slug in call.slugs]}
