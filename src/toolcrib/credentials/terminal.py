"""The browser flow from a terminal: the provider sends the user back to a port on loopback."""

import asyncio
from collections.abc import Callable

from aiohttp import web

from toolcrib.core.errors import UsageError
from toolcrib.core.records import Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.accounts import PENDING_SECONDS
from toolcrib.credentials.resolver import CredentialResolver

DEFAULT_PORT = 8976


async def connect_in_browser(
    keeper: CredentialResolver,
    toolkit: Toolkit,
    user_id: str | None,
    show: Callable[[str], None],
    *,
    port: int = DEFAULT_PORT,
    alias: str | None = None,
) -> Secret:
    """`show` gets the URL to open. The application must allow http://127.0.0.1:PORT/callback."""
    finished: asyncio.Future[Secret] = asyncio.get_running_loop().create_future()

    async def callback(request: web.Request) -> web.Response:
        try:
            account = await keeper.oauth.finish(request.query)
        except UsageError as error:
            return web.Response(status=400, text=str(error))
        if not finished.done():
            finished.set_result(account)
        return web.Response(text=account.status_reason or "Connected. You can close this tab.")

    application = web.Application()
    application.router.add_get("/callback", callback)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError:
            raise UsageError(f"Port {port} is taken. Choose another with --port.") from None
        redirect_uri = f"http://127.0.0.1:{runner.addresses[0][1]}/callback"

        def begin() -> str:
            with keeper.secrets.database.transaction():
                account = keeper.accounts.begin(toolkit, user_id, alias=alias)
                return keeper.oauth.start(toolkit, account.id, redirect_uri)

        show(await asyncio.to_thread(begin))
        return await asyncio.wait_for(finished, PENDING_SECONDS)
    except TimeoutError:
        raise UsageError("Nobody finished signing in within 15 minutes.") from None
    finally:
        await runner.cleanup()
