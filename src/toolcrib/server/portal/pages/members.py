"""Inviting members, their roles, and the audit trail."""

from starlette.responses import Response

from toolcrib.auth.people import ROLES, Person, Role
from toolcrib.core.errors import UsageError
from toolcrib.server.portal.forms import Form, blaming
from toolcrib.server.portal.rendering import PAGE_SIZE, paged
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.portal.visit import Visit
from toolcrib.server.signin.bearer import forget


def _role(form: Form) -> Role:
    for role in ROLES:
        if role == form["role"]:
            return role
    raise UsageError(f"A role is one of {', '.join(ROLES)}.")


def _page(visit: Visit, form: Form, invited: Person | None = None) -> Response:
    link = invited and f"{visit.base_url}/welcome/{visit.site.sign_ins.link(invited)}"
    people = [person for person in visit.site.people.all() if visit.query("q").lower() in person.name]
    page = paged(people, visit.query("page"))
    return visit.page("members.html", form=form, page=page, roles=ROLES, invited=invited, link=link)


@form_page("/members", "admin")
def members(visit: Visit) -> Response:
    form = visit.form({"role": "member"})
    if visit.posted:
        with form.attempt(), blaming("name"):
            person = visit.site.people.add(form.required("name"), _role(form))
            visit.audit("member.invite", person.name, {"role": person.role})
            return _page(visit, Form({"role": "member"}), person)
    return _page(visit, form)


@action("/members/{name}", "admin")
def change_member(visit: Visit, name: str) -> Response:
    people, form = visit.site.people, visit.form()
    person = people.get(name)
    if form["do"] == "link":
        visit.audit("member.link", name)
        return _page(visit, Form({"role": "member"}), person)
    if form["do"] == "role":
        people.change(name, role=_role(form))
        visit.audit("member.role", name, {"role": form["role"]})
        return visit.redirect("/members", f"The role of {name} is now {form['role']}.")
    if form["do"] == "enable":
        people.change(name, enabled=True)
        visit.audit("member.enable", name)
        return visit.redirect("/members", f"{name} can sign in again.")
    if form["do"] != "disable":
        raise UsageError("That is not something to do with a member.")
    with visit.services.database.transaction():
        people.change(name, enabled=False, sign_out=True)
        visit.site.consents.revoke(person=name)
        for key in visit.services.keys.list(name):
            visit.services.keys.revoke(key.id)
        visit.audit("member.disable", name)
    forget(visit.runtime)
    return visit.redirect("/members", f"{name} is signed out, and their keys and MCP clients are revoked.")


@view("/audit", "admin")
def audit_trail(visit: Visit) -> Response:
    before = visit.query("before")
    is_id = before.isascii() and before.isdigit() and len(before) < 10
    changes = visit.services.audit.find(before=int(before) if is_id else None, limit=PAGE_SIZE + 1)
    return visit.page("audit.html", changes=changes[:PAGE_SIZE], has_more=len(changes) > PAGE_SIZE)
