"""One call's access to its toolkit: the credential, the toolkit's headers, where they may go and what to mask."""

import os
import re
from collections.abc import Iterable
from typing import Any

import msgspec

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError
from toolcrib.core.header_references import REFERENCE
from toolcrib.core.http import Listener, Reply, Request, merge_headers
from toolcrib.core.masking import Masker
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.credential import Credential, prefixed, with_bare_tokens
from toolcrib.credentials.resolver import CredentialResolver

_IDENTIFYING = ("authorization", "cookie")


class Access:
    """Made by `open`. `masker` grows as tokens are renewed and secrets are read, so read it last."""

    __slots__ = ("_addresses", "_call", "_credential", "_plain", "_resolver", "_toolkit", "masker")

    def __init__(
        self, resolver: CredentialResolver, toolkit: Toolkit, call: Call, credential: Credential
    ) -> None:
        self._resolver, self._toolkit, self._call = resolver, toolkit, call
        self.masker = credential.masker
        self._addresses = AddressRule(toolkit.origins, toolkit.private_origins)
        if credential.base_url:
            origin = origin_of(credential.base_url)
            if call.principal.agent and origin not in toolkit.origins:
                raise CallError("An agent's call stays within its toolkit's origins.", "forbidden")
            self._addresses = AddressRule((origin,), (origin,) if origin in toolkit.private_origins else ())
        self._adopt(credential)

    @classmethod
    async def open(cls, resolver: CredentialResolver, toolkit: Toolkit, call: Call) -> "Access":
        """Raises CallError where a credential is missing, so that nothing is sent without it."""
        return cls(resolver, toolkit, call, await resolver.credential(toolkit, call))

    @property
    def account_id(self) -> str | None:
        return self._credential.account_id

    def shown(self, request: Request) -> Request:
        """The request as a dry run, a recording or the log may show it."""
        return self._credential.shown(self._addressed(request))

    async def send(
        self,
        request: Request,
        *,
        deadline: float,
        repeatable: bool | None = None,
        listener: Listener | None = None,
    ) -> Reply:
        """The reply is not yet masked. After a 401, a token is renewed and tried once."""
        request = self._addressed(request)
        for renewed in (False, True):
            reply = await self._resolver.http.send(
                self._credential.apply(request),
                self._addresses,
                deadline=deadline,
                repeatable=repeatable,
                masker=self.masker,
                listener=listener,
            )
            if reply.status != 401 or renewed or self._credential.token is None:
                break
            # Behind a redirect, the first request may have been carried out.
            if reply.url != self._credential.apply(request).url and request.method not in ("GET", "HEAD"):
                break
            self._adopt(await self._resolver.credential(self._toolkit, self._call, rejected=self._credential))
        return reply

    async def secrets(self, names: Iterable[str]) -> dict[str, Any]:
        """`ctx.secrets`: a key or token as text, and pairs or a basic login as a dict."""
        found: dict[str, Any] = {}
        for name in names:
            credential = await self._resolver.declared(self._toolkit, name, self._call)
            self.masker = self.masker.joined(credential.masker)
            is_pairs = credential.source is not None and credential.source.kind == "key-value"
            single = None if is_pairs else credential.pairs.get("value")
            found[name] = dict(credential.pairs) if single is None else single
        return found

    def filled(self, templates: dict[str, str]) -> dict[str, str]:
        """The environment of a command. What it refers to is masked from here on."""

        def look_up(reference: re.Match[str]) -> str:
            value = self._referenced(self._credential, reference[2], bool(reference[1]))
            self.masker = self.masker.joined(Masker(with_bare_tokens([value])))
            return value

        return {name: REFERENCE.sub(look_up, template) for name, template in templates.items()}

    def _addressed(self, request: Request) -> Request:
        url = request.url
        if custom := self._credential.base_url:
            base = (self._toolkit.base_url or "").rstrip("/")
            if not base or not url.startswith(base) or url[len(base) : len(base) + 1] not in "/?":
                raise CallError(
                    "This tool does not use its toolkit's base URL, so it takes no other.", "credential"
                )
            url = custom + url[len(base) :]
        elif not self._plain:
            return request
        return Request(request.method, url, merge_headers(request.headers, self._plain), request.body)

    def _adopt(self, credential: Credential) -> None:
        self._credential = credential
        if credential.masker is not self.masker:
            self.masker = self.masker.joined(credential.masker)
        self._plain: dict[str, str] = {}
        if self._toolkit.headers:
            self._fill_headers(credential)

    def _fill_headers(self, credential: Credential) -> None:
        """Those with a reference become part of the credential."""
        filled: dict[str, str] = {}
        values: list[str] = []
        brought = self._call.brought is not None

        def look_up(reference: re.Match[str]) -> str:
            value = self._referenced(credential, reference[2], bool(reference[1]))
            if not reference[1]:
                values.append(value)
            return value

        for name, template in self._toolkit.headers.items():
            if "${" not in template:
                self._plain[name] = template
                continue
            if "${secret." in template:
                skipped = brought and not credential.pairs
            else:
                # Whoever has a credential of their own is not also sent as the organization.
                own = brought or credential.account_id is not None
                taken = name.lower() in map(str.lower, credential.headers)
                skipped = bool(credential.base_url) or taken or (own and name.lower() in _IDENTIFYING)
            if not skipped:
                prefix, mark, rest = template.partition("${")
                filled[name] = prefixed(prefix, REFERENCE.sub(look_up, mark + rest))
        if filled:
            headers = merge_headers(credential.headers, filled)
            self._credential = msgspec.structs.replace(credential, headers=headers)
        if values:
            self.masker = self.masker.joined(Masker(with_bare_tokens(values)))

    def _referenced(self, credential: Credential, name: str, in_secret: bool) -> str:
        slug = self._toolkit.slug
        if in_secret:
            if name not in credential.pairs:
                remedy = credential.source.remedy if credential.source else "name one under `secret:`"
                message = (
                    f"The toolkit {slug} needs the key {name}, which its secret lacks. Mend it: {remedy}"
                )
                raise CallError(message, "credential")
            return credential.pairs[name]
        if self._toolkit.in_portal:
            raise CallError(
                f"The toolkit {slug} is from the portal, so it cannot read ${{{name}}}.", "credential"
            )
        if not (value := os.environ.get(name, "").strip()):
            raise CallError(
                f"The toolkit {slug} needs the environment variable {name}, which is not set.", "credential"
            )
        return value
