"""Finding out how a hosted MCP server signs people in, and registering with it.

The server names every URL here, so each must be public and https, unless the toolkit lists it as private.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

import httpx2
import msgspec
from mcp.client.auth import utils as sdk
from mcp.shared.auth import (
    OAuthClientInformationFull,
    OAuthClientMetadata,
    OAuthMetadata,
    ProtectedResourceMetadata,
)
from mcp.shared.auth_utils import check_resource_allowed, resource_url_from_server_url
from pydantic import BaseModel, ValidationError

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.auth_schemes import CALLBACK_PATH, CLIENT_DOCUMENT_PATH, client_metadata
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import Reply, Request
from toolcrib.core.media import JSON
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.grants import GRANT_SECONDS, fields_in
from toolcrib.net.client import HttpClient

M = TypeVar("M", bound=BaseModel)

MAX_METADATA_BYTES = 1 << 18
_PING = b'{"jsonrpc":"2.0","id":0,"method":"ping"}'
_CLIENT_AUTH = {"none": None, "client_secret_post": "body", "client_secret_basic": "basic"}


class NoOAuthError(UsageError):
    """The server publishes no OAuth metadata, so it wants another kind of credential."""


class _Discovery:
    def __init__(self, http: HttpClient, toolkit: Toolkit) -> None:
        self._http, self._toolkit = http, toolkit
        self.url = (toolkit.mcp and toolkit.mcp.url) or ""
        self._deadline = time.monotonic() + 2 * GRANT_SECONDS

    def checked(self, url: object) -> str:
        try:
            origin = origin_of(str(url))
        except ValueError as error:
            raise UsageError(
                f"The MCP server names a sign-in address that cannot be used: {error}."
            ) from None
        if not origin.startswith("https:") and origin not in self._toolkit.origins:
            raise UsageError(
                f"The MCP server sends its sign-in to {origin}, which is not https. "
                "If you trust that address, add it to the toolkit's `origins`."
            )
        return str(url)

    async def send(self, request: Request) -> Reply:
        origin = origin_of(self.checked(request.url))
        rule = AddressRule((origin,), self._toolkit.private_origins)
        try:
            return await self._http.send(request, rule, deadline=self._deadline, max_bytes=MAX_METADATA_BYTES)
        except CallError as error:
            advice = " For an MCP server's sign-in, list it under `origins`, with `allow_private`."
            is_refused = error.code == "address_refused"
            raise UsageError(
                f"The MCP server's sign-in cannot be reached. {error}{advice * is_refused}"
            ) from None

    async def first(self, urls: Iterable[str], model: type[M]) -> M | None:
        for url in urls:
            if (reply := await self.send(Request("GET", url, {"Accept": JSON}))).ok:
                with suppress(ValidationError):
                    return model.model_validate_json(reply.body)
        return None

    async def metadata(self) -> tuple[OAuthMetadata, str, str | None]:
        """The authorization server's metadata, the resource to name, and the scopes to ask for."""
        headers = {"Content-Type": JSON, "Accept": f"{JSON}, text/event-stream"}
        refusal = await self.send(Request("POST", self.url, headers, _PING))
        challenge = httpx2.Response(401, headers={"www-authenticate": _challenge(refusal)})
        named = sdk.extract_resource_metadata_from_www_auth(challenge)
        protected = await self.first(
            sdk.build_protected_resource_metadata_discovery_urls(named, self.url), ProtectedResourceMetadata
        )
        resource = resource_url_from_server_url(self.url)
        if protected and not check_resource_allowed(resource, str(protected.resource)):
            raise UsageError(
                f"The MCP server's metadata is for another server, {str(protected.resource)[:200]}."
            )
        issuer = str(protected.authorization_servers[0]) if protected else None
        server = await self.first(
            sdk.build_oauth_authorization_server_metadata_discovery_urls(issuer, self.url), OAuthMetadata
        )
        if server is None:
            raise NoOAuthError(
                "The MCP server does not say how to sign in with OAuth. Give it a key or a token."
            )
        if issuer and not sdk.issuers_match(str(server.issuer), issuer):
            raise UsageError(
                f"The MCP server signs in at {issuer[:200]}, but that provider's metadata gives a different "
                "issuer."
            )
        if "S256" not in (server.code_challenge_methods_supported or ["S256"]):
            raise UsageError("The MCP server's sign-in does not support PKCE, which MCP requires.")
        scope = sdk.get_client_metadata_scopes(
            sdk.extract_scope_from_www_auth(challenge), protected, server, ["refresh_token"]
        )
        return server, str(protected.resource) if protected else resource, scope

    async def client(self, server: OAuthMetadata, redirect_uri: str, scope: str | None) -> Json:
        """Registering comes first, since a provider may be unable to reach a document on our server."""
        document = redirect_uri.removesuffix(CALLBACK_PATH) + CLIENT_DOCUMENT_PATH
        if not server.registration_endpoint:
            if redirect_uri.endswith(CALLBACK_PATH) and sdk.should_use_client_metadata_url(server, document):
                return {"client_id": document}
            raise UsageError(
                "The MCP server does not support dynamic client registration. Register an OAuth app with "
                "its provider, store it as a secret of the type oauth-app, and name that secret under the "
                "toolkit's `oauth`."
            )
        offered = server.token_endpoint_auth_methods_supported or ["client_secret_basic"]
        method = next((each for each in _CLIENT_AUTH if each in offered), "none")
        wanted = OAuthClientMetadata.model_validate(
            client_metadata(redirect_uri) | {"scope": scope or None, "token_endpoint_auth_method": method}
        )
        body = msgspec.json.encode(wanted.model_dump(mode="json", exclude_none=True))
        reply = await self.send(
            Request("POST", str(server.registration_endpoint), {"Content-Type": JSON}, body)
        )
        try:
            client = OAuthClientInformationFull.model_validate_json(reply.body if reply.ok else b"")
        except ValidationError:
            fields = fields_in(reply)
            said = str(fields.get("error_description") or fields.get("error") or "no client")[:200]
            raise UsageError(
                f"The MCP server's provider refused to register Toolcrib as a client ({reply.status}: {said!r})."
            ) from None
        how = _CLIENT_AUTH.get(client.token_endpoint_auth_method or method)
        return {
            "client_id": client.client_id,
            "client_secret": client.client_secret or "",
            "client_auth": how,
        }


