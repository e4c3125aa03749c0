"""The one error envelope, and the one place where errors become statuses."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from toolcrib.capacity.memory import HOLD
from toolcrib.capacity.threads import heavy
from toolcrib.core.errors import (
    CallError,
    ConflictError,
    DefinitionError,
    ForbiddenError,
    NotFoundError,
    StoreError,
    ToolcribError,
    UsageError,
)
from toolcrib.core.large_json import encode_json

logger = logging.getLogger("toolcrib.server")

_MOST_DETAILS = 20


class Refusal(ToolcribError):
    """A request that gets no further. `extra` goes into the envelope."""

    def __init__(
        self, status: int, slug: str, message: str, *, headers: Mapping[str, str] | None = None, **extra: Any
    ) -> None:
        super().__init__(message)
        self.status, self.slug, self.headers, self.extra = status, slug, dict(headers or {}), extra

    def response(self) -> Response:
        error = {"message": str(self), "slug": self.slug, "code": self.status, "status": self.status}
        # Composio's clients repeat a 409 or a 5xx unless told not to, and a tool may have run by then.
        retry = "true" if "retry-after" in self.headers else "false"
        return json_response(
            {"error": error | self.extra}, self.status, {"x-should-retry": retry} | self.headers
        )


def json_response(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


async def encoded_reply(content: Any) -> bytes:
    """For what may hold a tool's result. The pipeline has told the request's hold of a large one."""
    hold = HOLD.get()
    return (
        await heavy(encode_json, content) if hold and hold.has_large_values else msgspec.json.encode(content)
    )


async def result_response(content: Any) -> Response:
    return Response(await encoded_reply(content), media_type="application/json")


def unavailable(slug: str, message: str) -> Refusal:
    return Refusal(503, slug, message, headers={"retry-after": "1"})


def _invalid(error: RequestValidationError | ValidationError) -> Refusal:
    """The input itself is left out: it may hold a credential."""
    details = []
    for fault in error.errors()[:_MOST_DETAILS]:
        place = (
            ".".join(str(step) for step in fault["loc"] if step not in ("body", "query"))[:200] or "The body"
        )
        is_unknown = fault["type"] == "extra_forbidden"
        details.append(f"{place}: {'Toolcrib does not support this' if is_unknown else fault['msg']}")
    return Refusal(400, "invalid_request", f"The request is not valid. {'; '.join(details)}.", errors=details)


def refusal_of(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case RequestValidationError() | ValidationError():
            return _invalid(error)
        case HTTPException():
            slug = HTTPStatus(error.status_code).name.lower()
            return Refusal(error.status_code, slug, f"{error.detail}.", headers=error.headers)
        case NotFoundError():
            return Refusal(404, "not_found", str(error))
        case ForbiddenError():
            return Refusal(403, "forbidden", str(error))
        case ConflictError():
            return Refusal(409, "conflict", str(error))
        case DefinitionError():
            return Refusal(422, "invalid_definition", str(error), errors=list(map(str, error.problems)))
        case UsageError():
            return Refusal(400, "invalid_request", str(error))
        case CallError():
            return Refusal(403 if error.code == "forbidden" else 422, error.code, str(error))
        case StoreError():
            logger.error("%s", error)
            return unavailable("store_error", str(error))
    logger.error("A request failed.", exc_info=error)
    return Refusal(500, "internal_error", "Toolcrib had an internal error. The server's log has the cause.")


async def answer_error(_: Request, error: Exception) -> Response:
    return refusal_of(error).response()


async def _leave_to_the_gate(_: Request, error: Exception) -> Response:
    raise error


HANDLERS: dict[Any, Any] = dict.fromkeys((ToolcribError, RequestValidationError, HTTPException), answer_error)
HANDLERS[Exception] = _leave_to_the_gate
