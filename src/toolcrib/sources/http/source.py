"""The source of tools that send HTTP requests."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from msgspec.structs import replace

from toolcrib.capacity.threads import heavy
from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import CallError
from toolcrib.core.http import Request
from toolcrib.core.tool import ONLY_REQUEST, Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.openapi.request import build_request
from toolcrib.sources.base import Described, Output, Source
from toolcrib.sources.execution import Execution
from toolcrib.sources.http.asking import ask


class HttpSource(Source):
    title = "an OpenAPI spec"
    toolkit_key = "openapi"

    @classmethod
    def key_types(cls) -> dict[str, tuple[Any, str]]:
        return {
            "openapi": (
                str,
                "The path of an OpenAPI or Swagger spec, relative to this file. Each operation becomes a tool.",
            )
        }

    @classmethod
    def configure(cls, toolkit: Toolkit, settings: Any) -> Toolkit:
        return toolkit

    @classmethod
    def describe(
        cls, slug: str, settings: Any, path: str, read: Callable[[str], bytes], locked: Mapping[str, str]
    ) -> Described:
        from toolcrib.openapi.stored import read_description
        from toolcrib.sources.http.descriptions import operations_of

        found = operations_of(read_description(path, read), slug, locked)
        return replace(found, toolkit=replace(found.toolkit, openapi=path))

    def preview(self, execution: Execution, arguments: Json) -> list[Request]:
        return [_request(execution, endpoint, arguments) for endpoint in execution.tool.api.values()]

    async def run(self, execution: Execution, arguments: Json) -> Output:
        api = execution.tool.api
        # All are built before any is sent, and each runs to its end: one cut short might have acted unseen.
        if execution.has_large_arguments or execution.tool.sends:
            built = await heavy(self.preview, execution, arguments)
        elif endpoint := api.get(ONLY_REQUEST):
            built = [_request(execution, endpoint, arguments)]
        else:
            built = self.preview(execution, arguments)
        if endpoint := api.get(ONLY_REQUEST):
            return await _ask(execution, endpoint, arguments, built[0])
        requests = zip(api.values(), built, strict=True)
        asking = (_ask(execution, endpoint, arguments, request) for endpoint, request in requests)
        outputs = dict(zip(api, await asyncio.gather(*asking), strict=True))
        for name, output in outputs.items():
            if failure := output.failure:
                return replace(output, failure=CallError(f"{name}: {failure}", failure.code, failure.data))
        return _together(outputs)


def _request(execution: Execution, endpoint: Endpoint, arguments: Json) -> Request:
    toolkit = execution.toolkit
    if not endpoint.server:
        advice = (
            "Give it a base URL under its Settings."
            if toolkit.in_portal
            else "Give it a `base_url` in its file, or import it with --base-url."
        )
        raise CallError(
            f"The toolkit {toolkit.slug} has no server to send this to. {advice}", "address_refused"
        )
    if not execution.tool.sends:
        return build_request(endpoint, arguments)
    from toolcrib.sources.http.sends import request_for

    return request_for(execution.tool, endpoint, arguments)


def _ask(execution: Execution, endpoint: Endpoint, arguments: Json, request: Request) -> Awaitable[Output]:
    if not (rule := execution.tool.paginate):
        return ask(execution, request)
    from toolcrib.sources.http.pagination import read_pages

    return read_pages(execution, endpoint, arguments, rule, request)


def _together(outputs: dict[str, Output]) -> Output:
    lacks = [f"{name}: {output.incomplete}" for name, output in outputs.items() if output.incomplete]
    return Output(
        value={name: output.value for name, output in outputs.items()},
        reply=next((output.reply for output in outputs.values()), None),
        incomplete=" ".join(lacks) or None,
        gap=next((f"{name}: {output.gap}" for name, output in outputs.items() if output.gap), None),
        headers={
            f"{name}.{key}": text for name, each in outputs.items() for key, text in each.headers.items()
        },
    )
