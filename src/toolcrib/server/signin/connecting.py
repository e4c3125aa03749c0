"""Connecting one's own account in the portal, also by a link that only the person who was sent it can use."""

from functools import partial

from starlette.responses import Response

from toolcrib.core.auth_schemes import SCHEME_FIELDS, schemes_of
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.toolkit import Toolkit
from toolcrib.server.connect import send_to_provider
from toolcrib.server.portal.editing import open_toolkit
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.signin.member_links import wanted_by


def _connect(request: PageRequest, toolkit: Toolkit) -> Response:
    if not toolkit.per_user:
        raise NotFoundError(f"{toolkit.name} does not act with each person's own account.")
    scheme, form = schemes_of(toolkit)[0], request.form()
    fields, connect = (
        SCHEME_FIELDS[scheme],
        partial(request.app.accounts.connect, request.principal, toolkit.id),
    )
    if request.posted:
        with form.attempt(otherwise=fields[0][0] if fields else ""):
            if not fields:
                begun = connect(callback_url=f"{request.base_url}/accounts")
                return send_to_provider(request.app, request.base_url, begun.link_token)
            account = connect(data={"val": {name: form.raw(name) for name, _, _ in fields}}).account
            return request.redirect(f"/accounts?connected_account_id={account.id}")
    return request.page("connect.html", leaves=not fields, form=form, toolkit=toolkit, fields=fields)


@form_page("/toolkits/{kit}/connect")
def connect(request: PageRequest, kit: str) -> Response:
    return _connect(request, open_toolkit(request, kit).toolkit)


@form_page("/accounts/connect/{id}")
def connect_by_link(request: PageRequest, id: str) -> Response:
    wanted = wanted_by(request.app, id)
    if wanted is None or (toolkit := request.catalog.toolkits.get(wanted.toolkit)) is None:
        raise NotFoundError("This link has expired. Connect under Your account, or have the agent try again.")
    if wanted.person != request.me.name:
        raise ForbiddenError(
            f"This link was made for someone else, and you are signed in as {request.me.name}."
        )
    return _connect(request, toolkit)
