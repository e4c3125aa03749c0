"""The gallery of ready apps: choose one, add it, connect an account and make a first call."""

from starlette.responses import Response

from toolcrib.core.apps import AppChoices, AppInfo
from toolcrib.core.auth_schemes import CALLBACK_PATH
from toolcrib.core.principal import for_organization
from toolcrib.server.portal.editing import open_toolkit
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.rendering import reference
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page, view

_FIELDS = {
    "base_url": "base_url",
    "private address": "base_url",
    "is taken": "name",
    "valid toolkit name": "name",
}


@view("/apps")
def gallery(request: PageRequest) -> Response:
    groups: dict[str, list[AppInfo]] = {}
    for app in sorted(request.app.apps.search(request.query("q")), key=lambda app: app.category):
        groups.setdefault(app.category, []).append(app)
    return request.page("apps.html", groups=groups)


def _add(request: PageRequest, app: AppInfo, form: Form) -> Response:
    owner, slug = request.owner(form["place"]), (form["name"] or app.name).lower()
    oauth, secret = form["way"] == "oauth", f"{slug}-app"
    is_stored = any(
        (each.name, each.owner) == (secret, owner) for each in request.app.secrets.list(request.principal)
    )
    if oauth and not is_stored and not form["client_id"]:
        raise FieldError("client_id", "Give the client ID of your OAuth app.")
    typed = {name: form[f"var.{name}"] for name in app.variables if form[f"var.{name}"]}
    choices = AppChoices(
        base_url=form["base_url"] or None,
        variables=typed,
        oauth=oauth,
        per_user=form["place"] != "organization",
    )

    def store_client() -> None:
        fields = {"client_id": form["client_id"]}
        request.app.secrets.set(
            request.principal, secret, "oauth-app", form["client_secret"], fields, owner=owner
        )

    added = request.app.apps.add_to_portal(
        request.principal,
        app.name,
        slug,
        choices,
        owner=owner,
        confirmed=request.confirmation(f"Update {app.title}", "Update", None),
        also=store_client if oauth and form["client_id"] else None,
    )
    verb = "added" if added.changes is None else "up to date"
    return request.redirect(f"/apps/{app.name}/{reference(owner, slug)}", f"{app.title} is {verb}.")


@form_page("/apps/{name}")
def one_app(request: PageRequest, name: str) -> Response:
    app = request.app.apps.get(name)
    place, way = "organization" if request.me.is_admin else "personal", "key" if app.key_help else "oauth"
    defaults = {"name": app.name, "place": place, "way": way}
    if earlier := request.app.apps.added_as(request.principal, app.name, request.owner(place)):
        defaults |= {"base_url": earlier.base_url or "", "way": "oauth" if earlier.oauth else "key"}
        defaults |= {f"var.{name}": value for name, value in earlier.variables.items()}
        defaults |= {"place": "each"} if earlier.per_user and request.me.is_admin else {}
    form = request.form(defaults)
    if request.posted:
        with form.attempt(_FIELDS):
            return _add(request, app, form)
    redirect = request.base_url + CALLBACK_PATH
    return request.page("app.html", ready=app, form=form, redirect=redirect, is_added=earlier is not None)


@view("/apps/{name}/{kit}")
def first_steps(request: PageRequest, name: str, kit: str) -> Response:
    app, opened = request.app.apps.get(name), open_toolkit(request, kit)
    toolkit, principal = opened.toolkit, request.principal
    may_connect = toolkit.per_user or request.me.is_admin
    whose = principal if toolkit.per_user or not may_connect else for_organization(principal)
    accounts = request.app.accounts.own(whose, toolkit.id) if may_connect else []
    ending = app.first_call[len(app.name) :]
    first = next((tool for tool in toolkit.tools if ending and tool.slug.endswith(ending)), None)
    return request.page(
        "app_steps.html",
        ready=app,
        opened=opened,
        first=first or next((tool for tool in toolkit.tools if tool.read_only), None),
        may_connect=may_connect,
        account=next((each for each in accounts if each.status == "ACTIVE"), None),
    )
