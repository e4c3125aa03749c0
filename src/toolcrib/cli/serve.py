"""`serve`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from toolcrib.cli.workspace import OWNER
from toolcrib.core.errors import DefinitionError, UsageError

if TYPE_CHECKING:
    from toolcrib.app.app import App
    from toolcrib.cli.workspace import Workspace


def _option(name: str, *names: str, **keys: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Each can also be set in the environment, as containers like it."""
    variable = f"TOOLCRIB_{name.upper().replace('-', '_')}"
    return click.option(f"--{name}", *names, envvar=variable, show_envvar=True, show_default=True, **keys)


def checked_public_url(given: str | None) -> str | None:
    from toolcrib.core.addresses import origin_of

    if not given:
        return None
    try:
        origin_of(given.strip())
    except ValueError as error:
        raise UsageError(
            f"--public-url cannot be used: {error}. Write it as https://tools.example.com."
        ) from None
    return given.strip().rstrip("/")


def _publish(app: "App") -> None:
    """A shared store is published to on purpose, with `sync`, and never by a server that happens to start."""
    if app.storage.is_shared:
        app.refresh()
        return
    try:
        warnings = [str(warning) for warning in app.workspace.sync(OWNER, relist=False).warnings]
    except DefinitionError as error:
        if not app.workspace.is_published():
            raise
        warnings = [f"{error}\nUntil that is fixed, the server uses the last published catalog."]
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


_FILE = click.Path(exists=True, dir_okay=False)


@click.command()
@_option("host", default="127.0.0.1", help="The address to listen on.")
@_option(
    "port", type=click.IntRange(0, 65535), default=8765, help="The port to listen on. 0 picks a free port."
)
@_option(
    "workers",
    type=click.IntRange(1, 256),
    default=1,
    help="The number of worker processes. Each uses one core.",
)
@_option(
    "public-url",
    help="The URL at which clients reach the server, if it is behind a proxy. "
    "It may have a path, such as /tools.",
)
@_option(
    "allowed-host",
    "allowed_hosts",
    multiple=True,
    help="Another host name to accept in the Host header. May be repeated.",
)
@_option(
    "trusted-proxy",
    "trusted_proxies",
    multiple=True,
    help="The address of a proxy whose X-Forwarded-* headers are trusted. May be repeated.",
)
@_option("tls-certificate", type=_FILE, help="Serve HTTPS with this PEM certificate chain.")
@_option("tls-key", type=_FILE, help="The private key of the TLS certificate.")
@_option(
    "max-requests",
    type=click.IntRange(1),
    default=4096,
    help="The most requests that one worker handles at once. Further requests get 503.",
)
@_option(
    "drain-seconds",
    type=click.IntRange(1),
    default=60,
    help="How long the server waits for running requests after SIGTERM.",
)
@_option("json-logs", is_flag=True, help="Write the server's log as JSON lines.")
@_option("log-calls", is_flag=True, help="Write a line to the server's log for every call.")
@click.pass_obj
def serve(workspace: "Workspace", /, public_url: str | None, **given: Any) -> None:
    """Serve the portal, REST at /api/v3.1 and MCP at /mcp."""
    from toolcrib.app.app import App
    from toolcrib.server import portal, running
    from toolcrib.server.options import Options

    options = Options(public_url=checked_public_url(public_url), **given)
    running.check_tls(options)
    with running.listen(options) as listener:
        app = App(workspace.root, published=True, environment=workspace.environment)
        _publish(app)
        app.storage.check_key()
        url = running.local_url(options, listener)
        base_url = options.public_url or url
        app.triggers.note_server_url(base_url)
        lines = [f"Toolcrib is serving {len(app.catalog.view())} tools at {url}"]
        lines += [f"  In the environment {app.environment}"] * bool(app.environment)
        lines += [f"  Portal  {base_url}/", f"  REST    {base_url}/api/v3.1", f"  MCP     {base_url}/mcp"]
        if not app.keys.list(OWNER):
            lines.append("REST and MCP need an API key. Create one with: toolcrib key create NAME")
        click.echo("\n".join([*lines, *portal.welcome(app, base_url)]))
        running.run(app, options, listener)
