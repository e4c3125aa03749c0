"""One call's access to its toolkit: the credential, the toolkit's headers, where they may go and what to mask."""

import os
import re
from collections.abc import Iterable
from operator import is_
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import msgspec

from toolcrib.core.account_values import account_reach, all_values
from toolcrib.core.addresses import AddressRule, origin_of, split_origin
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError
from toolcrib.core.header_references import REFERENCE, outside_reference
from toolcrib.core.http import ClientCertificate, Listener, Reply, Request, merge_headers
from toolcrib.core.masking import Masker
from toolcrib.core.remedies import replacing
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import VariableError, filled_url, with_values
from toolcrib.credentials.credential import Credential, prefixed, with_bare_tokens
from toolcrib.credentials.grants import fields_in
from toolcrib.shaping.failures import failure_in

if TYPE_CHECKING:
    from toolcrib.credentials.resolver import CredentialResolver

_IDENTIFYING = ("authorization", "cookie")
_LONGEST_REFUSAL = 4096  # bytes
_NO_VALUES: dict[str, str] = {}


def _says(reply: Reply, condition: str) -> bool:
    """Some APIs refuse a token with a 200, or a 403."""
    if len(reply.body) > _LONGEST_REFUSAL:
        return False
    failure = failure_in(fields_in(reply), reply.status, condition, None)
    return failure is not None and failure.code == "upstream_error"


def _place(url: str) -> tuple[str, str]:
    """Its origin and path, however a signature has spelt them."""
    origin, target = split_origin(url)
    return origin, unquote(target.partition("?")[0])


class Access:
    """Made by `open`. `masker` grows as tokens are renewed and secrets are read, so read it last."""

    __slots__ = (
        "_addresses",
        "_call",
        "_credential",
        "_plain",
        "_resolved",
        "_resolver",
        "_toolkit",
        "masker",
        "variables",
    )

    def __init__(
        self, resolver: "CredentialResolver", toolkit: Toolkit, call: Call, credential: Credential
    ) -> None:
        self._resolver, self._toolkit, self._call = resolver, toolkit, call
        self.masker = credential.masker
        self.variables = all_values(toolkit, credential.variables) if toolkit.variables else _NO_VALUES
        self._addresses = (
            account_reach(toolkit, self.variables)
            if toolkit.variables
            else AddressRule(toolkit.origins, toolkit.private_origins)
        )
        if credential.base_url:
            origin = origin_of(credential.base_url)
            if call.principal.agent and origin not in self._addresses.origins:
                raise CallError("An agent's call cannot go outside its toolkit's origins.", "forbidden")
            self._addresses = AddressRule(
                (origin,), (origin,) if origin in self._addresses.private_origins else ()
            )
        self._adopt(credential)

    @classmethod
    async def open(cls, resolver: "CredentialResolver", toolkit: Toolkit, call: Call) -> "Access":
        """Raises CallError where a credential is missing, so that nothing is sent without it."""
        return cls(resolver, toolkit, call, await resolver.credential(toolkit, call))

    @property
    def account_id(self) -> str | None:
        return self._credential.account_id

    @property
    def certificate(self) -> ClientCertificate | None:
        return self._credential.certificate

    @property
    def pairs(self) -> dict[str, str]:
        """For a source that sends no HTTP: the credential's `value`, or parts such as `username` and `password`."""
        return self._credential.pairs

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
        max_bytes: int | None = None,
        renews: bool = True,
    ) -> Reply:
        """The reply is not yet masked. Where the API refuses the credential, a new one is tried once."""
        request = self._addressed(request)
        while True:
            credential = self._credential
            sent = credential.apply(request)
            reply = await self._resolver.http.presenting(credential.certificate).send(
                sent,
                self._addresses,
                deadline=deadline,
                repeatable=repeatable,
                masker=self.masker,
                max_bytes=max_bytes,
                listener=listener,
                sign=credential.sign,
            )
            if reply.status != 401 and not (
                credential.rejected_when and _says(reply, credential.rejected_when)
            ):
                if credential.source and credential.source.rejected_at and reply.ok:
                    await self._resolver.note_success(credential.source)
                return reply
            # Behind a redirect, the first request may have been carried out.
            was_redirected = _place(reply.url) != _place(sent.url)
            if not (renews and credential.is_renewable) or (
                was_redirected and sent.method not in ("GET", "HEAD")
            ):
                return reply
            earlier, renews = self._resolved, False
            self._adopt(await self._resolver.credential(self._toolkit, self._call, earlier))
            if all(map(is_, self._resolved.parts or (self._resolved,), earlier.parts or (earlier,))):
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
                    "This tool does not use its toolkit's base URL, so it cannot take a custom base URL.",
                    "credential",
                )
            url = custom + url[len(base) :]
        elif self._toolkit.variables:
            address, mark, query = url.partition("?")
            try:
                url = filled_url(address, self._toolkit.variables, self.variables) + mark + query
            except VariableError as error:
                raise CallError(str(error), "credential") from None
        elif not self._plain:
            return request
        return Request(request.method, url, merge_headers(request.headers, self._plain), request.body)

    def _adopt(self, credential: Credential) -> None:
        self._credential = self._resolved = credential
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
            if self.variables:
                template = with_values(template, self.variables)
            if "${" not in template:
                self._plain[name] = template
                continue
            if fault := outside_reference(template):  # release 1.0.0 may have published it
                raise CallError(f"The header {name} of {self._toolkit.slug}: {fault}.", "credential")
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
                source = credential.source
                remedy = replacing(source).at(self._call.principal) if source else "Name one under `secret:`."
                raise CallError(
                    f"The toolkit {slug} needs the key {name}, which its secret lacks. {remedy}", "credential"
                )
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
