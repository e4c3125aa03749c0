"""The person's own connected accounts, MCP clients and password."""

from starlette.responses import Response

from toolcrib.core.errors import NotFoundError
from toolcrib.core.records import PENDING
from toolcrib.people.members import SHORTEST_PASSWORD, hash_password
from toolcrib.server.portal.forms import blaming
from toolcrib.server.portal.pages.sign_in import check_password
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.signin.bearer import forget


@view("/accounts")
def accounts(request: PageRequest) -> Response:
    me, toolkits = request.me.name, request.catalog.toolkits
    mine = [
        each for each in request.services.keeper.accounts.list(user_ids=[me]) if each.status not in PENDING
    ]
    active = {account.toolkit for account in mine if account.status == "ACTIVE"}
    wanting = [
        kit for kit in toolkits.values() if kit.per_user and kit.owner in (None, me) and kit.id not in active
    ]
    rows = [(account, toolkits.get(account.toolkit or "")) for account in mine]
    just_connected = next((each for each in mine if each.id == request.query("connected_account_id")), None)
    return request.page("accounts.html", rows=rows, wanting=wanting, just_connected=just_connected)


@action("/accounts/{id}")
def change_account(request: PageRequest, id: str) -> Response:
    stored, wish = request.services.keeper.accounts, request.form()["do"]
    account = stored.get(id, request.me.name)
    if wish == "delete":
        stored.delete(account.id)
    else:
        wish = "enable" if stored.set_enabled(account.id, wish == "enable").status == "ACTIVE" else "disable"
    request.audit(f"account.{wish}", account.title)
    return request.redirect("/accounts", f"The account is {wish}d.")


@view("/clients")
def clients(request: PageRequest) -> Response:
    agents = [agent for agent in request.catalog.agents.values() if agent.admits(request.me.name)]
    return request.page("clients.html", consents=request.site.consents.of(request.me.name), agents=agents)


@action("/clients/{id}/revoke")
def revoke_client(request: PageRequest, id: str) -> Response:
    if not request.site.consents.revoke(id=id, person=request.me.name):
        raise NotFoundError("You have no such client. It may have been revoked already.")
    forget(request.runtime)
    request.audit("consent.revoke", id)
    return request.redirect("/clients", "The client is signed out.")


@form_page("/password")
def password(request: PageRequest) -> Response:
    form = request.form()
    if request.catalog.settings.sign_in_issuer:
        raise NotFoundError("You sign in through your company, so there is no password here.")
    if request.posted:
        with form.attempt():
            check_password(
                request, request.me.name, form.raw("current"), "current", "This is not your password."
            )
            with blaming("password"):
                hashed = hash_password(form.raw("password"))
            request.sign_in(request.site.people.change(request.me.name, password=hashed, sign_out=True))
            request.audit("member.password", request.me.name)
            return request.redirect(
                "/password", "Your password is changed, and your other browsers are signed out."
            )
    return request.page("password.html", form=form, shortest=SHORTEST_PASSWORD)
