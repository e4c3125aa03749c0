"""A scripted API on loopback that records what it is sent."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@dataclass
class Seen:
    method: str
    path: str
    raw_query: str
    headers: dict  # names in lower case
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(self.raw_query, keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    """`body` is sent as it is if bytes, as text if a string, and otherwise as JSON."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Upstream:
    def __init__(self):
        self.url = ""
        self.seen = []
        self.routes = {}

    def on(self, route, answer):
        """Answer "GET /path" with an Answer, a body, or a function from Seen to either."""
        self.routes[route] = answer

    def answer(self, seen):
        self.seen.append(seen)
        echo = {"method": seen.method, "path": seen.path, "query": seen.query}
        answer = self.routes.get(f"{seen.method} {seen.path}", echo)
        answer = answer(seen) if callable(answer) else answer
        return answer if isinstance(answer, Answer) else Answer(answer)


def _encode(body):
    if isinstance(body, bytes):
        return body, {}
    if isinstance(body, str):
        return body.encode(), {"Content-Type": "text/plain; charset=utf-8"}
    return json.dumps(body).encode(), {"Content-Type": "application/json"}


@contextmanager
def serve(certificate=None):
    """Yield a running Upstream. A route that is not scripted echoes the method, path and query."""
    upstream = Upstream()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self):
            path, _, query = self.requestline.split(" ")[1].partition("?")
            headers = {name.lower(): ", ".join(self.headers.get_all(name)) for name in self.headers}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            answer = upstream.answer(Seen(self.command, path, query, headers, body))
            payload, labels = _encode(answer.body)
            with suppress(ConnectionError):
                self.send_response(answer.status)
                for name, value in {**labels, "Content-Length": len(payload), **answer.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(payload)

        def handle(self):
            with suppress(ConnectionError):  # a client that was killed
                super().handle()

        def log_message(self, *_):
            pass

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = respond

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        if certificate:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        upstream.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield upstream
        finally:
            server.shutdown()
