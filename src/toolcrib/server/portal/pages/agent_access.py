"""Handing an agent out: its URL, its keys, and snippets that are ready to paste."""

from urllib.parse import quote

from starlette.responses import Response

from toolcrib.core.agent import Agent
from toolcrib.core.records import Key
from toolcrib.server.portal.pages.agents import cost_of, open_agent
from toolcrib.server.portal.rendering import as_json, url_of
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page

PLACEHOLDER = "YOUR_KEY"


def mcp_url(request: PageRequest, agent: Agent) -> str:
    return f"{request.base_url}/mcp/{quote(agent.slug)}"


def _snippets(request: PageRequest, agent: Agent, key: str) -> dict[str, str]:
    url, bearer = mcp_url(request, agent), f"Bearer {key}"
    server = {"type": "http", "url": url, "headers": {"Authorization": bearer}}
    python = [
        "from toolcrib import Toolcrib",
        "",
        f'with Toolcrib(url="{request.base_url}", api_key="{key}") as crib:',
    ]
    python += ["    for tool in crib.list_tools():", "        print(tool.slug)"]
    tools = sorted(
        request.catalog.view(agent).values(),
        key=lambda tool: (not tool.read_only, len(tool.input_parameters.get("required", ()))),
    )
    for tool in [tool for tool in tools[:1] if tool.read_only]:
        arguments = tool.args_fixture or dict.fromkeys(tool.input_parameters.get("required", ()), "...")
        python += [f'    result = crib.execute("{tool.slug}", {arguments!r}, version="{tool.version}")']
        python += ["    print(result.data)"]
    return {
        "MCP client (mcp.json)": as_json({"mcpServers": {agent.slug: server}}),
        "Claude Code": f'claude mcp add --transport http {agent.slug} {url} \\\n  --header "Authorization: {bearer}"',
        "Python": "\n".join(python),
    }


def _keys(request: PageRequest, agent: Agent) -> list[Key]:
    return [
        key
        for key in request.app.keys.list(request.principal)
        if key.agent == agent.id and key.status == "active"
    ]


@form_page("/agents/{name}")
def connect(request: PageRequest, name: str) -> Response:
    opened, me, token = open_agent(request, name), request.me, None
    agent = opened.subject
    form = request.form({"key_name": agent.slug, "acts_as": "me"})
    if request.posted and request.is_repeat(form["key_name"], form["acts_as"], form["expires"]):
        return request.redirect(
            url_of(agent),
            "That key was already created, and cannot be shown again. If you lost it, revoke it.",
        )
    if request.posted:
        with form.attempt(
            {
                "not bound to a user": "acts_as",
                "key's name": "key_name",
                "expiry date": "expires",
                "not a date": "expires",
            }
        ):
            user_id = None if form["acts_as"] == "nobody" and agent.owner is None else me.name
            _, token = request.app.keys.create(
                request.principal,
                form.required("key_name"),
                agent=agent.id,
                user_id=user_id,
                expires=form["expires"] or None,
            )
    return request.page(
        "agent.html",
        opened=opened,
        form=form,
        token=token,
        key_guard=request.app.keys.guard(request.principal, agent, me.name),
        keys=_keys(request, agent),
        url=mcp_url(request, agent),
        snippets=_snippets(request, agent, token or PLACEHOLDER),
        cost=cost_of(agent, request.catalog),
    )


@action("/agents/{name}/keys/{id}/revoke")
def revoke_key(request: PageRequest, name: str, id: str) -> Response:
    agent = open_agent(request, name).subject
    key = request.app.keys.revoke(request.principal, id)
    return request.redirect(url_of(agent), f"The key {key.name} is revoked.")
