"""Plain words to arguments."""

import msgspec
from fastapi import APIRouter

from toolcrib.core.pins import as_pins
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json
from toolcrib.server.asker import Asking
from toolcrib.server.rest.shapes import Name, Strict
from toolcrib.server.rest.tools import chosen_version

router = APIRouter(tags=["tools"])


class Words(Strict):
    text: str
    custom_description: str | None = None
    system_prompt: str | None = None
    version: Name | None = None
    toolkit_versions: dict[Name, Name] | None = None
    agent: Name | None = None
    user_id: Name | None = None


@router.post("/tools/execute/{slug}/input")
async def generate_inputs(asker: Asking, slug: str, asked: Words) -> Json:
    """Have the server's model write a tool's arguments: `{successful, arguments, error}`. Nothing is called."""
    caller = asker.caller(asked.user_id, asked.agent)
    generated = await asker.runtime.generate_inputs(
        slug,
        asked.text,
        chosen_version(asked.version),
        Selection(
            agent=caller.agent, user_id=caller.user_id, toolkit_versions=as_pins(asked.toolkit_versions)
        ),
        description=asked.custom_description,
        system_prompt=asked.system_prompt,
    )
    return msgspec.structs.asdict(generated)
