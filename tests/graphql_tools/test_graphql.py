"""GraphQL toolkits, against a scripted API."""

import json

import pytest
from graphql import build_schema, introspection_from_schema

from support.graphql import TRACKER, answering
from support.upstream import Answer
from toolcrib import Toolcrib

OPEN = "query($team: ID!, $after: String) { tickets(team: $team, first: 50, after: $after) { %s } }"
PAGE = "edges { node { id } } pageInfo { hasNextPage endCursor }"


@pytest.fixture
def endpoint(upstream):
    upstream.on("POST /graphql", answering())
    return f"{upstream.url}/graphql"


@pytest.fixture
def tracker(workspace, endpoint):
    def write(files=None, **tools):
        keys = {"base_url": endpoint, "graphql": "_schema.graphql"}
        workspace.write({"tools/_schema.graphql": TRACKER, "tools/t.yaml": {"toolkits": {"tracker": keys}}})
        workspace.tools(**{slug: {"toolkit": "tracker"} | each for slug, each in tools.items()})
        return workspace.write(files or {}).crib()

    return write


def test_import_with_a_credential_then_call_then_import_again(workspace, upstream, endpoint):
    answer = answering()
    upstream.on(
        "POST /graphql", lambda seen: answer(seen) if "authorization" in seen.headers else Answer("No", 401)
    )
    assert (
        "credential" in workspace.run("import", endpoint, "--graphql", "--name", "tracker", status=1).output
    )
    workspace.run("secret", "set", "key", "--type", "bearer", stdin="a-long-token")
    assert (
        workspace.json("import", endpoint, "--graphql", "--name", "tracker", "--secret", "key")["tools"] == 8
    )
    assert "input Reference @oneOf" in workspace.files()["tools/tracker/_schema.graphql"].decode()

    page = workspace.crib().execute(
        "TRACKER_TICKETS", {"team": '"x") { id } #', "filter": {"or": [{"state": "OPEN"}]}}
    )
    owner = {"id": "u1", "name": "Owner"}
    assert page.data["tickets"]["edges"][0]["node"] == {
        "id": "t0",
        "title": "Ticket 0",
        "state": "OPEN",
        "due": None,
        "extra": None,
        "author": {"__typename": "User", **owner},
        "owner": owner,
    }
    assert page.data["tickets"]["pageInfo"] == {"hasNextPage": True, "endCursor": "50"}
    assert '"x"' not in upstream.seen[-1].json["query"] and "OPEN" not in upstream.seen[-1].json["query"]

    upstream.on(
        "POST /graphql", answering(TRACKER.replace("title: String!  state: State!", "title: String!"))
    )
    workspace.run("import", endpoint, "--graphql", "--name", "tracker", "--no-sync")
    changes = workspace.json("diff", status=1)
    assert any(each["kind"] == "breaking" and "state" in each["message"] for each in changes), changes


def test_definitions(tracker):
    crib = tracker()
    tools = {tool.slug.removeprefix("TRACKER_"): tool for tool in crib.list_tools()}
    assert {name for name, tool in tools.items() if not tool.read_only} == {
        "UPDATE_TICKET",
        "CREATE_TICKET",
        "ADMIN",
    }
    assert tools["UPDATE_TICKET"].destructive and not tools["CREATE_TICKET"].destructive
    assert tools["VERSION"].deprecated and "Use status." in tools["VERSION"].description
    schema = tools["TICKETS"].input_parameters
    assert schema["required"] == ["team"] and schema["properties"]["open"] == {
        "type": "boolean",
        "default": True,
    }
    assert schema["$defs"]["Filter"]["properties"]["or"]["items"] == {"$ref": "#/$defs/Filter"}
    for wrong in ({}, {"id": "1", "title": "x"}):
        assert crib.execute("TRACKER_TICKET", {"by": wrong}).code == "invalid_arguments"
    changed = crib.execute("TRACKER_UPDATE_TICKET", {"id": 1, "change": {"title": "New", "due": None}})
    assert changed.successful, changed.error
    assert changed.data["updateTicket"]["ticket"]["title"] == "New"
    assert crib.execute("TRACKER_UPDATE_TICKET", {"id": 1, "change": {"due": None}}, dry_run=True).data[
        "arguments"
    ] == {"id": 1, "change": {"due": None}}


