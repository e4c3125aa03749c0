"""Inviting members, their roles, and the audit trail."""

from starlette.responses import Response

from toolcrib.core.errors import UsageError
from toolcrib.core.records import ROLES, Person
from toolcrib.server.portal.forms import Form, blaming
from toolcrib.server.portal.rendering import PAGE_SIZE, paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view


def _page(request: PageRequest, form: Form, invited: Person | None = None, token: str = "") -> Response:
    people = [
        person
        for person in request.app.members.list(request.principal)
        if request.query("q").lower() in person.name
    ]
    page, link = paged(people, request.query("page")), token and f"{request.base_url}/welcome/{token}"
    return request.page("members.html", form=form, page=page, roles=ROLES, invited=invited, link=link)


@form_page("/members", "admin")
def members(request: PageRequest) -> Response:
    form = request.form({"role": "member"})
    if request.posted:
        with form.attempt(), blaming("name"):
            invited = request.app.members.invite(request.principal, form.required("name"), form["role"])
            return _page(request, Form({"role": "member"}), *invited)
    return _page(request, form)


@action("/members/{name}", "admin")
def change_member(request: PageRequest, name: str) -> Response:
    members, form = request.app.members, request.form()
    if form["do"] == "link":
        return _page(request, Form({"role": "member"}), *members.link(request.principal, name))
    if form["do"] == "role":
        members.set_role(request.principal, name, form["role"])
        return request.redirect("/members", f"The role of {name} is now {form['role']}.")
    if form["do"] not in ("enable", "disable"):
        raise UsageError("That is not something to do with a member.")
    members.set_enabled(request.principal, name, form["do"] == "enable")
    outcome = (
        "can sign in again"
        if form["do"] == "enable"
        else "is signed out, and their keys and MCP clients are revoked"
    )
    return request.redirect("/members", f"{name} {outcome}.")


@view("/audit", "admin")
def audit_trail(request: PageRequest) -> Response:
    before = request.query("before")
    is_id = before.isascii() and before.isdigit() and len(before) < 10
    changes = request.app.records.changes(
        request.principal, before=int(before) if is_id else None, limit=PAGE_SIZE + 1
    )
    return request.page("audit.html", changes=changes[:PAGE_SIZE], has_more=len(changes) > PAGE_SIZE)
