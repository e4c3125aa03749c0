"""GraphQL and SQL toolkits through the portal, REST and the remote library."""

import pytest

from support.databases import PASSWORD, Shop
from support.graphql import TRACKER, answering
from support.portal import unique
from toolcrib import Toolcrib
from toolcrib.core.errors import ToolcribError


@pytest.fixture
def db(postgres, tmp_path):
    return Shop("postgresql", postgres, tmp_path)


@pytest.fixture
def remote(server):
    with Toolcrib(url=server.url, api_key=server.key(admin=True)) as crib:
        yield crib


def call(crib, slug, arguments=None):
    return crib.execute(slug, arguments, dangerously_skip_version_check=True)


def test_a_graphql_api_from_its_endpoint_and_then_from_a_file(admin, upstream, remote):
    upstream.on("POST /graphql", answering())
    kit = admin.toolkit(name=(name := unique("tracker")))
    assert "Add a GraphQL API" in admin.open(kit).text
    wrong = admin.open(f"{kit}/graphql").submit(base_url=f"{upstream.url}/other")
    assert wrong.invalid == ["base_url"] and "could not be read" in wrong.text
    assert "8 tools ready" in wrong.submit(base_url=f"{upstream.url}/graphql").ok().text
    assert "team: $team" in admin.open(f"{kit}/tools/{name}_TICKETS/definition").blocks[0]

    form = admin.open(f"{kit}/new-tool")
    fields = {"slug": (slug := unique("one")), "description": "One ticket."}
    wrong = form.submit(fields, text="query($id: ID) {\n  ticket(by: {id: $id}) {\n    titel } }")
    assert wrong.invalid == ["text"] and "titel" in wrong.text and "Line 3 of" in wrong.text
    wrong.submit(text="query($id: ID!) { ticket(by: {id: $id}) { title } }").ok()
    assert call(remote, slug, {"id": "7"}).data == {"ticket": {"title": "Ticket 7"}}
    assert "Saved." in admin.open(f"{kit}/tools/{slug}/definition").submit().ok().text

    smaller = TRACKER.replace("node(id: ID!): Node", "")
    review = admin.open(f"{kit}/graphql").submit(files={"file": ("schema.graphql", smaller)})
    assert f"{name.upper()}_NODE" in review.text and "8 tools ready" in review.confirm().text
    assert call(remote, f"{name}_NODE", {"id": "1"}).code == "unknown_tool"
    broken = admin.open(f"{kit}/graphql").submit(files={"file": ("schema.graphql", "type {")})
    assert broken.invalid == ["file"]
    assert "version" in admin.open(f"{kit}/versions").ok().text


def test_only_an_admin_names_a_database(admin, member, db, remote):
    for place in ("organization", "personal"):
        refused = member.open(f"{member.toolkit(place=place)}/sql").submit(url=db.superuser_url)
        assert refused.status == 403 and "Only an admin can" in refused.text
    kit = admin.toolkit(name=(name := unique("sales")))
    for url, why in {
        "sqlite:///data/x.db": "only workspace files may name a SQLite file",
        f"{db.url}?passfile=/etc/passwd": "only workspace files may name the option passfile",
        db.url_with_login: "belongs in a secret",
        db.url: "no user name",
    }.items():
        page = admin.open(f"{kit}/sql").submit(url=url)
        assert why in page.text and page.invalid == ["url"], page.text
    login = {"kind": "basic", "basic.username": db.user, "basic.password": PASSWORD}
    admin.attach(kit, **login).ok()
    page = admin.open(f"{kit}/sql").submit(url=db.url, explore="on", tables="orders, customers", max_rows="2")
    assert "3 tools ready" in (page.confirm() if "Nothing has changed yet" in page.text else page.ok()).text
    assert len(call(remote, f"{name}_QUERY", {"sql": "SELECT * FROM orders"}).data["rows"]) == 2
    assert admin.open(f"{kit}/sql").value("tables") == "orders customers"

    tool = {
        "slug": (slug := unique("wipe")),
        "description": "Deletes.",
        "text": "DELETE FROM orders WHERE id = :id",
    }
    assert admin.open(f"{kit}/new-tool").submit(tool).invalid == ["text"]
    admin.open(f"{kit}/new-tool").submit(tool, parameters="- {name: id, type: integer}", effect="writes").ok()
    assert call(remote, slug, {"id": 1}).data["row_count"] == 1
    assert "Saved." in admin.open(f"{kit}/tools/{slug}/definition").submit().ok().text
    assert member.open(f"{kit}/new-tool").status == 403
    assert "DELETE FROM orders" in member.open(f"{kit}/tools/{slug}/definition").ok().text


def test_the_remote_library(remote, upstream, db, tmp_path):
    upstream.on("POST /graphql", answering())
    (tmp_path / "schema.graphql").write_text(TRACKER)
    for source in (f"{upstream.url}/graphql", tmp_path / "schema.graphql"):
        toolkit = remote.import_graphql(source, unique("tracker"), base_url=f"{upstream.url}/graphql")
        asked = {"by": {"id": "7"}, "fields": "id"}
        assert call(remote, f"{toolkit.slug}_TICKET", asked).data == {"ticket": {"id": "t7"}}
    assert sum("__schema" in seen.json["query"] for seen in upstream.seen) == 1
    toolkit = remote.import_sql(db.url_with_login, unique("sales"), tables=["orders"])
    assert call(remote, f"{toolkit.slug}_LIST_TABLES").data == {"rows": [{"name": "orders", "kind": "table"}]}
    with pytest.raises(ToolcribError, match="only workspace files may name a SQLite file"):
        remote.import_sql("sqlite:///x.db", unique("local"))
