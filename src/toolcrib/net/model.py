"""The configured language model, behind any OpenAI-compatible endpoint."""

import os
import time
from typing import Any

import msgspec
from msgspec import Struct

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.http import Request
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json
from toolcrib.net.client import HttpClient

ANSWER_SECONDS = 180
NO_MODEL = (
    "No model is set. Set TOOLCRIB_LLM_BASE_URL (such as http://localhost:11434/v1) and TOOLCRIB_LLM_MODEL, "
    "and TOOLCRIB_LLM_API_KEY if the endpoint needs a key."
)


class Model(Struct, frozen=True):
    base_url: str
    name: str
    key: str

    def __repr__(self) -> str:
        return f"Model({self.name!r})"


def configured_model() -> Model | None:
    model = Model(
        *(os.environ.get(f"TOOLCRIB_LLM_{part}", "").strip() for part in ("BASE_URL", "MODEL", "API_KEY"))
    )
    return model if model.base_url and model.name else None


async def complete(http: HttpClient, messages: list[Json], **options: Any) -> Json:
    """The model's next message."""
    if (model := configured_model()) is None:
        raise CallError(NO_MODEL, "model_error")
    try:
        origins = (origin_of(model.base_url),)
    except ValueError as error:
        raise CallError(f"TOOLCRIB_LLM_BASE_URL cannot be used: {error}.", "model_error") from None
    headers = {
        "Content-Type": "application/json",
        **({"Authorization": f"Bearer {model.key}"} if model.key else {}),
    }
    body = msgspec.json.encode({"model": model.name, "messages": messages, **options})
    request, masker = (
        Request("POST", f"{model.base_url.rstrip('/')}/chat/completions", headers, body),
        Masker([model.key]),
    )
    try:
        reply = await http.send(
            request, AddressRule(origins, origins), deadline=time.monotonic() + ANSWER_SECONDS, masker=masker
        )
    except CallError as error:
        raise CallError(
            f"The request to the model failed. {error} Check TOOLCRIB_LLM_BASE_URL.", "model_error"
        ) from None
    if reply.status == 400 and b"temperature" in reply.body and options.pop("temperature", None) is not None:
        return await complete(http, messages, **options)  # reasoning models take none
    try:
        return {**parse_json(reply.body)["choices"][0]["message"]}
    except (ValueError, LookupError, TypeError):
        excerpt = " ".join(masker.bytes(reply.body)[:300].decode(errors="replace").split())
        raise CallError(
            f"The model's endpoint answered {reply.status} with no message: {excerpt}", "model_error"
        ) from None
