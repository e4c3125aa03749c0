"""The visitor's own connected accounts, MCP clients and password."""

from starlette.responses import Response

from toolcrib.auth.people import SHORTEST_PASSWORD, hash_password
from toolcrib.auth.secrets import PENDING
from toolcrib.core.errors import NotFoundError
from toolcrib.server.portal.forms import blaming
from toolcrib.server.portal.pages.entrance import check_password
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.portal.visit import Visit
from toolcrib.server.signin.bearer import forget


@view("/accounts")
def accounts(visit: Visit) -> Response:
    me, toolkits = visit.me.name, visit.catalog.toolkits
    mine = [each for each in visit.services.keeper.accounts.list(user_ids=[me]) if each.status not in PENDING]
    active = {account.toolkit for account in mine if account.status == "ACTIVE"}
    wanting = [
        kit for kit in toolkits.values() if kit.per_user and kit.owner in (None, me) and kit.id not in active
    ]
    rows = [(account, toolkits.get(account.toolkit or "")) for account in mine]
    just_connected = next((each for each in mine if each.id == visit.query("connected_account_id")), None)
    return visit.page("accounts.html", rows=rows, wanting=wanting, just_connected=just_connected)


@action("/accounts/{id}")
def change_account(visit: Visit, id: str) -> Response:
    stored, wish = visit.services.keeper.accounts, visit.form()["do"]
    account = stored.get(id, visit.me.name)
    if wish == "delete":
        stored.delete(account.id)
    else:
        wish = "enable" if stored.set_enabled(account.id, wish == "enable").status == "ACTIVE" else "disable"
    visit.audit(f"account.{wish}", account.title)
    return visit.redirect("/accounts", f"The account is {wish}d.")


@view("/clients")
def clients(visit: Visit) -> Response:
    agents = [agent for agent in visit.catalog.agents.values() if agent.admits(visit.me.name)]
    return visit.page("clients.html", consents=visit.site.consents.of(visit.me.name), agents=agents)


@action("/clients/{id}/revoke")
def revoke_client(visit: Visit, id: str) -> Response:
    if not visit.site.consents.revoke(id=id, person=visit.me.name):
        raise NotFoundError("You have no such client. It may have been revoked already.")
    forget(visit.runtime)
    visit.audit("consent.revoke", id)
    return visit.redirect("/clients", "The client is signed out.")


@form_page("/password")
def password(visit: Visit) -> Response:
    form = visit.form()
    if visit.catalog.settings.sign_in_issuer:
        raise NotFoundError("You sign in through your company, so there is no password here.")
    if visit.posted:
        with form.attempt():
            check_password(visit, visit.me.name, form.raw("current"), "current", "This is not your password.")
            with blaming("password"):
                hashed = hash_password(form.raw("password"))
            visit.sign_in(visit.site.people.change(visit.me.name, password=hashed, sign_out=True))
            visit.audit("member.password", visit.me.name)
            return visit.redirect(
                "/password", "Your password is changed, and your other browsers are signed out."
            )
    return visit.page("password.html", form=form, shortest=SHORTEST_PASSWORD)
