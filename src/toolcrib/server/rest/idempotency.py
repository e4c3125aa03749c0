"""`Idempotency-Key`: the key is claimed in the store before the tool runs, and a repeat gets the first reply."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import msgspec
from fastapi import Header
from msgspec import Struct
from starlette.responses import Response

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.errors import StoreError, UsageError
from toolcrib.core.large_json import encode_json, encode_sorted
from toolcrib.server.api_request import ApiRequest
from toolcrib.server.errors import Refusal, result_response

KEPT_SECONDS = 86400
GRACE_SECONDS = 2  # after a call's deadline, for its reply to be stored
_KIND = "idempotency"
_RELEASE = "The release of an Idempotency-Key"
_NOT_KEPT = (
    "The first request with this Idempotency-Key was answered ({}), and is not run again. "
    "Its reply was not kept, because the tool has `log_payloads: false`."
)
# Nothing ran, and the same request may go better later.
_NOT_BEGUN = ("approval_required", "rate_limited", "busy")

IdempotencyKey = Annotated[
    str | None,
    Header(
        max_length=255,
        description="A request that repeats this key within a day gets the first request's reply.",
    ),
]

logger = logging.getLogger("toolcrib.server")


class _Claim(Struct):
    request: str  # its hash
    due: float  # when the call will have ended, unless its server has
    status: int = 0  # none yet
    reply: msgspec.Raw = msgspec.Raw(b"null")


def _hash(value: Any) -> str:
    return hashlib.sha256(encode_json(value, encode_sorted)).hexdigest()


async def once(
    api: ApiRequest,
    key: str | None,
    request: Any,
    seconds: float,
    run: Callable[[], Awaitable[dict[str, Any]]],
) -> Response:
    """`run` gives the reply or raises a Refusal. `seconds` is how long it may take."""
    if not key:
        return await result_response(await run())
    state, id = api.app.door_state, _hash([api.principal.key_id, key])
    claim = _Claim(await heavy_if(is_large(request), _hash, request), time.time() + seconds + GRACE_SECONDS)
    while not await asyncio.to_thread(state.claim, _KIND, id, msgspec.json.encode(claim), KEPT_SECONDS):
        if first := await _first_reply(api, id, claim.request, seconds):
            return first
    try:
        reply = await run()
        code, response = reply.get("code"), await result_response(reply)
        if code == "approval_required" and "handle" in reply["data"]:
            code = "paused"  # code that has begun, and whose calls a repeat must not make again
    except Refusal as refusal:
        code, response = refusal.slug, refusal.response()
    except (UsageError, StoreError):  # raised only before a call begins
        await asyncio.to_thread(state.delete_surely, _KIND, id, _RELEASE)
        raise
    kept = (
        response
        if api.may_store_reply
        else Refusal(409, "reply_not_kept", _NOT_KEPT.format(code or "succeeded")).response()
    )
    claim.status, claim.reply = kept.status_code, msgspec.Raw(bytes(kept.body))
    try:
        if code in _NOT_BEGUN:
            await asyncio.to_thread(state.delete_surely, _KIND, id, _RELEASE)
        else:
            stored = msgspec.json.encode(claim)
            await asyncio.to_thread(
                state.put_surely, _KIND, id, stored, KEPT_SECONDS, "A reply for an Idempotency-Key"
            )
    except StoreError as error:
        # The claim stands, so the tool cannot run again. This caller should still learn the outcome.
        logger.error("The reply for an Idempotency-Key could not be stored. %s", error)
    return response


async def _first_reply(api: ApiRequest, id: str, request: str, seconds: float) -> Response | None:
    """Waits while the first request runs, on whichever server. None if it let the claim go."""
    # The first one began before this, whatever has been done to the clock since.
    pause, latest = 0.01, time.monotonic() + seconds + GRACE_SECONDS
    while stored := await asyncio.to_thread(api.app.door_state.get, _KIND, id):
        claim = msgspec.json.decode(stored, type=_Claim)
        if claim.request != request:
            raise Refusal(422, "idempotency_mismatch", "This Idempotency-Key was used for another request.")
        if claim.status:
            return Response(
                bytes(claim.reply), claim.status, {"idempotent-replayed": "true"}, "application/json"
            )
        if time.time() > claim.due or time.monotonic() > latest:
            raise Refusal(
                409,
                "outcome_unknown",
                "The first request with this Idempotency-Key never finished, and may have taken effect. It "
                "is not run again. Check at the API, and if it did not take effect, repeat it with a new "
                "key.",
            )
        await asyncio.sleep(pause := min(pause * 2, 0.5))
    return None
