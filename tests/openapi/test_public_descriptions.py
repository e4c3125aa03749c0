import copy
import random
import re

import jsonschema_rs
import msgspec
import pytest

from support.descriptions import example, load, public_descriptions
from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.patches import difference
from toolcrib.core.tool import ONLY_REQUEST, SLUG
from toolcrib.core.validation import Validator
from toolcrib.openapi.importer import import_tools
from toolcrib.openapi.request import build_request
from toolcrib.sources.http.request_changes import changes_between, with_changes
from toolcrib.sources.http.written import request_keys
from toolcrib.workspace.servers import with_servers

ON_THE_WIRE = re.compile(r"[!-z|~]*")


@pytest.fixture(scope="module")
def descriptions():
    return public_descriptions()


@pytest.fixture(scope="module")
def imports(descriptions):
    return {name: import_tools(description, "api") for name, description in descriptions.items()}


def assert_portable(root):
    """Valid, self-contained, and free of what Composio's TypeScript SDK refuses."""
    assert root["type"] == "object"
    jsonschema_rs.meta.validate(root)
    pending = [root]
    for node in pending:
        assert isinstance(node, dict)
        assert "$ref" not in node or node["$ref"].removeprefix("#/$defs/") in root["$defs"]
        for keyword in ("properties", "$defs", "patternProperties"):
            pending += node.get(keyword, {}).values()
        for keyword in ("anyOf", "allOf", "prefixItems"):
            pending += node.get(keyword, ())
        pending += [node[keyword] for keyword in ("items", "not") if keyword in node]
        pending += (
            [node["additionalProperties"]] if isinstance(node.get("additionalProperties"), dict) else []
        )


def test_every_operation_becomes_a_tool_with_its_own_slug(imports):
    assert len(imports) == 45
    assert sum(len(result.tools) for result in imports.values()) == 3070
    for result in imports.values():
        slugs = [tool.slug for tool in result.tools]
        assert result.skipped == []
        assert all(map(SLUG.fullmatch, slugs))
        assert len(set(slugs)) == len(slugs)
        assert slugs == list(result.slugs.values())


def test_every_schema_is_valid_and_portable(imports):
    for result in imports.values():
        for tool in result.tools:
            assert_portable(tool.input_parameters)
            assert_portable(tool.output_parameters)
            assert len(msgspec.json.encode(tool.output_parameters)) < 64_000
            assert all(
                re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII) for name in tool.input_parameters["properties"]
            )


def test_generated_arguments_build_a_request_for_every_operation(imports):
    rng = random.Random(1)
    for result in imports.values():
        for tool in result.tools:
            [endpoint] = tool.api.values()
            schema = tool.input_parameters
            arguments = example(schema, schema, rng) if schema["properties"] else {}
            request = build_request(endpoint, arguments)
            assert ON_THE_WIRE.fullmatch(request.url.removeprefix(endpoint.server)), tool.slug
            assert msgspec.json.decode(msgspec.json.encode(endpoint), type=Endpoint) == endpoint


def test_the_exported_copy_gives_the_same_tools(descriptions, imports):
    for name, description in descriptions.items():
        files = description.export()
        copied = load({f"tools/x/{path}": data for path, data in files.items()}, "tools/x/_openapi.json")
        assert import_tools(copied, "api").tools == imports[name].tools, name
        assert copied.export() == files, name


def mutated(document, rng):
    junk = [None, True, False, 0, -1.5, "", "x", "/", "{", [], [None], ["a", 1], [[]], [{}], {}, {"a": None}]
    junk += [
        {"$ref": "#"},
        {"$ref": "#/nowhere"},
        {"$ref": 5},
        {"type": ["a", {}]},
        {"allOf": [{"$ref": "#/paths"}]},
    ]
    keys = [
        "type",
        "enum",
        "required",
        "items",
        "default",
        "allOf",
        "oneOf",
        "not",
        "nullable",
        "$ref",
        "in",
        "style",
    ]
    keys += [
        "properties",
        "pattern",
        "minimum",
        "const",
        "content",
        "schema",
        "servers",
        "discriminator",
        "format",
    ]
    document = copy.deepcopy(document)
    nodes = [document]
    for node in nodes:
        nodes += [
            v for v in (node.values() if isinstance(node, dict) else node) if isinstance(v, dict | list) and v
        ]
    for node in rng.choices(nodes, k=1 + len(nodes) // 12):
        key = rng.choice([*node, rng.choice(keys)]) if isinstance(node, dict) else rng.randrange(len(node))
        node[key] = copy.deepcopy(rng.choice(junk))
    return document


def survive_damage(descriptions, rounds, seed):
    rng = random.Random(seed)
    small = [d.document for d in descriptions.values() if len(msgspec.json.encode(d.document)) < 60_000]
    built = 0
    for _ in range(rounds):
        try:
            description = load({"a/b/c/api.json": mutated(rng.choice(small), rng)})
        except DefinitionError:
            continue
        assert isinstance(description.summary, str)
        for tool in import_tools(description, "api").tools:
            schema = tool.input_parameters
            assert_portable(schema)
            assert_portable(tool.output_parameters)
            validator = Validator(schema)
            try:
                build_request(tool.api[""], validator.check(example(schema, schema, rng)))
                built += 1
            except CallError as error:
                assert error.code == "invalid_arguments"
    return built


def test_a_damaged_description_never_crashes_the_importer(descriptions):
    assert survive_damage(descriptions, rounds=200, seed=1) > 300


def test_an_edit_of_one_description_changes_nothing_else(imports):
    tools = [tool for found in imports.values() for tool in found.tools[:8] if tool.method != "LINK"]
    edited = [
        tool
        for tool in with_servers(tools, {"base_url": "https://api.example"})
        if tool.api[ONLY_REQUEST].parameters
    ]
    assert len(edited) > 100
    for tool in edited:
        old, new = request_keys(tool, None), request_keys(tool, None)
        new["parameters"][0]["description"] = "Mine."
        api, schema = with_changes(tool, changes_between(old, new))
        ((name, said),) = difference(tool.input_parameters, schema)["properties"].items()
        assert (api, name, list(said)) == (
            tool.api,
            tool.api[ONLY_REQUEST].parameters[0].argument,
            ["description"],
        )
        assert re.fullmatch(r"Mine\.( Sent as `[^`]*`\.)?", said["description"])
