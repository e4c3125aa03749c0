"""One server for many tests. Each enables triggers for a user of its own."""

import httpx2
import pytest

from support.hooks import Sender
from support.portal import first_admin, unique
from support.server import running_server, write_files
from support.upstream import serve
from toolcrib import Toolcrib

TOOLS = """
toolkits:
  shop: {base_url: "URL", secret: shop}
  own: {base_url: "URL", per_user: true}
tools:
  listOrders:
    toolkit: shop
    api: GET /{list}
    parameters: [{name: page, type: integer}, {name: after}, {name: token}, {name: since}]
  addHook: {toolkit: shop, api: "POST /{list}/hooks", parameters: [{name: url}, {name: secret}]}
  removeHook: {toolkit: shop, api: "DELETE /{list}/hooks/{id}"}
  refund: {toolkit: shop, api: POST /refunds, parameters: [{name: card}]}
  ownList: {toolkit: own, api: GET /mine}
triggers:
  github:
    toolkit: shop
    description: Something happened.
    parameters: [{name: team}]
    webhook: {verify: github}
    when: "!ignore"
    redact: [card]
  slack: {webhook: {verify: slack}}
  stripe: {webhook: {verify: stripe}}
  standard: {webhook: {verify: standard-webhooks}}
  named: {webhook: {verify: bearer, secret: named}}
  batch: {webhook: {verify: bearer, items: alerts, id: id}, mapping: {id: id, from: _body.from}}
  token: {webhook: {verify: {type: token, header: X-Token}, challenge: _query.check, echo_header: X-Echo}}
  inBody: {webhook: {verify: {type: token, field: state}}}
  spelled:
    webhook:
      verify: {header: X-Sig, encoding: base64, timestamp: X-At, signed: "{method}{url}{body}{timestamp}"}
  form: {webhook: {verify: {header: X-Sig, digest: sha1, encoding: base64, signed: "{url}{form}"}}}
  ownHook: {toolkit: own, webhook: {verify: github}}
  registered:
    toolkit: shop
    parameters: [{name: list, required: true}]
    webhook:
      verify: github
      register: {tool: addHook, arguments: {list: "{{ args.list }}", url: "{{ url }}", secret: "{{ secret }}"}}
      remove: {tool: removeHook, arguments: {list: "{{ args.list }}", id: "{{ hook_id }}"}}
  chosen: {extends: registered, webhook: {register: {secret: key, arguments: {secret: null}}}}
  placed:
    toolkit: shop
    parameters: [{name: list, required: true}]
    poll: {tool: listOrders, every: 1s, arguments: {list: "{{ args.list }}"}}
  changed: {extends: placed, poll: {changed: state}}
  paged: {extends: placed, poll: {newest_first: true, arguments: {page: "{{ page }}"}}}
  cursored:
    extends: placed
    poll:
      items: orders
      cursor: last
      next_page: next
      arguments: {after: "{{ cursor }}", token: "{{ page_token }}", since: "{{ since }}"}
"""
SHOP_KEY = "the-shop-key-1234"
AGENTS = {
    "agents/watcher/agent.yaml": "{tools: [refund], triggers: [github, placed, approval.*], require_approval: refund}",
    "agents/team/agent.yaml": "{triggers: [github], fixed: {team: blue}}",
    "agents/careful/agent.yaml": "{triggers: [registered], read_only: true}",
    "agents/deaf/agent.yaml": "{tools: [listOrders]}",
}


@pytest.fixture(scope="package")
def service():
    with serve() as running:
        yield running


@pytest.fixture(scope="package")
def server(tmp_path_factory, service):
    root = write_files(
        tmp_path_factory.mktemp("events"), {"tools/all.yaml": TOOLS.replace("URL", service.url)} | AGENTS
    )
    with running_server(root) as running:
        running.rest(admin=True).put(
            "/secrets/shop", json={"type": "bearer", "value": SHOP_KEY}
        ).raise_for_status()
        yield running


@pytest.fixture(scope="package")
def remote(server):
    with Toolcrib(url=server.url, api_key=server.key(admin=True)) as crib:
        yield crib


@pytest.fixture(scope="package")
def http(server):
    return server.closing(httpx2.Client(base_url=server.url, timeout=30, trust_env=False))


@pytest.fixture(scope="package")
def admin(server):
    return first_admin(server)


@pytest.fixture
def user():
    return unique("user")


@pytest.fixture
def hook(remote, http, user):
    return Sender(http, remote.enable_trigger("github", user_id=user))


@pytest.fixture
def heard(remote, user):
    """The data of the user's events."""
    return lambda: [event.data for event in remote.events(follow=False, user_id=user)]
