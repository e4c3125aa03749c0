"""A reply that has come whole, and waits until its request may hold it."""

import time

from toolcrib.capacity.memory import Spool
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply


class Spooled(Reply, frozen=True, kw_only=True):
    spool: Spool

    async def loaded(self, deadline: float, *, repeatable: bool) -> Reply:
        """A reply that cannot be asked for again waits for as long as it takes."""
        try:
            body = await self.spool.read(max(deadline - time.monotonic(), 0) if repeatable else None)
        except TimeoutError:
            message = (
                f"The server did not have enough free memory for a reply of {self.spool.size:,} bytes. "
                "Try again shortly."
            )
            raise CallError(message, "busy", {"retry_after": 1}) from None
        return Reply(self.status, self.headers, body, self.url)
