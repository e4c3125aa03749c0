"""Handing an agent out: its URL, its keys, and snippets that are ready to paste."""

from urllib.parse import quote

from starlette.responses import Response

from toolcrib.core.agent import Agent
from toolcrib.core.errors import NotFoundError
from toolcrib.core.records import Key
from toolcrib.publishing.portal_trust import needs_admin
from toolcrib.server.portal.forms import blaming
from toolcrib.server.portal.pages.agents import cost_of, open_agent
from toolcrib.server.portal.rendering import as_json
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
    """An admin sees every key of the organization's agents, and a member their own."""
    keys = request.services.keys.list(None if request.me.is_admin else request.me.name)
    return [key for key in keys if key.agent == agent.id and key.status == "active"]


@form_page("/agents/{name}")
def connect(request: PageRequest, name: str) -> Response:
    opened, me, token = open_agent(request, name), request.me, None
    agent, may_key = opened.agent, me.is_admin or opened.can_edit
    form = request.form({"key_name": agent.slug, "acts_as": "me"})
    if request.posted:
        with form.attempt({"key's name": "key_name", "expiry date": "expires", "not a date": "expires"}):
            needs_admin(request.author, None if may_key else "make a key for this agent")
            is_nobodys = form["acts_as"] == "nobody" and agent.owner is None
            with blaming("acts_as"):
                needs_admin(request.author, "make a key that acts as nobody" if is_nobodys else None)
            key, token = request.services.keys.create(
                form.required("key_name"),
                agent=agent.id,
                user_id=None if is_nobodys else me.name,
                expires=form["expires"] or None,
                owner=None if is_nobodys else me.name,
            )
            request.audit("key.create", key.id, {"agent": agent.id})
    return request.page(
        "agent.html",
        opened=opened,
        form=form,
        token=token,
        may_key=may_key,
        keys=_keys(request, agent),
        url=mcp_url(request, agent),
        snippets=_snippets(request, agent, token or PLACEHOLDER),
        cost=cost_of(agent, request.catalog),
        is_shadowing=not opened.document and request.site.portal.documents.get("agent", agent.id),
    )


@action("/agents/{name}/keys/{id}/revoke")
def revoke_key(request: PageRequest, name: str, id: str) -> Response:
    opened = open_agent(request, name)
    if all(key.id != id for key in _keys(request, opened.agent)):
        raise NotFoundError("This agent has no such key of yours.")
    key = request.services.keys.revoke(id)
    request.audit("key.revoke", key.id)
    return request.redirect(opened.url, f"The key {key.name} is revoked.")
