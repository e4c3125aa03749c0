"""A service that sends webhooks, and a subscriber that verifies what it is sent."""

import hmac
import json

from standardwebhooks import Webhook

from support.upstream import Answer


def github_headers(secret, body, delivery=None):
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return {"X-Hub-Signature-256": f"sha256={signature}"} | (
        {"X-GitHub-Delivery": delivery} if delivery else {}
    )


class Sender:
    """For an enabled trigger that verifies as GitHub does."""

    def __init__(self, http, enabled):
        self.http, self.id, self.path, self.secret = http, enabled.id, enabled.path, enabled.secret

    def send(self, payload, delivery=None):
        body = json.dumps(payload).encode()
        return self.http.post(self.path, content=body, headers=github_headers(self.secret, body, delivery))


class Subscriber:
    """`answer` is the status that it gives, or a function from the event to that."""

    def __init__(self, upstream, path, answer=200):
        self.url, self.answer, self.secret = upstream.url + path, answer, None
        self.tried, self.taken = [], []
        upstream.on(f"POST {path}", self._receive)

    def _receive(self, seen):
        event = Webhook(self.secret).verify(seen.body, seen.headers)
        assert seen.headers["webhook-id"] == event["id"]
        status = self.answer(event) if callable(self.answer) else self.answer
        self.tried.append(seen)
        if status == 200:
            self.taken.append(event)
        return Answer(status=status)

    def subscribe(self, crib, *triggers, **how):
        made = crib.add_subscription(self.url, triggers, allow_private=True, **how)
        self.id, self.secret = made.id, made.secret
        return self
