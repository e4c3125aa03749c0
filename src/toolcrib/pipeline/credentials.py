"""credentials: which part of what the caller brought or chose is meant for this toolkit."""

from msgspec.structs import replace

from toolcrib.core.call import BroughtCredential, Call
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.calls import carries_shared_secret


def for_toolkit(call: Call, tool: Tool, toolkit: Toolkit) -> Call:
    """The call as the credential resolver is to see it."""
    if call.brought and not _takes(call.brought, tool, toolkit, is_inner=call.parent is not None):
        if call.parent and carries_shared_secret(toolkit):
            message = (
                "The call passed a credential for another toolkit, so it cannot use the secret of "
                f"{toolkit.slug}."
            )
            raise CallError(message, "credential")
        call = replace(call, brought=None)
    scope = call.principal.scope
    if (
        scope
        and (account := scope.accounts.get(toolkit.slug))
        and (call.parent or not call.connected_account_id)
    ):
        return replace(call, connected_account_id=account)
    return call


def _takes(brought: BroughtCredential, tool: Tool, toolkit: Toolkit, *, is_inner: bool) -> bool:
    """A credential is for the toolkit that its caller named, or else for the first that sends requests."""
    sends = bool(tool.api or tool.mcp or tool.kind or toolkit.base_url)
    if brought.toolkit_slug not in ("", toolkit.slug):
        return sends and not is_inner  # the resolver then names the mistake
    if (first := brought.toolkit) is None:
        brought.toolkit = toolkit if sends else None
        return True
    return first.id == toolkit.id or (bool(toolkit.origins) and set(toolkit.origins) <= set(first.origins))