def test_a_group_of_mutations_runs_only_the_one_that_is_named(tracker):
    crib = tracker()
    assert crib.execute("TRACKER_ADMIN").data == {"admin": {"__typename": "AdminMutations"}}
    assert crib.execute("TRACKER_ADMIN", {"fields": 'ban(user: "u1")'}).data == {"admin": {"ban": True}}


def test_a_model_chooses_fields_and_looks_up_types(tracker, upstream):
    crib = tracker()

    def choose(fields):
        return crib.execute("TRACKER_TICKETS", {"team": "a", "first": 1, "fields": fields})

    node = {"id": "t0", "owner": {"email": "owner@example.com"}}
    for fields in ("id owner { email }", "{ id, owner{email} }", "edges { node { id owner { email } } }"):
        assert choose(fields).data["tickets"] == {
            "edges": [{"node": node}],
            "pageInfo": {"hasNextPage": True, "endCursor": "1"},
        }
    assert choose("owner").data["tickets"]["edges"][0]["node"] == {"owner": {"id": "u1", "name": "Owner"}}
    sent = len(upstream.seen)
    for fields, why in {
        "titel": "Did you mean title? Its fields are id, title",
        "id } mutation { admin": "only the fields",
        "root { version }": "Call its own tool",
        "note": "of type 'String!' is required",
        "note(language: $team)": "is a variable",
        "id @skip(if: true)": "directives",
        "owner { tickets { edges { node { " * 2 + "id" + " }" * 8: "levels deep",
        "a{" * 1900: "",
        "author { name }": "... on Type",
        "id {": "Syntax Error",
    }.items():
        result = choose(fields)
        assert result.code == "invalid_arguments" and why in result.error, result.error
    assert len(upstream.seen) == sent
    found = crib.execute("TRACKER_DESCRIBE_TYPE", {"type": "[ticket!]", "search": "note"}).data
    assert found == {"type": "Ticket", "fields": ["note(language: String!): String"]}
    assert "Did you mean Filter?" in crib.execute("TRACKER_DESCRIBE_TYPE", {"type": "Filtr"}).error


@pytest.mark.parametrize("rule", [{"fixed": {"team": "a"}}, {"redact": ["tickets.edges.*.node.owner.email"]}])
def test_chosen_fields_do_not_get_around_a_rule(tracker, rule):
    crib, given = (
        tracker(ours={"extends": "TRACKER_TICKETS"} | rule),
        {} if "fixed" in rule else {"team": "a"},
    )
    assert crib.execute("ours", given | {"fields": "title owner { email }"}).successful
    for fields in ("owner { tickets { totalCount } }", "owner { e: email }"):
        assert crib.execute("ours", given | {"fields": fields}).code == "invalid_arguments"


def test_errors_and_partial_data(tracker, upstream):
    crib = tracker(titled={"extends": "TRACKER_TICKET", "mapping": {"title": "ticket.title"}})
    failed = crib.execute("TRACKER_TICKET", {"by": {"id": "secret"}})
    assert failed.code == "upstream_error" and "You may not read this. (at ticket)" in failed.error
    asked = {"by": {"id": "7"}, "fields": 'title note(language: "en")'}
    partial = crib.execute("TRACKER_TICKET", asked)
    assert partial.successful and partial.data["ticket"] == {"title": "Ticket 7", "note": None}
    assert partial.data["_errors"] == [{"message": "You may not read this.", "path": ["ticket", "note"]}]
    assert "(at ticket.note)" in crib.execute("titled", asked).data["_incomplete"]
    for answer, why in [
        (Answer({"errors": [{"message": "Too complex"}]}, 400), "Too complex"),
        ({"errors": "Broken"}, "Broken"),
        ("<html>", "GraphQL endpoint itself"),
        (Answer("Gone", 410), "410"),
    ]:
        upstream.on("POST /graphql", answer)
        assert why in crib.execute("TRACKER_VERSION").error


