"""A result that the cap cut is kept for a while, for the same agent and user to read."""

import hashlib
import zlib
from secrets import token_hex
from typing import Any

import msgspec

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.tool import Json
from toolcrib.shaping.cap import outline
from toolcrib.store.expiring import ExpiringValues

KEPT = "_kept"


def _kind(agent_id: str | None) -> str:
    return f"result {agent_id or ''}"


def _id(user_id: str | None, handle: str) -> str:
    """To anyone else, the handle names nothing."""
    return hashlib.sha256(msgspec.json.encode((user_id, handle))).hexdigest()


class KeptResults:
    """It blocks."""

    def __init__(self, values: ExpiringValues) -> None:
        self._values = values

    def keep(self, agent_id: str | None, user_id: str | None, seconds: float, data: Json, room: int) -> Json:
        """Gives the handle, and the outline where it fits in `room` bytes."""
        handle, sketch = f"res_{token_hex(8)}", outline(data)
        self._values.put(
            _kind(agent_id), _id(user_id, handle), zlib.compress(msgspec.json.encode(data), 1), seconds
        )
        return {"handle": handle} | ({"outline": sketch} if len(msgspec.json.encode(sketch)) <= room else {})

    def read(self, agent_id: str | None, user_id: str | None, handle: str, path: str | None) -> Any:
        from toolcrib.shaping.mapping import Mapping

        if (stored := self._values.get(_kind(agent_id), _id(user_id, handle))) is None:
            raise CallError("No result is kept under this handle. It may have expired.", "invalid_arguments")
        value = parse_json(zlib.decompress(stored))
        try:
            return Mapping(path).apply(value) if path else value
        except (CallError, DefinitionError) as error:
            raise CallError(f"path: {error}", "invalid_arguments") from None

    def forget_agent(self, agent_id: str) -> None:
        self._values.delete(_kind(agent_id))
