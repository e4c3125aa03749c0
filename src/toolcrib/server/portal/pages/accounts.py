"""The person's own connected accounts and MCP clients."""

from urllib.parse import unquote

from starlette.responses import Response

from toolcrib.core.records import TOOLKIT_DELETED
from toolcrib.server.connect import FAILURE_COOKIE
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, view


def connect_failure(request: PageRequest) -> str:
    """Why the attempt that has just ended failed."""
    return unquote(request.raw.cookies.get(FAILURE_COOKIE, ""))


@view("/accounts")
def accounts(request: PageRequest) -> Response:
    me, toolkits = request.me.name, request.catalog.toolkits
    mine = request.app.accounts.own(request.principal)
    has = {
        each.toolkit for each in mine if each.status != "INACTIVE" and each.status_reason != TOOLKIT_DELETED
    }
    wanting = [kit for kit in request.catalog.toolkits_of(me) if kit.per_user and kit.id not in has]
    rows = [(account, toolkits.get(account.toolkit or "")) for account in mine]
    return request.page("accounts.html", rows=rows, wanting=wanting, failure=connect_failure(request))


@action("/accounts/{id}")
def change_account(request: PageRequest, id: str) -> Response:
    cases, principal, wish = request.app.accounts, request.principal, request.form()["do"]
    if wish != "delete":
        cases.set_enabled(principal, id, wish == "enable")
        return request.redirect(
            "/accounts", f"The account is {'enabled' if wish == 'enable' else 'disabled'}."
        )
    toolkit = cases.get(principal, id).toolkit or ""
    notes = ["The account is deleted.", cases.disconnect(principal, id)]
    if cases.active(principal, toolkit):
        notes.append("You are still connected to that toolkit, through your other account below.")
    return request.redirect("/accounts", " ".join(filter(None, notes)))


@view("/clients")
def clients(request: PageRequest) -> Response:
    agents = [agent for agent in request.catalog.agents.values() if agent.admits(request.me.name)]
    return request.page("clients.html", consents=request.app.consents.list(request.principal), agents=agents)


@action("/clients/{id}/revoke")
def revoke_client(request: PageRequest, id: str) -> Response:
    request.app.consents.revoke(request.principal, id)
    return request.redirect("/clients", "The client is signed out.")