def _challenge(reply: Reply) -> str:
    return reply.headers.get("www-authenticate", "").encode("ascii", "ignore").decode()


async def offers_oauth(http: HttpClient, toolkit: Toolkit) -> bool:
    """Raises UsageError where it does, in a way that cannot be followed."""
    try:
        await _Discovery(http, toolkit).metadata()
    except NoOAuthError:
        return False
    return True


async def discovered_application(
    http: HttpClient, toolkit: Toolkit, redirect_uri: str, *, has_client: bool
) -> Json:
    """The fields of an OAuth application. Without a client of the toolkit's own, one is registered for this flow."""
    discovery = _Discovery(http, toolkit)
    server, resource, scope = await discovery.metadata()
    urls = {
        "authorize_url": server.authorization_endpoint,
        "token_url": server.token_endpoint,
        "revoke_url": server.revocation_endpoint,
    }
    fields: Json = {name: discovery.checked(url) for name, url in urls.items() if url}
    fields |= {
        name: {"resource": resource} for name in ("parameters", "token_parameters", "refresh_parameters")
    }
    fields |= {
        "scopes": (scope or "").split(),
        "issuer": str(server.issuer),
        "names_issuer": bool(server.authorization_response_iss_parameter_supported),
    }
    if has_client:
        return fields
    if not redirect_uri:
        raise UsageError("An MCP server signs people in through a browser, and has no device flow.")
    scope = " ".join(toolkit.oauth_options.get("scopes", ())) or scope
    return fields | await discovery.client(server, redirect_uri, scope)
