"""Listening, and running the application in one process or several."""

import os
import socket
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import uvicorn
from uvicorn.supervisors import Multiprocess

from toolcrib.app.app import App
from toolcrib.core.errors import ToolcribError, UsageError
from toolcrib.server import interpreter
from toolcrib.server.logs import logging_setup
from toolcrib.server.options import Options

if TYPE_CHECKING:
    from fastapi import FastAPI

_WORKER_VARIABLE = "TOOLCRIB_WORKER"
BACKLOG = 4096


def listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family, backlog=BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise ToolcribError(
            f"Cannot listen on {options.host}, port {options.port}: {cause}. Choose another --host or --port."
        ) from None
    listener.set_inheritable(True)
    return listener


def local_url(options: Options, listener: socket.socket) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
    scheme = "https" if options.tls_certificate else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def check_tls(options: Options) -> None:
    if options.tls_key and not options.tls_certificate:
        raise UsageError("--tls-key needs --tls-certificate.")
    if options.tls_certificate:
        import ssl

        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(options.tls_certificate, options.tls_key, password="")
        except OSError as error:
            raise UsageError(
                f"The TLS certificate and key cannot be used ({error}). "
                "Both must be PEM files, and the key must have no password."
            ) from None


def application(app: App, options: Options) -> "FastAPI":
    from toolcrib.server.app import create_app

    server = create_app(app, options)
    interpreter.set_up()
    return server


def worker() -> "FastAPI":
    """What each of several workers runs."""
    root, environment, options = msgspec.json.decode(
        os.environ[_WORKER_VARIABLE], type=tuple[str, str | None, Options]
    )
    return application(App(Path(root), published=True, environment=environment), options)


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        """While any process has the socket open, the kernel accepts connections that nobody will answer."""
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _raise_file_limit() -> None:
    """Each call in flight holds two sockets, and the usual soft limit is 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536) if hard > 0 else 10240), hard))


def run(app: App, options: Options, listener: socket.socket) -> None:
    """Returns after SIGTERM or SIGINT, once the calls in flight have ended."""
    _raise_file_limit()
    settings: dict[str, Any] = {
        "ssl_certfile": options.tls_certificate,
        "ssl_keyfile": options.tls_key,
        "proxy_headers": bool(options.trusted_proxies),
        "forwarded_allow_ips": list(options.trusted_proxies),
        "log_config": logging_setup(as_json=options.json_logs, with_calls=options.log_calls),
        "access_log": False,  # addresses hold signed links and OAuth codes
        "server_header": False,
        "ws": "none",
        "lifespan": "on",
        "backlog": BACKLOG,
        "timeout_keep_alive": 75,  # longer than load balancers keep theirs
        "timeout_graceful_shutdown": options.drain_seconds,
    }
    if options.workers == 1:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(application(app, options), **settings)).run([listener])
        return
    with tempfile.TemporaryDirectory(prefix="toolcrib-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        os.environ[_WORKER_VARIABLE] = msgspec.json.encode((str(app.root), app.environment, options)).decode()
        config = uvicorn.Config(
            f"{__name__}:worker",
            factory=True,
            workers=options.workers,
            timeout_worker_healthcheck=60,
            **settings,
        )
        _Supervisor(config, [listener]).run()
