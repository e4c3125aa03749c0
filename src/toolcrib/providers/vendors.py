"""Each vendor's spelling of a definition, a call and a result. A reply may also be just its message."""

from base64 import b64decode
from typing import Any

from toolcrib.core.call import Content, Result
from toolcrib.core.tool import Json
from toolcrib.dialects.vendors import DIALECTS, Exported
from toolcrib.providers.base import Crib, ToolCall, VendorProvider

Outcomes = list[tuple[ToolCall, Result]]

_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_MAX_IMAGE_BASE64 = 5_000_000  # the tightest vendor's limit


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _images(result: Result) -> list[Content]:
    return [
        c for c in result.content if c.mimetype in _IMAGE_TYPES and len(c.content_base64) <= _MAX_IMAGE_BASE64
    ]


def _function(shown: Exported) -> Json:
    return {
        "name": shown.tool.slug,
        "description": shown.description,
        "parameters": shown.schema,
        "strict": shown.strict,
    }


class OpenAIChat(VendorProvider[Crib]):
    dialect = DIALECTS["openai-chat"]

    def _definitions(self, tools: list[Exported]) -> list[Json]:
        return [{"type": "function", "function": _function(shown)} for shown in tools]

    def calls_in(self, reply: Json) -> list[ToolCall]:
        message = next((choice.get("message") or {} for choice in _objects(reply.get("choices"))), reply)
        calls = [
            (call.get("id"), call["function"])
            for call in _objects(message.get("tool_calls"))
            if call.get("function")
        ]
        return [ToolCall(id, str(function.get("name")), function.get("arguments")) for id, function in calls]

    def messages(self, outcomes: Outcomes) -> list[Json]:
        return [
            {"role": "tool", "tool_call_id": call.id, "content": result.to_text()}
            for call, result in outcomes
        ]


class OpenAIResponses(VendorProvider[Crib]):
    dialect = DIALECTS["openai-responses"]

    def _definitions(self, tools: list[Exported]) -> list[Json]:
        return [{"type": "function", **_function(shown)} for shown in tools]

    def calls_in(self, reply: Json) -> list[ToolCall]:
        items = [
            item for item in _objects(reply.get("output", [reply])) if item.get("type") == "function_call"
        ]
        return [ToolCall(item.get("call_id"), str(item.get("name")), item.get("arguments")) for item in items]

    def messages(self, outcomes: Outcomes) -> list[Json]:
        def output(result: Result) -> Any:
            urls = [f"data:{image.mimetype};base64,{image.content_base64}" for image in _images(result)]
            parts: list[Json] = [{"type": "input_image", "image_url": url} for url in urls]
            return [{"type": "input_text", "text": result.to_text()}, *parts] if parts else result.to_text()

        return [
            {"type": "function_call_output", "call_id": call.id, "output": output(result)}
            for call, result in outcomes
        ]


class Anthropic(VendorProvider[Crib]):
    dialect = DIALECTS["anthropic"]

    def _definitions(self, tools: list[Exported]) -> list[Json]:
        return [
            {"name": one.tool.slug, "description": one.description, "input_schema": one.schema}
            for one in tools
        ]

    def calls_in(self, reply: Json) -> list[ToolCall]:
        blocks = [block for block in _objects(reply.get("content")) if block.get("type") == "tool_use"]
        return [ToolCall(block.get("id"), str(block.get("name")), block.get("input")) for block in blocks]

    def messages(self, outcomes: Outcomes) -> list[Json]:
        def block(call: ToolCall, result: Result) -> Json:
            sources: list[Json] = [
                {"type": "base64", "media_type": i.mimetype, "data": i.content_base64}
                for i in _images(result)
            ]
            parts = [
                {"type": "text", "text": result.to_text()},
                *({"type": "image", "source": s} for s in sources),
            ]
            return {
                "type": "tool_result",
                "tool_use_id": call.id,
                "content": parts,
                "is_error": not result.successful,
            }

        return [{"role": "user", "content": [block(*outcome) for outcome in outcomes]}]


def _without_refs(data: Any) -> Any:
    """Gemini takes the key `$ref` for the name of an attached file, and refuses the request. So it gets `_ref`."""
    if isinstance(data, list):
        return [_without_refs(item) for item in data]
    if not isinstance(data, dict):
        return data
    free = next(name for count in range(1, len(data) + 2) if (name := "_" * count + "ref") not in data)
    return {free if key == "$ref" else key: _without_refs(item) for key, item in data.items()}


class Gemini(VendorProvider[Crib]):
    dialect = DIALECTS["gemini"]

    def _definitions(self, tools: list[Exported]) -> list[Json]:
        declarations = [
            {"name": one.tool.slug, "description": one.description, "parametersJsonSchema": one.schema}
            for one in tools
        ]
        return [{"functionDeclarations": declarations}] if tools else []

    def calls_in(self, reply: Json) -> list[ToolCall]:
        content = next(
            (candidate.get("content") or {} for candidate in _objects(reply.get("candidates"))), reply
        )
        calls = [
            part.get("functionCall") or part.get("function_call") for part in _objects(content.get("parts"))
        ]
        return [ToolCall(call.get("id"), str(call.get("name")), call.get("args")) for call in _objects(calls)]

    def messages(self, outcomes: Outcomes) -> list[Json]:
        def part(call: ToolCall, result: Result) -> Json:
            response = (
                {"output": _without_refs(result.data)} if result.successful else {"error": result.to_text()}
            )
            return {
                "functionResponse": {
                    **({"id": call.id} if call.id else {}),
                    "name": call.name,
                    "response": response,
                }
            }

        return [{"role": "user", "parts": [part(*outcome) for outcome in outcomes]}]


class Bedrock(VendorProvider[Crib]):
    """For the Converse API. `tools()` is the `tools` of its `toolConfig`."""

    dialect = DIALECTS["bedrock"]

    def _definitions(self, tools: list[Exported]) -> list[Json]:
        return [
            {
                "toolSpec": {
                    "name": one.tool.slug,
                    "description": one.description,
                    "inputSchema": {"json": one.schema},
                }
            }
            for one in tools
        ]

    def calls_in(self, reply: Json) -> list[ToolCall]:
        message = reply.get("output", {}).get("message", reply)
        uses = _objects([block.get("toolUse") for block in _objects(message.get("content"))])
        return [ToolCall(use.get("toolUseId"), str(use.get("name")), use.get("input")) for use in uses]

    def messages(self, outcomes: Outcomes) -> list[Json]:
        def block(call: ToolCall, result: Result) -> Json:
            images: list[Json] = [
                {
                    "image": {
                        "format": i.mimetype.removeprefix("image/"),
                        "source": {"bytes": b64decode(i.content_base64)},
                    }
                }
                for i in _images(result)
            ]
            status = (
                {} if result.successful else {"status": "error"}
            )  # not every model family knows the field
            return {
                "toolResult": {
                    "toolUseId": call.id,
                    "content": [{"text": result.to_text()}, *images],
                    **status,
                }
            }

        return [{"role": "user", "content": [block(*outcome) for outcome in outcomes]}]
