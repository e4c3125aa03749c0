"""The way into REST. A plain execute is answered here; all else goes through FastAPI."""

from importlib import import_module
from typing import Any

from fastapi import FastAPI
from fastapi.security import APIKeyHeader
from fastapi.telemetry import TelemetryConfig
from pydantic import BaseModel
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from toolcrib.capacity.shares import Turns
from toolcrib.capacity.threads import is_large
from toolcrib.core.release import RELEASE
from toolcrib.core.tool import PROXY
from toolcrib.net.tracing import continuing
from toolcrib.review.pending import ReviewNeeded
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.bodies import check_envelope, json_of, replay
from toolcrib.server.errors import HANDLERS, Refusal, encoded_reply, json_response
from toolcrib.server.options import THREADS_PER_CALLER
from toolcrib.server.rest.execute import Execution, run_tool
from toolcrib.server.rest.publishing import answer_with_review
from toolcrib.server.rest.route import DECODED, TURNS

# A fixed path comes before a pattern that would match it too.
ROUTERS = (
    *("proxy", "execute", "tools", "toolkits", "auth_configs", "accounts", "files", "agents"),
    *("publishing", "secrets", "keys", "records", "approvals", "inputs", "sessions", "doctor"),
    *("triggers", "events", "subscriptions"),
)
VERSIONS = ("v3.1", "v3")

# FastAPI's own spans would carry whole addresses, and ours hold signed links and OAuth codes.
NO_TELEMETRY = TelemetryConfig(tracing=False, metrics=False, logs=False, auto_configure=False)

_EXECUTE = "/tools/execute/"
_PAYLOADS = ("arguments", "body", "openapi", "referenced", "schema_file", "toolkit", "tools", "payload")
_JSON = (b"content-type", b"application/json")


class Fault(BaseModel):
    message: str
    slug: str
    code: int
    status: int
    suggested_fix: str = ""
    errors: list[str] = []


class Envelope(BaseModel):
    error: Fault


def rest_api() -> FastAPI:
    rest = FastAPI(
        title="Toolcrib",
        description="List and run tools for LLM agents, and manage their credentials, agents and rules.",
        version=RELEASE,
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers=HANDLERS | {ReviewNeeded: answer_with_review},
        responses={"4XX": {"model": Envelope, "description": "The request was refused."}},
        generate_unique_id_function=lambda route: route.name,
        telemetry=NO_TELEMETRY,
    )
    for name in ROUTERS:
        rest.include_router(import_module(f"{__package__}.{name}").router)

    @rest.get("/openapi.json", include_in_schema=False)
    def description(api: Api) -> Response:
        document: dict[str, Any] = rest.openapi()
        scheme = APIKeyHeader(name="x-api-key").model.model_dump(
            mode="json", by_alias=True, exclude_none=True
        )
        ours = {
            "servers": [{"url": f"{api.base_url}/api/{VERSIONS[0]}"}],
            "security": [{"key": []}],
            "components": document["components"] | {"securitySchemes": {"key": scheme}},
        }
        return json_response(document | ours)

    return rest


class RestDoor:
    def __init__(self) -> None:
        self._api = rest_api()
        self._turns = Turns(THREADS_PER_CALLER)

    async def __call__(
        self,
        api: ApiRequest,
        headers: dict[bytes, bytes],
        body: bytes,
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        version, _, rest = scope["path"].removeprefix("/api/").partition("/")
        if version not in VERSIONS:
            raise Refusal(404, "not_found", f"The API is at /api/{VERSIONS[0]}.")
        path = f"/{rest.rstrip('/')}"
        given = await json_of(body) if body else {}
        if is_large(body):
            check_envelope(given, _PAYLOADS)
        slug = path.removeprefix(_EXECUTE)
        with continuing(headers):
            if (
                scope["method"] == "POST"
                and "/" not in slug
                and slug != PROXY
                and b"idempotency-key" not in headers
            ):
                # Routing and dependencies would cost as much as the call.
                asked = Execution.model_validate(given)
                reply = await encoded_reply(await run_tool(api, slug, asked, has_uploads=b"s3key" in body))
                length = (b"content-length", b"%d" % len(reply))
                await send({"type": "http.response.start", "status": 200, "headers": [_JSON, length]})
                await send({"type": "http.response.body", "body": reply})
                return
            # The body is JSON whatever its label says, as `curl -d` calls it a form.
            labels = headers | {_JSON[0]: _JSON[1], b"content-length": b"2"}
            inner = {
                **scope,
                "path": path,
                "headers": list(labels.items()),
                DECODED: given,
                TURNS: self._turns,
            }
            await self._api(inner, replay(b"{}", receive), send)
