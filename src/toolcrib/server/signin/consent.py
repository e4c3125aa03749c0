"""The page on which a person lets one MCP client act as them through one agent."""

import time
from secrets import token_urlsafe

from mcp.server.auth.provider import construct_redirect_uri
from starlette.responses import Response

from toolcrib.core.agent import Agent
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.toolkit import scoped
from toolcrib.people.consents import new_consent_id
from toolcrib.people.sign_ins import digest
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.signin.clients import LOOPBACK
from toolcrib.server.signin.endpoints import BROWSER_COOKIE
from toolcrib.server.signin.provider import ASKED, ASKED_SECONDS, CODE, CODE_SECONDS, Asked, Code

_OVER = "This request has expired, or has been answered. Connect again from your MCP client."


def _asked(request: PageRequest, id: str) -> Asked:
    """Only the browser that began it may go on, and only as the first person who saw it."""
    tickets = request.services.tickets
    if (stored := tickets.get(ASKED, id)) is None:
        raise NotFoundError(_OVER)
    asked, me = Asked.model_validate_json(stored), request.me.name.encode()
    is_same_browser = asked.browser == digest(request.raw.cookies.get(BROWSER_COOKIE, ""))
    if is_same_browser:
        tickets.claim(f"{ASKED}-person", id, me, ASKED_SECONDS)
    if not is_same_browser or tickets.get(f"{ASKED}-person", id) != me:
        raise ForbiddenError("Someone else began this sign-in. Connect from your own MCP client instead.")
    return asked


def _code(request: PageRequest, asked: Asked, agent: Agent) -> str:
    token = token_urlsafe(32)
    code = Code(
        code=digest(token),
        scopes=[],
        expires_at=time.time() + CODE_SECONDS,
        client_id=asked.client_id,
        client_name=asked.client_name,
        code_challenge=asked.params.code_challenge,
        redirect_uri=asked.params.redirect_uri,
        redirect_uri_provided_explicitly=asked.params.redirect_uri_provided_explicitly,
        resource=asked.resource,
        subject=request.me.name,
        consent_id=new_consent_id(),
        agent=agent.id,
    )
    request.services.tickets.put(CODE, code.code, code.model_dump_json().encode(), CODE_SECONDS)
    request.audit("consent.give", code.consent_id, {"agent": agent.id, "client": asked.client_name})
    return token


@form_page("/consent/{id}")
def consent(request: PageRequest, id: str) -> Response:
    asked, agents, me = _asked(request, id), request.catalog.agents, request.me.name
    agent = agents.get(asked.agent) or agents.get(scoped(me, asked.agent))
    agent = agent if agent and agent.admits(me) else None
    address = asked.params.redirect_uri
    if request.posted:
        if request.services.tickets.take(ASKED, id) is None:
            raise NotFoundError(_OVER)
        is_allowed = request.form()["do"] == "allow"
        answer = (
            {"code": _code(request, asked, agent)} if agent and is_allowed else {"error": "access_denied"}
        )
        return request.redirect(
            construct_redirect_uri(str(address), **answer, state=asked.params.state, iss=request.base_url)
        )
    is_web = address.scheme in ("http", "https")
    return request.page(
        "consent.html",
        status=200 if agent else 403,
        leaves=True,
        asked=asked,
        agent=agent,
        tools=list(request.catalog.view(agent).values()) if agent else [],
        destination=address.host if is_web else f"{address.scheme}:",
        is_local=not is_web or address.host in LOOPBACK,
    )
