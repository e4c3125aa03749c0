"""Each trigger of each app, enabled on a real server, and its payload against what its vendor published."""

import hmac
import json
import re
import time
from collections import defaultdict

import httpx2
import pytest
import stripe
from slack_sdk.signature import SignatureVerifier

from support.apps.lists import LISTS
from support.apps.published import SPECS, linear_schema, names_read, npm, spec_for, spec_of
from support.apps.rig import APPS, KEY, VARIABLES, write_apps
from support.hooks import github_headers
from support.server import eventually, running_server
from support.upstream import Answer, serve
from support.workspace import Workspace

SECRET = "a-signing-secret-0123"
TRIGGERS = {
    app.renamed(slug, toolkit): (toolkit, keys)
    for toolkit, app in APPS.items()
    for slug, keys in app.definitions["triggers"].items()
}
POLLS = {slug: each for slug, each in TRIGGERS.items() if "poll" in each[1]}
WEBHOOKS = {slug: each for slug, each in TRIGGERS.items() if slug not in POLLS}


class Service:
    """One toolkit's API. Its list holds `old`, and later two new items and a change to the old one."""

    def __init__(self, toolkit):
        self.toolkit, self.stage, self.seen = toolkit, 0, []

    def answer(self, seen):
        self.seen.append(seen)
        if self.toolkit not in LISTS:
            return {"id": 77}  # a new hook
        item, page = LISTS[self.toolkit]
        old = item("old", int(self.stage > 1))
        if self.stage == 0:
            return page([old], None)
        first, second = item("new-1", 0), item("new-2", 0)
        if "page-2" not in json.dumps(page([], "page-2")):  # it has no cursors
            return page([first, second, old], None)
        is_second = "page-2" in seen.raw_query or b"page-2" in seen.body
        return page([second], None) if is_second else page([first, old], "page-2")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    services = {toolkit: Service(toolkit) for toolkit in APPS}
    with Workspace(tmp_path_factory.mktemp("triggers")) as workspace, serve() as upstream:
        upstream.answer = lambda seen: Answer(services[seen.headers["x-toolkit"]].answer(seen))
        write_apps(workspace, upstream.url).write(
            {
                "tools/quick.json": {
                    "toolkits": {toolkit: {"headers": {"X-Toolkit": toolkit}} for toolkit in APPS},
                    "triggers": {slug: {"extends": slug, "poll": {"every": "1s"}} for slug in POLLS},
                }
            }
        )
        with running_server(workspace.root) as server:
            crib = workspace.crib()
            for toolkit in APPS:
                crib.connect_account(toolkit, None, KEY, variables=VARIABLES.get(toolkit))
                services[toolkit].seen.clear()
            yield crib, services, server.closing(httpx2.Client(base_url=server.url, trust_env=False))


def test_every_poll_finds_what_is_new_on_each_page_and_what_changed(world):
    crib, services, _ = world
    enabled = [crib.enable_trigger(slug, keys.get("args_fixture")) for slug, (_, keys) in POLLS.items()]

    def heard():
        names = defaultdict(list)
        for event in crib.events(follow=False):
            names[event.trigger] += re.findall(r'"(old|new-\d)"', json.dumps(event.data))[:1]
        return {slug: sorted(names[slug]) for slug in POLLS}

    for stage in (1, 2):
        for service in services.values():
            service.stage = stage
        expected = {
            slug: ["new-1", "new-2"] + ["old"] * (stage > 1 and "changed" in keys["poll"])
            for slug, (_, keys) in POLLS.items()
        }
        try:
            eventually(lambda expected=expected: heard() == expected or time.sleep(0.3), 30)
        finally:
            assert heard() == expected, [
                (one.trigger, one.error) for one in crib.list_triggers() if one.error
            ]
    for one in enabled:
        crib.disable_trigger(one.id)
    for toolkit in {toolkit for toolkit, _ in POLLS.values()} & SPECS.keys() - {"slack"}:
        for seen in services[toolkit].seen[:4]:  # the other apps' tools are compared with an SDK's requests
            faults = spec_for(toolkit, seen).request_faults(seen)
            # Sorting by a timestamp is in Notion's SDK, and not in its spec.
            assert all(toolkit == "notion" and "sorts" in fault for fault in faults), faults


def _stripe_headers(body):
    now = int(time.time())
    signature = stripe.WebhookSignature._compute_signature(f"{now}.{body.decode()}", SECRET)
    return {"Stripe-Signature": f"t={now},v1={signature}"}


def _slack_headers(body):
    now = str(int(time.time()))
    signature = SignatureVerifier(SECRET).generate_signature(timestamp=now, body=body)
    return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signature}


