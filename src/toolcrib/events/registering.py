"""Adding a webhook at the service, and removing it, with the tools that the trigger names."""

import time
from typing import Any

from toolcrib.core.call import Parent
from toolcrib.core.errors import CallError
from toolcrib.core.events import HOOKS_PATH, EnabledTrigger
from toolcrib.core.masking import MASK
from toolcrib.core.tool import Json
from toolcrib.core.trigger import HookCall
from toolcrib.events.context import Context
from toolcrib.events.payloads import pick

SECONDS = 60


async def _call(context: Context, one: EnabledTrigger, call: HookCall, variables: Json) -> Json:
    # As a parent it keeps the secret and the path out of the log, and out of a waiting approval.
    hidden = {(one.path or "").removeprefix(HOOKS_PATH), variables.get("secret") or ""} - {""}
    parent = Parent(
        "", 0, time.monotonic() + SECONDS, hides_inner_payloads=bool(call.secret), redacted=hidden
    )
    result = await context.execute(context.call_for(one, call, {"url": one.url} | variables, parent))
    if not result.successful:
        raise CallError(result.error or "", result.code or "tool_error", result.data)
    return result.data


async def register(
    context: Context, one: EnabledTrigger, call: HookCall, secret: str
) -> tuple[Any, str | None]:
    """The hook's id, and the secret if the service chose one."""
    data = await _call(context, one, call, {"secret": secret})
    chosen = pick("secret", call.secret, data, {}) if call.secret else None
    id = pick("id", call.id or "id", data, {})
    return "" if id is None else id, chosen if isinstance(chosen, str) and chosen != MASK else None


async def remove(context: Context, one: EnabledTrigger, call: HookCall) -> None:
    try:
        await _call(context, one, call, {"hook_id": None if one.hook_id == "" else one.hook_id})
    except CallError as error:
        if error.data.get("status_code") not in (404, 410):  # someone removed it by hand
            raise
