"""Trying a credential with the one harmless request that its toolkit names."""

import time
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec.structs import replace

from toolcrib.core.account_values import Values
from toolcrib.core.auth_schemes import key_help
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import Request
from toolcrib.core.media import JSON
from toolcrib.core.principal import as_owner
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import with_values
from toolcrib.credentials.access import Access
from toolcrib.credentials.credential import Credential
from toolcrib.shaping.exchanges import upstream_failure
from toolcrib.shaping.failures import failure_in
from toolcrib.shaping.reply import masked_reply, read_reply

if TYPE_CHECKING:
    from toolcrib.credentials.resolver import CredentialResolver

CHECK_SECONDS = 10
# A 403 is no refusal: a narrow key may be good for the tools, and not for this request.
_REFUSALS = (400, 401, 404)


def _request(toolkit: Toolkit) -> Request:
    method, _, path = toolkit.connect_check["api"].partition(" ")
    url, body = (toolkit.base_url or "") + path.removesuffix("/"), toolkit.connect_check.get("json")
    if body is None:
        return Request(method, url, {"Accept": JSON})
    return Request(method, url, {"Accept": JSON, "Content-Type": JSON}, msgspec.json.encode(body))


class Verdict(NamedTuple):
    """A fault that is no refusal means that the service could not say."""

    fault: str = ""
    is_refusal: bool = False
    status: int = 0


async def try_credential(access: Access, toolkit: Toolkit, *, renews: bool = True) -> Verdict:
    """Raises a CallError where no reply comes."""
    check, deadline = toolkit.connect_check, time.monotonic() + CHECK_SECONDS
    reply = await access.send(
        _request(toolkit), deadline=deadline, repeatable=False, max_bytes=1 << 20, renews=renews
    )
    reply, failure = masked_reply(reply, access.masker), None
    if not reply.ok and reply.status != check.get("status"):
        failure = upstream_failure(reply, error_from=check.get("error_from"))
    elif reply.ok and check.get("fails_when"):
        failure = failure_in(read_reply(reply), reply.status, check["fails_when"], check.get("error_from"))
    if failure is None:
        return Verdict()
    return Verdict(f"{str(failure).rstrip('.')}.", reply.ok or reply.status in _REFUSALS, reply.status)


async def check_credential(
    resolver: "CredentialResolver", toolkit: Toolkit, credential: Credential, values: Values, *, is_key: bool
) -> str | None:
    """Raises a UsageError where the service refuses it. Gives a warning where the service could not say."""
    if not toolkit.connect_check:
        return None
    call = Call(principal=as_owner(), slug="")
    try:
        own = replace(credential, variables=values).beside(await resolver.further(toolkit, call))
        verdict = await try_credential(Access(resolver, toolkit, call, own), toolkit, renews=False)
    except CallError as error:
        verdict = Verdict(str(error))
    if not verdict.is_refusal:
        return (
            f"The credential is stored, but could not be checked. {verdict.fault}" if verdict.fault else None
        )
    request = _request(toolkit)
    advice = "Check the toolkit's address." if verdict.status == 404 else key_help(toolkit) * is_key
    raise UsageError(
        f"{toolkit.name or toolkit.slug} did not accept the credential at {request.method} "
        f"{with_values(request.url, values)}, so it was not stored. {verdict.fault} {advice}".strip()
    )
