"""Company sign-in: an OpenID Connect provider in place of passwords."""

from secrets import token_urlsafe
from urllib.parse import quote

import msgspec
from msgspec import Struct
from starlette.responses import Response

from toolcrib.core.agent import matches
from toolcrib.core.errors import ForbiddenError, NotFoundError, UsageError
from toolcrib.core.records import Person, Role
from toolcrib.core.settings import Settings
from toolcrib.credentials.kinds import Basic, OAuthClient
from toolcrib.credentials.secrets import named
from toolcrib.people.members import NAME
from toolcrib.people.sign_ins import digest
from toolcrib.server.portal.pages.sign_in import SPENT_LINK, admitted
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page, view
from toolcrib.server.signin.openid import Identity, OpenId

FLOW_SECONDS = 900
LINK_COOKIE = "toolcrib-link"
_FLOW = "company-sign-in"


class _Flow(Struct):
    browser: str
    destination: str
    link: str  # the hash of the one-time link that it began at, if any


def _provider(request: PageRequest) -> OpenId:
    settings, stored = request.catalog.settings, request.services.keeper.secrets
    if not settings.sign_in_issuer:
        raise NotFoundError("This server uses passwords. For company sign-in, set sign_in_issuer.")
    found = [
        secret for secret in stored.find(named(None, settings.sign_in_secret)) if secret.status == "ACTIVE"
    ]
    match stored.open(found[0]) if found else None:
        case Basic(username=id, password=secret) | OAuthClient(client_id=id, client_secret=secret):
            return OpenId(
                request.services.http,
                settings.sign_in_issuer,
                id,
                secret,
                f"{request.base_url}/sign-in/callback",
            )
    command = f"toolcrib secret set {settings.sign_in_secret} --type basic --username CLIENT_ID"
    raise UsageError(
        f"Company sign-in lacks its client secret, or that has expired. An operator sets it: {command}"
    )


def _proofs(request: PageRequest, state: str) -> tuple[str, str]:
    """The nonce and the PKCE verifier. They are derived, and so are stored nowhere."""
    sign = request.services.vault.sign
    return sign(state.encode(), "sign-in nonce"), sign(state.encode(), "sign-in verifier")


def _first_role(name: str, settings: Settings) -> Role | None:
    lists: dict[Role, tuple[str, ...]] = {
        "admin": settings.sign_in_admins,
        "approver": settings.sign_in_approvers,
        "member": settings.sign_in_members,
    }
    return next((role for role, patterns in lists.items() if matches(patterns, name)), None)


def _person(request: PageRequest, identity: Identity, link: str) -> Person:
    """A name can change hands at the provider, so it never opens an account that is here already. A link does."""
    people, name = request.site.people, identity.name.lower()
    known = people.with_subject(identity.subject)
    if link and (holder := request.site.sign_ins.invited(link)):
        if known and holder.name not in (None, known.name):
            raise ForbiddenError(
                f"You are a member already, as {known.name}. This link is for {holder.name}."
            )
        if holder.name or known or NAME.fullmatch(name):
            joined = request.site.sign_ins.accept(
                link, known.name if known else name, subject=identity.subject
            )
            if joined:
                return joined
    elif link:
        raise NotFoundError(SPENT_LINK)
    if known and known.enabled:
        return known
    if known:
        raise ForbiddenError("Your account here is disabled. Ask an admin.")
    if not NAME.fullmatch(name):
        raise ForbiddenError(
            "Your provider gave no user name or verified address that can be used. Ask for an invitation."
        )
    if people.find(name):
        raise ForbiddenError(
            f"There is a member called {name} already. If that is you, ask an admin for a sign-in link."
        )
    if (role := _first_role(name, request.catalog.settings)) is None:
        raise ForbiddenError(f"{name} is not a member here. Ask an admin for an invitation.")
    with request.services.database.transaction():
        return people.change(people.add(name, role).name, subject=identity.subject)


@form_page("/sign-in/company", "anyone")
def start(request: PageRequest) -> Response:
    """Posted from a one-time link's page, it joins that link's member to whoever signs in."""
    state, link = token_urlsafe(32), request.form()["link"]
    url = request.wait(_provider(request).start(state, *_proofs(request, state)))
    flow = _Flow(digest(request.cookie), request.query("next", "/"), digest(link))
    request.services.tickets.put(_FLOW, digest(state), msgspec.json.encode(flow), FLOW_SECONDS)
    response = request.redirect(url)
    if link:  # the store holds only hashes of links
        request.set_cookie(response, LINK_COOKIE, quote(link[:100]), FLOW_SECONDS)
    return response


@view("/sign-in/callback", "anyone")
def finish(request: PageRequest) -> Response:
    state = request.query("state")
    stored = request.services.tickets.take(_FLOW, digest(state))
    flow = msgspec.json.decode(stored, type=_Flow) if stored else None
    if flow is None or flow.browser != digest(request.cookie):
        raise ForbiddenError("This sign-in has expired, or began in another browser. Sign in again.")
    if not (code := request.raw.query_params.get("code")):
        raise ForbiddenError(
            f"Your provider declined the sign-in ({request.query('error')[:100] or 'no code'})."
        )
    identity = request.wait(_provider(request).finish(code, *_proofs(request, state)))
    link = request.raw.cookies.get(LINK_COOKIE, "")
    return admitted(
        request, _person(request, identity, link if digest(link) == flow.link else ""), flow.destination
    )
