"""The browser flow from a terminal: the provider sends the user back to a port on loopback."""

import asyncio
from collections.abc import Callable

from aiohttp import web

from toolcrib.app.app import App
from toolcrib.core.errors import UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import PENDING_SECONDS, Secret


async def connect_in_browser(
    app: App, principal: Principal, toolkit: str, show: Callable[[str], None], port: int, alias: str | None
) -> Secret:
    """`show` gets the URL to open. The application must allow http://127.0.0.1:PORT/callback."""
    finished: asyncio.Future[Secret] = asyncio.get_running_loop().create_future()

    async def callback(request: web.Request) -> web.Response:
        try:
            account = await app.accounts.finish_oauth(request.query, by=principal)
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
        begun = await asyncio.to_thread(
            app.accounts.connect, principal, toolkit, alias=alias, redirect_uri=redirect_uri
        )
        show(begun.provider_url or "")
        return await asyncio.wait_for(finished, PENDING_SECONDS)
    except TimeoutError:
        raise UsageError("Nobody finished signing in within 15 minutes.") from None
    finally:
        await runner.cleanup()
