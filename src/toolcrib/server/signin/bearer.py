"""The resource server's side: telling a client where to sign in, and checking the token that it brings."""

import asyncio
import time
from urllib.parse import quote, urlsplit
from weakref import WeakKeyDictionary

from toolcrib.core.caller import Caller
from toolcrib.core.records import Consent
from toolcrib.people.consents import Consents
from toolcrib.runtime import Runtime

METADATA_PATH = "/.well-known/oauth-protected-resource"
CACHE_SECONDS = 1.0  # so that a call reads no database, and a revocation still reaches every server soon

_known: WeakKeyDictionary[Runtime, tuple[float, dict[str, Consent]]] = WeakKeyDictionary()


def challenge(resource_url: str) -> str:
    """The `WWW-Authenticate` header of a 401."""
    url = urlsplit(resource_url)
    path = quote(url.path, safe="/@+", errors="replace")
    return f'Bearer resource_metadata="{url.scheme}://{url.netloc}{METADATA_PATH}{path}"'


def forget(runtime: Runtime) -> None:
    """Lets this process see its own revocation at once."""
    _known.pop(runtime, None)


async def verify(runtime: Runtime, token: str, resource_url: str) -> Caller | None:
    until, known = _known.get(runtime, (0.0, {}))
    if time.monotonic() >= until:
        _, known = _known[runtime] = (time.monotonic() + CACHE_SECONDS, {})
    consent = known.get(token) or await asyncio.to_thread(
        Consents(runtime.services.database).by_access, token
    )
    if consent is None or consent.resource != resource_url:
        return None
    known[token] = consent
    agent = runtime.catalog.agents.get(consent.agent)
    if agent is None or not agent.admits(consent.person):
        return None
    return Caller(agent=agent.id, user_id=consent.person, key_id=consent.id)
