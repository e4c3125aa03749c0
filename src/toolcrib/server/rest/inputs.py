"""Plain words to arguments."""

import msgspec
from fastapi import APIRouter

from toolcrib.core.call import Call, GeneratedInputs, InputsOnly
from toolcrib.core.pins import as_pins
from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api
from toolcrib.server.rest.execute import REFUSED, refusal_for
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Strict
from toolcrib.server.rest.tools import chosen_version

router = APIRouter(tags=["tools"], route_class=Route)


class Words(Strict):
    text: str
    custom_description: str | None = None
    system_prompt: str | None = None
    version: Name | None = None
    toolkit_versions: dict[Name, Name] | None = None
    agent: Name | None = None
    user_id: Name | None = None


@router.post("/tools/execute/{slug}/input")
async def generate_inputs(api: Api, slug: str, asked: Words) -> Json:
    """Have the server's model write a tool's arguments: `{successful, arguments, error}`. Nothing is called."""
    call = Call(
        principal=api.acting_as(asked.user_id, asked.agent),
        slug=slug,
        text=asked.text,
        inputs_only=InputsOnly(asked.custom_description, asked.system_prompt),
        version=chosen_version(asked.version),
        toolkit_versions=as_pins(asked.toolkit_versions),
    )
    if (result := await api.app.execute(call)).code in REFUSED:
        raise refusal_for(result, REFUSED[result.code or ""])
    return msgspec.structs.asdict(GeneratedInputs.of(result))
