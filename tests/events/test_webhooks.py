"""Webhooks at a real server: who is believed, what is stored, and what is refused."""

import base64
import hmac
import json
import time
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from support.hooks import Sender, github_headers
from support.node import NODE_FOLDER, node_with
from support.server import eventually
from support.upstream import Answer
from toolcrib import CallError, UsageError

BODY = '{"event_id": "e1", "id": "e1",  "text": "café"}'


def slack(secret, url, at):
    from slack_sdk.signature import SignatureVerifier

    signature = SignatureVerifier(secret).generate_signature(timestamp=str(at), body=BODY)
    return {"X-Slack-Signature": signature, "X-Slack-Request-Timestamp": str(at)}


def stripe(secret, url, at):
    from stripe import WebhookSignature

    signature = WebhookSignature._compute_signature(f"{at}.{BODY}", secret)
    header = f"t={at},v1={'0' * 64},v1={signature},v0=old"
    assert WebhookSignature.verify_header(BODY, header, secret)
    return {"Stripe-Signature": header}


def standard(secret, url, at):
    signature = Webhook(secret).sign("m1", datetime.fromtimestamp(at, UTC), BODY)
    return {"webhook-id": "m1", "webhook-timestamp": str(at), "webhook-signature": f"v1,b2xk {signature}"}


def spelled(secret, url, at):
    digest = hmac.digest(secret.encode(), f"POST{url}{BODY}{at}000".encode(), "sha256")
    return {"X-Sig": base64.b64encode(digest).decode(), "X-At": f"{at}000"}


@pytest.mark.parametrize("sign", [slack, stripe, standard, spelled])
def test_a_fresh_signature_is_believed_once(remote, http, user, heard, sign):
    one, now = remote.enable_trigger(sign.__name__, user_id=user), int(time.time())

    def send(secret=one.secret, at=now, body=BODY):
        return http.post(one.path, content=body, headers=sign(secret, one.url, at)).status_code

    assert [send(secret="whsec_b3RoZXI="), send(at=now - 400), send(at=now + 400), send(body=f"{BODY} ")] == [
        401
    ] * 4
    assert http.post(one.path, content=BODY).status_code == 401
    assert heard() == []
    assert "was refused. The signature is wrong" in remote.list_triggers(user)[0].error
    assert [send(), send()] == [200, 200]
    assert heard() == [json.loads(BODY)]
    assert remote.list_triggers(user)[0].status == "ok"


def test_every_payload_that_github_publishes_is_accepted(hook, heard):
    node_with(package := "@octokit/webhooks-examples")
    kinds = json.loads((NODE_FOLDER / "node_modules" / package / "api.github.com/index.json").read_bytes())
    examples = [example for kind in kinds for example in kind["examples"]]
    assert len(examples) > 250
    assert {hook.send(example, f"d{n}").status_code for n, example in enumerate(examples)} == {200}
    assert heard() == examples


def test_challenges_are_answered_and_store_nothing(remote, http, user, heard):
    from slack_sdk.signature import SignatureVerifier

    one, at = remote.enable_trigger("slack", user_id=user), str(int(time.time()))
    body = '{"type": "url_verification", "challenge": "<b>3eZb"}'
    signature = SignatureVerifier(one.secret).generate_signature(timestamp=at, body=body)
    answer = http.post(
        one.path, content=body, headers={"X-Slack-Signature": signature, "X-Slack-Request-Timestamp": at}
    )
    assert (answer.text, answer.headers["content-type"]) == ("<b>3eZb", "text/plain; charset=utf-8")
    assert http.post(one.path, content=body).status_code == 401
    path = remote.enable_trigger("token", user_id=user).path
    assert http.get(path, params={"check": "a b"}).text == "a b"
    assert http.post(path, headers={"X-Echo": "abc"}).headers["x-echo"] == "abc"
    assert heard() == []


def test_tokens_and_forms(remote, http, user, heard):
    token, in_body, form = (remote.enable_trigger(slug, user_id=user) for slug in ("token", "inBody", "form"))
    for wrong in ("wrong", token.secret[:-1], "é".encode()):
        assert http.post(token.path, json={}, headers={"X-Token": wrong}).status_code == 401
    http.post(token.path, data={"a": ["1", "2"], "b": "é"}, headers={"X-Token": token.secret})
    assert http.post(in_body.path, json={"state": 7}).status_code == 401
    http.post(in_body.path, json={"state": in_body.secret})

    def signed(text):
        return {"X-Sig": base64.b64encode(hmac.digest(form.secret.encode(), text.encode(), "sha1")).decode()}

    http.post(
        f"{form.path}?x=1", data={"To": "+1", "Body": "hi"}, headers=signed(f"{form.url}?x=1BodyhiTo+1")
    )
    assert http.post(form.path, json={"unsigned": 1}, headers=signed(form.url)).status_code == 401
    assert heard() == [{"a": ["1", "2"], "b": "é"}, {"state": "***"}, {"To": "+1", "Body": "hi"}]


