"""Inviting members, and changing one."""

from starlette.responses import Response

from toolcrib.core.errors import UsageError
from toolcrib.core.records import ROLES, Person
from toolcrib.server.portal.forms import Form, blaming
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page

_MADE_ALREADY = (
    "That link was already created, and cannot be shown again. If you lost it, press New sign-in link."
)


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
    if request.posted and request.is_repeat(form["name"]):
        return request.redirect("/members", _MADE_ALREADY)
    if request.posted:
        with form.attempt(), blaming("name"):
            invited = request.app.members.invite(request.principal, form.required("name"), form["role"])
            return _page(request, Form({"role": "member"}), *invited)
    return _page(request, form)


def _act(request: PageRequest, person: Person, form: Form) -> Response:
    members, me, name = request.app.members, request.principal, person.name
    if form["do"] == "link":
        if request.is_repeat():
            return request.redirect("/members", _MADE_ALREADY)
        return _page(request, Form({"role": "member"}), *members.link(me, name))
    if form["do"] == "role":
        members.set_role(me, name, form["role"])
        if name == me.name and form["role"] != "admin":
            return request.redirect(
                "/toolkits", f"Your role is now {form['role']}. Only an admin can change it back."
            )
        return request.redirect("/members", f"The role of {name} is now {form['role']}.")
    if form["do"] not in ("enable", "disable"):
        raise UsageError("A member has no such action.")
    members.set_enabled(me, name, form["do"] == "enable")
    if form["do"] == "disable":
        outcome = "is signed out. Their keys and MCP clients are revoked, and their waiting calls have ended"
    elif person.has_joined:
        outcome = "can sign in again"
    else:
        outcome = "is enabled, but has never signed in. Press New sign-in link, and send it to them"
    return request.redirect("/members", f"{name} {outcome}.")


@form_page("/members/{name}", "admin")
def member(request: PageRequest, name: str) -> Response:
    members, me = request.app.members, request.principal
    person = members.get(me, name)
    form = request.form({"email": person.email, "addresses": "\n".join(person.private_origins)})
    if request.posted and form["do"] != "save":
        return _act(request, person, form)
    if request.posted:
        with form.attempt():
            if form["email"] != (person.email or ""):
                with blaming("email"):
                    members.set_email(me, name, form["email"])
            if tuple(form.words("addresses")) != person.private_origins:
                with blaming("addresses"):
                    members.set_private_origins(me, name, form.words("addresses"))
            return request.redirect(request.path, "Saved.")
    return request.page("member.html", person=person, form=form)
