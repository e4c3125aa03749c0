"""The browser flow from a terminal or a script: the provider sends the user back to a port on loopback."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from aiohttp import web

from toolcrib.app.app import App
from toolcrib.core.account_values import account_values, untyped
from toolcrib.core.auth_schemes import LOCAL_REDIRECT
from toolcrib.core.errors import UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import PENDING_SECONDS, Secret
from toolcrib.core.variables import VariableError


@dataclass
class BrowserFlow:
    app: App
    principal: Principal
    toolkit: str
    show: Callable[[str], None]  # gets the URL to open
    alias: str | None
    variables: Mapping[str, object]

    async def run(
        self, redirect_uri: str | None, port: int | None, ask: Callable[[], str] | None = None
    ) -> Secret:
        """The account, ACTIVE or FAILED. Where the redirect leads elsewhere, `ask` gives the address that it led to."""
        found = self.app.catalog.toolkit(self.toolkit, self.principal.personal_owner)
        for name in untyped(found, account_values(found, self.variables), by_oauth=True):
            raise VariableError(name, "has no value")
        if redirect_uri is None and port is None:
            redirect_uri = await asyncio.to_thread(self.app.accounts.registered_redirect, found)
        url = urlsplit(redirect_uri or LOCAL_REDIRECT)
        try:
            port = (80 if url.port is None else url.port) if port is None else port
        except ValueError:
            raise UsageError("The redirect URI has an invalid port.") from None
        if url.scheme == "http" and url.hostname in ("127.0.0.1", "localhost"):
            return await self._listen(url.hostname, port, url.path)
        if ask is None:
            raise UsageError(
                f"The provider redirects to {url.geturl()}, so connect the account through the server."
            )
        await self._begin(url.geturl())
        if "state" not in (query := dict(parse_qsl(urlsplit(ask().strip()).query))):
            raise UsageError("That is not the full URL, which contains `state=`. Start connecting again.")
        return await self.app.accounts.finish_oauth(query, by=self.principal)

    async def _begin(self, redirect_uri: str) -> None:
        begun = await asyncio.to_thread(
            self.app.accounts.connect,
            self.principal,
            self.toolkit,
            alias=self.alias,
            variables=self.variables,
            redirect_uri=redirect_uri,
            replaces=True,
        )
        await asyncio.to_thread(self.show, begun.provider_url or "")

    async def _listen(self, host: str, port: int, path: str) -> Secret:
        finished: asyncio.Future[Secret] = asyncio.get_running_loop().create_future()

        async def callback(request: web.Request) -> web.Response:
            try:
                account = await self.app.accounts.finish_oauth(request.query, by=self.principal)
            except UsageError as error:
                return web.Response(status=400, text=str(error))
            if not finished.done():
                finished.set_result(account)
            is_active = account.status == "ACTIVE"
            return web.Response(
                text="Connected. You can close this tab." if is_active else account.status_reason
            )

        application = web.Application()
        application.router.add_get(path or "/", callback)
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, "127.0.0.1", port).start()
            except OSError:
                raise UsageError(f"Port {port} is in use. Choose another with --port.") from None
            port = runner.addresses[0][1]
            await self._begin(f"http://{host}{f':{port}' * (port != 80)}{path}")
            return await asyncio.wait_for(finished, PENDING_SECONDS)
        except TimeoutError:
            raise UsageError("The sign-in was not finished within 15 minutes.") from None
        finally:
            await runner.cleanup()
