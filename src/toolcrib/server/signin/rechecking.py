"""Asks the company's provider about each member now and then, so that someone who was removed there is signed out."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from toolcrib.app.app import App
from toolcrib.core.errors import ToolcribError

logger = logging.getLogger("toolcrib")

LOOK_EVERY_SECONDS = 30


async def _recheck(app: App, issuer: str, name: str) -> None:
    from toolcrib.server.signin.openid import OpenId

    cases = app.rechecks
    if not await asyncio.to_thread(cases.claim, name):
        return
    if token := await asyncio.to_thread(cases.refresh_token, name):
        provider = OpenId(app.http, issuer, *await asyncio.to_thread(app.sign_in.provider_client), "")
        token = await provider.confirm(token)
    await asyncio.to_thread(cases.settle, name, token)


async def _recheck_all(app: App, issuer: str, ending: asyncio.Event) -> None:
    faults = []
    for name in await asyncio.to_thread(lambda: app.rechecks.due()):
        if ending.is_set():
            break
        try:
            await _recheck(app, issuer, name)
        except ToolcribError as error:  # an outage signs nobody out
            faults.append(error)
    if faults:
        logger.warning("The sign-in provider could not be asked about %d members. %s", len(faults), faults[0])


async def _keep_rechecking(app: App, ending: asyncio.Event) -> None:
    while not ending.is_set():
        settings = app.catalog.settings
        if settings.sign_in_issuer:
            try:
                await _recheck_all(app, settings.sign_in_issuer, ending)
            except Exception as error:  # whatever it is, the next look may go better
                logger.warning("Members could not be checked with the sign-in provider. %s", error)
        with suppress(TimeoutError):
            await asyncio.wait_for(
                ending.wait(), min(LOOK_EVERY_SECONDS, settings.sign_in_recheck_minutes * 15)
            )


@asynccontextmanager
async def rechecking(app: App) -> AsyncIterator[None]:
    """A check that is under way is finished, since it may have spent a refresh token."""
    ending = asyncio.Event()
    task = asyncio.create_task(_keep_rechecking(app, ending))
    try:
        yield
    finally:
        ending.set()
        await task
