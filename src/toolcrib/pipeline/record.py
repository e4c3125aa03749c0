"""record: one row in the log for every call, refused ones included, and its steps for whoever asked."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from toolcrib.core.agent import Agent
from toolcrib.core.call import Call, Result
from toolcrib.core.errors import CallError, StoreError
from toolcrib.core.http import Reply, Request
from toolcrib.core.large_json import encode_json
from toolcrib.core.log_records import AGENT_DISABLED, CallRecord, new_log_id
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json, Tool
from toolcrib.shaping.exchanges import shown_reply, shown_request
from toolcrib.shaping.reply import read_reply
from toolcrib.sources.execution import Execution
from toolcrib.store.log import CallLog

logger = logging.getLogger("toolcrib")
_encode = msgspec.json.Encoder(enc_hook=repr).encode
_NO_MASK = Masker()
MAX_URL_CHARACTERS = 200_000  # far more than the log keeps, so that no secret in that part is cut in two


class Attempt:
    """How far a call has come. Only `Pipeline` writes to it, from what the steps return."""

    execution: Execution | None = None  # once its tool is found
    arguments: Json | None = None  # once they are valid
    shown_arguments: Any = None  # those, or what was given in their place, with `redact` applied
    hides_replies = False
    approved_by: str | None = None
    has_run = False
    is_recorded = False
    unshaped: bytes | None = None  # its value as JSON, where shaping changed that

    def __init__(self, call: Call, agent: Agent | None) -> None:
        self.call, self.agent = call, agent
        self.log_id, self.started = new_log_id(), time.monotonic()

    @property
    def masker(self) -> Masker:
        return self.execution.masker if self.execution else _NO_MASK


def _kept(content: bytes | None, limit: int) -> str | None:
    """JSON text. Where it is too long, its start, as a JSON string."""
    if not (content and limit):
        return None
    if len(content) > limit:
        content = _encode(f"{content[:limit].decode(errors='ignore')}… ({len(content):,} bytes in all)")
    return content.decode()


def given_arguments(attempt: Attempt) -> Any:
    call = attempt.call
    if attempt.arguments is not None:
        return attempt.arguments
    return {"tool": call.slug, "text": call.text} if call.inputs_only else call.arguments


def logged_arguments(attempt: Attempt, encode: Callable[[Any], bytes] = _encode) -> bytes:
    try:
        return attempt.masker.bytes(encode(attempt.shown_arguments or given_arguments(attempt)))
    except (TypeError, ValueError, RecursionError):
        return b'"(not JSON)"'


def logged_in_pieces(attempt: Attempt) -> bytes:
    return logged_arguments(attempt, lambda arguments: encode_json(arguments, _encode))


def _exchanges(execution: Execution | None) -> list[tuple[Request, Reply | None]]:
    """Those that may be shown."""
    if execution is None or execution.as_parent.hides_own_payloads:
        return []
    return [] if execution.redactor and not execution.redactor.can_mask_exchanges else execution.exchanges


def row_of(
    attempt: Attempt,
    arguments: bytes,
    result: Result,
    encoded: bytes,
    reply: Reply | None,
    limit: int,
    *,
    is_private: bool,
) -> CallRecord:
    call, execution, principal = attempt.call, attempt.execution, attempt.call.principal
    tool, seconds = execution.tool if execution else None, time.monotonic() - attempt.started
    lines = [f"{request.method} {request.url[:MAX_URL_CHARACTERS]}" for request, _ in _exchanges(execution)]
    error, unshaped = result.error and result.error[:2000], attempt.unshaped
    if not (execution.logs_payloads if execution else not (call.parent and call.parent.hides_inner_payloads)):
        error, limit = None, 0  # an error quotes arguments and replies
    elif execution and execution.redactor:
        unshaped = unshaped and attempt.masker.bytes(unshaped)
        if result.code == "invalid_arguments" and not execution.redactor.in_arguments.is_complete:
            error, encoded = None, b""
    is_switched_off = result.code == "unknown_tool" and attempt.agent and not attempt.agent.enabled
    return CallRecord(
        id=attempt.log_id,
        at=time.time() - seconds,
        tool="generate_inputs" if call.inputs_only else tool.slug if tool else call.slug[:64],
        toolkit=tool.toolkit if tool else None,
        version=(tool.version or None) if tool else None,
        agent=attempt.agent.id if attempt.agent else None,
        user_id=principal.user_id,
        key_id=principal.key_id,
        account_id=execution.account_id if execution else None,
        via=principal.via,
        parent=(call.parent.log_id or None) if call.parent else None,
        successful=result.successful,
        code=AGENT_DISABLED if is_switched_off else result.code,
        error=error,
        status=reply.status if reply else None,
        duration_ms=seconds * 1000,
        output_bytes=len(encoded),
        approved_by=attempt.approved_by,
        failed_inside=(execution.as_parent.failed_inside or None) if execution else None,
        private_to=principal.user_id if is_private else None,
        arguments=_kept(arguments, limit),
        request=_kept(attempt.masker.bytes(_encode(lines)), limit) if lines else None,
        reply=_kept(unshaped, limit),
        result=_kept(encoded, limit),
    )


def steps_of(attempt: Attempt, encoded: bytes) -> Any:
    execution = attempt.execution
    exchanges = [(sent, None if attempt.hides_replies else reply) for sent, reply in _exchanges(execution)]
    is_shown = attempt.arguments is not None and execution and execution.logs_payloads
    steps: dict[str, Any] = {
        "version": execution and execution.tool.version,
        "arguments": (attempt.shown_arguments or attempt.arguments) if is_shown else None,
        "exchanges": [
            {"request": shown_request(sent), "reply": reply and shown_reply(reply)}
            for sent, reply in exchanges
        ],
        "output_bytes": len(encoded),
        "duration_ms": round((time.monotonic() - attempt.started) * 1000, 1),
    }
    if execution and execution.tool.redact and execution.redactor and not execution.redactor.has_matched:
        steps["redacted_nothing"] = not (attempt.call.replay and attempt.call.replay.replaying)
    if execution and execution.tool.api and not execution.tool.fails_when:
        from toolcrib.shaping.failures import suggested_keys

        bodies = (read_reply(reply) for _, reply in exchanges if reply and reply.ok)
        if keys := next(filter(None, map(suggested_keys, bodies)), None):
            steps["suggested_keys"] = keys
    return attempt.masker.data(steps)


class Recorder:
    def __init__(
        self, log: CallLog, observers: Sequence[Callable[[CallRecord], None]], *, is_on_disk: bool
    ) -> None:
        self._log, self._observers, self._is_on_disk = log, observers, is_on_disk

    def need_record(self, tool: Tool) -> None:
        """While the log cannot be written, nothing runs that could change something."""
        if (fault := self._log.fault) and not tool.read_only:
            raise CallError(
                f"The call was not made, because it could not be recorded. {fault}", "store_error"
            )

    async def add(self, row: CallRecord, *, may_have_acted: bool) -> None:
        """The row of a call that can change something is durable before its result is returned."""
        for observe in self._observers:
            observe(row)
        if not (may_have_acted and self._is_on_disk):
            self._log.add(row)
            return
        try:
            await self._log.add_durably(row)
        except StoreError as error:
            # The call has happened. To report a failure now would invite a repeat.
            logger.error("The call %s of %s could not be logged. %s", row.id, row.tool, error)
