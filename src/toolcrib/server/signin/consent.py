"""The page on which a person lets one MCP client act as them through one agent."""

import time
from secrets import token_urlsafe
from urllib.parse import urlencode

from mcp.server.auth.provider import AuthorizationCode, construct_redirect_uri
from starlette.responses import Response

from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.inputs import digest
from toolcrib.core.records import CODE_SECONDS
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.signin.clients import LOOPBACK
from toolcrib.server.signin.endpoints import BROWSER_COOKIE
from toolcrib.server.signin.provider import ASKED, ASKED_SECONDS, CODE, Asked

_OVER = "This request has expired, or was already answered. Connect again from your MCP client."


def _asked(request: PageRequest, id: str) -> Asked:
    """Only the browser that began it may go on, and only as the first person who saw it."""
    state = request.app.door_state
    if (stored := state.get(ASKED, id)) is None:
        raise NotFoundError(_OVER)
    asked, me = Asked.model_validate_json(stored), request.me.name.encode()
    is_same_browser = asked.browser == digest(request.raw.cookies.get(BROWSER_COOKIE, ""))
    if is_same_browser:
        state.claim(f"{ASKED}-person", id, me, ASKED_SECONDS)
    if not is_same_browser or state.get(f"{ASKED}-person", id) != me:
        raise ForbiddenError("Someone else began this sign-in. Connect from your own MCP client instead.")
    return asked


def _code(request: PageRequest, asked: Asked) -> str:
    token = token_urlsafe(32)
    given = request.app.consents.give(
        request.principal, asked.agent, asked.resource, asked.client_id, asked.client_name
    )
    code = AuthorizationCode(
        code=digest(token),
        scopes=[],
        expires_at=time.time() + CODE_SECONDS,
        client_id=asked.client_id,
        code_challenge=asked.params.code_challenge,
        redirect_uri=asked.params.redirect_uri,
        redirect_uri_provided_explicitly=asked.params.redirect_uri_provided_explicitly,
        resource=asked.resource,
        subject=given.id,
    )
    request.app.door_state.put(CODE, code.code, code.model_dump_json().encode(), CODE_SECONDS)
    return token


@form_page("/consent/{id}")
def consent(request: PageRequest, id: str) -> Response:
    asked = _asked(request, id)
    agent = request.app.consents.agent_for(request.principal, asked.agent)
    address = asked.params.redirect_uri
    if request.posted and request.form()["do"] == "switch":
        request.app.door_state.delete(f"{ASKED}-person", id)
        request.app.sign_in.sign_out(request.cookie)
        return request.redirect(
            f"/sign-in?{urlencode({'next': request.path})}",
            "Sign in as the person that the client should act as.",
        )
    if request.posted:
        if request.app.door_state.take(ASKED, id) is None:
            raise NotFoundError(_OVER)
        is_allowed = request.form()["do"] == "allow"
        answer = {"code": _code(request, asked)} if agent and is_allowed else {"error": "access_denied"}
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
