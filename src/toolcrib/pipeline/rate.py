"""An agent's `rate_limit`, for each user."""

import asyncio
import math

import msgspec

from toolcrib.core.agent import Agent, parse_rate
from toolcrib.core.errors import CallError
from toolcrib.pipeline.flight import Flight


async def hold_to_rate(flight: Flight, agent: Agent, limit: str) -> None:
    from toolcrib.store.rates import admit

    bucket = msgspec.json.encode((agent.id, flight.call.user_id)).decode()
    if wait := math.ceil(
        await asyncio.to_thread(admit, flight.services.database, bucket, *parse_rate(limit))
    ):
        message = f"The rate limit of {limit} is used up. Try again in {wait} s."
        raise CallError(message, "rate_limited", {"retry_after": wait})
