"""What a principal may list and call, and what a call may do."""

import re
from collections import Counter
from urllib.parse import unquote

from toolcrib.core.agent import Agent
from toolcrib.core.call import Call
from toolcrib.core.catalog import Catalog, ToolsBySlug
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, Request
from toolcrib.core.meta import META_TOOLS, READ_RESULT, RUN_CODE, WAIT_FOR_EVENT
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit, scoped
from toolcrib.policy.identity import agent_of

READS_ONLY = "Before a call is approved, a hook or a preprocess may only read"
_ENVIRONMENT = re.compile(r"\$\{(?!secret\.)")
# With these, many servers carry out another method than the one that was granted.
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")


def reads_environment(text: str) -> bool:
    return bool(_ENVIRONMENT.search(text))


def carries_shared_secret(toolkit: Toolkit) -> bool:
    """Whether its requests go out as the organization."""
    is_shared = toolkit.further_secrets or ((toolkit.secret or toolkit.uses_oauth) and not toolkit.per_user)
    return bool(is_shared and toolkit.secret_owner is None) or any(
        map(reads_environment, toolkit.headers.values())
    )


def is_privileged(tool: Tool, catalog: Catalog) -> bool:
    """Whether calling it uses an organization's secret or runs code, so that only an admin may grant it."""
    toolkit = catalog.toolkit_of(tool)
    return toolkit.runs_code(tool) or carries_shared_secret(toolkit)


def tools_of(principal: Principal, agent: Agent | None, catalog: Catalog) -> ToolsBySlug:
    """What it may list and call. A session's scope narrows this further."""
    view = catalog.view(agent, principal.personal_owner)
    if principal.privileged:
        return view
    if (key := ("unprivileged", id(view))) not in catalog.memo:
        catalog.memo[key] = {slug: tool for slug, tool in view.items() if not is_privileged(tool, catalog)}
    narrowed: ToolsBySlug = catalog.memo[key]
    return narrowed


def toolkits_of(principal: Principal, catalog: Catalog) -> list[tuple[Toolkit, int]]:
    """Each with the number of its tools that the principal may call. An agent sees none that it cannot use."""
    agent = agent_of(principal, catalog)
    counts = Counter(
        scoped(tool.owner, tool.toolkit) for tool in tools_of(principal, agent, catalog).values()
    )
    return [
        (toolkit, counts[toolkit.id])
        for toolkit in catalog.toolkits_of(principal.personal_owner)
        if counts[toolkit.id] or (toolkit.base_url and may_proxy(principal, agent, toolkit.slug))
    ]


def agents_of(principal: Principal, catalog: Catalog) -> list[Agent]:
    own = agent_of(principal, catalog)
    return [own] if own else catalog.agents_of(principal.personal_owner)


def has_code_mode(principal: Principal, agent: Agent | None) -> bool:
    """Whether it is shown `run_code`. An agent's own key cannot ask for more than the agent has."""
    is_asked = principal.scope is not None and principal.scope.code_mode
    return bool(agent and agent.code_mode) or (is_asked and not principal.is_agent)


def meta_tool(call: Call, agent: Agent | None, catalog: Catalog) -> Tool | None:
    """A tool of the workspace keeps its name, except for a caller who was shown the meta tools."""
    principal = call.principal
    if (
        (tool := META_TOOLS.get(call.slug.lower())) is None
        or (agent and not agent.enabled)
        or call.inputs_only
    ):
        return None
    if (call.parent and tool is not READ_RESULT) or (
        principal.scope and not principal.scope.meta.admits(tool.function or "")
    ):
        return None
    is_coding = has_code_mode(principal, agent)
    if tool is RUN_CODE and not is_coding and (agent or principal.scope):
        return None
    if tool is WAIT_FOR_EVENT:
        is_granted = agent is None or agent.triggers
        return tool if is_granted and tool.slug not in tools_of(principal, agent, catalog) else None
    is_discovering = tool is not RUN_CODE and (principal.discovery or (agent and agent.discovery))
    is_shown = not call.parent and (is_coding or is_discovering)
    return tool if is_shown or tool.slug.lower() not in tools_of(principal, agent, catalog) else None


def check_credential_choice(call: Call) -> None:
    """What a caller may say about the credential to use."""
    if call.brought and call.principal.is_agent:
        raise CallError("An agent's key cannot pass its own credentials with a call.", "forbidden")
    if call.connected_account_id and call.principal.agent and not call.principal.user_id:
        raise CallError(
            "An agent can use a connected account only when it acts as that account's user.", "forbidden"
        )


def may_proxy(principal: Principal, agent: Agent | None, toolkit: str) -> bool:
    is_granted = agent is None or toolkit in agent.proxy
    return (
        principal.privileged
        and is_granted
        and (principal.scope is None or principal.scope.has_whole(toolkit))
    )


def authorize_proxy(agent: Agent | None, toolkit: Toolkit, request: Request) -> None:
    if agent is None:
        return
    granted = [method.upper() for method in agent.proxy.get(toolkit.slug, ())] if agent.enabled else []
    if request.method not in granted and "*" not in granted:
        message = f"The agent {agent.slug} has no `proxy:` permission for {request.method} on {toolkit.slug}."
        raise CallError(message, "forbidden")
    if agent.read_only and request.method not in SAFE_METHODS:
        raise CallError(f"The agent {agent.slug} is read-only.", "forbidden")
    names = [unquote(pair.partition("=")[0]) for pair in request.url.partition("?")[2].split("&")]
    if "_method" in names or any(name.lower() in _OVERRIDES for name in request.headers):
        raise CallError("An agent's proxy call cannot override its method.", "forbidden")


def write_refusal(agent: Agent | None, *, is_cleared: bool) -> str | None:
    """Why a tool's code may change nothing. A call is cleared once it has passed approval."""
    if agent and agent.read_only:
        return f"The agent {agent.slug} is read-only"
    return None if is_cleared else READS_ONLY
