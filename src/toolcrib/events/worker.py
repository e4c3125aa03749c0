"""What goes on in the background: polls, deliveries, accounts whose time is up, and retention."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from toolcrib.credentials.expiry import announce_lapsed
from toolcrib.events.context import Context
from toolcrib.events.dispatcher import Dispatcher
from toolcrib.events.poller import Poller

logger = logging.getLogger("toolcrib")

LOOK_EVERY_SECONDS = 0.25
TIDY_EVERY_SECONDS = 30


async def _repeat(work: Callable[[], Awaitable[object]], seconds: float, what: str) -> None:
    """`work` says whether it has more to do at once."""
    is_failing = False
    while True:
        has_more = None
        try:
            has_more, is_failing = await work(), False
        except Exception as error:  # whatever it is, the next look may go better
            if not is_failing:
                logger.error("%s wait until the store can be used. %s", what, error)
            is_failing = True
        await asyncio.sleep(0.02 if has_more else seconds)


def tidy(context: Context) -> bool:
    announce_lapsed(context.resolver.secrets)
    days = context.retention_days()
    return bool(days and context.events.prune(time.time() - days * 86400))


@asynccontextmanager
async def working(context: Context, *, overdue: float = 0) -> AsyncIterator[None]:
    """It makes only polls that are `overdue` by so many seconds, which leaves them to a server if there is one."""
    poller, dispatcher = Poller(context), Dispatcher(context)
    jobs = [
        _repeat(lambda: poller.start_due(overdue), LOOK_EVERY_SECONDS, "Polls"),
        _repeat(lambda: context.in_thread(tidy, context), TIDY_EVERY_SECONDS, "Old events"),
    ]
    if not overdue:
        context.on_owed = dispatcher.wake
        jobs.append(_repeat(dispatcher.start_due, 2 * LOOK_EVERY_SECONDS, "Deliveries"))
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(poller.close(), dispatcher.close())
