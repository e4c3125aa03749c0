"""The limits of docs/limits.md at ten times the usual size, just below each, and just above it."""

import json
import time
from functools import partial

import pytest

from support import generated
from support.portal import Person, first_admin, unique, welcome_link
from support.server import running_server
from support.upstream import Answer, serve
from support.workspace import Workspace
from support.workspace import description as api_description
from toolcrib.capacity.matching import match_apart
from toolcrib.capacity.memory import HOLD, Budget, Hold
from toolcrib.capacity.shares import Places
from toolcrib.core.documents import parse_document, parse_json
from toolcrib.core.errors import CallError, DefinitionError, StoreError
from toolcrib.core.large_json import Footprint
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.validation import Validator
from toolcrib.openapi.description import load_description
from toolcrib.openapi.importer import import_tools
from toolcrib.pipeline.limits import Limits
from toolcrib.search.fulltext import FullText
from toolcrib.shaping.mapping import Mapping
from toolcrib.shaping.template import Template
from toolcrib.sources.graphql.chosen import chosen_selection
from toolcrib.sources.graphql.schema import read_schema
from toolcrib.sources.sql.binding import bound, templates_of
from toolcrib.sources.sql.calls import MAX_RESULT_BYTES
from toolcrib.sources.sql.keys import DEFAULT_ROWS
from toolcrib.sources.sql.rows import Limits as SqlLimits
from toolcrib.sources.sql.rows import Rows
from toolcrib.store.pending import PendingWrites

KB, MB = 1024, 1024 * 1024
JSON = {"content-type": "application/json"}
INTEGERS = Validator({"properties": {"a": {"items": {"type": "integer"}}}})


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serve() as upstream, Workspace(tmp_path_factory.mktemp("limits")) as workspace:
        workspace.write({"tools/shop.yaml": f"toolkits: {{shop: {{base_url: '{upstream.url}'}}}}"})
        keys = {"toolkit": "shop", "description": "A tool."}
        workspace.tools(
            read=keys | {"api": "GET /it"},
            write=keys | {"api": "POST /it", "parameters": {"type": "object", "properties": {"a": {}}}},
        ).agent(tools=["read", "write"], discovery=True)
        with running_server(workspace.root) as server:
            yield server.url, server.rest(agent="support"), upstream, server.rest(), first_admin(server)


def padded(start, end, size):
    return start + b"x" * (size - len(start) - len(end)) + end


def executes(served, slug, body):
    answer = served[1].post(f"/tools/execute/{slug}", content=body)
    assert answer.status_code in (200, 413)
    return answer.json().get("successful", False)


def body(served, size):
    return executes(served, "write", padded(b'{"arguments":{"a":"', b'"}}', size))