SIGNERS = {
    "github": lambda body: github_headers(SECRET, body),
    "gitea": lambda body: github_headers(SECRET, body),
    "gitlab": lambda _: {"X-Gitlab-Token": SECRET},
    "linear": lambda body: {"Linear-Signature": hmac.new(SECRET.encode(), body, "sha256").hexdigest()},
    "slack": _slack_headers,
    "stripe": _stripe_headers,
}


@pytest.mark.parametrize("slug", WEBHOOKS)
def test_every_webhook_is_registered_verified_and_removed(world, slug):
    (crib, services, http), (toolkit, keys) = world, WEBHOOKS[slug]
    services[toolkit].seen.clear()
    one = crib.enable_trigger(slug, keys.get("args_fixture"), secret=SECRET)
    body, headers = json.dumps(keys["sample"]).encode(), keys.get("sample_headers", {})
    assert http.post(one.path, content=body, headers=headers).status_code == 401
    assert http.post(one.path, content=body, headers=headers | SIGNERS[toolkit](body)).status_code == 200
    (event,) = crib.events(follow=False, trigger=slug)
    assert [name for name, value in event.data.items() if value is None] in ([], ["thread_ts"])
    assert not crib.disable_trigger(one.id).error
    if "register" in keys["webhook"]:
        added, removed = services[toolkit].seen
        assert one.path in added.body.decode() and SECRET in added.body.decode()
        assert (removed.method, removed.path) == ("DELETE", f"{added.path}/77")
        assert toolkit != "github" or not spec_of("github").request_faults(added)


def against_githubs_examples(crib, slug, keys):
    """Of all the example payloads, exactly those of the right event and action become events."""
    (event,), emitted = keys["webhook"]["register"]["arguments"]["events"], []
    kinds = json.loads(npm("@octokit/webhooks-examples/api.github.com/index.json").read_text())
    for payload in next(kind["examples"] for kind in kinds if kind["name"] == event):
        # No example has a merged pull request or a failed run.
        for part, changes in {
            "pull_request": {"merged": True},
            "workflow_run": {"conclusion": "failure"},
        }.items():
            payload.get(part, {}).update(changes)
        outcome = crib.test_trigger(slug, payload, keys["args_fixture"], {"X-GitHub-Event": event})
        is_meant = payload.get("action") == keys["sample"].get("action") and payload.get("commits") != []
        assert not outcome["errors"] and len(outcome["events"]) == is_meant
        emitted += outcome["events"]
    return [f"no value for {name}" for name in keys["mapping"] if all(each[name] is None for each in emitted)]


def against_stripes_spec(crib, slug, keys):
    spec, kind = spec_of("stripe"), keys["sample"]["type"]
    assert kind in re.findall(r"[\w.]+", str(spec.document["paths"]["/v1/webhook_endpoints"]["post"]))
    name = kind.rpartition(".")[0].removeprefix("customer.").removeprefix("charge.")
    thing = {"properties": {"object": spec.document["components"]["schemas"][name]}}
    return spec.fields_lacking([{"properties": {"data": thing}}], keys["mapping"])


def against_linears_schema(crib, slug, keys):
    types = linear_schema().type_map

    def lacking(path):
        kind = types["EntityWebhookPayload"]
        for name in path.split("."):
            if name not in kind.fields:
                return True
            is_data = name == "data"
            kind = types[
                f"{keys['sample']['type']}WebhookPayload"
                if is_data
                else str(kind.fields[name].type).strip("!")
            ]
        return False

    return [path for path in keys["mapping"].values() if lacking(path)]


def against_slacks_spec(crib, slug, keys):
    """The spec has no events. A mention is a message with its channel."""
    message = spec_of("slack").document["definitions"]["objs_message"]["properties"]
    return sorted(names_read(keys["mapping"]) - {*message, "event", "channel"})


PAYLOAD_JUDGES = {
    "github": against_githubs_examples,
    "stripe": against_stripes_spec,
    "linear": against_linears_schema,
    "slack": against_slacks_spec,
}
# test_gitea.py hears each of Gitea's from a real server. GitLab publishes its payloads in no package.
JUDGED = [slug for slug, (toolkit, _) in WEBHOOKS.items() if toolkit not in ("gitea", "gitlab")]


@pytest.mark.parametrize("slug", JUDGED)
def test_every_payload_agrees_with_what_its_vendor_published(rig, slug):
    toolkit, keys = WEBHOOKS[slug]
    assert PAYLOAD_JUDGES[toolkit](rig.crib, slug, keys) == []


def test_every_app_has_a_trigger_whose_sample_becomes_an_event(rig):
    assert {toolkit for toolkit, _ in TRIGGERS.values()} == APPS.keys()
    for slug in TRIGGERS:
        assert len(rig.crib.test_trigger(slug)["events"]) == 1, slug
