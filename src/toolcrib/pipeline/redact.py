"""redact: what `redact` and `log_payloads` hide of a call, and of the calls around it."""

from msgspec.structs import replace

from toolcrib.core.call import Parent
from toolcrib.core.redaction import MOST_SOUGHT
from toolcrib.core.replay import Replay
from toolcrib.shaping.reply import masked_reply
from toolcrib.sources.base import Output
from toolcrib.sources.execution import Execution
from toolcrib.sources.redactor import Redactor


def begin(execution: Execution) -> None:
    """Nobody knows where in an inner call this one's hidden values lie, so the log keeps none of its payloads."""
    rules, own = execution.rules, execution.as_parent
    if rules.redact:
        execution.redactor = Redactor(rules.redact, own.redacted)
    own.hides_inner_payloads = True
    # The arguments that a model wrote are the result, which the caller needs whole.
    own.hides_own_payloads = not rules.log_payloads or bool(rules.redact and execution.call.inputs_only)


def redacted(output: Output, redactor: Redactor) -> Output:
    if failure := output.failure:
        body = {"body": redactor.result(failure.data["body"])} if "body" in failure.data else {}
        failure.data = redactor.result(failure.data | body)
    reply = output.reply and redactor.reply(output.reply)
    return replace(output, value=redactor.result(output.value), reply=reply)


def tell_parent(execution: Execution, parent: Parent) -> None:
    """Its arguments may hold this call's, and its result this call's."""
    parent.hides_own_payloads |= execution.as_parent.hides_own_payloads
    if execution.redactor:
        found = execution.redactor.in_arguments
        if found.is_complete and len(parent.redacted) < MOST_SOUGHT:
            parent.redacted.update(found.values)
        elif found.values or not found.is_complete:
            parent.hides_own_payloads = True


def clean_recording(execution: Execution, replay: Replay) -> None:
    """A value may have become known only after the exchange that holds it."""
    tool, redactor = execution.tool, execution.redactor
    if not execution.rules.log_payloads:
        replay.refusal = f"{tool.slug} has `log_payloads: false`."
    elif redactor and not redactor.can_mask_exchanges:
        replay.refusal = (
            f"The values that {tool.slug} redacts are too short or too many to be masked in its requests "
            "and replies."
        )
    elif redactor:
        exchanges = [(line, redactor.reply(reply)) for line, reply in replay.exchanges]
        masker = execution.masker
        replay.exchanges[:] = [(masker.text(line), masked_reply(reply, masker)) for line, reply in exchanges]
