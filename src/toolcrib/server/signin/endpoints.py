"""The OAuth endpoints that MCP clients speak to. The protocol's checks are the MCP SDK's."""

import asyncio
from collections.abc import Awaitable, Callable
from secrets import token_urlsafe
from urllib.parse import quote

from fastapi import FastAPI
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.settings import ClientRegistrationOptions
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from toolcrib.server.portal.request import PageRequest, Site
from toolcrib.server.portal.routing import SMALL_BODY_BYTES, bounded
from toolcrib.server.signin.bearer import METADATA_PATH
from toolcrib.server.signin.provider import Provider

BROWSER_COOKIE = "toolcrib-browser"  # it outlasts signing in, which replaces the portal's own cookie
REGISTRATIONS = 300  # from one address in a quarter of an hour
_CLIENT_AUTH = ["none", "client_secret_post", "client_secret_basic"]
# These endpoints read no cookie, so any origin may call them.
_OPEN = {"access-control-allow-origin": "*", "access-control-allow-headers": "*, authorization"}

_Endpoint = Callable[[Site, Request, str], Awaitable[Response]]


async def _resource_metadata(_: Site, request: Request, base_url: str) -> Response:
    """The same for every agent, known or not, so that it names none to a stranger."""
    resource = f"{base_url}/mcp/{quote(request.path_params.get('agent', ''), safe='/@+')}".rstrip("/")
    return JSONResponse(
        {"resource": resource, "authorization_servers": [base_url], "bearer_methods_supported": ["header"]}
    )


async def _server_metadata(_: Site, __: Request, base_url: str) -> Response:
    return JSONResponse(
        {
            "issuer": base_url,
            "authorization_endpoint": f"{base_url}/oauth/authorize",
            "token_endpoint": f"{base_url}/oauth/token",
            "registration_endpoint": f"{base_url}/oauth/register",
            "revocation_endpoint": f"{base_url}/oauth/revoke",
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": _CLIENT_AUTH,
            "revocation_endpoint_auth_methods_supported": _CLIENT_AUTH,
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    )


async def _register(site: Site, request: Request, base_url: str) -> Response:
    limits = {f"register {request.client.host if request.client else ''}": REGISTRATIONS}
    if not await asyncio.to_thread(site.app.sign_in.attempt, limits):
        return JSONResponse({"error": "temporarily_unavailable"}, 429, {"retry-after": "900"})
    options = ClientRegistrationOptions(enabled=True)
    return await RegistrationHandler(Provider(site.app, base_url), options).handle(request)


async def _token(site: Site, request: Request, base_url: str) -> Response:
    form = await request.form()
    provider = Provider(
        site.app, base_url, resource=str(form.get("resource", "")), scope=str(form.get("scope", ""))
    )
    response: Response = await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)
    return response


async def _revoke(site: Site, request: Request, base_url: str) -> Response:
    provider = Provider(site.app, base_url)
    return await RevocationHandler(provider, ClientAuthenticator(provider)).handle(request)


async def _authorize(site: Site, raw: Request) -> Response:
    request, browser = PageRequest(site, raw), raw.cookies.get(BROWSER_COOKIE) or token_urlsafe(32)
    response = await AuthorizationHandler(Provider(site.app, request.base_url, browser=browser)).handle(raw)
    location = response.headers.get("location")
    if location is None:  # the client or its address is unknown, so nobody is sent there
        message = (
            "The client is not registered here, or asked for a redirect URI that it did not register. "
            "Remove the server from your MCP client and add it again."
        )
        response = await asyncio.to_thread(
            request.page, "error.html", status=400, title="This sign-in was refused", message=message
        )
    elif not location.startswith(f"{request.base_url}/consent/"):
        response.headers["location"] = construct_redirect_uri(location, iss=request.base_url)
    request.set_cookie(response, BROWSER_COOKIE, browser, 3600)
    return request.finished(response)


def mount(server: FastAPI, site: Site) -> None:
    def add(path: str, method: str, answer: _Endpoint) -> None:
        async def serve(request: Request) -> Response:
            if request.method == "OPTIONS":
                return Response(status_code=204, headers=_OPEN)
            whole = await bounded(request, SMALL_BODY_BYTES)
            response = await answer(site, whole, site.options.base_url(request))
            response.headers.update(_OPEN)
            return response

        server.add_route(path, serve, [method, "OPTIONS"])

    async def authorize(request: Request) -> Response:
        return await _authorize(site, request)

    add(f"{METADATA_PATH}/mcp", "GET", _resource_metadata)
    add(f"{METADATA_PATH}/mcp/{{agent:path}}", "GET", _resource_metadata)
    add("/.well-known/oauth-authorization-server", "GET", _server_metadata)
    add("/oauth/register", "POST", _register)
    add("/oauth/token", "POST", _token)
    add("/oauth/revoke", "POST", _revoke)
    server.add_route("/oauth/authorize", authorize)
