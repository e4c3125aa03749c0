"""How every REST route takes its request: decoded once, and in turn with its caller's others."""

import inspect
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.responses import Response

from toolcrib.capacity.shares import CALLER, Turns

DECODED = "toolcrib.json"  # where the door leaves the body
TURNS = "toolcrib.turns"


class _Decoded(Request):
    async def json(self) -> Any:
        return self.scope[DECODED]


class Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler, takes_a_thread = super().get_route_handler(), not inspect.iscoroutinefunction(self.endpoint)

        async def handle(request: Request) -> Response:
            request = _Decoded(request.scope, request.receive)
            if not takes_a_thread:
                return await handler(request)
            turns: Turns = request.scope[TURNS]
            async with turns.of(CALLER.get()):
                return await handler(request)

        return handle
