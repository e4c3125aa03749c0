"""MCP clients: those that register themselves, and those whose id is the URL of a document about them."""

import asyncio
import time
from typing import Any
from urllib.parse import urlsplit

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl, ValidationError

from toolcrib.app.app import App
from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.errors import CallError
from toolcrib.core.http import Request
from toolcrib.core.inputs import digest

UNUSED_SECONDS = 7 * 86400  # anyone may register, so a client that nobody consents to is soon forgotten
USED_SECONDS = 400 * 86400
DOCUMENT_SECONDS = 600
MAX_DOCUMENT_BYTES = 16 * 1024
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_CLIENT = "mcp-client"
_RUN_IN_PLACE = ("javascript", "data", "vbscript", "file", "blob", "about", "ftp", "ws", "wss")


def _portless(url: AnyUrl) -> tuple[Any, ...]:
    return url.scheme, url.host, url.path, url.query, url.fragment, url.username, url.password


class Client(OAuthClientInformationFull):
    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A program on the person's own machine listens on whatever port is free (RFC 8252)."""
        is_local = redirect_uri and redirect_uri.scheme == "http" and redirect_uri.host in LOOPBACK
        if redirect_uri and is_local and _portless(redirect_uri) in map(_portless, self.redirect_uris or ()):
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """The agent decides what a token can do, so scopes mean nothing here."""
        return None


def is_safe_redirect(url: AnyUrl) -> bool:
    is_exposed = url.scheme == "http" and url.host not in LOOPBACK
    return not (is_exposed or url.scheme in _RUN_IN_PLACE or url.fragment is not None or url.username)


def described_client(url: str, document: bytes) -> Client | None:
    """The client of a client ID metadata document, if the document is sound and names that very URL."""
    try:
        client = Client.model_validate_json(document)
    except ValidationError:
        return None
    redirects = [address for address in client.redirect_uris or () if is_safe_redirect(address)]
    if client.client_id != url or client.client_secret or not redirects:
        return None
    name = f"{client.client_name or 'An MCP client'} ({urlsplit(url).hostname})"
    changes = {"token_endpoint_auth_method": "none", "redirect_uris": redirects, "client_name": name}
    return client.model_copy(update=changes)


class Clients:
    def __init__(self, app: App) -> None:
        self._state, self._http = app.door_state, app.http

    def register(self, client: OAuthClientInformationFull) -> None:
        """Gives the client its secret, which is derived and so is stored nowhere."""
        if not all(map(is_safe_redirect, client.redirect_uris or ())):
            rule = (
                "A redirect URI must use https, http on a loopback address, or an application's own scheme."
            )
            raise RegistrationError("invalid_redirect_uri", rule)
        stored = client.model_dump_json(exclude={"client_secret"}).encode()
        self._state.put(_CLIENT, digest(client.client_id), stored, UNUSED_SECONDS)
        client.client_secret = self._secret(client)

    def keep(self, client_id: str) -> None:
        if not client_id.startswith("https:") and (stored := self._state.get(_CLIENT, digest(client_id))):
            self._state.put(_CLIENT, digest(client_id), stored, USED_SECONDS)

    async def get(self, client_id: str) -> Client | None:
        known = await asyncio.to_thread(self._stored, client_id)
        return known or (await self._fetch(client_id) if client_id.startswith("https://") else None)

    def _secret(self, client: OAuthClientInformationFull) -> str | None:
        if client.token_endpoint_auth_method == "none":
            return None
        return self._state.sign(client.client_id, "mcp client")

    def _stored(self, client_id: str) -> Client | None:
        if (stored := self._state.get(_CLIENT, digest(client_id))) is None:
            return None
        client = Client.model_validate_json(stored)
        client.client_secret = self._secret(client)
        return client

    async def _fetch(self, url: str) -> Client | None:
        """A stranger names the URL, so it reaches public addresses only."""
        try:
            reply = await self._http.send(
                Request("GET", url, {"Accept": "application/json"}),
                AddressRule((origin_of(url),)),
                deadline=time.monotonic() + 5,
                max_bytes=MAX_DOCUMENT_BYTES,
            )
        except (CallError, ValueError):
            return None
        is_itself = reply.ok and reply.url in ("", url)  # a redirect could borrow another site's name
        if client := described_client(url, reply.body) if is_itself else None:
            stored = client.model_dump_json().encode()
            await asyncio.to_thread(self._state.put, _CLIENT, digest(url), stored, DOCUMENT_SECONDS)
        return client
