"""Connecting one's own account in the portal, also by a link that only the person who was sent it can use."""

import asyncio
from secrets import token_urlsafe

import msgspec
from msgspec import Struct
from starlette.responses import Response

from toolcrib.core.call import Call
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.auth_configs import schemes_of
from toolcrib.credentials.schemes import connection_value
from toolcrib.people.members import Members
from toolcrib.pipeline.services import Services
from toolcrib.server.asker import ASKER
from toolcrib.server.connect import FIELDS, send_to_provider
from toolcrib.server.portal.editing import open_toolkit
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page

LINK_SECONDS = 3600
_LINK = "connect-link"


class Wanted(Struct):
    """What a link stands for. The link itself holds no name, and signs nobody in."""

    person: str
    toolkit: str


def new_link(services: Services, toolkit: Toolkit, user_id: str | None) -> str | None:
    """Its id, or None for a user who cannot sign in here. It blocks."""
    if (person := Members(services.database).find(user_id or "")) is None:
        return None
    id = token_urlsafe(18)
    services.tickets.put(_LINK, id, msgspec.json.encode(Wanted(person.name, toolkit.id)), LINK_SECONDS)
    return id


def link_url(base_url: str, id: str) -> str:
    return f"{base_url}/accounts/connect/{id}"


def wanted_by(services: Services, id: str) -> Wanted | None:
    stored = services.tickets.get(_LINK, id) if id.isprintable() else None
    return msgspec.json.decode(stored, type=Wanted) if stored else None


def prefer_personal_links(services: Services) -> None:
    """Whoever holds the connect page's signed link can use it. A member gets one that needs their sign-in."""
    for_anyone = services.connect_link

    async def link(toolkit: Toolkit, call: Call) -> str:
        asker = ASKER.get(None)
        if asker and (id := await asyncio.to_thread(new_link, services, toolkit, call.user_id)):
            return link_url(asker.base_url, id)
        return await for_anyone(toolkit, call) if for_anyone else ""

    services.connect_link = link


def _connect(request: PageRequest, toolkit: Toolkit) -> Response:
    if not toolkit.per_user:
        raise NotFoundError(f"{toolkit.name} does not act with each person's own account.")
    keeper, scheme, form = request.services.keeper, schemes_of(toolkit)[0], request.form()
    fields = FIELDS[scheme]
    if request.posted:
        with form.attempt(otherwise=fields[0][0] if fields else ""):
            if not fields:
                account = keeper.accounts.begin(
                    toolkit, request.me.name, callback_url=f"{request.base_url}/accounts"
                )
                return send_to_provider(keeper, request.base_url, account, toolkit)
            typed = {name: form.raw(name) for name, _, _ in fields}
            value = connection_value(toolkit, {"authScheme": scheme, "val": typed})
            account = keeper.accounts.connect(toolkit, request.me.name, value)
            request.audit("account.connect", account.id, toolkit.id)
            return request.redirect(f"/accounts?connected_account_id={account.id}")
    return request.page("connect.html", leaves=not fields, form=form, toolkit=toolkit, fields=fields)


@form_page("/toolkits/{kit}/connect")
def connect(request: PageRequest, kit: str) -> Response:
    return _connect(request, open_toolkit(request, kit).toolkit)


@form_page("/accounts/connect/{id}")
def connect_by_link(request: PageRequest, id: str) -> Response:
    wanted = wanted_by(request.services, id)
    if wanted is None or (toolkit := request.catalog.toolkits.get(wanted.toolkit)) is None:
        raise NotFoundError("This link has expired. Connect under Your account, or have the agent try again.")
    if wanted.person != request.me.name:
        raise ForbiddenError(
            f"This link was made for someone else, and you are signed in as {request.me.name}."
        )
    return _connect(request, toolkit)
