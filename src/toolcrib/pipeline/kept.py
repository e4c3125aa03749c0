"""A result that the cap cut is kept for a while, for the same agent and user to read."""

import hashlib
import zlib
from secrets import token_hex

import msgspec

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.tool import Json
from toolcrib.pipeline.flight import Flight
from toolcrib.shaping.cap import outline
from toolcrib.shaping.paging import page_of

KEPT = "_kept"
_KIND = "result"


def _ticket(flight: Flight, handle: str) -> str:
    """To anyone else, the handle names nothing."""
    whose = (flight.agent and flight.agent.id, flight.call.user_id, handle)
    return hashlib.sha256(msgspec.json.encode(whose)).hexdigest()


def keep(flight: Flight, room: int) -> Json:
    """Blocks. Gives the handle, and the outline where it fits in `room` bytes."""
    handle, seconds = f"res_{token_hex(8)}", flight.catalog.settings.kept_result_minutes * 60
    flight.services.tickets.put(_KIND, _ticket(flight, handle), zlib.compress(flight.encoded, 1), seconds)
    sketch = outline(flight.data)
    return (
        {"handle": handle, "outline": sketch}
        if len(msgspec.json.encode(sketch)) <= room
        else {"handle": handle}
    )


def read_kept(flight: Flight, limit: int) -> Json:
    """Blocks."""
    from toolcrib.shaping.mapping import Mapping

    asked = flight.arguments
    if (stored := flight.services.tickets.get(_KIND, _ticket(flight, asked["handle"]))) is None:
        raise CallError("No result is kept under this handle. It may have expired.", "invalid_arguments")
    value = parse_json(zlib.decompress(stored))
    if path := asked.get("path"):
        try:
            value = Mapping(path).apply(value)
        except (CallError, DefinitionError) as error:
            raise CallError(f"path: {error}", "invalid_arguments") from None
    return page_of(value, asked.get("offset") or 0, limit)
