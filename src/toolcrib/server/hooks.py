"""The door at which services deliver their webhooks. It takes no key: the path and the signature stand for one."""

from urllib.parse import parse_qsl

from starlette.requests import HTTPConnection
from starlette.types import Receive, Scope, Send

from toolcrib.app.app import App
from toolcrib.core.events import MAX_WEBHOOK_BYTES
from toolcrib.events.intake import UNKNOWN, Answer
from toolcrib.events.signatures import Incoming
from toolcrib.server.bodies import read_body, too_large
from toolcrib.server.errors import Refusal
from toolcrib.server.metrics import Metrics
from toolcrib.server.options import Options

# A challenge is a stranger's text, which no browser may take for a page.
_PLAIN = [(b"content-type", b"text/plain; charset=utf-8"), (b"x-content-type-options", b"nosniff")]


class HookDoor:
    def __init__(self, app: App, options: Options, metrics: Metrics) -> None:
        self._app, self._options, self._metrics = app, options, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            answer = await self._answer(scope, receive)
        except Refusal as refusal:
            self._metrics.observe_trigger(
                "webhook", "too_large" if refusal.status == 413 else "overloaded", None
            )
            raise
        self._metrics.observe_trigger("webhook", answer.outcome, None)
        if answer.status != 200:
            raise Refusal(answer.status, answer.outcome, answer.text, headers=answer.headers)
        # The body is otherwise empty, since some services, such as Twilio, act on what it says.
        body = answer.text.encode(errors="replace")
        own = [(name.lower().encode(), value.encode("latin-1")) for name, value in answer.headers.items()]
        headers = [*_PLAIN, *own, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, scope: Scope, receive: Receive) -> Answer:
        intake, path = self._app.events.intake, scope["path"]
        if (hook := await intake.hook_at(path.rstrip("/"))) is None:
            return UNKNOWN
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if int(headers.get("content-length", 0)) > MAX_WEBHOOK_BYTES:
            raise too_large(MAX_WEBHOOK_BYTES)
        query = scope["query_string"].decode("latin-1")
        url = self._options.base_url(HTTPConnection(scope)) + path + (f"?{query}" if query else "")
        body = await read_body(receive, MAX_WEBHOOK_BYTES)
        return await intake.receive(
            hook, Incoming(scope["method"], url, headers, dict(parse_qsl(query)), body)
        )
