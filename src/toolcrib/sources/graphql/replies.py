"""What a GraphQL reply means. It may hold data, errors or both, under any status."""

from typing import Any

from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply
from toolcrib.core.tool import Json
from toolcrib.shaping.exchanges import upstream_failure
from toolcrib.shaping.failures import message_in
from toolcrib.shaping.reply import read_reply
from toolcrib.shaping.reply_headers import telling_headers
from toolcrib.sources.base import Output

ERRORS = "_errors"

_MOST_ERRORS = 20
_MOST_TOLD = 3
_MESSAGE_CHARACTERS = 400


def _errors_in(body: Any) -> list[Json]:
    errors = (body.get("errors") if isinstance(body, dict) else None) or []
    return [
        {key: value for key, value in each.items() if key != "locations"}
        if isinstance(each, dict)
        else {"message": each}
        for each in (errors[:_MOST_ERRORS] if isinstance(errors, list) else [errors])
    ]


def _told(errors: list[Json]) -> str:
    def line(error: Json) -> str:
        path = ".".join(map(str, error["path"][:20])) if isinstance(error.get("path"), list) else ""
        message = " ".join(str(error.get("message", ""))[:_MESSAGE_CHARACTERS].split())
        return f"{message} (at {path[:200]})" if path else message

    return "; ".join(map(line, errors[:_MOST_TOLD])) + "; and more" * (len(errors) > _MOST_TOLD)


def output_of(reply: Reply, error_from: str | None = None) -> Output:
    body = read_reply(reply)
    errors, data = _errors_in(body), body.get("data") if isinstance(body, dict) else None
    has_data = isinstance(data, dict) and (not errors or any(each is not None for each in data.values()))
    if has_data and reply.ok:
        incomplete = f"Some fields failed: {_told(errors)}" if errors else None
        return Output(value=data | {ERRORS: errors} if errors else data, reply=reply, incomplete=incomplete)  # type: ignore[operator]
    details = {"status_code": reply.status, "body": body}
    if errors:
        message = f"The API reported a failure: {message_in(body, error_from) or _told(errors)}"
        failure = CallError(message, "upstream_error", details)
    elif reply.ok:
        message = (
            "The reply has neither `data` nor `errors`. Check that `base_url` is the GraphQL endpoint itself."
        )
        failure = CallError(message, "upstream_error", details)
    else:
        failure = upstream_failure(reply, error_from=error_from)
    return Output(reply=reply, failure=failure, headers=telling_headers(reply, None))
