"""A result that the cap cut is kept for a while, for the same agent and user to read."""

import hashlib
import zlib
from collections.abc import Iterator
from secrets import token_hex

import msgspec

from toolcrib.capacity.memory import free_later, held
from toolcrib.capacity.threads import heavy
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.tool import Json
from toolcrib.shaping.paging import page_of
from toolcrib.store.expiring import ExpiringValues

KEPT = "_kept"
_PACKED_BYTES = 8192  # which unpack to 8 MB at most


def _kind(agent_id: str | None) -> str:
    return f"result {agent_id or ''}"


def _id(user_id: str | None, handle: str) -> str:
    """To anyone else, the handle names nothing."""
    return hashlib.sha256(msgspec.json.encode((user_id, handle))).hexdigest()


def _page(encoded: bytes, path: str | None, offset: int, limit: int) -> Json:
    from toolcrib.shaping.mapping import Mapping

    try:
        free_later(value := parse_json(encoded))
    except ValueError as error:  # as when many results were put together
        if path:
            raise CallError(
                f"path: the result can be read only as text, since {error}.", "invalid_arguments"
            ) from None
        value = encoded.decode()
    try:
        value = Mapping(path).apply(value) if path else value
    except (CallError, DefinitionError) as error:
        raise CallError(f"path: {error}", "invalid_arguments") from None
    return page_of(value, offset, limit)


class KeptResults:
    def __init__(self, values: ExpiringValues) -> None:
        self._values = values

    def keep(self, agent_id: str | None, user_id: str | None, seconds: float, encoded: bytes) -> str:
        """Gives the handle. It blocks."""
        handle, packed = f"res_{token_hex(8)}", zlib.compress(encoded, 1)
        self._values.put_surely(
            _kind(agent_id), _id(user_id, handle), packed, seconds, "The rest of a result"
        )
        return handle

    async def read(
        self,
        agent_id: str | None,
        user_id: str | None,
        handle: str,
        path: str | None,
        offset: int,
        limit: int,
    ) -> Json:
        """One page of it."""
        encoded = await held(self._pieces(_kind(agent_id), _id(user_id, handle)))
        return await heavy(_page, encoded, path, offset, limit)

    def _pieces(self, kind: str, id: str) -> Iterator[bytes]:
        if (stored := self._values.get(kind, id)) is None:
            raise CallError("No result is kept under this handle. It may have expired.", "invalid_arguments")
        unpacking = zlib.decompressobj()
        for start in range(0, len(stored), _PACKED_BYTES):
            yield unpacking.decompress(stored[start : start + _PACKED_BYTES])

    def forget_agent(self, agent_id: str) -> None:
        """It blocks."""
        self._values.delete(_kind(agent_id))
