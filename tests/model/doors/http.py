"""One connection to the server. A full client would cost more than the requests that it sends."""

import json
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from urllib.parse import urlencode


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def given(**values):
    return {name: value for name, value in values.items() if value}


class Http(HTTPConnection):
    def __init__(self, port):
        super().__init__("127.0.0.1", port, timeout=60)
        self.url = f"http://127.0.0.1:{port}"

    def ask(self, method, path, headers=None, *, query=None, body=None, form=None):
        path, headers, content = path + (f"?{urlencode(query)}" if query else ""), dict(headers or {}), None
        if body is not None:
            headers["content-type"], content = "application/json", json.dumps(body).encode()
        elif form is not None:
            headers["content-type"] = "application/x-www-form-urlencoded"
            content = urlencode(form, doseq=True).encode()
        self.request(method, path, content, headers)
        response = self.getresponse()
        reply = Reply(response.status, response.headers, response.read().decode())
        assert reply.status < 500, f"{method} {path}: {reply.text}"
        return reply
