"""Inviting members, their roles, and the audit trail."""

from starlette.responses import Response

from toolcrib.core.errors import UsageError
from toolcrib.core.records import ROLES, Person, Role
from toolcrib.server.portal.forms import Form, blaming
from toolcrib.server.portal.rendering import PAGE_SIZE, paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.signin.bearer import forget


def _role(form: Form) -> Role:
    for role in ROLES:
        if role == form["role"]:
            return role
    raise UsageError(f"A role is one of {', '.join(ROLES)}.")


def _page(request: PageRequest, form: Form, invited: Person | None = None) -> Response:
    link = invited and f"{request.base_url}/welcome/{request.site.sign_ins.link(invited)}"
    people = [person for person in request.site.people.all() if request.query("q").lower() in person.name]
    page = paged(people, request.query("page"))
    return request.page("members.html", form=form, page=page, roles=ROLES, invited=invited, link=link)


@form_page("/members", "admin")
def members(request: PageRequest) -> Response:
    form = request.form({"role": "member"})
    if request.posted:
        with form.attempt(), blaming("name"):
            person = request.site.people.add(form.required("name"), _role(form))
            request.audit("member.invite", person.name, {"role": person.role})
            return _page(request, Form({"role": "member"}), person)
    return _page(request, form)


@action("/members/{name}", "admin")
def change_member(request: PageRequest, name: str) -> Response:
    people, form = request.site.people, request.form()
    person = people.get(name)
    if form["do"] == "link":
        request.audit("member.link", name)
        return _page(request, Form({"role": "member"}), person)
    if form["do"] == "role":
        people.change(name, role=_role(form))
        request.audit("member.role", name, {"role": form["role"]})
        return request.redirect("/members", f"The role of {name} is now {form['role']}.")
    if form["do"] == "enable":
        people.change(name, enabled=True)
        request.audit("member.enable", name)
        return request.redirect("/members", f"{name} can sign in again.")
    if form["do"] != "disable":
        raise UsageError("That is not something to do with a member.")
    with request.services.database.transaction():
        people.change(name, enabled=False, sign_out=True)
        request.site.consents.revoke(person=name)
        for key in request.services.keys.list(name):
            request.services.keys.revoke(key.id)
        request.audit("member.disable", name)
    forget(request.runtime)
    return request.redirect("/members", f"{name} is signed out, and their keys and MCP clients are revoked.")


@view("/audit", "admin")
def audit_trail(request: PageRequest) -> Response:
    before = request.query("before")
    is_id = before.isascii() and before.isdigit() and len(before) < 10
    changes = request.services.audit.find(before=int(before) if is_id else None, limit=PAGE_SIZE + 1)
    return request.page("audit.html", changes=changes[:PAGE_SIZE], has_more=len(changes) > PAGE_SIZE)