def envelope(served, values):
    pins = {f"kit{n}": "latest" for n in range(values // 2)}
    return executes(served, "read", json.dumps({"toolkit_versions": pins}))


def mcp_message(served, size):
    ping = padded(b'{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"a":"', b'"}}}', size)
    headers = JSON | {"accept": "application/json, text/event-stream"}
    return served[1].post(f"{served[0]}/mcp", content=ping, headers=headers).is_success


def upload(served, size):
    asked = {"filename": "a", "mimetype": "text/plain", "tool_slug": "write", "toolkit_slug": "shop"}
    link = served[1].post("/files/upload/request", json=asked).raise_for_status().json()["new_presigned_url"]
    return served[1].put(link, content=bytes(size)).is_success


def argument_depth(served, levels):
    return executes(served, "write", b'{"arguments":{"a":%b}}' % (b"[" * levels + b"]" * levels))


def reply(served, size):
    served[2].on("GET /it", Answer(padded(b'"', b'"', size), headers={"Content-Type": "application/json"}))
    return executes(served, "read", b"")


def output(served, size):
    served[2].on("GET /it", {"a": "x" * (size - len('{"a":""}'))})
    return "_truncated" not in served[1].post("/tools/execute/read").json()["data"]


def batch(served, count):
    return executes(
        served, "call_tools", json.dumps({"arguments": {"tools": [{"tool_slug": "write"}] * count}})
    )


def batch_total(served, size):
    """The parts are whole for a program, until they pass the limit together."""
    served[2].on(
        "GET /it", Answer(padded(b'{"a":"', b'"}', size // 4), headers={"Content-Type": "application/json"})
    )
    answer = served[3].post(
        "/tools/execute/call_tools", json={"arguments": {"tools": [{"tool_slug": "read"}] * 4}}
    )
    return all("_kept" not in each["response"]["data"] for each in answer.json()["data"]["results"])


def portal_field(served, size):
    return served[4].post("/new/toolkit", name="", filler="x" * (size - len("filler"))).status == 422


def portal_upload(served, size):
    """A body that is read to its end is then refused for its missing CSRF token."""
    start = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'
    body, headers = padded(start, b"\r\n--b--\r\n", size), {"content-type": "multipart/form-data; boundary=b"}
    return served[4].http.post("/new/toolkit", content=body, headers=headers).status_code == 403


def logo(served, size):
    page = served[4].open(f"{served[4].toolkit()}/settings")
    return page.submit(files={"logo": ("logo.png", padded(b"\x89PNG\r\n\x1a\n", b"", size))}).status == 200


def password(served, characters):
    link = welcome_link(served[4].open("/members").submit(name=unique("member"), role="member").ok().text)
    return (
        Person(served[4].server)
        .open(link)
        .submit(password=("long pass " * 101)[: characters - 1] + "!")
        .status
        == 200
    )


@pytest.mark.parametrize(
    ("passes", "usual", "below", "above"),
    [
        (body, 10 * KB, 10 * MB, 10 * MB + 1),
        (envelope, 20, 49_990, 50_000),
        (mcp_message, KB, 256 * KB, 256 * KB + 1),
        (upload, 100 * KB, 100 * MB, 100 * MB + 1),
        (argument_depth, 4, 100, 101),
        (reply, 100 * KB, 32 * MB, 32 * MB + 1),
        (output, 4 * KB, 64 * KB, 64 * KB + 1),
        (batch, 3, 50, 51),
        (batch_total, 100 * KB, 32 * MB, 32 * MB + 4),
        (portal_field, KB, 10 * MB, 10 * MB + 1),
        (portal_upload, MB, 100 * MB, 100 * MB + 1),
        (logo, 10 * KB, MB, MB + 1),
        (password, 16, 1000, 1001),
    ],
)
def test_a_limit_of_the_server(served, passes, usual, below, above):
    assert [passes(served, size) for size in (10 * usual, below, above)] == [True, True, False]


def json_depth(levels):
    parse_json(b"[" * levels + b"]" * levels)


def json_density(count):
    parse_json(generated.repeated(b"{}", 3 * count))


def json_memory(megabytes):
    """By the estimate alone, for a reply of 32 MB, which takes seconds to decode."""
    footprint = Footprint(32 * MB)
    for _ in range(megabytes):
        footprint.add(b"{" * 5435, 0)


def description(size):
    parse_document(padded(b'{"a":"', b'"}', size), "a.json")


def aliases(megabytes):
    parse_document(b"a: &a %b\nb: [%b]" % (b"x" * 10**6, b"*a," * megabytes), "a.yaml")


def repairs(count):
    INTEGERS.check({"a": ["1"] * count})


def faults(count):
    with pytest.raises(CallError) as refused:
        INTEGERS.check({"a": ["x"] * count})
    if f"and {count - 3} more" not in str(refused.value):
        raise refused.value


def pattern(characters):
    """It takes the square of the length."""
    if match_apart(r"(?=.*\d)(?=.*[A-Z]).{8,}", "a" * characters) is None:
        raise CallError("stopped")


def template_source(characters):
    Template("a" * characters)


def expression(characters):
    Mapping("a" * characters)


def template_value(size):
    Template("{{ ('a' * size) | length }}").render({"size": size})


def template_memory(megabytes):
    names = [f"v{n}" for n in range(megabytes // 10)]
    making = "".join(f"{{% set {name} = 'a' * size %}}" for name in names)
    Template(making + "".join(f"{{{{ {name} | length }}}}" for name in names)).render({"size": 10**7})


def template_items(count):
    Template("{{ items | max }}").render({"items": [0] * count})


def template_depth(levels):
    source = "{% set ns = namespace(a=[]) %}{% for _ in range(n - 1) %}{% set ns.a = [ns.a] %}{% endfor %}"
    Template(source).render({"n": levels})


def template_number(bits):
    Template("{{ 2 ** (bits - 1) }}").render({"bits": bits})


def query(characters):
    if not FullText([["gift"]], [1]).rank("gift".rjust(characters), 1):
        raise CallError("not read")


def in_flight(count):
    places = Places()
    if not all(places.enter("a", 4096) for _ in range(count)):
        raise CallError("refused")


def waiting_replies(size):
    token = HOLD.set(hold := Hold(Budget(), "a"))
    hold.note_spooled(size)
    try:
        (limits := Limits(None)).bound_calls()
        limits.enter(Toolkit(slug="shop"), 1)
    finally:
        HOLD.reset(token)


def unstored(size):
    failures = [StoreError("down")]

    def write():
        if failures:
            raise failures.pop()

    PendingWrites().write(write, "A result", size).result(10)


def description_files(count):
    schemas = {f"s{n}": {"$ref": f"{n}.json"} for n in range(count - 1)}
    document = json.dumps(api_description(None, a="GET /a") | {"components": {"schemas": schemas}}).encode()
    load_description("/api/a.json", lambda path: document if path == "/api/a.json" else b"{}")


def referenced(size, place):
    """A schema of that size, which is reached through another."""
    words = [f"{n:07}" for n in range(size // 10)]
    schemas = {
        "Near": {
            "type": "object",
            "properties": {"far": {"$ref": "#/components/schemas/Far"}},
        },
        "Far": {"type": "object", "properties": {"deepest": {"enum": words}}},
    }
    content = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Near"}}}}
    keys = {"requestBody": content} if place == "input" else {"responses": {"200": content}}
    document = api_description(None, a=("POST /a", keys)) | {"components": {"schemas": schemas}}
    [tool] = import_tools(load_description("/a.json", lambda _: json.dumps(document).encode()), "a").tools
    if "deepest" not in json.dumps(getattr(tool, f"{place}_parameters")):
        raise CallError("left open")


def graphql_schema(size):
    read_schema.__wrapped__(padded(b"type Query { a: ID } #", b"", size), "a")


def chosen_depth(levels):
    schema = read_schema(b"type Query { a: A } type A { a: A  id: ID }", "a")
    chosen_selection(
        schema, "query", "a", "a { " * (levels - 1) + "id" + " }" * (levels - 1), is_confined=False
    )


def sql_list(items):
    bound(templates_of("SELECT 1 IN :a", "sqlite")[0], {"a": [1] * items}, "sqlite")


def sql_rows(count, size=1):
    if Rows([["x" * size]] * count, lambda: ["a"], SqlLimits(DEFAULT_ROWS, MAX_RESULT_BYTES)).cut:
        raise CallError("cut")


@pytest.mark.parametrize(
    ("work", "usual", "below", "above"),
    [
        (json_depth, 6, 200, 201),
        (json_density, 1000, 102_000, 103_000),
        (json_memory, 1, 269, 271),
        (description, MB, 100 * MB, 100 * MB + 1),
        (aliases, 1, 49, 52),
        (repairs, 10, 100_000, 100_001),
        (faults, 2, 199, 201),
        (pattern, 50, 2000, 200_000),
        (template_source, 1000, 100_000, 100_001),
        (expression, 100, 10_000, 10_001),
        (template_value, 10_000, 63_999_990, 64_000_001),
        (template_memory, 1, 250, 290),
        (template_items, 1000, 500_000, 500_001),
        (template_depth, 4, 250, 251),
        (template_number, 20, 256, 257),
        (query, 50, 2000, 2001),
        (in_flight, 100, 4096, 4097),
        (waiting_replies, MB, 10**9, 10**9 + 1),
        (unstored, MB, 64_000_000, 64_000_001),
        (description_files, 20, 5000, 5002),
        (partial(referenced, place="input"), 5000, 199_000, 201_000),
        (partial(referenced, place="output"), 2000, 23_000, 25_000),
        (graphql_schema, 100_000, 20_000_000, 20_000_001),
        (sql_list, 20, 10_000, 10_001),
        (sql_rows, 50, 1000, 1001),
        (partial(sql_rows, 100), 100, 79_990, 80_000),
    ],
)
def test_a_limit_of_one_step(work, usual, below, above):
    work(10 * usual)
    work(below)
    with pytest.raises((CallError, DefinitionError, StoreError, ValueError)):
        work(above)


def test_the_depth_of_chosen_fields():
    chosen_depth(6)
    with pytest.raises(ValueError, match="6 levels"):
        chosen_depth(7)


def checking():
    INTEGERS.check({"a": [1] * 2000})


def rendering():
    Template("{% for _ in range(10) %}.{% endfor %}").render({})


@pytest.mark.parametrize(("work", "limit"), [(checking, 5), (rendering, 2)])
def test_a_limit_of_time(work, limit):
    def after(seconds):
        with pytest.MonkeyPatch.context() as patch:
            for clock in ("thread_time", "monotonic"):
                readings = iter([0.0])
                patch.setattr(time, clock, lambda readings=readings: next(readings, seconds))
            work()

    after(0.01)
    after(limit * 0.99)
    with pytest.raises(CallError, match=f"more than {limit} seconds"):
        after(limit * 1.01)


@pytest.mark.anyio
@pytest.mark.parametrize(("callers", "limit"), [("aaa", 96_000_000), ("abcd", 192_000_000)])
async def test_a_limit_of_memory(callers, limit):
    async def waits(weight):
        budget, (*others, last) = Budget(), callers
        await (past := Hold(budget, "z")).take(limit * 2)  # which takes the one place past the budget
        budget.count(past, -past.weight)
        for caller in others:
            await Hold(budget, caller).take(weight // len(callers))
        try:
            await Hold(budget, last).take(weight - budget.held, 0)
        except TimeoutError:
            return True
        return False

    assert [await waits(weight) for weight in (10_000_000, limit, limit + 1)] == [False, False, True]
