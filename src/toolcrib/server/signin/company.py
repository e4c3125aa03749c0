"""Company sign-in: an OpenID Connect provider in place of passwords."""

from secrets import token_urlsafe
from urllib.parse import quote

import msgspec
from msgspec import Struct
from starlette.responses import Response

from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.inputs import digest
from toolcrib.server.portal.request import PageRequest, local_path
from toolcrib.server.portal.routing import form_page, view
from toolcrib.server.signin.openid import OpenId

FLOW_SECONDS = 900
LINK_COOKIE = "toolcrib-link"
_FLOW = "company-sign-in"


class _Flow(Struct):
    browser: str
    destination: str
    link: str  # the hash of the one-time link that it began at, if any


def _provider(request: PageRequest) -> OpenId:
    if not (issuer := request.catalog.settings.sign_in_issuer):
        raise NotFoundError("This server uses passwords. For company sign-in, set sign_in_issuer.")
    return OpenId(
        request.app.http,
        issuer,
        *request.app.sign_in.provider_client(),
        f"{request.base_url}/sign-in/callback",
    )


def _proofs(request: PageRequest, state: str) -> tuple[str, str]:
    """The nonce and the PKCE verifier. They are derived, and so are stored nowhere."""
    sign = request.app.door_state.sign
    return sign(state, "sign-in nonce"), sign(state, "sign-in verifier")


@form_page("/sign-in/company", "anyone")
def start(request: PageRequest) -> Response:
    """Posted from a one-time link's page, it joins that link's member to whoever signs in."""
    state, link = token_urlsafe(32), request.form()["link"]
    url = request.wait(_provider(request).start(state, *_proofs(request, state)))
    flow = _Flow(digest(request.cookie), request.query("next", "/"), digest(link))
    request.app.door_state.put(_FLOW, digest(state), msgspec.json.encode(flow), FLOW_SECONDS)
    response = request.redirect(url)
    if link:  # the store holds only hashes of links
        request.set_cookie(response, LINK_COOKIE, quote(link[:100]), FLOW_SECONDS)
    return response


@view("/sign-in/callback", "anyone")
def finish(request: PageRequest) -> Response:
    state = request.query("state")
    stored = request.app.door_state.take(_FLOW, digest(state))
    flow = msgspec.json.decode(stored, type=_Flow) if stored else None
    if flow is None or flow.browser != digest(request.cookie):
        raise ForbiddenError("This sign-in has expired, or began in another browser. Sign in again.")
    if not (code := request.raw.query_params.get("code")):
        raise ForbiddenError(
            f"Your provider declined the sign-in ({request.query('error')[:100] or 'no code'})."
        )
    identity = request.wait(_provider(request).finish(code, *_proofs(request, state)))
    link = request.raw.cookies.get(LINK_COOKIE, "")
    link = link if digest(link) == flow.link else ""
    request.cookie = request.app.sign_in.with_identity(
        identity.subject, identity.name, identity.email, link, request.cookie
    )
    request.app.rechecks.note_sign_in(identity.subject, identity.refresh_token)
    return request.redirect(local_path(flow.destination))
