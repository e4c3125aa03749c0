"""The one way out: every outbound request is sent here, within its reach and its deadline."""

import asyncio
import random
import re
import time
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.addresses import AddressRule, address_kind, host_of, split_origin
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, ClientCertificate, Listener, Reply, Request, Sign
from toolcrib.core.masking import Masker
from toolcrib.core.settings import Settings
from toolcrib.net.deadlines import Deadlines
from toolcrib.net.faults import MAY_HAVE_ACTED, Fault, refusal
from toolcrib.net.proxies import proxy_for
from toolcrib.net.redirects import MAX_REDIRECTS, REDIRECTS, follow
from toolcrib.net.spooled import Spooled

if TYPE_CHECKING:
    from toolcrib.net.pool import Pool

PASSING_STATUSES = frozenset({408, 429, 502, 503, 504})
FIRST_BACKOFF_SECONDS = 0.2
MAX_STALE_CONNECTIONS = 3

_ENCODED = re.compile(r"[!-~]*")


class HttpClient:
    def __init__(self, settings: Callable[[], Settings], root: Path | None = None) -> None:
        """It asks for the settings at each request, so that a change needs no restart."""
        self.settings, self.root = settings, root
        self._certificate: ClientCertificate | None = None
        # A pool is made for one proxy and one CA bundle. One for earlier settings finishes what it carries.
        self._pools: dict[tuple[asyncio.AbstractEventLoop, bool, bool, str | None, str | None], Pool] = {}
        self._deadlines: dict[asyncio.AbstractEventLoop, Deadlines] = {}

    def presenting(self, certificate: ClientCertificate | None) -> "HttpClient":
        """The same client with a certificate, which it does not present after a redirect to another origin."""
        if certificate is None:
            return self
        other = copy(self)
        other._certificate = certificate
        return other

    async def send(
        self,
        request: Request,
        reach: AddressRule,
        *,
        deadline: float,
        repeatable: bool | None = None,
        masker: Masker | None = None,
        max_bytes: int | None = None,
        listener: Listener | None = None,
        sign: Sign | None = None,
        follows_redirects: bool = True,
    ) -> Reply:
        """The reply, whatever its status, after redirects and retries. `deadline` is on `time.monotonic()`.

        `masker` holds the call's credentials, to keep them out of an address that a redirect names.
        Each attempt is signed anew, since an API may take a signature only once.
        """
        if repeatable is None:
            repeatable = request.method in SAFE_METHODS
        limit = max_bytes or self.settings().max_reply_bytes
        origin, target = _split(request.url)
        rule = reach.allows(origin)
        if rule is None:
            raise _out_of_reach(origin, reach)
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            raise CallError(f"The call timed out before the request to {origin} was sent.", "timeout")

        answered, loop, certificate = False, asyncio.get_running_loop(), self._certificate
        if (deadlines := self._deadlines.get(loop)) is None:
            deadlines = self._deadlines[loop] = Deadlines(loop)
        try:
            with deadlines.at(deadline):
                for _ in range(MAX_REDIRECTS + 1):
                    pool = self._pool(loop, origin, rule == "private", repeatable)
                    reply = await self._attempts(
                        pool,
                        request,
                        origin,
                        target,
                        repeatable,
                        deadline,
                        limit,
                        listener,
                        sign,
                        certificate,
                    )
                    if reply.status not in REDIRECTS or not follows_redirects:
                        break
                    answered = True
                    following = follow(request, origin, reply, masker)
                    if following is None:
                        break
                    request, left = following, origin
                    origin, target = split_origin(request.url)
                    if origin != left:
                        sign = certificate = None
                    # Downloads lead from an API to a public file host. Allowed domains are a closed list.
                    rule = reach.allows(origin)
                    if rule is None and reach.domains:
                        raise _out_of_reach(origin, reach)
                else:
                    raise CallError(f"{origin} redirected more than {MAX_REDIRECTS} times.", "unreachable")
        except TimeoutError:
            failure = CallError(
                f"{origin} did not send a complete reply within {seconds:.3g} seconds.", "timeout"
            )
            sent = True
        except Fault as fault:
            failure, sent = CallError(f"{origin} {fault}.", "unreachable"), fault.sent
        except CallError as error:
            failure, sent = error, error.code == "reply_too_large"
        else:
            return await reply.loaded(deadline, repeatable=repeatable) if type(reply) is Spooled else reply
        if not repeatable and (sent or answered):
            failure = CallError(f"{failure}{MAY_HAVE_ACTED}", failure.code)
        raise failure

    async def _attempts(
        self,
        pool: "Pool",
        request: Request,
        origin: str,
        target: str,
        repeatable: bool,
        deadline: float,
        limit: int,
        listener: Listener | None,
        sign: Sign | None,
        certificate: ClientCertificate | None,
    ) -> Reply:
        retries, stale, signed = 0, 0, request
        while True:
            if sign:
                signed = await heavy_if(is_large(request.body or b""), sign, request)
                if (address := _split(signed.url))[0] != origin:
                    raise CallError(
                        "A credential cannot send a request to another origin.", "address_refused"
                    )
                target = address[1]
            try:
                reply = await pool.exchange(signed, origin, target, limit, listener, certificate)
            except Fault as fault:
                if not fault.passing or (fault.sent and not repeatable):
                    raise
                if fault.stale and stale < MAX_STALE_CONNECTIONS:
                    stale += 1
                    continue
                if not await self._pause(retries, None, deadline):
                    raise
            else:
                if not (repeatable and reply.status in PASSING_STATUSES):
                    return reply
                if not await self._pause(retries, reply.headers.get("retry-after"), deadline):
                    return reply
            retries += 1

    async def _pause(self, retries: int, retry_after: str | None, deadline: float) -> bool:
        """Wait for the next attempt, or say at once that there will be none."""
        backoff = FIRST_BACKOFF_SECONDS * 2**retries * random.uniform(0.5, 1)
        seconds = max(backoff, _seconds_until(retry_after))
        if retries >= self.settings().retries or time.monotonic() + seconds + backoff >= deadline:
            return False
        await asyncio.sleep(seconds)
        return True

    def _pool(self, loop: asyncio.AbstractEventLoop, origin: str, private: bool, repeatable: bool) -> "Pool":
        kind = address_kind(host_of(origin))
        if kind == "closed" or (kind == "private" and not private):
            raise refusal(origin, kind)
        settings = self.settings()
        proxy = proxy_for(settings, origin) if settings.outbound_proxy else None
        key = (loop, private, repeatable, proxy, settings.ca_bundle)
        pool = self._pools.get(key)
        if pool is None:
            from toolcrib.net.pool import Pool  # listing tools needs none of it

            pool = self._pools[key] = Pool(proxy, self.ca_bundle, private=private, repeatable=repeatable)
        return pool

    @property
    def ca_bundle(self) -> str | None:
        if not (named := self.settings().ca_bundle):
            return None
        in_workspace = (self.root or Path()) / Path(named).expanduser()
        # Release 1.0.0 read it from the current folder.
        return named if Path(named).exists() and not in_workspace.exists() else str(in_workspace)

    async def close(self) -> None:
        pools, self._pools = self._pools, {}
        for (loop, *_), pool in pools.items():
            if loop is asyncio.get_running_loop() or loop.is_closed():
                await pool.close()
            else:
                asyncio.run_coroutine_threadsafe(pool.close(), loop)


def _split(url: str) -> tuple[str, str]:
    try:
        origin, target = split_origin(url)
    except ValueError as error:
        raise CallError(f"The request's address cannot be used: {error}.", "address_refused") from None
    if url.find("@", 0, len(url) - len(target)) >= 0:
        message = f"The URL of {origin} contains a user name. Store the login in a secret of the type basic."
        raise CallError(message, "address_refused")
    if not _ENCODED.fullmatch(target):
        message = f"The path or query for {origin} contains a space or another character that is not encoded."
        raise CallError(message, "address_refused")
    return origin, target


def _out_of_reach(origin: str, reach: AddressRule) -> CallError:
    if reach.origins:
        message = f"{origin} is not one of the toolkit's origins ({', '.join(reach.origins)})."
    else:
        message = f"{origin} is not in allowed_domains ({', '.join(reach.domains) or 'which is empty'})."
    return CallError(message, "address_refused")


def _seconds_until(retry_after: str | None) -> float:
    if not retry_after:
        return 0
    from email.utils import parsedate_to_datetime

    try:
        if retry_after[0].isdigit():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