def test_a_query_is_retried_and_a_mutation_never(tracker, upstream):
    crib = tracker()
    upstream.on("POST /graphql", Answer("Busy", 503, {"Retry-After": "0"}))
    crib.execute("TRACKER_CREATE_TICKET", {"title": "x"})
    assert len(upstream.seen) == 1
    crib.execute("TRACKER_VERSION")
    assert len(upstream.seen) > 2


@pytest.mark.parametrize(
    "tool",
    [
        {"extends": "TRACKER_TICKETS", "paginate": {}},
        {"query": OPEN % PAGE, "paginate": {"by": "cursor"}},
        {"query": OPEN % PAGE, "paginate": {"by": "cursor", "next": "data.tickets.pageInfo.endCursor"}},
    ],
)
def test_relay_cursors_are_followed(tracker, tool):
    crib = tracker(all=tool, some={"extends": "all", "paginate": {"max_pages": 2}})
    data = crib.execute("all", {"team": "a"}).data
    assert [edge["node"]["id"] for edge in data["tickets"]["edges"]] == [f"t{n}" for n in range(120)]
    assert list(data) == ["tickets"] and not data["tickets"]["pageInfo"]["hasNextPage"]
    cut = crib.execute("some", {"team": "a"}).data
    assert "first 100 items" in cut["_incomplete"] and cut["tickets"]["pageInfo"]["endCursor"] == "100"


def test_a_file_with_fragments_and_parameters(tracker, workspace, upstream):
    files = {
        "tools/_ops.graphql": b'\xef\xbb\xbf#import "./_parts.graphql"\r\n'
        b"query Few($team: ID!, $most: Int!) { tickets(team: $team, first: $most) { edges { node { ...Brief } } } }\r\n"
        b"mutation Add($title: String!) { createTicket(title: $title) { id } }",
        "tools/_parts.graphql": "fragment Brief on Ticket { id }\nfragment Unused on User { id }",
    }
    parameters = [{"name": "most", "description": "How many.", "default": 2}]
    crib = tracker(
        files, few={"query": "_ops.graphql", "parameters": parameters}, new={"query": "_ops.graphql:Add"}
    )
    few = crib.get_tool("few")
    assert (
        few.read_only and not crib.get_tool("new").read_only and few.input_parameters["required"] == ["team"]
    )
    assert few.input_parameters["properties"]["most"] == {
        "type": "integer",
        "description": "How many.",
        "default": 2,
    }
    assert len(crib.execute("few", {"team": "a"}).data["tickets"]["edges"]) == 2
    assert "Unused" not in upstream.seen[-1].json["query"]
    workspace.write({"tools/_parts.graphql": "\nfragment Brief on Ticket {\n  titel\n}"})
    assert (
        "tools/_parts.graphql:2: few: query: Cannot query field 'titel'"
        in workspace.run("sync", status=1).output
    )


