"""A client that signs in at /mcp has named no agent, so the person chooses one before they consent."""

from secrets import token_urlsafe

from starlette.responses import Response

from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.inputs import digest
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.signin.endpoints import BROWSER_COOKIE
from toolcrib.server.signin.provider import ASKED, ASKED_SECONDS, Asked


@form_page("/consent/{id}/agent")
def choose_agent(request: PageRequest, id: str) -> Response:
    stored = request.app.door_state.get(ASKED, id)
    asked = Asked.model_validate_json(stored) if stored else None
    if asked is None or asked.resource != f"{request.base_url}/mcp":
        raise NotFoundError(
            "This request has expired, or was already answered. Connect again from your MCP client."
        )
    if asked.browser != digest(request.raw.cookies.get(BROWSER_COOKIE, "")):
        raise ForbiddenError("Someone else began this sign-in. Connect from your own MCP client instead.")
    agents = dict(request.app.consents.agents_for(request.principal))
    form = request.form({"agent": next(iter(agents), "")})
    chosen = form["agent"] if request.posted or len(agents) == 1 else ""
    if chosen not in agents:
        return request.page(
            "choose_agent.html", status=200 if agents else 403, form=form, asked=asked, agents=agents
        )
    # A consent page that is open shows one agent, so the choice gets an id of its own and is never changed.
    asked.agent, new_id = chosen, token_urlsafe(24)
    request.app.door_state.put(ASKED, new_id, asked.model_dump_json().encode(), ASKED_SECONDS)
    return request.redirect(f"/consent/{new_id}")
