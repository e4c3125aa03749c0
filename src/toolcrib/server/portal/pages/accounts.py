"""The person's own connected accounts and MCP clients."""

from starlette.responses import Response

from toolcrib.core.records import PENDING
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, view


@view("/accounts")
def accounts(request: PageRequest) -> Response:
    me, toolkits = request.me.name, request.catalog.toolkits
    mine = [each for each in request.app.accounts.list(request.principal) if each.status not in PENDING]
    active = {account.toolkit for account in mine if account.status == "ACTIVE"}
    wanting = [kit for kit in request.catalog.toolkits_of(me) if kit.per_user and kit.id not in active]
    rows = [(account, toolkits.get(account.toolkit or "")) for account in mine]
    just_connected = next((each for each in mine if each.id == request.query("connected_account_id")), None)
    return request.page("accounts.html", rows=rows, wanting=wanting, just_connected=just_connected)


@action("/accounts/{id}")
def change_account(request: PageRequest, id: str) -> Response:
    wish = request.form()["do"]
    if wish == "delete":
        request.app.accounts.delete(request.principal, id)
    else:
        request.app.accounts.set_enabled(request.principal, id, wish == "enable")
    return request.redirect(
        "/accounts", f"The account is {wish if wish in ('delete', 'enable') else 'disable'}d."
    )


@view("/clients")
def clients(request: PageRequest) -> Response:
    agents = [agent for agent in request.catalog.agents.values() if agent.admits(request.me.name)]
    return request.page("clients.html", consents=request.app.consents.list(request.principal), agents=agents)


@action("/clients/{id}/revoke")
def revoke_client(request: PageRequest, id: str) -> Response:
    request.app.consents.revoke(request.principal, id)
    return request.redirect("/clients", "The client is signed out.")
