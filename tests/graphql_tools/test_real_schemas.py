"""Vendors' published schemas, and a real PostGraphile."""

import json
import random
from statistics import median

import jsonschema
import pytest
from graphql import Undefined, coerce_input_value, parse, type_from_ast, validate

from support.databases import Shop
from support.graphql import answering, postgraphile
from support.node import NODE_FOLDER, node_with
from support.outside import shared
from toolcrib import Toolcrib
from toolcrib.sources.graphql.schema import read_schema


def example(schema, root, chance, depth=0):
    """A value that the JSON Schema allows."""
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    if "enum" in schema:
        return chance.choice(schema["enum"])
    kinds = schema.get("type", "string")
    kind = chance.choice(kinds) if isinstance(kinds, list) else kinds
    if kind == "array":
        return [example(schema["items"], root, chance, depth + 1) for _ in range(depth < 4)]
    if kind != "object":
        return {"string": "text", "integer": 3, "number": 1.5, "boolean": True, "null": None}[kind]
    properties = schema.get("properties", {})
    names = [
        name
        for name in properties
        if name in schema.get("required", ()) or chance.random() < 0.5 / (1 + depth**2)
    ]
    names = [chance.choice(list(properties))] if "maxProperties" in schema else names
    return {name: example(properties[name], root, chance, depth + 1) for name in names}


def github():
    node_with("@octokit/graphql-schema")
    return NODE_FOLDER / "node_modules/@octokit/graphql-schema/schema.graphql"


@pytest.mark.parametrize(
    "file", [github, lambda: shared("vendors/linear/schema.graphql")], ids=["github", "linear"]
)
def test_every_tool_of_a_vendor_is_valid_and_small(file, upstream):
    schema, chance, sizes = read_schema(file().read_bytes(), "schema.graphql"), random.Random(20), []
    upstream.on("POST /graphql", {"data": {}})
    with Toolcrib() as crib:
        *tools, _ = crib.import_graphql(file(), "api", base_url=f"{upstream.url}/graphql").tools
        assert len(tools) == len(schema.query_type.fields) + len(schema.mutation_type.fields) > 250
        for tool in tools:
            jsonschema.Draft202012Validator.check_schema(tool.input_parameters)
            arguments = example(tool.input_parameters, tool.input_parameters, chance)
            arguments.pop(tool.spec.get("choice"), None)
            result = crib.execute(tool.slug, arguments)
            assert result.successful, (tool.slug, result.error)
            sent = upstream.seen[-1].json
            document = parse(sent["query"])
            assert validate(schema, document) == [], tool.slug
            for variable in document.definitions[0].variable_definitions or ():
                value = sent["variables"][variable.variable.name.value]
                assert coerce_input_value(value, type_from_ast(schema, variable.type)) is not Undefined, (
                    tool.slug
                )
            sizes.append(len(json.dumps([tool.slug, tool.description, tool.input_parameters])))
    assert median(sizes) < 2000 and max(sizes) < 16_000


def test_postgraphile(workspace, postgres, tmp_path):
    db = Shop("postgresql", postgres, workspace.root)
    db.run("INSERT INTO orders SELECT n, 'bulk', 2, n FROM generate_series(4, 253) n")
    with postgraphile(tmp_path, db.superuser_url) as endpoint:
        workspace.run("import", endpoint, "--graphql", "--name", "pg")
        crib = workspace.tools(every={"extends": "PG_ALL_ORDERS", "paginate": {"by": "cursor"}}).crib()

        found = crib.execute("PG_ALL_ORDERS", {"condition": {"customer": "c1"}, "orderBy": ["TOTAL_DESC"]})
        assert found.successful, found.error
        assert [
            (node["total"], node["customerByBuyer"]["name"]) for node in found.data["allOrders"]["nodes"]
        ] == [
            (20, "c1"),
            (10, "c1"),
        ]
        every = crib.execute("every", {"condition": {"customer": "bulk"}, "fields": "id"}).data
        assert list(every) == ["allOrders"] and every["allOrders"]["nodes"] == [
            {"id": n} for n in range(4, 254)
        ]

        new = {"input": {"customer": {"id": 3, "name": "c3"}}}
        assert crib.execute("PG_CREATE_CUSTOMER", new).data["createCustomer"]["customer"]["name"] == "c3"
        again = crib.execute("PG_CREATE_CUSTOMER", new)
        assert again.code == "upstream_error" and "duplicate key" in again.error
        assert crib.execute(
            "PG_UPDATE_ORDER_BY_ID", {"input": {"id": 1, "orderPatch": {"total": None}}}
        ).successful
        assert db.run("SELECT total FROM orders WHERE id = 1") == [(None,)]


ACROSS = """
ticket = (await call("TRACKER_TICKET", {"by": {"id": "7"}}))["ticket"]
person = await call("getPerson", {"name": ticket["owner"]["name"]})
orders = await call("ordersOf", {"customer": person["customer"]})
f"{ticket['title']}: {sum(row['total'] for row in orders['rows'])}"
"""


def test_one_run_answers_across_rest_graphql_and_sql(shop, upstream):
    upstream.on("POST /graphql", answering())
    upstream.on("GET /people/Owner", {"customer": "c1"})
    shop.run("import", f"{upstream.url}/graphql", "--graphql", "--name", "tracker")
    shop.run("import", Shop("sqlite", None, shop.root).url, "--sql", "--name", "sales")
    sql = "SELECT total FROM orders WHERE customer = :customer"
    shop.tools(
        getPerson={"toolkit": "shop", "api": "GET /people/{name}"},
        ordersOf={"toolkit": "sales", "parameters": ["customer"], "sql": sql},
    )
    crib = shop.agent(tools=["*"], code_mode=True).crib()
    assert crib.execute("run_code", {"code": ACROSS}, agent="support").data["result"] == "Ticket 7: 30"
    assert not any(name.endswith(".py") for name in shop.files())