def test_a_query_needs_no_schema(workspace, endpoint):
    workspace.write({"tools/t.yaml": {"toolkits": {"tracker": {"base_url": endpoint}}}})
    crib = workspace.tools(
        one={"toolkit": "tracker", "query": "query($by: Reference!) { ticket(by: $by) { id } }"}
    ).crib()
    assert crib.execute("one", {"by": {"id": "7"}}).data == {"ticket": {"id": "t7"}}
    assert crib.execute("one").code == "invalid_arguments"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            "query: |\n      {\n        version\n        tickts { totalCount }\n      }",
            "x.yaml:7: x: query: Cannot query",
        ),
        ("query: '{ version '", "x.yaml:4: x: query: Syntax Error"),
        ("query: 'query($a: Int) { version }'", "never used"),
        ("query: '{ ticket(by: {id: 1}) { ...Gone } }'", "no fragment Gone"),
        ("query: 'subscription { version }'", "cannot be a subscription"),
        (
            "query: '{ version }'\n    paginate: {by: cursor}",
            "x.yaml:5: x: paginate: the query must pass a variable",
        ),
        ("query: '{ version }'\n    parameters: [team]", "no variable $team"),
        ("query: '{ version }'\n    fixed: {team: a}", "no argument 'team'"),
        ("query: 'mutation { admin { purge } }'\n    read_only: true", "cannot be read-only"),
        ("extends: TRACKER_CREATE_TICKET\n    paginate: {}", "only a query can be paginated"),
        ("query: _gone.graphql", "tools/_gone.graphql"),
    ],
)
def test_a_mistake_is_named_with_its_line(tracker, workspace, keys, message):
    tracker({"tools/x.yaml": f"tools:\n  x:\n    toolkit: tracker\n    {keys}\n"})
    assert message in workspace.run("sync", status=1).output


def test_a_schema_file_stands_in_where_introspection_is_off(workspace, upstream, endpoint, tmp_path):
    upstream.on("POST /closed", Answer({"errors": [{"message": "Introspection is not allowed"}]}, 400))
    said = workspace.run("import", f"{upstream.url}/closed", "--graphql", "--name", "t", status=1).output
    assert "Introspection is not allowed" in said and "give a schema file" in said and not workspace.files()
    result = json.dumps({"data": introspection_from_schema(build_schema(TRACKER))})
    versions = set()
    for name, content in {"a.json": result.encode("utf-16"), "b.graphql": TRACKER.encode()}.items():
        (tmp_path / name).write_bytes(content)
        assert (
            "base URL"
            in workspace.run("import", tmp_path / name, "--graphql", "--name", name[0], status=2).output
        )
        with Toolcrib() as crib:
            toolkit = crib.import_graphql(tmp_path / name, "t", base_url=endpoint)
            assert crib.execute("T_TICKET", {"by": {"id": "7"}, "fields": "id"}).data == {
                "ticket": {"id": "t7"}
            }
            versions.add(json.dumps([(tool.input_parameters, tool.spec) for tool in toolkit.tools]))
    assert len(versions) == 1
    for content, why in {
        "type Query {\n a: }": "c.graphql:2",
        "type Query { a: Gone }": "Gone",
        "{}": "__schema",
    }.items():
        (tmp_path / "c.graphql").write_text(content)
        flags = ("--graphql", "--name", "c", "--base-url", endpoint)
        assert why in workspace.run("import", tmp_path / "c.graphql", *flags, status=1).output


def test_an_older_server_is_asked_for_less(upstream, endpoint):
    answer = answering()
    upstream.on(
        "POST /graphql",
        lambda seen: {"errors": ["Unknown"]} if "isOneOf" in seen.json["query"] else answer(seen),
    )
    with Toolcrib() as crib:
        assert len(crib.import_graphql(endpoint, "t").tools) == 8


def test_a_pinned_version_keeps_its_schema_and_a_recording_replays(tracker, workspace, upstream):
    first = (
        tracker(one={"extends": "TRACKER_TICKET", "args_fixture": {"by": {"id": "7"}}})
        .sync()
        .versions["tracker"]
    )
    workspace.run("test-tool", "one", "--record")
    upstream.on("POST /graphql", Answer("Down", 500))
    workspace.run("test-tool", "one", "--replay")
    crib = workspace.write({"tools/_schema.graphql": TRACKER.replace("extra: JSON", "")}).crib()
    crib.sync()
    asked = {"type": "Ticket", "search": "extra"}
    found = [
        crib.execute("TRACKER_DESCRIBE_TYPE", asked, version=each).data["fields"] for each in (first, None)
    ]
    assert found == [["extra: JSON"], []]