def test_a_named_secret_may_come_after_the_url(remote, http, user, heard):
    path, headers = (
        remote.enable_trigger("named", user_id=user).path,
        {"Authorization": "bearer named-secret-1"},
    )
    assert http.post(path, json={}, headers=headers).status_code == 503
    assert "toolcrib secret set named" in remote.list_triggers(user)[0].error
    remote.set_secret("named", "named-secret-1", "bearer")
    assert [http.post(path, json={}, headers=headers).status_code for _ in range(2)] == [200, 200]
    assert heard() == [{}, {}]


def test_one_request_carries_several_events(remote, http, user, heard):
    one = remote.enable_trigger("batch", user_id=user)
    for ids in ([1, 2, 2], [2, 3], []):
        body = {"from": "am", "alerts": [{"id": id} for id in ids]}
        assert (
            http.post(one.path, json=body, headers={"Authorization": f"Bearer {one.secret}"}).status_code
            == 200
        )
    assert heard() == [{"id": id, "from": "am"} for id in (1, 2, 3)]


def test_payloads_are_masked_filtered_and_bounded(remote, hook, heard, user):
    hook.send({"card": "4242", "echo": [f"s={hook.secret}", hook.path, "the-shop-key-1234"], "nul": "\0"})
    hook.send({"ignore": True})
    assert hook.send({"text": "x" * 300_000}).status_code == 200
    assert heard() == [{"card": "***", "echo": ["s=***", "/hooks/***", "***"], "nul": "\0"}]
    (failed,) = remote.events(follow=False, user_id=user, failed=True)
    assert "larger than 256 KB" in failed.error
    assert failed.data["headers"]["x-hub-signature-256"] == "***"


def test_bad_requests_store_nothing(remote, http, hook, heard):
    def send(body):
        return http.post(hook.path, content=body, headers=github_headers(hook.secret, body)).status_code

    assert [http.post(path, json={}).status_code for path in ("/hooks/", "/hooks/x", f"{hook.path}x")] == [
        404
    ] * 3
    assert [send(b"{nope"), send(b"[" * 100_000), send(b"\xff\xfe"), send(b" " * 6_000_000)] == [
        400,
        400,
        400,
        413,
    ]
    assert http.post(hook.path, content=iter([b" " * 1_000_000] * 6)).status_code == 413
    assert http.get(hook.path).status_code == 405
    remote.disable_trigger(hook.id)
    assert send(b"{}") == 404
    assert heard() == []


def test_enabling_registers_once_and_disabling_removes(remote, service, http, user, heard):
    service.on(f"POST /{user}/hooks", {"id": 7})
    one = remote.enable_trigger("registered", {"list": user}, user_id=user)
    assert remote.enable_trigger("registered", {"list": user}, user_id=user).id == one.id
    (told,) = [seen.json for seen in service.seen if seen.path == f"/{user}/hooks"]
    assert (told["url"], one.secret) == (str(http.base_url).rstrip("/") + one.path, None)
    http.post(one.path, content=b"{}", headers=github_headers(told["secret"], b"{}"))
    assert heard() == [{}]
    logged = repr(eventually(lambda: remote.logs(user_id=user)))
    assert "addHook" in logged
    assert told["secret"] not in logged
    assert one.path not in logged

    service.on(f"DELETE /{user}/hooks/7", Answer(status=403))
    assert "still has the webhook" in remote.disable_trigger(one.id).error
    service.on(f"DELETE /{user}/hooks/7", Answer(status=404))
    done = remote.disable_trigger(one.id)
    assert (done.error, done.hook_id, done.status) == (None, None, "disabled")


def test_a_failed_registration_leaves_it_disabled(remote, service, user):
    service.on(f"POST /{user}/hooks", Answer({"message": "No admin rights."}, 403))
    with pytest.raises((CallError, UsageError), match=r"could not be registered.*403"):
        remote.enable_trigger("registered", {"list": user}, user_id=user)
    assert [one.status for one in remote.list_triggers(user)] == ["disabled"]
    with pytest.raises(UsageError, match="list"):
        remote.enable_trigger("registered", user_id=user)


def test_the_service_may_choose_the_secret(remote, service, http, user, heard):
    service.on(f"POST /{user}/hooks", {"id": 1, "key": "chosen-by-the-service"})
    sender = Sender(http, remote.enable_trigger("chosen", {"list": user}, user_id=user))
    sender.secret = "chosen-by-the-service"
    assert sender.send({"n": 1}).status_code == 200
    assert sender.secret not in repr(eventually(lambda: remote.logs(user_id=user)))
