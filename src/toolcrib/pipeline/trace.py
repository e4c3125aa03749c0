"""A call's steps as people read them, for dry runs, `test-tool` and the portal."""

import time
from typing import Any

from toolcrib.core.http import Reply, Request
from toolcrib.core.tool import Json
from toolcrib.pipeline.flight import Flight
from toolcrib.shaping.cap import cap_text
from toolcrib.shaping.reply import read_reply

SHOWN_BODY_BYTES = 65536


def shown_request(request: Request) -> Json:
    body = None if request.body is None else cap_text(request.body.decode(errors="replace"), SHOWN_BODY_BYTES)
    return {"method": request.method, "url": request.url, "headers": request.headers, "body": body}


def _shown_reply(reply: Reply) -> Json:
    return {
        "status": reply.status,
        "headers": reply.headers,
        "body": read_reply(reply),
        "bytes": len(reply.body),
    }


def steps_of(flight: Flight) -> Any:
    exchanges = [
        {"request": shown_request(request), "reply": reply and _shown_reply(reply)}
        for request, reply in flight.exchanges
    ]
    steps = {
        "version": flight.found and flight.found.version,
        "arguments": getattr(flight, "arguments", None),
        "exchanges": exchanges,
        "output_bytes": len(flight.encoded),
        "duration_ms": round((time.monotonic() - flight.started) * 1000, 1),
    }
    return flight.masker.data(steps)
