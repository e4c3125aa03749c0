"""Plain words to arguments. The model's answer is validated like any caller's, and it may correct it once."""

import re

import msgspec

from toolcrib.capacity.matching import match_apart
from toolcrib.capacity.threads import heavy
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.validation import Validator
from toolcrib.net.client import HttpClient
from toolcrib.net.model import complete

MAX_TEXT_CHARACTERS = 100_000
_INSTRUCTION = (
    "Write the arguments of this tool for the user's request. Answer with one JSON object and nothing else."
    # Without an example, small models fill in optional arguments that nobody asked for.
    " Use only what the request says. For example, a tool with the arguments room, guests and extras, asked"
    ' for "the blue room for 4", takes {"room": "blue", "guests": 4}.'
)
_FENCE = re.compile(r"^```\w*|```$")


def _checked(answer: str, validator: Validator) -> Json:
    try:
        arguments = parse_json(_FENCE.sub("", answer.strip()))
    except (ValueError, RecursionError):
        raise CallError("That is not a JSON object.") from None
    return validator.check(arguments, match_apart)


async def arguments_from(
    text: str, tool: Tool, http: HttpClient, description: str | None = None, system_prompt: str | None = None
) -> Json:
    if not text.strip() or len(text) > MAX_TEXT_CHARACTERS:
        raise CallError(f"The text must have 1 to {MAX_TEXT_CHARACTERS:,} characters.", "invalid_arguments")
    schema, validator = tool.input_parameters, await heavy(Validator, tool.input_parameters)
    shown = {"name": tool.slug, "description": description or tool.description, "parameters": schema}
    system = "\n".join(
        filter(
            None,
            (system_prompt, _INSTRUCTION, msgspec.json.format(msgspec.json.encode(shown), indent=0).decode()),
        )
    )
    messages: list[Json] = [{"role": "system", "content": system}, {"role": "user", "content": text}]
    constraint = {"type": "json_schema", "json_schema": {"name": "arguments", "schema": schema}}
    for _ in range(2):
        message = await complete(http, messages, response_format=constraint, temperature=0)
        answer = str(message.get("content") or "")
        try:
            return await heavy(_checked, answer, validator)
        except CallError as error:
            fault = str(error)
        messages += [
            {"role": "assistant", "content": answer},
            {"role": "user", "content": f"{fault} Answer again."},
        ]
    raise CallError(f"The model wrote no valid arguments in two tries. {fault}", "model_error")
