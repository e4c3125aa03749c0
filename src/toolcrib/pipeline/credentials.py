"""credentials: what the toolkit's requests carry, and what must be masked because of it."""

from toolcrib.core.masking import MASK
from toolcrib.pipeline.flight import Flight


async def credentials(flight: Flight) -> None:
    if flight.access:  # `preprocess` may have needed them already
        return
    call, declared = flight.call, flight.tool.secrets
    if call.replay and call.replay.replaying:
        flight.secrets = dict.fromkeys(declared, MASK)
        return
    flight.access = access = await flight.services.open_access(flight.toolkit, call)
    if declared:
        flight.secrets = await access.secrets(declared)
